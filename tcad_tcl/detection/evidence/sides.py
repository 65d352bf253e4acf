"""Tells a pooled row from a fresh one, so that no row is ever its own evidence."""

import numpy as np

FRESH, KNOWN, BATCH = range(3)


def fingerprints(matrix: np.ndarray) -> np.ndarray:
    """A 64-bit hash of each row of a float32 matrix."""
    factors = np.random.default_rng(0).integers(2**63, size=matrix.shape[1], dtype=np.uint64)
    return matrix.view(np.uint32).astype(np.uint64) @ (2 * factors + 1)


class Sides:
    def __init__(self, known: np.ndarray, batch: np.ndarray) -> None:
        # A row that is on both sides counts as the batch's, which comes first.
        self._hashes, first = np.unique(fingerprints(np.vstack([batch, known])), return_index=True)
        self._sides = np.where(first < len(batch), BATCH, KNOWN)

    def of(self, matrix: np.ndarray) -> np.ndarray:
        """FRESH, KNOWN or BATCH for each row."""
        hashes = fingerprints(matrix)
        found = np.searchsorted(self._hashes[:-1], hashes)
        return np.where(self._hashes[found] == hashes, self._sides[found], FRESH)
