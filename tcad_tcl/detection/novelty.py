"""How unlike some known rows a row is: as a whole, or in its worst column."""

from dataclasses import dataclass

import numpy as np

from ..core.reference import USUAL_SHARE, Match, Reference
from ..core.space import SHRINKAGE
from ..core.threads import by_chunks
from .batch import Batch

RIDGE = 1e-6  # far below the distance's shrinkage, so that a near-exact relation still counts
LEAST_RESIDUAL = 1e-3  # in standard deviations: a smaller one may be rounding
KNEE = 3.0  # larger ratios are compressed, or any break of an exact relation would top the list
COLUMN_SHARE = 0.99  # the worst column raises about one alarm in five, and distance the rest


@dataclass(frozen=True)
class Novelties:
    """Each array has a value, or a list of neighbours, for each row."""

    scores: np.ndarray  # the larger of the next two; 95% of the known rows have 1 or less
    distances: np.ndarray
    worst: np.ndarray
    neighbours: np.ndarray
    is_known: np.ndarray

    def take(self, rows: slice | np.ndarray) -> Novelties:
        return Novelties(*(values[rows] for values in vars(self).values()))


class Novelty:
    """A distance misses one bad column among many. So each is also regressed on all the others,
    and its residual is held against the largest that the known rows show."""

    def __init__(self, rows: np.ndarray, n_training: int | None = None) -> None:
        self.reference = reference = Reference(rows, n_training)
        space = reference.space
        is_tall = 2 * rows.shape[1] < len(rows)  # or else relations arise by chance
        ridge = RIDGE if is_tall else SHRINKAGE
        self._precision = (space.axes / (space.variances.clip(0) + ridge)) @ space.axes.T
        residuals = self._residuals(rows.clip(*space.bulk), np.ones(len(rows), dtype=bool))
        top_two = np.partition(residuals, -2, axis=0)[-2:]
        top_two[:, reference.low == reference.high] = np.inf  # a constant has no record to break
        self._second, self._largest = np.maximum(top_two, LEAST_RESIDUAL)
        self._worst_unit = self._unit = 1.0
        worst = self._judge(reference.own_rows, reference.own).worst
        self._worst_unit = max(float(np.quantile(worst, COLUMN_SHARE)), 1.0)
        scores = np.maximum(reference.own.scores, worst / self._worst_unit)
        self._unit = float(np.quantile(scores, USUAL_SHARE)) or 1.0
        self.own = Batch(reference.own_rows)
        self.own_scores = self.own.judged_by(self).scores

    def judge(self, batch: Batch) -> Novelties:
        is_own = batch.matrix is self.reference.own_rows
        match = self.reference.own if is_own else self.reference.match(batch.matrix)
        return self._judge(batch.matrix, match)

    def contributions(self, batch: Batch) -> np.ndarray:
        """What each column adds to each squared novelty."""
        found = batch.judged_by(self)

        def explain(chunk: slice) -> tuple[np.ndarray]:
            return (self._contributions(batch.matrix[chunk], found.take(chunk)),)

        return by_chunks(explain, batch.matrix, "Explaining")[0]

    def _contributions(self, rows: np.ndarray, found: Novelties) -> np.ndarray:
        squares = self.reference.contributions(rows, found.neighbours)
        by_column = np.flatnonzero(found.worst > found.distances.clip(1))
        ratios = self._ratios(rows[by_column], found.is_known[by_column])
        squares[by_column, ratios.argmax(axis=1)] += ratios.max(axis=1) ** 2
        return squares

    def _judge(self, matrix: np.ndarray, match: Match) -> Novelties:
        def check(chunk: slice) -> tuple[np.ndarray]:
            return (self._ratios(matrix[chunk], match.is_known[chunk]).max(axis=1),)

        (worst,) = by_chunks(check, matrix, "Checking columns")
        scores = np.maximum(match.scores, worst) / self._unit
        return Novelties(scores, match.scores, worst, match.neighbours, match.is_known)

    def _ratios(self, matrix: np.ndarray, is_known: np.ndarray) -> np.ndarray:
        """The known row that set a column's record is held against the runner-up."""
        residuals = self._residuals(matrix, is_known)
        sets_record = is_known[:, None] & (residuals > (self._largest + self._second) / 2)
        ratios = residuals / np.where(sets_record, self._second, self._largest) / self._worst_unit
        return KNEE * np.arcsinh(ratios / KNEE)

    def _residuals(self, matrix: np.ndarray, is_known: np.ndarray) -> np.ndarray:
        """A known row's are as if it had been left out: each over one minus its leverage."""
        space, diagonal = self.reference.space, self._precision.diagonal()
        centred = (space.compress(matrix) - space.mean) / space.spread
        pulled = centred @ self._precision
        residuals = np.abs(pulled) / diagonal
        whole = np.vecdot(centred[is_known], pulled[is_known])[:, None]
        without_column = whole - pulled[is_known] ** 2 / diagonal
        leverage = 1 / space.n_rows + without_column / (space.n_rows - 1)
        residuals[is_known] /= np.maximum(1 - leverage, RIDGE**2)
        return residuals
