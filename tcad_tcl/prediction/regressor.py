"""TCLRegressor."""

from typing import Any, Self

import numpy as np
from sklearn.base import RegressorMixin

from ..core.table import Table
from ..core.targets import numeric_target
from .blend import Blend


class TCLRegressor(RegressorMixin, Blend):
    """The recommended regressor: `TCLClassifier`'s design and parameters, for squared error."""

    def fit(self, X: Table, y: Any) -> Self:
        """Learn to predict the numbers `y`."""
        matrix = self._start(X)
        values = numeric_target(y, len(matrix))
        self._mean, self._std = values.mean(), values.std()
        scaled = (values - self._mean) / (self._std or 1.0)
        self._finish(X, matrix, scaled.astype(np.float32), 1)
        return self

    def predict(self, X: Table) -> np.ndarray:
        """Each row's predicted value."""
        return self._output(X)[:, 0] * self._std + self._mean
