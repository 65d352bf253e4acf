"""The mean distance to the nearest tenth of the training rows and the unlabelled batch together."""

from typing import Self

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.metrics import pairwise_distances_chunked
from sklearn.preprocessing import StandardScaler


class PooledNeighbours(BaseEstimator):
    def __init__(self, *, share: float = 0.1) -> None:
        self.share = share

    def fit(self, matrix: np.ndarray, y: object = None) -> Self:
        self.rows_ = matrix
        return self

    def adapt(self, matrix: np.ndarray) -> Self:
        pooled = np.vstack([self.rows_, matrix], dtype=float)
        self.scaler_ = StandardScaler().fit(pooled)
        self.points_ = self.scaler_.transform(pooled)
        return self

    def decision_function(self, matrix: np.ndarray) -> np.ndarray:
        count = max(2, round(self.share * len(self.points_)))

        def radii(distances: np.ndarray, start: int) -> np.ndarray:
            return np.partition(distances, count - 1)[:, :count].mean(axis=1)

        points = self.scaler_.transform(matrix.astype(float))
        parts = pairwise_distances_chunked(points, self.points_, reduce_func=radii)
        return np.concatenate(list(parts))
