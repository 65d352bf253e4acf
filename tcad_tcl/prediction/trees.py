"""The boosted trees inside TCLClassifier and TCLRegressor."""

from dataclasses import dataclass
from typing import Any, Self

import lightgbm
import numpy as np

from .problem import Problem

KINDS = ("trees", "random trees")
SMALL_TABLE = 10_000
_LARGE: dict[str, dict[str, Any]] = {
    "trees": {"num_leaves": 40, "colsample_bytree": 0.5, "lambda_l2": 1, "min_data": 15},
    "random trees": {"num_leaves": 48, "colsample_bytree": 0.7, "lambda_l2": 5, "min_data": 4},
}
_SMALL: dict[str, dict[str, Any]] = {
    "trees": {"max_depth": 7, "subsample": 0.8, "colsample_bytree": 0.7},
    "random trees": {"colsample_bytree": 0.9},
}


def _shape(kind: str, n_rows: int, n_trees: int) -> tuple[dict[str, Any], int]:
    """LightGBM's settings and the most rounds. Every round grows `n_trees` trees."""
    is_random = kind == "random trees"
    if n_rows >= SMALL_TABLE:
        shape, rate, length = dict(_LARGE[kind]), 0.05, 75
    else:
        rate, length = (0.12, 60) if is_random else (0.05, 50)
        shape = _SMALL[kind] | {"lambda_l2": 3, "min_data": 2}
        shape["num_leaves"] = int(np.clip(n_rows // 60, 8, 40))
        shape["bagging_freq"] = int(n_rows >= 50)  # a sample of fewer rows could be empty
        shape["min_sum_hessian_in_leaf"] = 0.001 if is_random else 0.3
    # Larger problems bear larger steps, which keeps the time near linear in the rows.
    size = n_trees * max(n_rows, SMALL_TABLE) / 50_000
    rate = float(np.clip(rate * np.sqrt(size), rate, 0.2))
    n_rounds = int((40 if n_trees > 1 else length) / rate)
    return shape | {"learning_rate": rate, "extra_trees": is_random}, n_rounds


@dataclass
class Trees:
    kind: str
    seed: int

    def fit(self, problem: Problem, rows: np.ndarray, held_out: np.ndarray) -> Self:
        """Grow trees on `rows` until the loss on `held_out` stops falling."""
        settings, max_rounds = self._settings(problem)
        least_gain = 0.0 if problem.d_out == 1 else 1e-4  # separable classes improve for ever
        patience = int(1.5 / settings["learning_rate"])
        self.booster = lightgbm.train(
            settings,
            problem.binned.subset(rows.tolist()),
            max_rounds,
            valid_sets=[problem.binned.subset(held_out.tolist())],
            callbacks=[lightgbm.early_stopping(patience, False, False, least_gain)],
        ).free_dataset()
        return self

    def fit_all(self, problem: Problem, n_rounds: int) -> Self:
        settings, _ = self._settings(problem)
        self.booster = lightgbm.train(settings, problem.binned, n_rounds).free_dataset()
        return self

    def _settings(self, problem: Problem) -> tuple[dict[str, Any], int]:
        n_trees = problem.d_out if problem.d_out > 2 else 1
        shape, max_rounds = _shape(self.kind, len(problem.y), n_trees)
        settings = {
            "objective": {1: "l2", 2: "binary"}.get(problem.d_out, "multiclass"),
            "num_class": n_trees,
            "force_col_wise": True,  # else chosen by a timing test, which results depend on
            "deterministic": True,
            "seed": self.seed,
            "verbose": -1,
        }
        return shape | settings, max_rounds

    def output(self, matrix: np.ndarray) -> np.ndarray:
        found = np.reshape(self.booster.predict(matrix), (len(matrix), -1))
        is_binary = self.booster.params["objective"] == "binary"
        return np.hstack([1 - found, found]) if is_binary else found
