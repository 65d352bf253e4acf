"""TCAD as the command runs it: it may rank a new group low, but only a person can unflag it."""

import copy
from typing import Any, Literal, Self

import numpy as np
import pandas as pd

from ..core.reference import USUAL_SHARE
from ..core.table import Table
from .adaptive import AdaptiveDetector
from .groups import Group
from .report import report_of
from .tcad import TCAD


class GuardedTCAD(TCAD):
    """An `AdaptiveDetector` finds the groups. Adapting moves the scores, but excuses no row."""

    def fit(self, X: Table, y: object = None) -> Self:
        super().fit(X, y)
        self._unadapted = copy.copy(self)  # adapting replaces the network, and never changes it
        self._guard = AdaptiveDetector(use_columns=self.use_columns, random_state=self._seed)
        self._guard.fit(X, y)
        return self

    def adapt(self, X: Table) -> Self:
        self._guard.adapt(X)
        return super().adapt(X)

    def ask(self, X: Table, n: int = 10) -> np.ndarray:
        return self._guard.ask(X, n)

    def tell(self, X: Table, y: Any) -> Self:
        """Answers decide flags and groups. They leave TCAD's scores alone."""
        self._guard.tell(X, y)
        return self

    @property
    def groups_(self) -> list[Group]:
        return self._guard.groups_

    def accept(self, group_id: int | Literal["all"]) -> Self:
        self._guard.accept(group_id)
        return self

    def reject(self, group_id: int | Literal["all"]) -> Self:
        self._guard.reject(group_id)
        return self

    def predict(self, X: Table) -> np.ndarray:
        return self.report(X)["flag"].to_numpy()

    def report(self, X: Table) -> pd.DataFrame:
        scores, before = self.decision_function(X), self._unadapted.decision_function(X)
        members, verdicts = self._guard.standing(X)
        if self.contamination is None:
            is_high = (before > self._unadapted.threshold_) & ~members.is_accepted
        else:
            is_high = scores > self.threshold_
        novelty = before / np.quantile(self._unadapted._normal_scores, USUAL_SHARE)
        return report_of(X, scores, novelty, is_high, members, verdicts)
