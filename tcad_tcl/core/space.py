"""Coordinates in which Euclidean distance is a fair measure of difference."""

import numpy as np

from .strays import bulk_ranges

# Compression sets in this many standard deviations from the median. An early knee on a short-tailed
# column would pack its sparse edges together and hide the anomalies there.
KNEES = (1.0, 4.0)  # for long-tailed columns, and for the others
LONG_TAIL_KURTOSIS = 6.0  # the Laplace distribution's
SHRINKAGE = 0.1  # added to each variance, so that decorrelating does not magnify mere noise


def _is_long_tailed(rows: np.ndarray) -> np.ndarray:
    squares = (rows - rows.mean(axis=0, dtype=float)) ** 2
    return (squares**2).mean(axis=0) > LONG_TAIL_KURTOSIS * squares.mean(axis=0) ** 2


class Space:
    """Each column is compressed by asinh, so that long tails do not dominate, then decorrelated.

    The first `n_training` rows set the compression, and all of them the correlations. The rows
    come in training's standard deviations, which mean little once a shifted batch `is_pooled` with
    them. Each column is then compressed from its own.
    """

    def __init__(
        self, rows: np.ndarray, n_training: int | None = None, is_pooled: bool = False
    ) -> None:
        self.n_rows = len(rows)
        self.median = np.median(rows[:n_training], axis=0).astype(float)
        self.bulk = bulk_ranges(rows[:n_training])
        clipped = rows.clip(*self.bulk)  # so that a stray 99999 does not shape the space
        # An indicator's height already says how rare it is. Standardised, rare ones would dominate.
        is_indicator = ((rows == 0) | (rows == rows.max(axis=0))).all(axis=0)
        self.knee = np.where(_is_long_tailed(clipped[:n_training]), *KNEES)
        if is_pooled:
            deviations = clipped.std(axis=0, dtype=float)
            self.knee = np.where(is_indicator | (deviations == 0), self.knee, deviations)
        compressed = self.compress(clipped)
        self.spread = np.where(is_indicator, 1.0, compressed.std(axis=0))
        self.spread[self.spread == 0] = 1.0
        self.mean = compressed.mean(axis=0)
        covariance = np.atleast_2d(np.cov((compressed / self.spread).T))
        self.variances, self.axes = np.linalg.eigh(covariance)
        # The symmetric square root keeps each coordinate tied to its own column.
        root = (self.axes / np.sqrt(self.variances + SHRINKAGE)) @ self.axes.T
        self.whitening = root / self.spread[:, None]

    def compress(self, matrix: np.ndarray) -> np.ndarray:
        return self.knee * np.arcsinh((matrix - self.median) / self.knee)

    def place(self, matrix: np.ndarray) -> np.ndarray:
        return (self.compress(matrix) - self.mean) @ self.whitening

    def own_pull(self, known: np.ndarray) -> np.ndarray:
        """The direction in which one of the space's own rows shortened distances, by shaping it.

        On a wide table that pulls known rows together. Taking one row out of a covariance has a
        closed form (Sherman and Morrison): add the squared product with this to a squared gap.
        """
        points, n = self.place(known.clip(*self.bulk)), self.n_rows
        room = np.maximum((n - 1) ** 2 / n - np.vecdot(points, points), 1e-6)
        return points / np.sqrt(room)[:, None]
