"""What AdaptiveDetector knows: the training rows, and new groups with a person's word on each."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np

from ..core.reference import USUAL_SHARE, Match, Reference
from .groups import Core

State = Literal[
    "held", "set aside", "accepted", "rejected"
]  # "set aside": held in an earlier batch
MAX_GROUPS = 16  # in each state; past it the one longest unseen is forgotten
NO_GROUP = -1


@dataclass(frozen=True)
class Placement:
    """Where some rows stand. Each array has a value a row."""

    novelty: np.ndarray  # against the training rows
    trusted: np.ndarray  # against those and the accepted groups
    scores: np.ndarray  # against those and the held groups
    owners: np.ndarray  # the nearest group, or NO_GROUP
    is_held: np.ndarray  # whether that group is
    is_rejected: np.ndarray


class Memory:
    def __init__(self, rows: np.ndarray, build: Callable[..., Reference]) -> None:
        self.build = build
        self.original = build(rows)
        self.cores: dict[int, Core] = {}
        self.states: dict[int, State] = {}  # longest unseen first
        self._references: dict[tuple[Core, ...], Reference] = {}
        self.rebuild()

    def ids(self, *states: State) -> list[int]:
        return [group for group, state in self.states.items() if state in states]

    def put(self, group: int, state: State, core: Core | None = None) -> None:
        """Give a group a state, as the latest one seen. Call `rebuild` afterwards."""
        self.cores[group] = core or self.cores[group]
        self.states.pop(group, None)
        self.states[group] = state
        for oldest in self.ids(state)[:-MAX_GROUPS]:
            del self.states[oldest], self.cores[oldest]

    def rebuild(self) -> None:
        """`trusted` decides the flags and `known` the scores. The atlas places rows in groups."""
        earlier, self._references = self._references, {(): self.original}

        def reference(groups: list[int]) -> Reference:
            key = tuple(self.cores[group] for group in sorted(groups))
            if key not in self._references:
                rows = np.vstack([self.original.rows, *(core.rows for core in key)])
                self._references[key] = earlier.get(key) or self.build(
                    rows, len(self.original.rows)
                )
            return self._references[key]

        self.trusted = reference([g for g in self.ids("accepted") if self.cores[g].dense])
        self.known = reference([g for g in self.ids("accepted", "held") if self.cores[g].dense])
        mapped = sorted(self.ids("accepted", "held", "rejected"))
        self._atlas = reference(mapped)
        sizes = [len(self.cores[group].rows) for group in mapped]
        self._owners = np.repeat([NO_GROUP, *mapped], [len(self.original.rows), *sizes])

    def place(self, matrix: np.ndarray) -> Placement:
        """Without groups the references are one, and so is the search."""
        matches: dict[Reference, Match] = {r: r.match(matrix) for r in self._references.values()}
        owners = self._owners[matches[self._atlas].neighbours]
        owners = owners[np.arange(len(owners)), (owners != NO_GROUP).argmax(axis=1)]
        novelty, trusted, scores = (
            matches[r].scores for r in (self.original, self.trusted, self.known)
        )
        is_held, is_rejected = (np.isin(owners, self.ids(state)) for state in ("held", "rejected"))
        scores = np.where(is_rejected, np.maximum(scores, novelty), scores)
        return Placement(novelty, trusted, scores, owners, is_held, is_rejected)

    @property
    def usual_novelty(self) -> float:
        """1, unless most training rows repeat, and then 0."""
        return float(np.quantile(self.original.own_scores, USUAL_SHARE))
