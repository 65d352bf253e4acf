"""The known rows and a batch together: the table of evidence on any row."""

import numpy as np
import pandas as pd

from ...core.sampling import at_most
from ..batch import Batch
from ..novelty import Novelties, Novelty
from .counts import Counts
from .neighbours import Measures, Neighbours

MAX_COUNTED_ROWS, MAX_SIDE_ROWS = 4_096, 1_024  # of each side: counting is cheaper than searching
WAYS = ("raw", "by_known", "by_batch")


def _stacked(measures: Measures) -> np.ndarray:
    return np.array(list(measures.values()))


def _yardsticks(measures: Measures) -> tuple[np.ndarray, np.ndarray]:
    """Each median, and the way from there to the 90th percentile, or further if most rows tie."""
    values = _stacked(measures)
    median, high = np.quantile(values, [0.5, 0.9], axis=1, keepdims=True)
    return median, np.maximum(high - median, 0.1 * values.std(axis=1, keepdims=True)).clip(1e-6)


class Pool:
    def __init__(self, known: Novelty, batch: Batch, rng: np.random.Generator) -> None:
        rows = known.reference.rows
        counted = at_most(rows, MAX_COUNTED_ROWS, rng)
        self._counts = Counts(counted, at_most(batch.matrix, MAX_COUNTED_ROWS, rng), rng)
        chosen = at_most(np.arange(len(batch.matrix)), MAX_SIDE_ROWS, rng)
        rows, sample = at_most(rows, MAX_SIDE_ROWS, rng), batch.matrix[chosen]
        self._neighbours = Neighbours(rows, sample, rng)

        of_known = self._measure(known.own.matrix, known.own.judged_by(known))
        of_batch = self._measure(sample, batch.judged_by(known).take(chosen))
        self._yardsticks = _yardsticks(of_known), _yardsticks(of_batch)
        self._names = pd.Index([f"{name}_{way}" for way in WAYS for name in of_known])
        self.own = self._table(of_known)

    def evidence(self, matrix: np.ndarray, novelties: Novelties) -> pd.DataFrame:
        return self._table(self._measure(matrix, novelties))

    def _measure(self, matrix: np.ndarray, novelties: Novelties) -> Measures:
        return {
            "novelty": novelties.distances,
            "worst": novelties.worst,
            **self._neighbours.measure(matrix),
            **self._counts.measure(matrix),
        }

    def _table(self, measures: Measures) -> pd.DataFrame:
        """Each measure as it is, and by each side's yardstick."""
        raw = _stacked(measures)
        scaled = [(raw - median) / scale for median, scale in self._yardsticks]
        table = np.vstack([raw, *scaled], dtype=np.float32)
        return pd.DataFrame(table.T, columns=self._names, copy=False)
