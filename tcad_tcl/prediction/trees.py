"""The boosted trees inside TCLClassifier and TCLRegressor."""

from typing import Any

import lightgbm
import numpy as np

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


class Trees:
    """LightGBM on `rows`: for `n_rounds`, or else until the loss on `held_out` stops falling."""

    def __init__(
        self,
        kind: str,
        data: lightgbm.Dataset,
        d_out: int,
        seed: int,
        *,
        rows: np.ndarray | None = None,
        held_out: np.ndarray | None = None,
        n_rounds: int | None = None,
    ) -> None:
        self.d_out, n_trees = d_out, d_out if d_out > 2 else 1
        settings, max_rounds = _shape(kind, data.num_data(), n_trees)
        settings |= {
            "objective": {1: "l2", 2: "binary"}.get(d_out, "multiclass"),
            "num_class": n_trees,
            "force_col_wise": True,  # else chosen by a timing test, which results depend on
            "deterministic": True,
            "seed": seed,
            "verbose": -1,
        }
        if n_rounds:
            self.booster = lightgbm.train(settings, data, n_rounds)
        else:
            assert rows is not None and held_out is not None
            least_gain = 0.0 if d_out == 1 else 1e-4  # on separable classes the loss falls for ever
            patience = int(1.5 / settings["learning_rate"])
            self.booster = lightgbm.train(
                settings,
                data.subset(rows.tolist()),
                max_rounds,
                valid_sets=[data.subset(held_out.tolist())],
                callbacks=[lightgbm.early_stopping(patience, False, False, least_gain)],
            )
        self.booster.free_dataset()

    @staticmethod
    def binned(matrix: np.ndarray, y: np.ndarray, seed: int) -> lightgbm.Dataset:
        settings = {"verbose": -1, "feature_pre_filter": False, "min_data_in_bin": 1, "seed": seed}
        return lightgbm.Dataset(matrix, y, params=settings).construct()

    def output(self, matrix: np.ndarray) -> np.ndarray:
        found = np.reshape(self.booster.predict(matrix), (len(matrix), -1))
        return np.hstack([1 - found, found]) if self.d_out == 2 else found
