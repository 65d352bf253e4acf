"""AdaptiveDetector: learned scores, new groups that wait for a person, and questions for them."""

import copy
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Literal, Self

import numpy as np
import pandas as pd
from sklearn.utils.validation import check_is_fitted

from ..core.limits import MAX_QUESTIONS, check_count, check_limit, check_option
from ..core.reference import USUAL_SHARE, representative_rows
from ..core.sampling import RandomState, at_most, draw_seed
from ..core.table import Table, TableEncoder
from ..core.targets import answer_labels, marked_anomalies
from .answers import UNANSWERED, Answers, Jury, Verdicts
from .base import Detector, alarm_threshold
from .batch import Batch
from .belief import Belief
from .evidence.sides import fingerprints
from .groups import FENCE, MIN_CORE_ROWS, Core, Group, find_cores, find_drift, is_garbage
from .memory import NO_GROUP, Memory, State
from .report import Members, report_of
from .scorer import Scorer

MIN_BATCH_ROWS = 30
MAX_SEARCH_ROWS = 1_000  # groups are sought in a sample of this size


class AdaptiveDetector(Detector):
    """The recommended anomaly detector. It is this project's own, not the TCAD paper's.

    After `fit`, a row's score is its `novelty`. `adapt` measures each row against a batch too, and
    trees that were trained on many other tables weigh those measures. About 95% of the training
    rows score 1 or less. A large new group may be a new kind of normal or a flood of attacks, so
    its rows stay flagged until you `accept` it, or `ask` for some rows and `tell` what they are.

    Parameters
    ----------
    false_alarm_rate
        The share of normal rows that `predict` flags.
    contamination
        If set, `predict` flags this share of the adapted batch instead.
    new_groups
        "hold" flags a new group until you accept it. "accept" takes each as normal at once.
    use_columns
        Columns to use as they are, though they look like identifiers or clocks.
    random_state
        Fixes the samples and the random grids.

    Attributes
    ----------
    groups_ : list of Group
        The new patterns, unless rejected, with `id`, `size`, `columns`, `rows` and `accepted`.
    ignored_columns_ : list
        Identifiers, which play no part.
    """

    version = 8  # of its results

    def __init__(
        self,
        *,
        false_alarm_rate: float = 0.05,
        contamination: float | None = None,
        new_groups: Literal["hold", "accept"] = "hold",
        use_columns: Sequence[Any] = (),
        random_state: RandomState = None,
    ) -> None:
        self.false_alarm_rate = false_alarm_rate
        self.contamination = contamination
        self.new_groups = new_groups
        self.use_columns = use_columns
        self.random_state = random_state

    def fit(self, X: Table, y: Any = None) -> Self:
        """Learn from normal rows, forgetting earlier batches and answers.

        Rows that `y` marks with 1 are anomalies. They count as answers, and not as normal.
        """
        self._check_settings()
        normal, anomalies = marked_anomalies(X, y)
        encoder = TableEncoder(for_detection=True, use_columns=self.use_columns)
        matrix = self._fit_table(normal, encoder)
        self._seed = draw_seed(self.random_state)
        self._memory = Memory(representative_rows(matrix, self._rng()))
        self._groups: dict[int, Group] = {}
        self._n_batches = self._n_groups = 0
        self._answers = Answers(Batch(matrix[:0].copy()), np.empty(0, dtype=int))
        self._batch = self._memory.original.own  # the latest one, once there is one
        self._scorer = Scorer(self._memory.trusted, None, self._rng())
        self._update()
        return self if anomalies is None else self.tell(anomalies, np.ones(len(anomalies)))

    def adapt(self, X: Table) -> Self:
        """Learn from an unlabelled batch. One of fewer than 30 rows changes nothing."""
        batch, memory = Batch(self._matrix(X)), self._memory
        self._check_settings()
        if len(batch.matrix) < MIN_BATCH_ROWS:
            return self
        for group in memory.ids("held"):  # nobody has accepted it, so it must excuse nothing
            memory.put(group, "set aside")
        memory.rebuild()
        self._batch, self._n_batches = batch, self._n_batches + 1
        found = self._find_groups(batch)
        for group, core in found.items():
            memory.put(group, "accepted" if self.new_groups == "accept" else "held", core)
        memory.rebuild()
        self._scorer = Scorer(memory.trusted, batch, self._rng())
        self._vote_on(list(found))
        self._update()
        if found:
            groups = self._members(batch).groups
            self._groups |= {group: self._describe(group, groups) for group in found}
        self._groups = {group: self._groups[group] for group in sorted(memory.states)}
        return self

    def ask(self, X: Table, n: int = 10) -> np.ndarray:
        """The positions of the rows most worth an answer, best first.

        There are fewer than `n` only if fewer distinct rows are still unanswered.
        """
        check_count("n", n)
        check_limit(n, MAX_QUESTIONS, "questions")
        batch = self._rows(X)
        if batch is not self._batch and len(batch.matrix) >= MIN_BATCH_ROWS:
            return copy.deepcopy(self).adapt(X).ask(X, n)
        distinct = np.unique(fingerprints(batch.matrix), return_index=True)[1]
        unanswered = np.sort(distinct[self._verdicts(batch).given[distinct] == UNANSWERED])
        if not len(unanswered):
            return unanswered
        # A sample may miss rare anomalies, so the highest scores always take part.
        highest = unanswered[np.argsort(-self._scores(batch)[unanswered])[: 2 * n]]
        candidates = np.union1d(at_most(unanswered, MAX_QUESTIONS, self._rng()), highest)
        belief = self._belief or Belief(self._scorer, self._batch, self._answers, self._rng())
        return belief.questions(batch, candidates, n)

    def tell(self, X: Table, y: Any) -> Self:
        """Learn from answers on any rows: 1 for an anomaly, 0 for normal. They hold until `fit`.

        They correct the scores, decide the flags of rows like them, and settle groups by majority.
        """
        matrix = self._matrix(X)
        self._answers = self._answers.extended(matrix, answer_labels(y, len(matrix)))
        touched = np.unique(self._members(Batch(matrix), with_answers=False).groups)
        self._vote_on([int(group) for group in touched if group != NO_GROUP])
        self._update()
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

    def decision_function(self, X: Table) -> np.ndarray:
        """Each row's anomaly score. It does not depend on the rows scored with it."""
        return self._scores(self._rows(X))

    def predict(self, X: Table) -> np.ndarray:
        """1 for each row that needs a look: an anomaly, or in a group that nobody has accepted."""
        return self.report(X)["flag"].to_numpy()

    def novelty(self, X: Table) -> np.ndarray:
        """Each row's score against the training rows alone. Above 1, it is unlike them."""
        return self._rows(X).judged_by(self._memory.original).scores.copy()

    def explain(self, X: Table) -> pd.DataFrame:
        """Each column's share of what sets each row apart from the training and accepted rows."""
        batch = self._rows(X)
        return self.encoder_.shares(self._memory.trusted.contributions(batch))

    def report(self, X: Table) -> pd.DataFrame:
        """For each row: `score`, `flag`, `status`, `group` and `novelty`.

        The status is "anomaly", "new pattern" (in a group that is held or accepted) or "normal".
        """
        return self._report(X, self._rows(X))

    def _check_settings(self) -> None:
        self._check_rates()
        check_option("new_groups", self.new_groups, ("hold", "accept"))

    def _rng(self) -> np.random.Generator:
        """Always the same, so that the order of `adapt` and `tell` does not matter."""
        return np.random.default_rng(self._seed)

    def _rows(self, X: Table) -> Batch:
        matrix = self._matrix(X)
        return self._batch if np.array_equal(matrix, self._batch.matrix) else Batch(matrix)

    def _scores(self, batch: Batch) -> np.ndarray:
        if self._belief:
            return batch.judged_by(self._belief).copy()
        scored, members = batch.judged_by(self._scorer), self._members(batch)
        if_rejected = np.maximum(scored.scores, batch.judged_by(self._memory.original).scores)
        states = [members.is_held, members.is_rejected]
        return np.select(states, [scored.if_held, if_rejected], scored.scores)

    def _report(self, X: Table, batch: Batch) -> pd.DataFrame:
        scores, memory = self._scores(batch), self._memory
        is_high = scores > self.threshold_
        if self.contamination is None:  # whatever the batch looks like, it excuses no far row
            rare = alarm_threshold(memory.trusted.own_scores, self.false_alarm_rate)
            is_high |= batch.judged_by(memory.trusted).scores > max(rare, self._fence)
        novelty = batch.judged_by(memory.original).scores
        return report_of(X, scores, novelty, is_high, self._members(batch))

    def _verdicts(self, batch: Batch) -> Verdicts:
        return batch.judged_by(self._jury) if self._jury else Verdicts.none(len(batch.matrix))

    def _members(self, batch: Batch, *, with_answers: bool = True) -> Members:
        """A held group's rows lie near its core. Those of a decided one may lie farther."""
        memory, placed = self._memory, batch.judged_by(self._memory.atlas)
        in_held, is_accepted, is_rejected = (
            np.isin(placed.owners, memory.ids(state)) for state in ("held", "accepted", "rejected")
        )
        latest = self._batch.judged_by(memory.atlas)
        spread = latest.distances[np.isin(latest.owners, memory.ids("held"))]
        reach = FENCE * _looseness(memory.atlas.reference.own.scores, spread)
        is_held = in_held & (placed.distances <= reach)
        groups = np.where(is_held | is_accepted | is_rejected, placed.owners, NO_GROUP)
        verdicts = self._verdicts(batch) if with_answers else Verdicts.none(len(groups))
        return Members(groups, is_held, is_accepted, is_rejected, verdicts)

    def _find_groups(self, batch: Batch) -> dict[int, Core]:
        memory, trusted, rng = self._memory, self._memory.trusted, self._rng()
        chosen = at_most(np.arange(len(batch.matrix)), MAX_SEARCH_ROWS, rng)
        sample, owners = batch.matrix[chosen], batch.judged_by(memory.atlas).owners[chosen]
        for seen in np.intersect1d(owners, memory.ids("accepted")).tolist():
            memory.put(seen, "accepted")
        usual = float(np.quantile(self._usual_novelties, USUAL_SHARE)) or 1.0
        novelty = batch.judged_by(trusted).scores[chosen] / usual
        novelty[np.isin(owners, memory.ids("rejected"))] = 0.0
        points = trusted.reference.space.place(sample)
        cores = find_cores(trusted.reference.points, points, novelty, rng)
        cores = [core for core in cores if not is_garbage(sample[core.rows])]
        cores = cores or find_drift(novelty, self._usual_novelties / usual)
        first, self._n_groups = self._n_groups, self._n_groups + len(cores)
        return {first + i: Core(sample[core.rows], core.dense) for i, core in enumerate(cores)}

    def _vote_on(self, groups: list[int]) -> None:
        """Each group takes the verdict of most of the answers in it. A tie holds it."""
        if not len(self._answers.labels):
            return
        homes = self._members(self._answers.rows, with_answers=False).groups
        for group in groups:
            if len(votes := self._answers.labels[homes == group]):
                share = votes.mean()
                state: State = "held" if share == 0.5 else "rejected" if share > 0.5 else "accepted"
                self._memory.put(group, state)

    def _decide(self, group_id: int | str, state: State) -> Self:
        check_is_fitted(self)
        memory = self._memory
        if group_id != "all" and group_id not in memory.states:
            raise ValueError(
                f"There is no group {group_id!r}. Groups: {sorted(memory.states) or 'none'}."
            )
        for group in memory.ids("held") if group_id == "all" else [int(group_id)]:
            memory.put(group, state)
        memory.rebuild()
        if self._scorer.known is not memory.trusted:
            self._scorer = Scorer(memory.trusted, self._batch, self._rng())
        self._update()
        return self

    def _update(self) -> None:
        """Rebuild what the latest batch, decision or answer has outdated."""
        memory, batch, answers, scorer = self._memory, self._batch, self._answers, self._scorer
        memory.rebuild()
        judges = memory.original, memory.trusted, memory.atlas, scorer, scorer.known
        for rows in (
            batch,
            answers.rows,
            memory.original.own,
            memory.trusted.own,
            scorer.known.own,
        ):
            rows.keep_only(*judges)
        has_answers = len(answers.labels) > 0
        self._jury = Jury(memory.trusted, answers) if has_answers else None
        self._belief = Belief(scorer, batch, answers, self._rng()) if has_answers else None
        self._latest_scores = self._scores(batch)
        self._calibrate()

    def _calibrate(self) -> None:
        """Normal rows are the known ones. The batch's ordinary rows may raise their quantiles.

        That keeps the false-alarm rate where a batch is, say, one weekday of a long training span.
        With accepted groups in the batch, ordinary rows reach out to a fence, and else to 1.
        """
        trusted, members = self._memory.trusted, self._members(self._batch)
        novelty = self._batch.judged_by(trusted).scores
        self._fence = FENCE * _looseness(trusted.own_scores, novelty[members.is_accepted])
        has_accepted = members.is_accepted.sum() >= MIN_CORE_ROWS
        is_ordinary = novelty <= (self._fence if has_accepted else 1)
        is_ordinary &= ~members.is_held & ~members.is_rejected
        own = self._scores(self._scorer.known.own)
        self._normal_scores = _raised(own, self._latest_scores[is_ordinary])
        self._usual_novelties = _raised(trusted.own_scores, novelty[is_ordinary & has_accepted])

    def _describe(self, group: int, groups: np.ndarray) -> Group:
        core = Batch(self._memory.cores[group].rows)
        shares = self.encoder_.shares(self._memory.original.contributions(core))
        columns = shares.mean().nlargest(3).to_dict()
        return Group(group, self._n_batches - 1, np.flatnonzero(groups == group), columns)


def _looseness(own: np.ndarray, grouped: np.ndarray) -> float:
    """How much higher the upper quartile of some groups' distances is than the training rows'."""
    if len(grouped) < MIN_CORE_ROWS:
        return 1.0
    return max(1.0, np.quantile(grouped, 0.75) / max(np.quantile(own, 0.75), 0.1))


def _raised(own: np.ndarray, others: np.ndarray) -> np.ndarray:
    """At each level, the higher quantile of the two."""
    if len(others) < MIN_CORE_ROWS:
        return own
    places = np.linspace(0, len(others) - 1, len(own)).round().astype(int)
    return np.maximum(np.sort(own), np.sort(others)[places])
