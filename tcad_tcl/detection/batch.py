"""Rows to be scored, with what has been found out about them, so that no search is run twice."""

from typing import Any, Protocol, TypeVar

import numpy as np

Finding = TypeVar("Finding", covariant=True)


class Judge(Protocol[Finding]):
    """A judge never changes once it is built."""

    def judge(self, batch: Batch) -> Finding: ...


class Batch:
    def __init__(self, matrix: np.ndarray) -> None:
        self.matrix = matrix
        self._findings: dict[Judge[Any], Any] = {}

    def judged_by(self, judge: Judge[Finding]) -> Finding:
        if judge not in self._findings:
            self._findings[judge] = judge.judge(self)
        return self._findings[judge]

    def keep_only(self, *judges: object) -> None:
        self._findings = {j: found for j, found in self._findings.items() if j in judges}
