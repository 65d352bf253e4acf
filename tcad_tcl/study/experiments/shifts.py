"""Whether the two papers' splits really shift the data."""

import numpy as np
from sklearn.linear_model import LinearRegression, LogisticRegression

from ...core.table import TableEncoder
from ...shift.distances import jeffreys_divergence, otdd
from ..data import Dataset
from ..jobs import Method, Row
from ..ood_parts import find_ood
from ..packing import pack, tsne
from ..splits import split
from .prediction import Fitted


def _distances(dataset: Dataset, seed: int, shift: str) -> list[Row]:
    parts = split(dataset, seed, shift)
    train, test = parts.train.to_numpy(), parts.test.to_numpy()[parts.y == 0]
    row: Row = {"jd": jeffreys_divergence(train, test), "otdd": otdd(train, test, seed)}
    row |= {"n_train": len(train), "n_columns": train.shape[1], "n_anomalies": parts.y.sum()}
    if shift == "cluster":
        column = np.argmax(
            [jeffreys_divergence(train[:, [j]], test[:, [j]]) for j in range(train.shape[1])]
        )
        edges = np.histogram_bin_edges(np.r_[train[:, column], test[:, column]], 20)
        row |= tsne(np.vstack([train[:200], test[:200]]), seed) | {"column": column}
        row |= {"n_train_shown": len(train[:200]), "edges": pack(edges)}
        for name, rows in {"train_counts": train, "test_counts": test}.items():
            row[name] = pack(np.histogram(rows[:, column], edges)[0])
    return [row]


def shift(profile: str) -> dict[str, Method]:
    return {
        "Cluster split": Method(_distances, {"shift": "cluster"}),
        "Random split": Method(_distances, {"shift": "none"}),
    }


def _ood_check(dataset: Dataset, seed: int, random: bool, max_rows: int) -> list[Row]:
    """The paper's linear check, and the same check with XGBoost."""
    found, rng = find_ood(dataset), np.random.default_rng(seed)
    is_test = rng.permutation(found.is_ood) if random else found.is_ood
    train, test = (rng.permutation(np.flatnonzero(side)) for side in (~is_test, is_test))
    train, y = train[:max_rows], dataset.y
    matrix = TableEncoder().fit(dataset.X.iloc[train]).transform(dataset.X).astype(float)
    classify = dataset.task == "classification"
    linear = LogisticRegression(max_iter=1000) if classify else LinearRegression()
    linear.fit(matrix[train], y[train])
    row = Fitted("XGBoost", dataset, train, seed).metrics(test)
    for name, rows in {"linear_train": train, "linear_test": test}.items():
        row[name] = linear.score(matrix[rows], y[rows])
    if not random:
        ((detector, threshold),) = found.thresholds.items()
        counts, edges = np.histogram(found.scores[detector], 40)
        row |= {"detector": detector, "threshold": threshold, "n_train_shown": len(train[:500])}
        row |= {"counts": pack(counts), "edges": pack(edges)}
        row |= tsne(matrix[np.r_[train[:500], test[:125]]], seed)
    return [row]


def ood_split(profile: str) -> dict[str, Method]:
    return {
        "OOD split": Method(_ood_check, {"random": False, "max_rows": 10_000}),
        "Random split": Method(_ood_check, {"random": True, "max_rows": 10_000}),
    }
