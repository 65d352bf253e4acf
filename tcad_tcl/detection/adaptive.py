"""AdaptiveDetector: distance to known normal rows, where "known" grows with each accepted group."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Literal, Self

import numpy as np
import pandas as pd
from sklearn.utils.validation import check_is_fitted

from ..core.limits import check_option
from ..core.reference import KNEES, SHRINKAGE, USUAL_SHARE, Reference, representative_rows
from ..core.sampling import RandomState, at_most, draw_seed
from ..core.table import Table, TableEncoder
from .base import Detector
from .groups import FENCE, MIN_CORE_ROWS, RULES, Core, Group, find_cores, find_drift, is_garbage
from .memory import NO_GROUP, Memory, Placement, State

MIN_BATCH_ROWS = 30
MAX_SEARCH_ROWS = 2_500  # groups are sought in a sample of this size
MAX_KEPT_ROWS = 10_000  # of the latest batch, for thresholds


@dataclass(frozen=True)
class Members:
    """Each row's group or NO_GROUP, and the state of that group."""

    groups: np.ndarray
    is_held: np.ndarray
    is_accepted: np.ndarray
    is_rejected: np.ndarray


def report_of(
    X: Table, scores: np.ndarray, novelty: np.ndarray, is_high: np.ndarray, members: Members
) -> pd.DataFrame:
    """`is_high` marks the rows past the threshold. A group's state overrules it."""
    is_anomaly = (is_high & ~members.is_held) | members.is_rejected
    is_pattern = (members.is_held | members.is_accepted) & ~is_anomaly
    report = {
        "score": scores,
        "flag": (is_anomaly | members.is_held).astype(int),
        "status": np.select([is_anomaly, is_pattern], ["anomaly", "new pattern"], "normal"),
        "group": pd.arrays.IntegerArray(members.groups, ~(is_pattern | members.is_rejected)),
        "novelty": novelty,
    }
    return pd.DataFrame(report, index=X.index if isinstance(X, pd.DataFrame) else None)


class AdaptiveDetector(Detector):
    """The recommended anomaly detector. It is this project's own, not the TCAD paper's.

    A row's score is its distance to the nearest known normal rows; about 95% of the training rows
    score 1 or less. `adapt` finds the large new groups in a batch, whose rows then score low.
    A flood of similar attacks is such a group too, so its rows stay flagged until you `accept` it.

    Parameters
    ----------
    false_alarm_rate
        The share of normal rows that `predict` flags.
    contamination
        If set, `predict` flags this share of the adapted batch instead.
    new_groups
        "hold" flags a new group until you accept it. "accept" takes each as normal at once.
    knees
        Values are compressed from this many deviations out: in long-tailed columns, and in others.
    shrinkage
        Added to each variance when the columns are decorrelated. A large value turns that off.
    rules
        The ways in which new groups are sought: "common", "distinct", "fringe" and "drift".
    use_columns
        Columns to use as they are, though they look like identifiers or clocks.
    random_state
        Fixes the samples drawn from large tables.

    Attributes
    ----------
    groups_ : list of Group
        The new patterns, unless rejected, with `id`, `size`, `columns`, `rows` and `accepted`.
    ignored_columns_ : list
        Identifiers, which play no part.
    """

    version = 6  # of its results

    def __init__(
        self,
        *,
        false_alarm_rate: float = 0.05,
        contamination: float | None = None,
        new_groups: Literal["hold", "accept"] = "hold",
        knees: tuple[float, float] = KNEES,
        shrinkage: float = SHRINKAGE,
        rules: tuple[str, ...] = RULES,
        use_columns: Sequence[Any] = (),
        random_state: RandomState = None,
    ) -> None:
        self.false_alarm_rate = false_alarm_rate
        self.contamination = contamination
        self.new_groups = new_groups
        self.knees = knees
        self.shrinkage = shrinkage
        self.rules = rules
        self.use_columns = use_columns
        self.random_state = random_state

    def fit(self, X: Table, y: object = None) -> Self:
        """Learn from normal rows, forgetting any earlier batches. `y` is ignored."""
        self._check_settings()
        matrix = self._fit_table(X, TableEncoder(for_detection=True, use_columns=self.use_columns))
        self._rng = np.random.default_rng(draw_seed(self.random_state))
        build = partial(Reference, knees=self.knees, shrinkage=self.shrinkage)
        self._memory = Memory(representative_rows(matrix, self._rng), build)
        self._groups: dict[int, Group] = {}
        self._n_batches = self._n_groups = 0
        self._reach = FENCE  # the highest score of a held group's row
        self._latest_scores = self._normal_scores = self._memory.original.own_scores
        return self

    def adapt(self, X: Table) -> Self:
        """Learn from an unlabelled batch. One of fewer than 30 rows changes nothing."""
        matrix, memory = self._matrix(X), self._memory
        self._check_settings()
        if len(matrix) < MIN_BATCH_ROWS:
            return self
        self._batch = at_most(matrix, MAX_KEPT_ROWS, self._rng)
        for group in memory.ids("held"):  # nobody has accepted it, so it must excuse nothing
            memory.put(group, "set aside")
        memory.rebuild()
        found = self._find_groups(at_most(self._batch, MAX_SEARCH_ROWS, self._rng))
        for group, core in found.items():
            memory.put(group, "accepted" if self.new_groups == "accept" else "held", core)
        placed = self._update()
        if found:
            placed = placed if self._batch is matrix else memory.place(matrix)
            groups = self._report(matrix, placed)["group"].to_numpy(int, na_value=NO_GROUP)
            self._groups |= {group: self._describe(group, groups) for group in found}
        self._groups = {group: self._groups[group] for group in sorted(memory.states)}
        self._n_batches += 1
        return self

    @property
    def groups_(self) -> list[Group]:
        states = self._memory.states
        standing = [g for g in self._groups.values() if states.get(g.id, "rejected") != "rejected"]
        return [replace(group, accepted=states[group.id] == "accepted") for group in standing]

    def accept(self, group_id: int | Literal["all"]) -> Self:
        """Count a group as normal, now and in later batches. "all" is every group now held."""
        return self._decide(group_id, "accepted")

    def reject(self, group_id: int | Literal["all"]) -> Self:
        """Treat a group's rows as anomalies, now and in later batches. "all" is as in `accept`."""
        return self._decide(group_id, "rejected")

    def predict(self, X: Table) -> np.ndarray:
        """1 for each row that needs a look: an anomaly, or in a group that nobody has accepted."""
        return self.report(X)["flag"].to_numpy()

    def novelty(self, X: Table) -> np.ndarray:
        """Each row's score against the training rows alone. Above 1, it is unlike them."""
        matrix = self._matrix(X)
        return self._memory.original.match(matrix).scores

    def explain(self, X: Table) -> pd.DataFrame:
        """Each column's share of each row's score."""
        matrix = self._matrix(X)
        return self._shares(self._memory.known, matrix)

    def report(self, X: Table) -> pd.DataFrame:
        """For each row: `score`, `flag`, `status`, `group` and `novelty`.

        The status is "anomaly", "new pattern" (in a group that is held or accepted) or "normal".
        """
        matrix = self._matrix(X)
        return self._report(X, self._memory.place(matrix))

    def _report(self, X: Table, placed: Placement) -> pd.DataFrame:
        is_high = (
            placed.trusted if self.contamination is None else placed.scores
        ) > self.threshold_
        return report_of(X, placed.scores, placed.novelty, is_high, self._members(placed))

    def _check_settings(self) -> None:
        self._check_rates()
        check_option("new_groups", self.new_groups, ("hold", "accept"))
        for rule in self.rules:
            check_option("Each of rules", rule, RULES)

    def _score(self, matrix: np.ndarray) -> np.ndarray:
        memory = self._memory
        return (
            memory.place(matrix) if memory.ids("rejected") else memory.known.match(matrix)
        ).scores

    def _find_groups(self, sample: np.ndarray) -> dict[int, Core]:
        memory, placed = self._memory, self._memory.place(sample)
        for seen in np.intersect1d(placed.owners, memory.ids("accepted")).tolist():
            memory.put(seen, "accepted")
        usual = float(np.quantile(self._normal_scores, USUAL_SHARE)) or 1.0
        novelty = np.where(placed.is_rejected, 0.0, placed.trusted / usual)
        points = memory.trusted.place(sample)
        cores = find_cores(memory.trusted.points, points, novelty, self._rng, self.rules)
        cores = [core for core in cores if not is_garbage(sample[core.rows])]
        if not cores and "drift" in self.rules:
            cores = find_drift(novelty, self._normal_scores / usual)
        first, self._n_groups = self._n_groups, self._n_groups + len(cores)
        return {first + i: Core(sample[core.rows], core.dense) for i, core in enumerate(cores)}

    def _decide(self, group_id: int | str, state: State) -> Self:
        check_is_fitted(self)
        memory = self._memory
        if group_id != "all" and group_id not in memory.states:
            raise ValueError(
                f"There is no group {group_id!r}. Groups: {sorted(memory.states) or 'none'}."
            )
        chosen = memory.ids("held") if group_id == "all" else [int(group_id)]
        for group in chosen:
            memory.put(group, state)
        if chosen:
            self._update()
        return self

    def _update(self) -> Placement:
        """Rebuild the references, and set the thresholds from the latest batch."""
        memory = self._memory
        memory.rebuild()
        placed = memory.place(self._batch)
        self._latest_scores = placed.scores
        is_undecided = placed.is_held | placed.is_rejected
        in_accepted = placed.trusted[(placed.owners != NO_GROUP) & ~is_undecided]
        self._normal_scores = _raised(
            memory.trusted.own_scores, in_accepted, placed.trusted[~is_undecided]
        )
        self._reach = FENCE * _looseness(memory.known.own_scores, placed.scores[placed.is_held])
        return placed

    def _members(self, placed: Placement) -> Members:
        """A group's rows are novel, and near its core. Those of a rejected one may lie farther."""
        is_novel = placed.novelty > self._memory.usual_novelty
        is_near = is_novel & (placed.scores <= self._reach)
        is_held, is_rejected = is_near & placed.is_held, is_novel & placed.is_rejected
        is_accepted = is_novel & np.isin(placed.owners, self._memory.ids("accepted"))
        groups = np.where(is_held | is_accepted | is_rejected, placed.owners, NO_GROUP)
        return Members(groups, is_held, is_accepted, is_rejected)

    def _shares(self, reference: Reference, matrix: np.ndarray) -> pd.DataFrame:
        contributions = reference.match(matrix, explain=True).contributions
        assert contributions is not None
        return self.encoder_.shares(contributions)

    def _describe(self, group: int, groups: np.ndarray) -> Group:
        shares = self._shares(self._memory.original, self._memory.cores[group].rows)
        columns = shares.mean().nlargest(3).to_dict()
        return Group(group, self._n_batches, np.flatnonzero(groups == group), columns)


def _looseness(own: np.ndarray, grouped: np.ndarray) -> float:
    """How much higher the upper quartile of some groups' scores is than the training rows'."""
    if len(grouped) < MIN_CORE_ROWS:
        return 1.0
    return max(1.0, np.quantile(grouped, 0.75) / max(np.quantile(own, 0.75), 0.1))


def _raised(own: np.ndarray, grouped: np.ndarray, batch: np.ndarray) -> np.ndarray:
    """The scores of normal rows: the training rows' own, raised where accepted groups are present.

    Batch rows past a fence, extrapolated from the groups' upper quartile, do not count as normal.
    """
    if len(grouped) < MIN_CORE_ROWS:
        return own
    ordinary = np.append(batch[batch <= FENCE * _looseness(own, grouped)], 0.0)
    levels = np.linspace(0, 1, 4001)
    return np.maximum(np.quantile(own, levels), np.quantile(ordinary, levels))
