"""The `quick` profile's tables, which ship inside scikit-learn. They are not the papers'."""

import numpy as np
import pandas as pd
from sklearn import datasets

from .readers import PERIOD, Loaded


def table(name: str) -> Loaded:
    return getattr(datasets, f"load_{name}")(return_X_y=True)


def with_rare_class(name: str, rare: int, n_rare: int, n_classes: int = 10) -> Loaded:
    """One class thinned out to be the anomaly, as ODDS makes its datasets."""
    X, y = table(name)
    thinned = np.random.default_rng(0).choice(np.flatnonzero(y == rare), n_rare, replace=False)
    keep = np.union1d(np.flatnonzero((y != rare) & (y < n_classes)), thinned)
    return X[keep], (y[keep] == rare).astype(int)


def drifting_digits() -> Loaded:
    """Constructed drift: zeros are the anomaly, and the ink fades over four periods."""
    X, y = with_rare_class("digits", 0, 80, n_classes=5)
    period = np.random.default_rng(0).integers(4, size=len(X))
    faded = pd.DataFrame(X * np.array([1, 1, 0.8, 0.6])[period, None])
    return faded.assign(**{PERIOD: period}), y
