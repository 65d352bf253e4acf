"""What AdaptiveDetector knows: the training rows, and new groups with a person's word on each."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from ..core.reference import USUAL_SHARE, Reference
from ..core.sampling import at_most
from .answers import Answers
from .batch import Batch
from .groups import FENCE, Core, find_cores, find_drift, is_garbage, looseness
from .novelty import Novelty

# A group that was held in an earlier batch is set aside.
State = Literal["held", "set aside", "accepted", "rejected"]
MAX_GROUPS = 16  # in each state; past it the one longest unseen is forgotten
MAX_SEARCH_ROWS = 1_000  # groups are sought in a sample of this size
NO_GROUP = -1


@dataclass(frozen=True)
class Placement:
    owners: np.ndarray  # each row's nearest group, or NO_GROUP
    distances: np.ndarray  # from the training rows and all the groups


@dataclass(frozen=True)
class Members:
    """Each row's group or NO_GROUP, and the state of that group."""

    groups: np.ndarray
    is_held: np.ndarray
    is_accepted: np.ndarray
    is_rejected: np.ndarray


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
        self.latest = self.original.own  # the latest batch, once there is one
        self._trusted_ids: list[int] = []
        self._n_groups = 0
        self._reach = FENCE  # how far from its core a held group's row may lie

    def members(self, batch: Batch) -> Members:
        placed = batch.judged_by(self.atlas)
        in_held, is_accepted, is_rejected = (
            np.isin(placed.owners, self.ids(state)) for state in ("held", "accepted", "rejected")
        )
        is_held = in_held & (placed.distances <= self._reach)
        groups = np.where(is_held | is_accepted | is_rejected, placed.owners, NO_GROUP)
        return Members(groups, is_held, is_accepted, is_rejected)

    def add_groups(
        self, batch: Batch, usual_novelties: np.ndarray, state: State, rng: np.random.Generator
    ) -> list[int]:
        """Move on to a batch, and give its new groups this state. Returns their ids."""
        for group in self.ids("held"):  # nobody has accepted it, so it must excuse nothing
            self.put(group, "set aside")
        self.latest = batch
        self.rebuild()
        chosen = at_most(np.arange(len(batch.matrix)), MAX_SEARCH_ROWS, rng)
        sample, owners = batch.matrix[chosen], batch.judged_by(self.atlas).owners[chosen]
        for seen in np.intersect1d(owners, self.ids("accepted")).tolist():
            self.put(seen, "accepted")

        usual = float(np.quantile(usual_novelties, USUAL_SHARE)) or 1.0
        novelty = batch.judged_by(self.trusted).scores[chosen] / usual
        novelty[np.isin(owners, self.ids("rejected"))] = 0.0
        reference = self.trusted.reference
        cores = find_cores(reference.points, reference.space.place(sample), novelty, rng)
        cores = [core for core in cores if not is_garbage(sample[core.rows])]
        cores = cores or find_drift(novelty, usual_novelties / usual)

        found = list(range(self._n_groups, self._n_groups + len(cores)))
        self._n_groups += len(cores)
        for group, core in zip(found, cores, strict=True):
            self.put(group, state, Core(sample[core.rows], core.dense))
        self.rebuild()
        return found

    def vote(self, groups: list[int], answers: Answers) -> None:
        """Each group takes the verdict of most of the answers in it. A tie holds it."""
        if not len(answers.labels):
            return
        homes = self.members(answers.rows).groups
        for group in groups:
            if len(votes := answers.labels[homes == group]):
                share = votes.mean()
                state: State = "held" if share == 0.5 else "rejected" if share > 0.5 else "accepted"
                self.put(group, state)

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
        placed = self.latest.judged_by(self.atlas)
        held = placed.distances[np.isin(placed.owners, self.ids("held"))]
        self._reach = FENCE * looseness(self.atlas.reference.own.scores, held)
