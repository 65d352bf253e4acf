"""Our GOAD, NeuTraL AD, ICL and SLAD beside deepod's, on the same unshifted splits.

deepod pins an old torch, so it is installed apart:

    pip install --no-deps --target /tmp/deepod deepod==0.4.1 einops
    PYTHONPATH=/tmp/deepod python -m benchmarks.deepod_check
"""

import deepod.models.tabular as deepod

from tcad_tcl.study import TableEncoder, evaluate_detectors, published_methods, store

THEIRS = {"GOAD": deepod.GOAD, "NeuTraL AD": deepod.NeuTraL, "ICL": deepod.ICL, "SLAD": deepod.SLAD}


class Theirs:
    def __init__(self, name: str) -> None:
        self.name = name

    def fit(self, X):
        self.encoder = TableEncoder(for_detection=True).fit(X)
        self.model = THEIRS[self.name](device="cpu", verbose=0, random_state=0)
        self.model.fit(self.encoder.transform(X))

    def decision_function(self, X):
        return self.model.decision_function(self.encoder.transform(X))


if __name__ == "__main__":
    ours, methods = published_methods("main_results"), {}
    for name in THEIRS:
        methods[name, "ours"] = ours[name].set_params(tableencoder__scaling="standard")
        methods[name, "deepod"] = Theirs(name)
    rows = evaluate_detectors(methods, ["ionosphere", "wbc", "wine"], [0], shift="none")
    table = rows[["dataset", "method", "variant", "auc_roc", "auc_pr", "f1"]]
    table = table.rename(columns={"variant": "implementation"})
    table.to_csv(store.RESULTS / "benchmarks" / "deepod.csv", index=False, float_format="%.4f")
