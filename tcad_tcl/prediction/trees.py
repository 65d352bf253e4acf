"""The boosted trees inside TCLClassifier and TCLRegressor."""

from typing import Any

import lightgbm
import numpy as np

SHAPES: dict[str, dict[str, Any]] = {
    "trees": {"num_leaves": 40, "feature_fraction": 0.5, "lambda_l2": 1.0},
    "random trees": {
        "num_leaves": 48,
        "feature_fraction": 0.7,
        "lambda_l2": 5.0,
        "extra_trees": True,
    },
}
# Drawing columns for each node is slower than for each tree, but no tree then lacks the one that
# matters and fits noise in its place.
MAX_CELLS_BY_NODE = 300_000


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
        self.d_out = d_out
        n_rows, n_trees = data.num_data(), d_out if d_out > 2 else 1
        # Larger problems bear larger steps, which keeps the time near linear in the rows.
        size = n_trees * max(n_rows, 10_000) / 50_000
        rate = float(np.clip(0.05 * np.sqrt(size), 0.05, 0.2))
        settings: dict[str, Any] = SHAPES[kind] | {
            "objective": {1: "l2", 2: "binary"}.get(d_out, "multiclass"),
            "num_class": n_trees,
            "learning_rate": rate,
            "min_data_in_leaf": int(np.clip(n_rows // 40, 2, 15 if kind == "trees" else 4)),
            "force_col_wise": True,  # else chosen by a timing test, which results depend on
            "deterministic": True,
            "seed": seed,
            "verbose": -1,
        }
        settings["num_leaves"] = int(np.clip(n_rows // 100, 6, settings["num_leaves"]))
        if n_rows * data.num_feature() <= MAX_CELLS_BY_NODE:
            settings["feature_fraction_bynode"] = settings.pop("feature_fraction")
        if n_rounds:
            self.booster = lightgbm.train(settings, data, n_rounds)
        else:
            assert rows is not None and held_out is not None
            least_gain = 0.0 if d_out == 1 else 1e-4  # on separable classes the loss falls for ever
            self.booster = lightgbm.train(
                settings,
                data.subset(rows.tolist()),
                int((40 if d_out > 2 else 75) / rate),
                valid_sets=[data.subset(held_out.tolist())],
                callbacks=[lightgbm.early_stopping(int(1.5 / rate), False, False, least_gain)],
            )
        self.booster.free_dataset()

    @staticmethod
    def binned(matrix: np.ndarray, y: np.ndarray, seed: int) -> lightgbm.Dataset:
        settings = {"verbose": -1, "feature_pre_filter": False, "min_data_in_bin": 1, "seed": seed}
        return lightgbm.Dataset(matrix, y, params=settings).construct()

    def output(self, matrix: np.ndarray) -> np.ndarray:
        found = np.reshape(self.booster.predict(matrix), (len(matrix), -1))
        return np.hstack([1 - found, found]) if self.d_out == 2 else found
