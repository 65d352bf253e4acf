"""Splits of an anomaly dataset into normal training rows and a test batch."""

import numpy as np
from sklearn.cluster import KMeans

TRAINING_SHARE = 0.7


def _split(y: np.ndarray, source: np.ndarray, share: float, seed: int) -> tuple[np.ndarray, ...]:
    rng = np.random.default_rng(seed)
    train = rng.permutation(source)[: int(share * len(source))]
    return train, rng.permutation(np.setdiff1d(np.arange(len(y)), train))


def cluster_split(X: np.ndarray, y: np.ndarray, seed: int) -> tuple[np.ndarray, ...]:
    """The TCAD paper's shift (section 4.1): train on most of the larger of two clusters.

    Returns the positions of the training rows and, shuffled, of all the others.
    """
    normal = np.flatnonzero(y == 0)
    cluster = KMeans(2, n_init=1, random_state=42).fit_predict(X[normal])
    return _split(y, normal[cluster == np.bincount(cluster).argmax()], TRAINING_SHARE, seed)


def column_split(X: np.ndarray, y: np.ndarray, seed: int) -> tuple[np.ndarray, ...]:
    """Another kind of shift: train only on rows from one side of one column, drawn by seed."""
    normal = np.flatnonzero(y == 0)
    rng = np.random.default_rng(seed)
    variety = np.array([len(np.unique(column)) for column in X[normal].T])
    column = X[normal, rng.choice(np.flatnonzero(variety >= np.median(variety)))]
    order = np.lexsort([rng.random(len(normal)), column * rng.choice([-1, 1])])
    return _split(y, normal[order[: int(0.6 * len(normal))]], TRAINING_SHARE, seed)


def random_split(X: np.ndarray, y: np.ndarray, seed: int) -> tuple[np.ndarray, ...]:
    """No shift: train on a random half of the normal rows."""
    return _split(y, np.flatnonzero(y == 0), 0.5, seed)
