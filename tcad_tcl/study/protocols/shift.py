"""Whether the two papers' splits really shift the data."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from sklearn.linear_model import LinearRegression, LogisticRegression

from ...core.table import TableEncoder
from ...shift.distances import jeffreys_divergence, otdd
from ...shift.ood import normalised
from ..cells import Row, versioned
from ..data import Dataset
from ..packing import pack, tsne
from ..splits import OOD_SHIFTS, find_ood, split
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
def one_distance(dataset: Dataset, seed: int, _: None, *, kind: str, **settings: Any) -> list[Row]:
    """The cluster split's "jd" or "otdd", with settings that the paper leaves open."""
    parts = split(dataset, seed)
    train, test = np.asarray(parts.train), np.asarray(parts.test)[parts.y == 0]
    if kind == "jd":
        return [{"distance": jeffreys_divergence(train, test, **settings)}]
    return [{"distance": otdd(train, test, seed, **settings)}]


def _sides(is_test: np.ndarray, rng: np.random.Generator, max_rows: int) -> list[np.ndarray]:
    train, test = (rng.permutation(np.flatnonzero(side)) for side in (~is_test, is_test))
    return [train[:max_rows], test]


@versioned(1)
def linear_check(
    dataset: Dataset, seed: int, _: None, *, shift: str, tails: Sequence[float], max_rows: int
) -> list[Row]:
    """The TCL paper's Table 1 for each tail share: a linear model on the normalised rows.

    It is tested on the tail of the OOD scores, and on as many random rows.
    """
    scaling = OOD_SHIFTS[shift].get("scaling", "none")
    matrix = normalised(dataset.X, dataset.ood.get("norm", "l2"), scaling)
    quantiles = find_ood(dataset, shift).scores.iloc[:, 0].rank(method="first", pct=True)
    classify = dataset.task == "classification"
    linear = LogisticRegression(max_iter=1000) if classify else LinearRegression()
    rows = []
    for tail in tails:
        row, rng = {"tail": tail}, np.random.default_rng(seed)
        is_ood = (quantiles > 1 - tail).to_numpy()
        for name, is_test in {"linear": is_ood, "random": rng.permutation(is_ood)}.items():
            train, test = _sides(is_test, rng, max_rows)
            linear.fit(matrix[train], dataset.y[train])
            row[f"{name}_train"] = linear.score(matrix[train], dataset.y[train])
            row[f"{name}_test"] = linear.score(matrix[test], dataset.y[test])
        rows.append(row)
    return rows


@versioned(2)
def ood_difficulty(
    dataset: Dataset, seed: int, predictor: Any, *, shift: str, random: bool, max_rows: int
) -> list[Row]:
    """A predictor on the OOD rows, or on as many random ones."""
    found, rng = find_ood(dataset, shift), np.random.default_rng(seed)
    train, test = _sides(rng.permutation(found.is_ood) if random else found.is_ood, rng, max_rows)
    trial = Trial(predictor, dataset)
    trial.fit(train)
    row = trial.metrics(test) | {"n_test": len(test)}
    if shift == "ood" and not random:
        ((detector, threshold),) = found.thresholds.items()
        counts, edges = np.histogram(found.scores[detector], 40)
        row |= {"detector": detector, "threshold": threshold}
        row |= {"counts": pack(counts), "edges": pack(edges)}
        matrix = TableEncoder().fit(dataset.X.iloc[train]).transform(dataset.X).astype(float)
        row |= tsne(matrix[train[:500]], matrix[test[:125]], seed)
    return [row]
