"""The TCL paper's split of a table into in- and out-of-distribution rows (Algorithm 1)."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal, get_args

import numpy as np
import pandas as pd
import torch
from sklearn.preprocessing import normalize
from torch import Tensor
from torch.nn.functional import cross_entropy

from ..core.columns import Number
from ..core.layers import mlp
from ..core.limits import check_option, check_share
from ..core.parsing.numbers import as_numbers
from ..core.runtime import seeded
from ..core.sampling import RandomState, draw_seed
from ..core.table import Table, TableEncoder, as_frame
from ..core.targets import class_target, looks_continuous, numeric_target
from ..core.training import Network, apply, train
from .openmax import openmax_score, temperature_score

OODDetector = Literal["openmax", "temperature", "union"]
Norm = Literal["l1", "l2"]
Scaling = Literal["none", "standard"]
N_TARGET_BINS = 10


@dataclass(frozen=True)
class OODSplit:
    """`is_ood` marks the rows; `scores` has a column and `thresholds` a value for each detector."""

    is_ood: np.ndarray
    scores: pd.DataFrame
    thresholds: dict[str, float]


class _Classifier(Network):
    def __init__(self, d: int, n_classes: int) -> None:
        super().__init__()
        self.layers = mlp(d, 64, 64, n_classes, bias=True)

    def loss(self, *batch: Tensor) -> Tensor:
        return cross_entropy(self.layers(batch[0]), batch[1])


def _logits(matrix: np.ndarray, labels: np.ndarray, rows: np.ndarray, seed: int) -> np.ndarray:
    steps = int(np.clip(len(rows) // 10, 100, 1000))
    with seeded(seed):
        # In single precision, another processor's rounding would mark other rows.
        network = _Classifier(matrix.shape[1], labels.max() + 1).double()
        x, y = torch.from_numpy(matrix[rows]), torch.from_numpy(labels[rows])
        train(network, x, y, steps=steps, batch_size=256, learning_rate=2e-3, weight_decay=1e-4)
    return apply(network.layers, "forward", matrix, "cpu")


def normalised(X: Table, norm: Norm, scaling: Scaling = "none") -> np.ndarray:
    """The rows as the split's classifier sees them, each divided by its norm."""
    encoder, frame = TableEncoder().fit(X), as_frame(X)
    numbers = {name: c for name, c in encoder.coders.items() if isinstance(c, Number)}
    if scaling == "none" and len(numbers) > 1:  # one number over its norm is only a sign
        raw = [np.nan_to_num(as_numbers(frame[name]), nan=c.fill) for name, c in numbers.items()]
        return normalize(np.column_stack(raw), norm)
    matrix = normalize(encoder.transform(X).astype(float), norm)
    return matrix / (matrix.std() or 1.0)


def ood_split(
    X: Table,
    y: Any,
    *,
    task: Literal["classification", "regression"] | None = None,
    detector: OODDetector = "openmax",
    norm: Norm = "l2",
    scaling: Scaling = "none",
    tail_share: float = 0.03,
    threshold: float | Mapping[str, float] | None = None,
    random_state: RandomState = 0,
) -> OODSplit:
    """Mark the rows that a small classifier, trained on the table, finds least familiar.

    Parameters
    ----------
    task
        A regression target is cut into deciles. By default numbers with more than 20 values, or
        with fractions, are a regression target.
    detector
        "openmax", "temperature", or "union" for the rows that either marks.
    norm
        Each row is divided by this norm before the classifier sees it.
    scaling
        With "none", as in the paper, a row is its raw numbers, and outliers tend to be marked.
        With "standard" it is every column, standardised, and the marked rows tend to lie between
        the classes. A table with fewer than two numeric columns is always read the second way.
    tail_share
        The share of rows that each detector marks. The default best matches the paper's Table 1.
    threshold
        Mark the scores at or above this instead; for "union", a value for each detector's name.
    """
    check_option("detector", detector, get_args(OODDetector))
    check_option("norm", norm, get_args(Norm))
    check_option("scaling", scaling, get_args(Scaling))
    check_option("task", task, ("classification", "regression", None))
    check_share("tail_share", tail_share)
    names = ["openmax", "temperature"] if detector == "union" else [detector]
    given: Any = threshold if isinstance(threshold, Mapping | None) else {detector: threshold}
    if given is not None and set(given) != set(names):
        raise ValueError(f"threshold needs a value for each of {names}; got {threshold!r}.")

    matrix = normalised(X, norm, scaling)
    if task == "regression" or (task is None and looks_continuous(pd.Series(np.ravel(y)))):
        values = numeric_target(y, len(matrix))
        y = np.searchsorted(
            np.quantile(values, np.arange(1, N_TARGET_BINS) / N_TARGET_BINS), values
        )
    labels = class_target(y, len(matrix))[1]

    seed = draw_seed(random_state)
    order = np.random.default_rng(seed).permutation(len(labels))
    held_out, seen = np.split(order, [max(1, len(order) // 5)])
    logits = _logits(matrix, labels, seen, seed)
    scorers = {"openmax": (openmax_score, seen), "temperature": (temperature_score, held_out)}
    is_ood, scores, thresholds = np.zeros(len(labels), dtype=bool), {}, {}
    for name in names:
        scorer, rows = scorers[name]
        scores[name] = scorer(logits[rows], labels[rows], logits)
        if given is None:  # by count, in shuffled order, so that ties cannot change the share
            n_marked = max(1, round(tail_share * len(order)))
            marked = order[scores[name][order].argsort(kind="stable")[-n_marked:]]
            thresholds[name] = float(scores[name][marked[0]])
        else:
            thresholds[name] = given[name]
            marked = np.flatnonzero(scores[name] >= given[name])
        is_ood[marked] = True
    return OODSplit(is_ood, pd.DataFrame(scores), thresholds)
