"""AdaptiveDetector: learned scores, new groups that wait for a person, and questions for them."""

import copy
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Literal, Self

import numpy as np
import pandas as pd
from sklearn.utils.validation import check_is_fitted

from ..core.limits import MAX_QUESTIONS, check_count, check_limit, check_option
from ..core.reference import representative_rows
from ..core.sampling import RandomState, at_most, draw_seed
from ..core.table import Table, TableEncoder, distinct_rows
from ..core.targets import answer_labels, marked_anomalies
from .answers import UNANSWERED, Answers, Jury, Verdicts
from .base import Detector, alarm_threshold
from .batch import Batch
from .belief import Belief
from .groups import FENCE, MIN_CORE_ROWS, Group, looseness
from .memory import NO_GROUP, Members, Memory, State
from .report import report_of
from .scorer import Scorer

MIN_BATCH_ROWS = 30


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

    version = 10  # of its results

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
        self._n_batches = 0
        self._answers = Answers(Batch(matrix[:0].copy()), np.empty(0, dtype=int))
        self._scorer = Scorer(self._memory.trusted, None, self._rng())
        self._update()
        return self if anomalies is None else self.tell(anomalies, np.ones(len(anomalies)))

    def adapt(self, X: Table) -> Self:
        """Learn from an unlabelled batch. One of fewer than 30 rows changes nothing."""
        batch, memory = Batch(self._matrix(X)), self._memory
        self._check_settings()
        if len(batch.matrix) < MIN_BATCH_ROWS:
            return self
        self._n_batches += 1
        state: State = "accepted" if self.new_groups == "accept" else "held"
        found = memory.add_groups(batch, self._usual_novelties, state, self._rng())
        self._scorer = Scorer(memory.trusted, batch, self._rng())
        memory.vote(found, self._answers)
        self._update()
        if found:
            groups = self._memory.members(batch).groups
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
        if batch is not self._memory.latest and len(batch.matrix) >= MIN_BATCH_ROWS:
            return copy.deepcopy(self).adapt(X).ask(X, n)
        distinct, _ = distinct_rows(batch.matrix)
        unanswered = distinct[self._verdicts(batch).given[distinct] == UNANSWERED]
        if not len(unanswered):
            return unanswered
        # A sample may miss rare anomalies, so the highest scores always take part.
        highest = unanswered[np.argsort(-self._scores(batch)[unanswered])[: 2 * n]]
        candidates = np.union1d(at_most(unanswered, MAX_QUESTIONS, self._rng()), highest)
        belief = self._belief or Belief(
            self._scorer, self._memory.latest, self._answers, self._rng()
        )
        return belief.questions(batch, candidates, n)

    def tell(self, X: Table, y: Any) -> Self:
        """Learn from answers on any rows: 1 for an anomaly, 0 for normal. They hold until `fit`.

        They correct the scores, decide the flags of rows like them, and settle groups by majority.
        """
        matrix = self._matrix(X)
        self._answers = self._answers.extended(matrix, answer_labels(y, len(matrix)))
        touched = np.unique(self._memory.members(Batch(matrix)).groups)
        self._memory.vote(touched[touched != NO_GROUP].tolist(), self._answers)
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
        batch = self._rows(X)
        scores, memory = self._scores(batch), self._memory
        is_high = scores > self.threshold_
        if self.contamination is None:  # whatever the batch looks like, it excuses no far row
            rare = alarm_threshold(memory.trusted.own_scores, self.false_alarm_rate)
            is_high |= batch.judged_by(memory.trusted).scores > max(rare, self._fence)
        novelty = batch.judged_by(memory.original).scores
        return report_of(X, scores, novelty, is_high, memory.members(batch), self._verdicts(batch))

    def standing(self, X: Table) -> tuple[Members, Verdicts]:
        """What groups and answers say of each row, for a detector that brings its own scores."""
        batch = self._rows(X)
        return self._memory.members(batch), self._verdicts(batch)

    def _check_settings(self) -> None:
        self._check_rates()
        check_option("new_groups", self.new_groups, ("hold", "accept"))

    def _rng(self) -> np.random.Generator:
        """Always the same, so that the order of `adapt` and `tell` does not matter."""
        return np.random.default_rng(self._seed)

    def _rows(self, X: Table) -> Batch:
        matrix, latest = self._matrix(X), self._memory.latest
        return latest if np.array_equal(matrix, latest.matrix) else Batch(matrix)

    def _scores(self, batch: Batch) -> np.ndarray:
        if self._belief:
            return batch.judged_by(self._belief).copy()
        scored, members = batch.judged_by(self._scorer), self._memory.members(batch)
        if_rejected = np.maximum(scored.scores, batch.judged_by(self._memory.original).scores)
        states = [members.is_held, members.is_rejected]
        return np.select(states, [scored.if_held, if_rejected], scored.scores)

    def _verdicts(self, batch: Batch) -> Verdicts:
        return batch.judged_by(self._jury) if self._jury else Verdicts.none(len(batch.matrix))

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
            self._scorer = Scorer(memory.trusted, self._memory.latest, self._rng())
        self._update()
        return self

    def _update(self) -> None:
        """Rebuild what the latest batch, decision or answer has outdated."""
        memory, answers, scorer = self._memory, self._answers, self._scorer
        memory.rebuild()
        batch, novelties = memory.latest, (memory.original, memory.trusted, scorer.known)
        for rows in (batch, answers.rows, *(novelty.own for novelty in novelties)):
            rows.keep_only(*novelties, memory.atlas, scorer)
        has_answers = len(answers.labels) > 0
        self._jury = Jury(memory.trusted, answers) if has_answers else None
        self._belief = Belief(scorer, batch, answers, self._rng()) if has_answers else None
        self._verdicts(batch)  # now, so that scoring this batch leaves the detector as it is
        self._latest_scores = self._scores(batch)
        self._calibrate()

    def _calibrate(self) -> None:
        """Normal rows are the known ones. The batch's ordinary rows may raise their quantiles.

        That keeps the false-alarm rate where a batch is, say, one weekday of a long training span.
        With accepted groups in the batch, ordinary rows reach out to a fence, and else to 1.
        """
        trusted, members = self._memory.trusted, self._memory.members(self._memory.latest)
        novelty = self._memory.latest.judged_by(trusted).scores
        self._fence = FENCE * looseness(trusted.own_scores, novelty[members.is_accepted])
        has_accepted = members.is_accepted.sum() >= MIN_CORE_ROWS
        is_ordinary = novelty <= (self._fence if has_accepted else 1)
        is_ordinary &= ~members.is_held & ~members.is_rejected
        own = self._scores(self._scorer.known.own)
        self._normal_scores = _raised(own, self._latest_scores[is_ordinary])
        self._usual_novelties = _raised(trusted.own_scores, novelty[is_ordinary & has_accepted])

    def _describe(self, group: int, groups: np.ndarray) -> Group:
        core = Batch(self._memory.cores[group].rows)
        shares = self.encoder_.shares(self._memory.original.contributions(core))
        columns = shares.mean().sort_values(ascending=False, kind="stable").iloc[:3].to_dict()
        return Group(group, self._n_batches - 1, np.flatnonzero(groups == group), columns)


def _raised(own: np.ndarray, others: np.ndarray) -> np.ndarray:
    """At each level, the higher quantile of the two."""
    if len(others) < MIN_CORE_ROWS:
        return own
    places = np.linspace(0, len(others) - 1, len(own)).round().astype(int)
    return np.maximum(np.sort(own), np.sort(others)[places])
