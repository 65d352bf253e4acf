"""The noise of repeating one seed, which sets the tolerances of `python -m tcad_tcl.study`.

On one machine a repeat is exact. Another processor rounds differently, and training magnifies that.
So the `quick` rows are recomputed with the libraries held to other instruction sets.
"""

import os
import subprocess
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from tcad_tcl.study import checks, published, store
from tcad_tcl.study.cells import Row

ARITHMETICS = [
    {"ATEN_CPU_CAPABILITY": "default"},
    {"MKL_CBWR": "COMPATIBLE", "OPENBLAS_CORETYPE": "Sandybridge"},
    {
        "ATEN_CPU_CAPABILITY": "default",
        "MKL_CBWR": "COMPATIBLE",
        "OPENBLAS_CORETYPE": "Nehalem",
        "NPY_DISABLE_CPU_FEATURES": "X86_V3 X86_V4 AVX512_ICL AVX512_SPR",
    },
]


def repeats() -> Iterator[Row]:
    """For each method and column, the largest gap between a repeat and the committed value."""
    largest: dict[tuple[str, ...], float] = defaultdict(float)
    for arithmetic in ARITHMETICS:
        with TemporaryDirectory() as folder:
            command = [sys.executable, "-m", "tcad_tcl.study", "--profile", "quick"]
            environment = os.environ | arithmetic | {"TCAD_TCL_RUNS": folder}
            subprocess.run(command, env=environment, capture_output=True)
            fresh = store.finished_cells(Path(folder, "quick"))
        for name in published.experiments("quick"):
            committed = published.committed(name, "quick")
            for place, rows in store.by_place(committed).items():
                labels = {label: rows[0][label] for label in store.LABELS if label in rows[0]}
                repeat = [row | labels for row in fresh[place[len(store.LABELS) :]]]
                for row, column, value in checks.paired(repeat, rows):
                    if not checks.is_cost(column):
                        key = name, row["method"], row.get("variant", ""), column
                        largest[key] = max(largest[key], checks.gap(value, row[column]))
    for key, gap in largest.items():
        if gap > checks.FLOOR / 10:
            yield dict(
                zip(["experiment", "method", "variant", "column"], key, strict=True), gap=gap
            )
