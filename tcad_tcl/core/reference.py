"""Distance from a set of known rows: the score of `AdaptiveDetector` and of the OOD estimates."""

from dataclasses import dataclass

import numpy as np
from joblib import cpu_count
from scipy.spatial import KDTree
from sklearn.neighbors import NearestNeighbors

from .progress import track
from .sampling import at_most
from .strays import bulk_ranges
from .table import distinct_rows

N_NEIGHBOURS = 5
MAX_REFERENCE_ROWS = 16_384
MAX_CALIBRATION_ROWS = 4_096
# Compression sets in this many standard deviations from the median. An early knee on a short-tailed
# column would pack its sparse edges together and hide the anomalies there.
KNEES = (1.0, 4.0)  # for long-tailed columns, and for the others
LONG_TAIL_KURTOSIS = 6.0  # the Laplace distribution's
SHRINKAGE = 0.1  # added to each variance, so that decorrelating does not magnify mere noise
USUAL_SHARE = 0.95  # this share of the training rows scores 1 or less
FREE_RANGES = 3  # a value this many column ranges outside the known ones adds to the distance
CHUNK_CELLS = 2**20
# Among more rows, a tree search may settle for a neighbour this much farther than the true one.
# It seldom does, and is about three times faster.
MAX_EXACT_ROWS, SLACK = 4_096, 0.5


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


def _is_long_tailed(rows: np.ndarray) -> np.ndarray:
    squares = (rows - rows.mean(axis=0, dtype=float)) ** 2
    return (squares**2).mean(axis=0) > LONG_TAIL_KURTOSIS * squares.mean(axis=0) ** 2


@dataclass(frozen=True)
class Match:
    scores: np.ndarray  # (n,)
    neighbours: np.ndarray  # (n, k) positions in the reference, nearest first
    contributions: np.ndarray | None  # (n, d)


class Reference:
    """Known rows, in a space where Euclidean distance is a fair measure of difference.

    Each column is compressed by asinh about its training median, so that long tails do not
    dominate, and the columns are then decorrelated. The first `n_training` rows set the unit.
    """

    def __init__(
        self,
        rows: np.ndarray,
        n_training: int | None = None,
        *,
        knees: tuple[float, float] = KNEES,
        shrinkage: float = SHRINKAGE,
    ) -> None:
        self.rows = rows
        self.k = min(N_NEIGHBOURS, len(rows) - 1)
        self.median = np.median(rows[:n_training], axis=0).astype(float)
        self.bulk = bulk_ranges(rows[:n_training])
        clipped = rows.clip(*self.bulk)  # so that a stray 99999 does not shape the space
        self.knee = np.where(_is_long_tailed(clipped[:n_training]), *knees)
        self.low, self.high = rows.min(axis=0), rows.max(axis=0)
        compressed = self._compress(clipped)
        # An indicator's height already says how rare it is. Standardised, rare ones would dominate.
        is_indicator = ((rows == 0) | (rows == self.high)).all(axis=0)
        spread = np.where(is_indicator, 1.0, compressed.std(axis=0))
        variances, axes = np.linalg.eigh(np.atleast_2d(np.cov((compressed / spread).T)))
        # The symmetric square root keeps each coordinate tied to its own column.
        self.whitening = (axes / np.sqrt(variances + shrinkage)) @ axes.T / spread[:, None]
        self.points = self.place(rows)
        self.centre = compressed.mean(axis=0) @ self.whitening
        if rows.shape[1] <= (14 if len(rows) > MAX_EXACT_ROWS else 10):
            self.index = KDTree(self.points, leafsize=32, balanced_tree=False)
        else:
            self.index = NearestNeighbors(algorithm="brute").fit(self.points)
        self.unit = 1.0
        own = at_most(rows[:n_training], MAX_CALIBRATION_ROWS, np.random.default_rng(0))
        distances = self.match(own).scores
        self.unit = float(np.quantile(distances, USUAL_SHARE)) or 1.0
        self.own_scores = distances / self.unit

    def place(self, matrix: np.ndarray) -> np.ndarray:
        return self._compress(matrix) @ self.whitening

    def _compress(self, matrix: np.ndarray) -> np.ndarray:
        return self.knee * np.arcsinh((matrix - self.median) / self.knee)

    def match(self, matrix: np.ndarray, *, explain: bool = False) -> Match:
        size = max(256, CHUNK_CELLS // matrix.shape[1])
        starts = track(range(0, len(matrix), size), "Finding neighbours")
        chunks = [self._match(matrix[start : start + size], explain) for start in starts]
        scores, neighbours, contributions = zip(*chunks, strict=True)
        return Match(
            np.concatenate(scores),
            np.concatenate(neighbours),
            np.concatenate(contributions) if explain else None,
        )

    def _match(self, matrix: np.ndarray, explain: bool) -> tuple[np.ndarray, ...]:
        points = self.place(matrix)
        found = self._nearest(points)
        # A known row does not count as its own neighbour, so it scores as a fresh one would.
        is_known = (self.rows[found[:, 0]] == matrix).all(axis=1)
        neighbours = np.where(is_known[:, None], found[:, 1:], found[:, :-1])
        own_pull = np.zeros_like(points)
        own_pull[is_known] = self._own_pull(matrix[is_known])
        distance, squares = np.zeros(len(points)), np.zeros_like(points)
        for column in neighbours.T:
            gaps = points - self.points[column]
            gaps[(self.rows[column] == matrix).all(axis=1)] = 0  # exactly, whatever the rounding
            distance += np.sqrt(np.vecdot(gaps, gaps) + np.vecdot(gaps, own_pull) ** 2)
            if explain:
                squares += gaps**2
        excess = self._excess(matrix)
        scores = np.sqrt((distance / (self.k * self.unit)) ** 2 + excess.sum(axis=1))
        contributions = squares / (self.k * self.unit**2) + excess if explain else squares[:0]
        return scores, found[:, :-1], contributions

    def _nearest(self, points: np.ndarray) -> np.ndarray:
        """The positions of the k + 1 nearest known rows."""
        if not isinstance(self.index, KDTree):
            return self.index.kneighbors(points, self.k + 1, return_distance=False)
        slack = SLACK if len(self.rows) > MAX_EXACT_ROWS else 0.0
        workers = cpu_count() if len(points) > 1000 else 1
        return self.index.query(points, self.k + 1, eps=slack, workers=workers)[1]

    def _own_pull(self, known: np.ndarray) -> np.ndarray:
        """The direction in which a known row shortened distances, by shaping the whitening.

        On a wide table that pulls known rows together. Taking one row out of a covariance has a
        closed form (Sherman and Morrison): add the squared product with this to a squared gap.
        """
        centred, n = self.place(known.clip(*self.bulk)) - self.centre, len(self.rows)
        room = np.maximum((n - 1) ** 2 / n - np.vecdot(centred, centred), 1e-6)
        return centred / np.sqrt(room)[:, None]

    def _excess(self, matrix: np.ndarray) -> np.ndarray:
        """The squared cost of lying far outside a column's range, which asinh would hide."""
        outside = np.maximum(matrix - self.high, self.low - matrix) / (self.high - self.low + 1)
        return np.maximum(outside - FREE_RANGES, 0, dtype=float) ** 2
