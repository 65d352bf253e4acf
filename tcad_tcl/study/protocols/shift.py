"""Whether the two papers' splits really shift the data."""

from typing import Any

import numpy as np
from sklearn.linear_model import LinearRegression, LogisticRegression

from ...core.table import TableEncoder
from ...shift.distances import jeffreys_divergence, otdd
from ..cells import Row, versioned
from ..data import Dataset
from ..packing import pack, tsne
from ..splits import find_ood, split
from .prediction import Trial


def _most_shifted_column(train: np.ndarray, test: np.ndarray) -> Row:
    divergences = [jeffreys_divergence(train[:, [j]], test[:, [j]]) for j in range(train.shape[1])]
    column = np.argmax(divergences)
    edges = np.histogram_bin_edges(np.r_[train[:, column], test[:, column]], 20)
    row = {"column": column, "edges": pack(edges)}
    for name, rows in {"train_counts": train, "test_counts": test}.items():
        row[name] = pack(np.histogram(rows[:, column], edges)[0])
    return row


@versioned(1)
def distances(dataset: Dataset, seed: int, _: None, *, shift: str) -> list[Row]:
    """How far a split's normal test rows lie from its training rows. It needs no estimator."""
    parts = split(dataset, seed, shift)
    train, test = np.asarray(parts.train), np.asarray(parts.test)[parts.y == 0]
    row: Row = {"jd": jeffreys_divergence(train, test), "otdd": otdd(train, test, seed)}
    row |= {"n_train": len(train), "n_columns": train.shape[1], "n_anomalies": parts.y.sum()}
    if shift == "cluster":
        row |= tsne(train[:200], test[:200], seed) | _most_shifted_column(train, test)
    return [row]


@versioned(1)
def ood_difficulty(
    dataset: Dataset, seed: int, predictor: Any, *, random: bool, max_rows: int
) -> list[Row]:
    """A predictor and the paper's linear model, on the OOD rows or on as many random ones."""
    found, rng = find_ood(dataset), np.random.default_rng(seed)
    is_test = rng.permutation(found.is_ood) if random else found.is_ood
    train, test = (rng.permutation(np.flatnonzero(side)) for side in (~is_test, is_test))
    train, y, trial = train[:max_rows], dataset.y, Trial(predictor, dataset)
    trial.fit(train)
    row = trial.metrics(test)
    matrix = TableEncoder().fit(dataset.X.iloc[train]).transform(dataset.X).astype(float)
    classify = dataset.task == "classification"
    linear = LogisticRegression(max_iter=1000) if classify else LinearRegression()
    linear.fit(matrix[train], y[train])
    for name, rows in {"linear_train": train, "linear_test": test}.items():
        row[name] = linear.score(matrix[rows], y[rows])
    if not random:
        ((detector, threshold),) = found.thresholds.items()
        counts, edges = np.histogram(found.scores[detector], 40)
        row |= {"detector": detector, "threshold": threshold}
        row |= {"counts": pack(counts), "edges": pack(edges)}
        row |= tsne(matrix[train[:500]], matrix[test[:125]], seed)
    return [row]
