"""A person's answers, and the rows that lie so near to them that they share the verdict."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial import KDTree
from scipy.spatial.distance import pdist

from ..core.progress import chunks
from ..core.reference import N_NEIGHBOURS
from ..core.sampling import at_most
from .batch import Batch
from .evidence.sides import fingerprints
from .groups import FENCE
from .novelty import Novelty

UNANSWERED = -1
N_PAIRED_ROWS = 300  # enough for a quantile of the distances between known rows
REACH_SHARE = 0.9  # an answer reaches as far as this share of those distances
NEAR_COPY = 0.5  # of a row's distance from the known rows


@dataclass(frozen=True)
class Answers:
    rows: Batch
    labels: np.ndarray  # 1 for an anomaly

    def extended(self, matrix: np.ndarray, labels: np.ndarray) -> "Answers":
        """Where a row is answered twice, the later answer stands."""
        matrix, labels = np.vstack([self.rows.matrix, matrix]), np.append(self.labels, labels)
        from_the_end = np.unique(fingerprints(matrix)[::-1], return_index=True)[1]
        kept = np.sort(len(matrix) - 1 - from_the_end)
        return Answers(Batch(matrix[kept]), labels[kept])


@dataclass(frozen=True)
class Verdicts:
    given: np.ndarray  # each row's own answer, or UNANSWERED
    is_accused: np.ndarray  # a near copy of an anomaly
    is_vouched: np.ndarray  # of the same new kind as a normal row

    @classmethod
    def none(cls, n_rows: int) -> "Verdicts":
        return cls(np.full(n_rows, UNANSWERED), *np.zeros((2, n_rows), dtype=bool))


class Jury:
    """The answered rows near a row vote, so that one wrong answer is outvoted.

    An answer has a vote only if it lies nearer to the row than the known rows do.
    """

    def __init__(self, known: Novelty, answers: Answers) -> None:
        self._known, self._answers = known, answers
        reference = known.reference
        points = reference.space.place(answers.rows.matrix)
        self._index = KDTree(points)
        self._ranks = list(range(1, min(N_NEIGHBOURS, len(points)) + 1))
        paired = at_most(reference.points, N_PAIRED_ROWS, np.random.default_rng(0))
        self._reach = np.quantile(pdist(paired), REACH_SHARE)

    def judge(self, batch: Batch) -> Verdicts:
        parts = [self._vote(batch, chunk) for chunk in chunks(batch.matrix, "Comparing answers")]
        return Verdicts(*map(np.concatenate, zip(*parts, strict=True)))

    def _vote(self, batch: Batch, chunk: slice) -> tuple[np.ndarray, ...]:
        matrix, found = batch.matrix[chunk], batch.judged_by(self._known).take(chunk)
        answers, reference = self._answers, self._known.reference
        distances, nearest = self._index.query(reference.space.place(matrix), self._ranks)
        labels, to_known = answers.labels[nearest], found.distances[:, None] * reference.unit
        has_vote = distances < np.minimum(to_known, self._reach)
        margin = np.sum(has_vote * (2 * labels - 1), axis=1)

        accuses = (labels == 1) & (distances < NEAR_COPY * to_known)
        # An ordinary row cannot speak for a novel one, nor a novel row for one far beyond it.
        theirs = answers.rows.judged_by(self._known).scores[nearest]
        vouches = has_vote & (labels == 0) & (theirs > 1) & (found.scores[:, None] < FENCE * theirs)
        is_same = (answers.rows.matrix[nearest[:, 0]] == matrix).all(axis=1)
        given = np.where(is_same, labels[:, 0], UNANSWERED)
        return given, (margin > 0) & accuses.any(axis=1), (margin < 0) & vouches.any(axis=1)
