"""Rebuilds the shipped trees, and the tables of the designs that they were compared with."""

import joblib

from tcad_tcl.detection.evidence.weigher import MODEL_FILE
from tcad_tcl.study import store

from . import questions, trees
from .tasks import TABLES

if __name__ == "__main__":
    by_table = joblib.Parallel(-1)(joblib.delayed(trees.measured)(name) for name in TABLES)
    everything = [task for found in by_table for task in found]
    trees.trained(everything).save_model(MODEL_FILE)
    print(f"Trained on {len(everything)} tasks from {len(TABLES)} tables.")
    for name, table in {
        "weigher": trees.compared(everything),
        "priors": questions.compared(),
    }.items():
        table.round(4).to_csv(store.RESULTS / "benchmarks" / f"{name}.csv", index=False)
        print(table)
