"""AdaptiveDetector: distance to known normal rows, where "known" grows with each batch."""

from typing import Self

import numpy as np
import pandas as pd
from sklearn.utils.validation import check_is_fitted

from ..core.limits import check_option
from ..core.reference import KNEES, SHRINKAGE, USUAL_SHARE, Reference, representative_rows
from ..core.sampling import RandomState, at_most, draw_seed
from ..core.table import Table, TableEncoder
from .base import Detector
from .groups import FENCE, MIN_CORE_ROWS, RULES, Core, Group, find_cores, find_drift

MIN_BATCH_ROWS = 30
MAX_SEARCH_ROWS = 2_500  # groups are sought in a sample of this size
MAX_KEPT_ROWS = 10_000  # of the latest batch, for thresholds
MAX_GROUPS = 16  # of each kind, accepted and rejected; past it the longest unseen is forgotten
NO_GROUP = -1


class AdaptiveDetector(Detector):
    """The recommended anomaly detector. It is this project's own, not the TCAD paper's.

    A row's score is its distance to the nearest known normal rows; about 95% of the training rows
    score 1 or less. `adapt` adds the core of each large new group in a batch to the known rows.
    A flood of similar attacks is such a group too, so check `groups_` and `reject` what is wrong.

    Parameters
    ----------
    false_alarm_rate
        The share of normal rows that `predict` flags.
    contamination
        If set, `predict` flags this share of the adapted batch instead.
    knees
        Values are compressed from this many deviations out: in long-tailed columns, and in others.
    shrinkage
        Added to each variance when the columns are decorrelated. A large value turns that off.
    rules
        The ways in which new groups are sought: "common", "distinct", "fringe" and "drift".
    random_state
        Fixes the samples drawn from large tables.

    Attributes
    ----------
    groups_ : list of Group
        The accepted new patterns, each with `id`, `size`, `columns` and `rows`.
    ignored_columns_ : list
        Identifiers and running clocks, which play no part.
    """

    version = 5  # of its results

    def __init__(
        self,
        *,
        false_alarm_rate: float = 0.05,
        contamination: float | None = None,
        knees: tuple[float, float] = KNEES,
        shrinkage: float = SHRINKAGE,
        rules: tuple[str, ...] = RULES,
        random_state: RandomState = None,
    ) -> None:
        self.false_alarm_rate = false_alarm_rate
        self.contamination = contamination
        self.knees = knees
        self.shrinkage = shrinkage
        self.rules = rules
        self.random_state = random_state

    def fit(self, X: Table, y: object = None) -> Self:
        """Learn from normal rows, forgetting any earlier batches. `y` is ignored."""
        self._check_rates()
        for rule in self.rules:
            check_option("Each of rules", rule, RULES)
        matrix = self._fit_table(X, TableEncoder(for_detection=True))
        self._rng = np.random.default_rng(draw_seed(self.random_state))
        self._original = self._reference(representative_rows(matrix, self._rng))
        self.groups_: list[Group] = []
        self._accepted: dict[int, Core] = {}  # longest unseen first
        self._rejected: dict[int, Core] = {}
        self._n_batches = self._n_groups = 0
        self._rebuild()
        self._latest_scores = self._normal_scores
        return self

    def adapt(self, X: Table) -> Self:
        """Learn from an unlabelled batch. One of fewer than 30 rows changes nothing."""
        matrix = self._matrix(X)
        if len(matrix) < MIN_BATCH_ROWS:
            return self
        self._batch = at_most(matrix, MAX_KEPT_ROWS, self._rng)
        sample = at_most(self._batch, MAX_SEARCH_ROWS, self._rng)
        scores, owners, barred = self._assess(sample)
        for seen in np.unique(owners[owners != NO_GROUP]):
            self._accepted[int(seen)] = self._accepted.pop(seen)
        usual = self._usual or 1.0
        novelty = np.where(barred, 0.0, scores / usual)
        cores = find_cores(
            self._known.points, self._known.place(sample), novelty, self._rng, self.rules
        )
        if not cores and "drift" in self.rules:
            cores = find_drift(novelty, self._normal_scores / usual)
        added = {self._n_groups + i: Core(sample[c.rows], c.dense) for i, c in enumerate(cores)}
        if added:
            self._n_groups += len(added)
            self._accepted = dict([*self._accepted.items(), *added.items()][-MAX_GROUPS:])
            self._rebuild()
        self._calibrate()
        if added:
            members = self._membership(matrix)[1]
            self.groups_ += [self._describe(i, matrix, members, added[i].rows) for i in added]
            self.groups_ = [group for group in self.groups_ if group.id in self._accepted]
        self._n_batches += 1
        return self

    def reject(self, group_id: int) -> Self:
        """Treat a group's rows as anomalies, now and in later batches."""
        check_is_fitted(self)
        if group_id not in self._accepted:
            known = sorted(self._accepted) or "none"
            raise ValueError(f"There is no group {group_id!r}. Accepted groups: {known}.")
        self._rejected[group_id] = self._accepted.pop(group_id)
        self._rejected = dict(list(self._rejected.items())[-MAX_GROUPS:])
        self.groups_ = [group for group in self.groups_ if group.id != group_id]
        self._rebuild()
        self._calibrate()
        return self

    def novelty(self, X: Table) -> np.ndarray:
        """Each row's score against the training rows alone. Above 1, it is unlike them."""
        matrix = self._matrix(X)
        return self._original.match(matrix).scores

    def explain(self, X: Table) -> pd.DataFrame:
        """Each column's share of each row's score."""
        matrix = self._matrix(X)
        return self._shares(self._known, matrix)

    def report(self, X: Table) -> pd.DataFrame:
        """For each row: `score`, `flag`, `status`, `group` and `novelty`.

        The status is "anomaly", "new pattern" (novel, but in an accepted group) or "normal".
        """
        matrix = self._matrix(X)
        scores, groups = self._membership(matrix)
        flags = scores > self.threshold_
        changed = self._accepted or self._rejected
        report = {
            "score": scores,
            "flag": flags.astype(int),
            "status": np.select([flags, groups != NO_GROUP], ["anomaly", "new pattern"], "normal"),
            "group": pd.arrays.IntegerArray(groups, groups == NO_GROUP),
            "novelty": self._original.match(matrix).scores if changed else scores,
        }
        return pd.DataFrame(report, index=X.index if isinstance(X, pd.DataFrame) else None)

    def _reference(self, rows: np.ndarray, n_training: int | None = None) -> Reference:
        return Reference(rows, n_training, knees=self.knees, shrinkage=self.shrinkage)

    def _rebuild(self) -> None:
        """`_known` gives the scores. `_atlas` also holds the other groups, to place rows."""
        n_training = len(self._original.rows)

        def reference(cores: list[Core]) -> Reference:
            rows = np.vstack([self._original.rows, *(core.rows for core in cores)])
            return self._reference(rows, n_training) if cores else self._original

        learned = [core for core in self._accepted.values() if core.dense]
        cores = dict(sorted((self._accepted | self._rejected).items()))
        self._atlas = reference(list(cores.values()))
        self._known = self._atlas if len(learned) == len(cores) else reference(learned)
        sizes = [len(core.rows) for core in cores.values()]
        self._owners = np.repeat([NO_GROUP, *cores], [n_training, *sizes])
        self._normal_scores = self._known.own_scores

    @property
    def _usual(self) -> float:
        return float(np.quantile(self._normal_scores, USUAL_SHARE))

    def _assess(self, matrix: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """For each row: its score, its nearest accepted group, and whether that was rejected."""
        match = self._known.match(matrix)
        placed = match if self._atlas is self._known else self._atlas.match(matrix)
        scores, owners = match.scores, self._owners[placed.neighbours]
        owners = owners[np.arange(len(owners)), (owners != NO_GROUP).argmax(axis=1)]
        barred = np.isin(owners, list(self._rejected))
        if barred.any():  # neither another group nor a raised threshold may excuse these rows
            novelty = self._original.match(matrix[barred]).scores
            scores[barred] = np.maximum(scores[barred], novelty * max(self._usual, 1.0))
        return scores, np.where(barred, NO_GROUP, owners), barred

    def _score(self, matrix: np.ndarray) -> np.ndarray:
        return self._assess(matrix)[0]

    def _calibrate(self) -> None:
        """Where accepted groups are present, their ordinary rows may raise the threshold.

        Rows past a fence, extrapolated from the groups' upper quartile, do not count as ordinary.
        """
        own = self._normal_scores = self._known.own_scores
        scores, owners, barred = self._assess(self._batch)
        grouped = scores[owners != NO_GROUP]
        if len(grouped) >= MIN_CORE_ROWS:
            looseness = np.quantile(grouped, 0.75) / max(np.quantile(own, 0.75), 0.1)
            fence = FENCE * max(1.0, looseness)
            ordinary = np.append(scores[(scores <= fence) & ~barred], 0.0)
            levels = np.linspace(0, 1, 4001)
            self._normal_scores = np.maximum(
                np.quantile(own, levels), np.quantile(ordinary, levels)
            )
        self._latest_scores = self._score(self._batch) if barred.any() else scores

    def _membership(self, matrix: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Scores, and the group of each row that is novel but not too far from a group."""
        scores, groups, _ = self._assess(matrix)
        groups[scores > max(self._usual, self.threshold_)] = NO_GROUP
        if (near := np.flatnonzero(groups != NO_GROUP)).size:
            limit = np.quantile(self._original.own_scores, USUAL_SHARE)
            groups[near[self._original.match(matrix[near]).scores <= limit]] = NO_GROUP
        return scores, groups

    def _shares(self, reference: Reference, matrix: np.ndarray) -> pd.DataFrame:
        contributions = reference.match(matrix, explain=True).contributions
        assert contributions is not None
        return self.encoder_.shares(contributions)

    def _describe(self, i: int, matrix: np.ndarray, members: np.ndarray, core: np.ndarray) -> Group:
        columns = self._shares(self._original, core).mean().nlargest(3).to_dict()
        return Group(i, self._n_batches, np.flatnonzero(members == i), columns)
