"""Splits of an anomaly dataset into normal training rows and a test batch."""

from typing import Any

import numpy as np
from pandas.api.types import is_numeric_dtype
from sklearn.cluster import KMeans

from ..core.table import Table, TableEncoder, as_frame
from ..core.targets import anomaly_target

TRAINING_SHARE = 0.7  # inferred from the sizes of the paper's test sets
COLUMN_SHARE = 0.6  # of the normal rows lie on the training side of a column split
Positions = tuple[np.ndarray, np.ndarray]


def _normal_rows(X: Table, y: Any) -> tuple[np.ndarray, np.ndarray]:
    """Their positions, and their values as unscaled numbers."""
    table = as_frame(X)
    normal = np.flatnonzero(anomaly_target(y, len(table)) == 0)
    table = table.iloc[normal]
    if all(map(is_numeric_dtype, table.dtypes)) and table.notna().all(axis=None):
        return normal, table.to_numpy(dtype=float)
    return normal, TableEncoder("none", for_detection=True).fit_transform(table)


def _split(n_rows: int, source: np.ndarray, share: float, seed: int) -> Positions:
    rng = np.random.default_rng(seed)
    train = rng.permutation(source)[: int(share * len(source))]
    return train, rng.permutation(np.setdiff1d(np.arange(n_rows), train))


def cluster_split(X: Table, y: Any, seed: int = 0) -> Positions:
    """The TCAD paper's shift (section 4.1): train on 70% of the larger of two clusters.

    `y` is 1 for an anomaly and 0 for a normal row; only normal rows are clustered and trained on.
    Returns the positions of the training rows and, shuffled, of all the others.
    """
    normal, values = _normal_rows(X, y)
    cluster = KMeans(2, n_init=1, random_state=42).fit_predict(values)
    return _split(len(y), normal[cluster == np.bincount(cluster).argmax()], TRAINING_SHARE, seed)


def column_split(X: Table, y: Any, seed: int = 0) -> Positions:
    """Another kind of shift: train only on rows from one side of one column, drawn by seed."""
    normal, values = _normal_rows(X, y)
    rng = np.random.default_rng(seed)
    variety = np.array([len(np.unique(column)) for column in values.T])
    column = values[:, rng.choice(np.flatnonzero(variety >= np.median(variety)))]
    order = np.lexsort([rng.random(len(normal)), column * rng.choice([-1, 1])])
    return _split(len(y), normal[order[: int(COLUMN_SHARE * len(normal))]], TRAINING_SHARE, seed)


def random_split(X: Table, y: Any, seed: int = 0) -> Positions:
    """No shift: train on a random half of the normal rows."""
    return _split(len(y), np.flatnonzero(np.asarray(y) == 0), 0.5, seed)
