"""The boosted trees inside TCLClassifier and TCLRegressor."""

from dataclasses import dataclass, replace
from typing import Any, Self

import lightgbm
import numpy as np

from .linear import Linear
from .problem import Problem

KINDS = ("trees", "random trees")
SMALL_TABLE, NARROW_TABLE = 10_000, 16  # rows, columns
# The learning rate, and its product with the most rounds. Care gains about 1% in twice the time,
# which on a small or narrow table would be slower than CatBoost.
CAREFUL, BRISK = (0.05, 40), (0.1, 22)
_LARGE: dict[str, dict[str, Any]] = {
    "trees": {"num_leaves": 40, "colsample_bytree": 0.5, "lambda_l2": 1, "min_data": 15},
    "random trees": {"num_leaves": 48, "colsample_bytree": 0.7, "lambda_l2": 5, "min_data": 4},
}
_SMALL: dict[str, dict[str, Any]] = {
    "trees": {"max_depth": 7, "subsample": 0.8, "colsample_bytree": 0.7},
    "random trees": {"colsample_bytree": 0.9},
}


def _shape(kind: str, problem: Problem, n_trees: int) -> tuple[dict[str, Any], int]:
    """LightGBM's settings and the most rounds. Every round grows `n_trees` trees."""
    is_random = kind == "random trees"
    n_rows, width = problem.matrix.shape
    if n_rows >= SMALL_TABLE:
        shape = dict(_LARGE[kind])
    else:
        shape = _SMALL[kind] | {"lambda_l2": 3, "min_data": 2}
        shape["num_leaves"] = int(np.clip(n_rows // 60, 8, 40))
        shape["bagging_freq"] = int(n_rows >= 50)  # a sample of fewer rows could be empty
        shape["min_sum_hessian_in_leaf"] = 0.001 if is_random else 0.3
    rate, length = CAREFUL if n_rows >= SMALL_TABLE and width >= NARROW_TABLE else BRISK
    # Larger problems bear larger steps, which keeps the time near linear in the rows.
    size = n_trees * max(n_rows, SMALL_TABLE) / 50_000
    rate *= 1.5 if is_random else 1  # a random split gains less
    rate = float(np.clip(rate * np.sqrt(size), rate, 0.2))
    return shape | {"learning_rate": rate, "extra_trees": is_random}, int(length / rate)


def binned(problem: Problem) -> lightgbm.Dataset:
    """The columns as LightGBM's histograms, which all the trees share."""
    settings = {"verbose": -1, "feature_pre_filter": False, "min_data_in_bin": 1}
    settings["seed"] = problem.seed
    return lightgbm.Dataset(problem.matrix, problem.y, params=settings).construct()


@dataclass
class Trees:
    kind: str
    seed: int
    n_threads: int
    line: Linear | None = None  # if given, the trees learn what it leaves of a regression

    def fit(
        self, problem: Problem, bins: lightgbm.Dataset, rows: np.ndarray, held_out: np.ndarray
    ) -> Self:
        """Grow trees on `rows` until the loss on `held_out` stops falling."""
        settings, max_rounds = self._settings(problem)
        least_gain = 1e-5 if problem.d_out == 1 else 1e-4  # an exact target improves for ever
        patience = int(1.5 / settings["learning_rate"])
        self.booster = lightgbm.train(
            settings,
            self._part(problem, bins, rows),
            max_rounds,
            valid_sets=[self._part(problem, bins, held_out)],
            callbacks=[lightgbm.early_stopping(patience, False, False, least_gain)],
        ).free_dataset()
        return self

    def on_all_rows(self, problem: Problem, bins: lightgbm.Dataset) -> Self:
        """New trees like these. A tenth more rows bear a tenth more of them."""
        new, n_rounds = (
            replace(self, seed=self.seed + 1),
            int(1.1 * self.booster.best_iteration) + 1,
        )
        settings, _ = new._settings(problem)
        table = self._part(problem, bins, np.arange(len(problem.y)))
        new.booster = lightgbm.train(settings, table, n_rounds).free_dataset()
        return new

    def _part(self, problem: Problem, bins: lightgbm.Dataset, rows: np.ndarray) -> lightgbm.Dataset:
        part = bins.subset(rows.tolist()).construct()
        if self.line:
            part.set_label(problem.y[rows] - self.line.output(problem.matrix[rows])[:, 0])
        return part

    def _settings(self, problem: Problem) -> tuple[dict[str, Any], int]:
        n_trees = problem.d_out if problem.d_out > 2 else 1
        shape, max_rounds = _shape(self.kind, problem, n_trees)
        settings = {
            "objective": {1: "l2", 2: "binary"}.get(problem.d_out, "multiclass"),
            "num_class": n_trees,
            "force_col_wise": True,  # else chosen by a timing test, which results depend on
            "deterministic": True,
            "num_threads": self.n_threads,
            "seed": self.seed,
            "verbose": -1,
        }
        return shape | settings, max_rounds

    def output(self, matrix: np.ndarray) -> np.ndarray:
        found = np.reshape(self.booster.predict(matrix), (len(matrix), -1))
        if self.line:
            return found + self.line.output(matrix)
        is_binary = self.booster.params["objective"] == "binary"
        return np.hstack([1 - found, found]) if is_binary else found
