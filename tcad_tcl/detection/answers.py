"""A person's answers, and the rows that lie so near to them that they share the verdict."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.spatial.distance import pdist

from ..core.reference import N_NEIGHBOURS
from ..core.sampling import at_most
from ..core.search import Search
from ..core.threads import by_chunks
from .batch import Batch
from .evidence.sides import fingerprints
from .groups import FENCE
from .novelty import Novelties, Novelty

UNANSWERED = -1
N_PAIRED_ROWS = 300  # enough for a quantile of the distances between known rows
REACH_SHARE = 0.9  # an answer reaches as far as this share of those distances
MAX_VOTERS = 8_192  # of the answers. Past it a sample votes, so that the cost stays linear
NEAR_COPY = 0.5  # of a row's distance from the known rows


@dataclass(frozen=True)
class Answers:
    rows: Batch
    labels: np.ndarray  # 1 for an anomaly

    def extended(self, matrix: np.ndarray, labels: np.ndarray) -> Answers:
        """Where a row is answered twice, the later answer stands."""
        matrix, labels = np.vstack([self.rows.matrix, matrix]), np.append(self.labels, labels)
        is_latest = ~pd.Index(fingerprints(matrix)).duplicated(keep="last")
        return Answers(Batch(matrix[is_latest]), labels[is_latest])

    def given(self, matrix: np.ndarray) -> np.ndarray:
        """Each row's own answer, or UNANSWERED."""
        by_row = pd.Series(self.labels, index=fingerprints(self.rows.matrix))
        return by_row.reindex(fingerprints(matrix), fill_value=UNANSWERED).to_numpy()


@dataclass(frozen=True)
class Verdicts:
    given: np.ndarray  # each row's own answer, or UNANSWERED
    is_accused: np.ndarray  # a near copy of an anomaly
    is_vouched: np.ndarray  # of the same new kind as a normal row

    @classmethod
    def none(cls, n_rows: int) -> Verdicts:
        return cls(np.full(n_rows, UNANSWERED), *np.zeros((2, n_rows), dtype=bool))


class Jury:
    """The answered rows near a row vote, so that one wrong answer is outvoted.

    An answer has a vote only if it lies nearer to the row than the known rows do.
    """

    def __init__(self, known: Novelty, answers: Answers) -> None:
        self._known, self._answers = known, answers
        reference, rng = known.reference, np.random.default_rng(0)
        paired = at_most(reference.points, N_PAIRED_ROWS, rng)
        self._reach = np.quantile(pdist(paired), REACH_SHARE)
        # Each verdict has its own share of the seats, so that the rarer one is not crowded out.
        sides = [np.flatnonzero(answers.labels == label) for label in (0, 1)]
        voters = np.sort(np.concatenate([at_most(side, MAX_VOTERS // 2, rng) for side in sides]))
        self._labels, rows = answers.labels[voters], Batch(answers.rows.matrix[voters])
        self._novelties = rows.judged_by(known).scores
        self._search = Search(reference.space.place(rows.matrix))

    def judge(self, batch: Batch) -> Verdicts:
        found = batch.judged_by(self._known)

        def vote(chunk: slice) -> tuple[np.ndarray, ...]:
            return self._vote(batch.matrix[chunk], found.take(chunk))

        votes = by_chunks(vote, batch.matrix, "Comparing answers")
        return Verdicts(self._answers.given(batch.matrix), *votes)

    def _vote(self, matrix: np.ndarray, found: Novelties) -> tuple[np.ndarray, ...]:
        reference, k = self._known.reference, min(N_NEIGHBOURS, len(self._labels))
        distances, nearest = self._search.nearest(reference.space.place(matrix), k)
        labels, to_known = self._labels[nearest], found.distances[:, None] * reference.unit
        has_vote = distances < np.minimum(to_known, self._reach)
        margin = np.sum(has_vote * (2 * labels - 1), axis=1)

        accuses = (labels == 1) & (distances < NEAR_COPY * to_known)
        # An ordinary row cannot speak for a novel one, nor a novel row for one far beyond it.
        theirs = self._novelties[nearest]
        vouches = has_vote & (labels == 0) & (theirs > 1) & (found.scores[:, None] < FENCE * theirs)
        return (margin > 0) & accuses.any(axis=1), (margin < 0) & vouches.any(axis=1)
