"""Measures from counting the known and batch rows that share a row's bins and cells."""

import numpy as np

from .neighbours import Measures
from .sides import BATCH, FRESH, KNOWN, Sides

N_QUANTILES = 127  # with the bins of repeated values, a column's bin number fits in a byte
N_GRIDS = 32
DEPTHS = (4, 8)  # the cuts in a coarse grid, and in the fine one within it
PRIOR = 1.0  # rows added to each count, so that a ratio of small counts stays near one
LEAST_DIVERGENCE = 0.01  # keeps every column in the draw


def _edges(values: np.ndarray) -> np.ndarray:
    """Quantiles, where a value that fills several gets a bin of its own."""
    quantiles = np.sort(values)[np.linspace(0, len(values) - 1, N_QUANTILES).astype(int)]
    repeated = quantiles[1:][quantiles[1:] == quantiles[:-1]]
    return np.union1d(quantiles, np.nextafter(repeated, np.inf))


def _tally(cells: np.ndarray) -> np.ndarray:
    """From bytes of shape (tables, rows), the count in each cell of each table."""
    return np.array([np.bincount(row, minlength=256) for row in cells], dtype=float)


def _left_out(known: np.ndarray, batch: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Both counts, as (tables, side, cell): what a row of that side sees of the other rows."""
    sides = np.array([FRESH, KNOWN, BATCH])[:, None]
    seen = known[:, None] - (sides == KNOWN), batch[:, None] - (sides == BATCH)
    return seen[0].clip(0), seen[1].clip(0)


def _look_up(tables: np.ndarray, cells: np.ndarray, sides: np.ndarray) -> np.ndarray:
    offsets = 256 * sides
    return np.array([table.take(row + offsets) for table, row in zip(tables, cells, strict=True)])


class Counts:
    """Each column is cut into bins, and random grids cut a few columns at once.

    The grids favour the columns in which the batch differs most from the known rows.
    """

    def __init__(self, known: np.ndarray, batch: np.ndarray, rng: np.random.Generator) -> None:
        self._sides, self._n_known = Sides(known, batch), len(known)
        self._n_batch = len(batch)
        pooled = np.vstack([known, batch])
        self._edges = [_edges(column) for column in pooled.T]
        bins = self._bins(pooled)
        in_known, in_batch = self._by_side(bins)
        total = in_known + in_batch
        below = total.cumsum(axis=1) / len(pooled)
        tail = np.minimum(below, 1 - below + total / len(pooled))
        self._tails = -np.log(np.maximum(tail, 1 / len(pooled)))
        self._column_ratios = self._ratios(in_known, in_batch)
        gaps = (in_known / len(known) - in_batch / len(batch)).cumsum(axis=1)
        self.divergence = np.abs(gaps).max(axis=1)  # Kolmogorov and Smirnov's statistic
        weights = (self.divergence + LEAST_DIVERGENCE) ** 2
        self._weights = weights / weights.sum()

        shape = (N_GRIDS, max(DEPTHS))
        self._columns = rng.choice(len(bins), shape, p=self._weights)
        cuts = bins[self._columns, rng.integers(len(pooled), size=shape)]
        self._cuts = (cuts + rng.integers(2, size=shape)).astype(np.uint8)  # below it, or above
        counts = {depth: self._by_side(cells) for depth, cells in self._cells(bins).items()}
        self._grid_ratios = {depth: self._ratios(*counts[depth]) for depth in DEPTHS}
        self._crowds = np.log(sum(_left_out(*counts[max(DEPTHS)])) + PRIOR)

    def measure(self, matrix: np.ndarray) -> Measures:
        bins, sides = self._bins(matrix), self._sides.of(matrix)
        tails = _look_up(self._tails, bins, np.zeros_like(sides))
        ratios = _look_up(self._column_ratios, bins, sides)
        measures = {
            "tail_mean": tails.mean(axis=0),  # as in ECOD
            "tail_max": tails.max(axis=0),
            "column_max": ratios.max(axis=0),
            "column_moved": self._weights @ ratios,
        }
        for depth, cells in self._cells(bins).items():
            ratios = _look_up(self._grid_ratios[depth], cells, sides)
            measures[f"grid{depth}_mean"] = ratios.mean(axis=0)
            measures[f"grid{depth}_max"] = ratios.max(axis=0)
        return measures | {"sparseness": -_look_up(self._crowds, cells, sides).mean(axis=0)}

    def _bins(self, matrix: np.ndarray) -> np.ndarray:
        columns = zip(self._edges, matrix.T, strict=True)
        found = [edges.searchsorted(column, side="right") for edges, column in columns]
        return np.array(found, dtype=np.uint8)

    def _cells(self, bins: np.ndarray) -> dict[int, np.ndarray]:
        cells, found = np.zeros((N_GRIDS, bins.shape[1]), dtype=np.uint8), {}
        for level in range(max(DEPTHS)):
            cells = 2 * cells + (bins[self._columns[:, level]] >= self._cuts[:, [level]])
            found[level + 1] = cells
        return {depth: found[depth] for depth in DEPTHS}

    def _by_side(self, cells: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return _tally(cells[:, : self._n_known]), _tally(cells[:, self._n_known :])

    def _ratios(self, in_known: np.ndarray, in_batch: np.ndarray) -> np.ndarray:
        """The log of how much fuller a cell is in the batch, with both sides made one size."""
        known, batch = _left_out(in_known, in_batch)
        size = min(self._n_known, self._n_batch)
        expected, found = known * (size / self._n_known), batch * (size / self._n_batch)
        return np.log((found + PRIOR) / (expected + PRIOR))
