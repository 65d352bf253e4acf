"""PyOD's DeepSVDD (Ruff et al. 2018), for tables of any width."""

from typing import Self

import numpy as np
from pyod.models import deep_svdd


class DeepSVDD(deep_svdd.DeepSVDD):
    """Give `n_features=None`; it is read from the training rows."""

    def fit(self, X: np.ndarray, y: object = None) -> Self:
        self.n_features = X.shape[1]
        return super().fit(X)
