"""Our GOAD, NeuTraL AD, ICL and SLAD beside deepod's, on the same unshifted splits.

deepod pins an old torch, so it is installed apart:

    pip install --no-deps --target /tmp/deepod deepod==0.4.1 einops
    PYTHONPATH=/tmp/deepod python -m benchmarks.deepod_check
"""

import deepod.models.tabular as deepod
import pandas as pd

from tcad_tcl.study import data, store
from tcad_tcl.study.detectors import DETECTORS, Baseline, fitted
from tcad_tcl.study.jobs import controlled
from tcad_tcl.study.metrics import detection_metrics
from tcad_tcl.study.splits import split

THEIRS = {"GOAD": deepod.GOAD, "NeuTraL AD": deepod.NeuTraL, "ICL": deepod.ICL, "SLAD": deepod.SLAD}


def compare(dataset: str, name: str) -> list[dict]:
    parts = split(data.load(dataset), 0, "none")
    theirs = Baseline(lambda _: THEIRS[name](device="cpu", verbose=0, random_state=0), "standard")
    with controlled(0):
        detectors = {
            "ours": fitted(
                name, parts.train, 0, DETECTORS[name].settings | {"scaling": "standard"}
            ),
            "deepod": theirs.fit(parts.train),
        }
        return [
            {"dataset": dataset, "method": name, "implementation": whose}
            | detection_metrics(parts.y, detector.decision_function(parts.test))
            for whose, detector in detectors.items()
        ]


if __name__ == "__main__":
    rows = [r for d in ("ionosphere", "wbc", "wine") for name in THEIRS for r in compare(d, name)]
    path = store.RESULTS / "benchmarks" / "deepod.csv"
    pd.DataFrame(rows).to_csv(path, index=False, float_format="%.4f")
