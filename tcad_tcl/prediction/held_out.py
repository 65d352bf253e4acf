"""Which training rows the blend holds out, and the weights that it learns from them."""

from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import softmax

from ..core.table import distinct_rows
from .trees import SMALL_TABLE

MIN_ROWS = 5
FEW_ROWS = 3_000  # a table that fits in this three or four times gets as many sets, for little time
MAX_HELD_OUT = 20_000
MIN_WEIGHT = 0.05


class HeldOut(NamedTuple):
    """Rows, and what the models that did not learn from them say of them."""

    matrix: np.ndarray
    y: np.ndarray
    blended: np.ndarray
    linear: np.ndarray


def held_out_sets(matrix: np.ndarray, y: np.ndarray, rng: np.random.Generator) -> list[np.ndarray]:
    """Disjoint masks, each spread evenly over the target. Copies of a row stay together."""
    first, identity = distinct_rows(np.column_stack([matrix, y.astype(np.float32)]))
    if len(first) < 10 * MIN_ROWS:  # too few to spare whole ones
        first = identity = np.arange(len(y))
    place = np.lexsort([rng.random(len(first)), y[first]]).argsort()[identity]
    if len(first) < SMALL_TABLE:  # one set would be too noisy
        n_sets = np.clip(FEW_ROWS // len(first), 2, 4)
        return [place % 5 == 1 + fold for fold in range(n_sets)]
    return [place % max(10, len(first) // MAX_HELD_OUT) == 1]


def best_weights(outputs: np.ndarray, y: np.ndarray) -> np.ndarray:
    """The mix of (members, rows, d_out) with the least loss, drawn towards equal on few rows."""
    is_regression = outputs.shape[2] == 1
    truth = outputs[:, np.arange(len(y)), 0 if is_regression else y]

    def loss_and_gradient(logits: np.ndarray) -> tuple[float, np.ndarray]:
        shares = softmax(logits)
        mixed = shares @ truth
        if is_regression:  # the Gaussian log-likelihood, so that the prior weighs the same
            variance = np.mean((mixed - y) ** 2) + 1e-12
            loss, slopes = len(y) * np.log(variance) / 2, (mixed - y) / variance
        else:
            loss, slopes = -np.log(mixed + 1e-12).sum(), -1 / (mixed + 1e-12)
        return loss + logits @ logits / 2, shares * ((truth - mixed) @ slopes) + logits

    weights = softmax(minimize(loss_and_gradient, np.zeros(len(outputs)), jac=True).x)
    weights[weights < MIN_WEIGHT] = 0
    return weights / weights.sum()
