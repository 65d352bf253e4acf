"""What AdaptiveDetector knows: the training rows, and new groups with a person's word on each."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from ..core.reference import USUAL_SHARE, Reference
from .batch import Batch
from .groups import Core
from .novelty import Novelty

# A group that was held in an earlier batch is set aside.
State = Literal["held", "set aside", "accepted", "rejected"]
MAX_GROUPS = 16  # in each state; past it the one longest unseen is forgotten
NO_GROUP = -1


@dataclass(frozen=True)
class Placement:
    owners: np.ndarray  # each row's nearest group, or NO_GROUP
    distances: np.ndarray  # from the training rows and all the groups


class Atlas:
    """Places novel rows in groups."""

    def __init__(self, original: Novelty, cores: dict[int, Core]) -> None:
        self.original, self.cores = original, cores
        training = original.reference.rows
        blocks = [training, *(core.rows for core in cores.values())]
        self._owners = np.repeat([NO_GROUP, *cores], [len(block) for block in blocks])
        self.reference = (
            Reference(np.vstack(blocks), len(training)) if cores else original.reference
        )
        # That is 1, unless most training rows repeat, and then 0.
        self._usual_novelty = np.quantile(original.own_scores, USUAL_SHARE)

    def judge(self, batch: Batch) -> Placement:
        novelty = batch.judged_by(self.original).scores
        owners, distances = np.full(len(novelty), NO_GROUP), novelty.copy()
        is_novel = novelty > self._usual_novelty
        if self.cores and is_novel.any():
            match = self.reference.match(batch.matrix[is_novel])
            near = self._owners[match.nearest[:, :-1]]
            owners[is_novel] = near[np.arange(len(near)), (near != NO_GROUP).argmax(axis=1)]
            distances[is_novel] = match.scores
        return Placement(owners, distances)


class Memory:
    """`original` is the training rows, and `trusted` adds the accepted groups to them."""

    def __init__(self, rows: np.ndarray) -> None:
        self.original = self.trusted = Novelty(rows)
        self.cores: dict[int, Core] = {}
        self.states: dict[int, State] = {}  # longest unseen first
        self.atlas = Atlas(self.original, {})
        self._trusted_ids: list[int] = []

    def ids(self, *states: State) -> list[int]:
        return sorted(group for group, state in self.states.items() if state in states)

    def put(self, group: int, state: State, core: Core | None = None) -> None:
        """Give a group a state, as the latest one seen. Call `rebuild` afterwards."""
        self.cores[group] = core or self.cores[group]
        self.states.pop(group, None)
        self.states[group] = state
        alike = [other for other in self.states if self.states[other] == state]
        for oldest in alike[:-MAX_GROUPS]:
            del self.states[oldest], self.cores[oldest]

    def rebuild(self) -> None:
        """Only what has changed, so that earlier findings stay of use."""
        mapped = self.ids("accepted", "held", "rejected")
        if mapped != list(self.atlas.cores):
            self.atlas = Atlas(self.original, {group: self.cores[group] for group in mapped})
        trusted_ids = [group for group in self.ids("accepted") if self.cores[group].dense]
        if trusted_ids != self._trusted_ids:
            training = self.original.reference.rows
            rows = np.vstack([training, *(self.cores[group].rows for group in trusted_ids)])
            self.trusted = Novelty(rows, len(training)) if trusted_ids else self.original
            self._trusted_ids = trusted_ids
