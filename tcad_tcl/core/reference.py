"""Distance from a set of known rows: the base of `novelty` and of `ood_score`."""

from dataclasses import dataclass, replace

import numpy as np

from .sampling import at_most
from .search import Search
from .space import Space
from .table import distinct_rows
from .threads import by_chunks

N_NEIGHBOURS = 5
MAX_REFERENCE_ROWS = 16_384
MAX_CALIBRATION_ROWS = 4_096
USUAL_SHARE = 0.95  # this share of the training rows scores 1 or less
FREE_RANGES = 3  # a value this many column ranges outside the known ones adds to the distance
MAX_EXACT_ROWS = 4_096  # more get a rough search, as does a pool, which is only a sample


def representative_rows(matrix: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """A bounded sample, without the repeats that copying a table leaves.

    Copies would make every row look closer to its neighbours than a fresh one can be. Where no
    column is continuous, repeats are the data's nature and stay.
    """
    first, identity = distinct_rows(matrix)
    counts = np.bincount(identity)
    copies = int(np.median(counts))
    sample = at_most(matrix[first], 200, rng)
    if copies > 1 and max(len(np.unique(column)) for column in sample.T) > max(len(sample) / 5, 9):
        matrix = matrix[np.repeat(first, -(-counts // copies))]
    return at_most(matrix, MAX_REFERENCE_ROWS, rng)


@dataclass(frozen=True)
class Match:
    scores: np.ndarray  # (n,)
    nearest: np.ndarray  # (n, k + 1) positions in the reference, nearest first
    is_known: np.ndarray  # (n,) whether the nearest is the row itself

    @property
    def neighbours(self) -> np.ndarray:
        """A known row does not count as its own neighbour, so it scores as a fresh one would."""
        return np.where(self.is_known[:, None], self.nearest[:, 1:], self.nearest[:, :-1])


class Reference:
    """Known rows, and the search among them. The first `n_training` rows set the unit."""

    def __init__(
        self, rows: np.ndarray, n_training: int | None = None, is_pooled: bool = False
    ) -> None:
        self.rows = rows
        self.k = min(N_NEIGHBOURS, len(rows) - 1)
        self.space = Space(rows, n_training, is_pooled)
        self.low, self.high = rows.min(axis=0), rows.max(axis=0)
        self.points = self.space.place(rows)
        self._search = Search(self.points, is_rough=is_pooled or len(rows) > MAX_EXACT_ROWS)
        self.unit = 1.0
        self.own_rows = at_most(rows[:n_training], MAX_CALIBRATION_ROWS, np.random.default_rng(0))
        own = self.match(self.own_rows)
        self.unit = float(np.quantile(own.scores, USUAL_SHARE)) or 1.0
        self.own = replace(own, scores=own.scores / self.unit)

    def match(self, matrix: np.ndarray) -> Match:
        return Match(
            *by_chunks(lambda rows: self._match(matrix[rows]), matrix, "Finding neighbours")
        )

    def contributions(self, matrix: np.ndarray, neighbours: np.ndarray) -> np.ndarray:
        """What each column adds to each squared score."""
        points = self.space.place(matrix)
        squares = sum((points - self.points[column]) ** 2 for column in neighbours.T)
        return squares / (self.k * self.unit**2) + self._excess(matrix)

    def _match(self, matrix: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        points = self.space.place(matrix)
        distances, nearest = self._search.nearest(points, self.k + 1)
        is_known = (self.rows[nearest[:, 0]] == matrix).all(axis=1)
        total = distances[:, :-1].sum(axis=1)
        total[is_known] = self._left_out(nearest[is_known])
        excess = self._excess(matrix).sum(axis=1)
        return np.sqrt((total / (self.k * self.unit)) ** 2 + excess), nearest, is_known

    def _left_out(self, nearest: np.ndarray) -> np.ndarray:
        """Known rows' summed distances to their neighbours, had they not shaped the space."""
        itself, *others = nearest.T
        rows, points = self.rows[itself], self.points[itself]
        pull, total = self.space.own_pull(rows), np.zeros(len(rows))
        for column in others:
            gaps = points - self.points[column]
            gaps[(self.rows[column] == rows).all(axis=1)] = 0  # exactly, whatever the rounding
            total += np.sqrt(np.vecdot(gaps, gaps) + np.vecdot(gaps, pull) ** 2)
        return total

    def _excess(self, matrix: np.ndarray) -> np.ndarray:
        """The squared cost of lying far outside a column's range, which asinh would hide."""
        outside = np.maximum(matrix - self.high, self.low - matrix) / (self.high - self.low + 1)
        return np.maximum(outside - FREE_RANGES, 0, dtype=float) ** 2
