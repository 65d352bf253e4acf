"""`python -m benchmarks [NAME ...]`: run on an idle machine, with the datasets."""

import sys

import pandas as pd

from tcad_tcl.core.limits import check_option
from tcad_tcl.study import store
from tcad_tcl.study.jobs import environment

from . import interfaces, noise, predictors, scaling, search, training

BENCHMARKS = {
    "mcm": training.mcm,
    "tcad": training.tcad,
    "tcl": training.tcl,
    "adaptive": scaling.adaptive,
    "search": search.rough_beside_exact,
    "predictors": predictors.beside_catboost,
    "far_rows": predictors.far_rows,
    "scaling": scaling.tenfold,
    "interfaces": interfaces.commands,
    "book": interfaces.book,
    "noise": noise.repeats,
}

if __name__ == "__main__":
    for name in sys.argv[1:] or BENCHMARKS:
        check_option("Each name", name, BENCHMARKS)
        table = pd.DataFrame(BENCHMARKS[name]())
        print(table.to_string(index=False), flush=True)
        path = store.RESULTS / "benchmarks" / f"{name}.csv"
        table.assign(**{} if name == "noise" else environment()).to_csv(
            path, index=False, float_format="%.4g"
        )
