"""How far a prediction can be trusted: whether its row is out of range, and its likely error."""

from collections.abc import Callable
from functools import partial
from typing import Self

import lightgbm
import numpy as np
from scipy.stats import gmean

from ..core.strays import bulk_ranges
from ..core.table import Table, TableEncoder
from ..core.threads import side_by_side

N_SHUFFLED_ROWS = 100  # enough to tell a column that matters from one that does not
# A few shallow trees: the size of an error is a noisy target, and is learned from few rows.
SPREAD_TREES = {"objective": "gamma", "num_leaves": 8, "min_data": 30, "learning_rate": 0.1}
MAX_SPREAD_TREES, ROWS_A_TREE = 40, 25
FINAL_ERROR = 0.95  # of the held-out one, since the final model averages fits that saw those rows
LEAST_ERROR = 0.01  # of the mean error, since the gamma loss needs positive targets


def shuffled_changes(
    output: Callable[[np.ndarray], np.ndarray], matrix: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """The squared change in a model's output when each column takes other rows' values."""
    rows, donors = matrix[rng.integers(len(matrix), size=(2, N_SHUFFLED_ROWS))]
    before, changes = output(rows), np.zeros(matrix.shape[1])
    for column in np.flatnonzero((rows != donors).any(axis=0)):
        shuffled = rows.copy()
        shuffled[:, column] = donors[:, column]
        is_changed = rows[:, column] != donors[:, column]
        changes[column] = np.sum((output(shuffled[is_changed]) - before[is_changed]) ** 2)
    return changes


class Coverage:
    """The training range of each matrix column, and its share of the model's reliance."""

    def __init__(self, encoder: TableEncoder, matrix: np.ndarray, reliance: np.ndarray) -> None:
        inside = matrix.clip(*bulk_ranges(matrix))  # one 99999 does not cover all below it
        self._low, self._high = inside.min(axis=0), inside.max(axis=0)
        self._encoder, self._shares = encoder, reliance / (reliance.sum() or 1.0)

    def drift(self, X: Table, matrix: np.ndarray, limit: float = np.inf) -> np.ndarray:
        """How far the target may have moved past what training showed, in its deviations.

        A column that explains a share of the target's variance moves it by the root of that share,
        for each deviation beyond its range, up to `limit`. A new category counts as one.
        """
        beyond = np.maximum(matrix - self._high, self._low - matrix).clip(0, limit)
        for source, is_new in self._encoder.new_levels(X).items():
            beyond[np.ix_(is_new, self._encoder.sources == source)] = 1
        return np.sqrt(beyond**2 @ self._shares)


class Spread:
    """The size of a regression's error, learned from held-out rows, and its conformal multiples."""

    def fit(self, inputs: np.ndarray, errors: np.ndarray, rng: np.random.Generator) -> Self:
        """Each half of the rows is graded by trees that learned from the other."""
        sizes = np.maximum(errors / (errors.mean() or 1.0), LEAST_ERROR)
        settings = SPREAD_TREES | {"verbose": -1, "deterministic": True, "force_col_wise": True}
        n_trees = min(MAX_SPREAD_TREES, 1 + len(errors) // ROWS_A_TREE)
        in_first = rng.permutation(len(errors)) % 2 == 0
        self._ratios = np.empty(len(errors))

        def fit_on(half: np.ndarray) -> lightgbm.Booster:
            table = lightgbm.Dataset(inputs[half], sizes[half])
            booster = lightgbm.train(settings, table, n_trees).free_dataset()
            self._ratios[~half] = errors[~half] / booster.predict(inputs[~half])
            return booster

        jobs = [partial(fit_on, half) for half in (in_first, ~in_first)]
        self._boosters = side_by_side(jobs, "Fitting the intervals")
        return self

    def relative(self, inputs: np.ndarray) -> np.ndarray:
        """Each row's likely error, over that of an average held-out row."""
        return gmean([booster.predict(inputs) for booster in self._boosters])

    def half_width(self, level: float) -> float:
        """For an average row."""
        return FINAL_ERROR * float(np.quantile(self._ratios, level, method="weibull"))
