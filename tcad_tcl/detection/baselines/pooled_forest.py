"""An isolation forest fitted on the training rows and the unlabelled batch together."""

from typing import Self

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.ensemble import IsolationForest


class PooledForest(BaseEstimator):
    def __init__(self, *, random_state: int = 0) -> None:
        self.random_state = random_state

    def fit(self, matrix: np.ndarray, y: object = None) -> Self:
        self.rows_ = matrix
        return self

    def adapt(self, matrix: np.ndarray) -> Self:
        pooled = np.vstack([self.rows_, matrix])
        self.forest_ = IsolationForest(random_state=self.random_state).fit(pooled)
        return self

    def decision_function(self, matrix: np.ndarray) -> np.ndarray:
        return -self.forest_.score_samples(matrix)
