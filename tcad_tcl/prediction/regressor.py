"""TCLRegressor."""

from typing import Any

import numpy as np
from sklearn.base import RegressorMixin

from ..core.table import Table
from ..core.targets import numeric_target
from .blend import Blend


class TCLRegressor(RegressorMixin, Blend):
    """The recommended regressor: `TCLClassifier`'s design and parameters, for squared error."""

    def _encode_target(self, y: Any, n_rows: int) -> tuple[np.ndarray, int]:
        values = numeric_target(y, n_rows)
        self._mean, self._std = values.mean(), values.std()
        scaled = (values - self._mean) / (self._std or 1.0)
        return scaled.astype(np.float32), 1

    def predict(self, X: Table) -> np.ndarray:
        """Each row's predicted value."""
        return self._output(X)[:, 0] * self._std + self._mean
