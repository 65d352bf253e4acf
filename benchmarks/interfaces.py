"""Whole commands, start-up included."""

import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from tcad_tcl.study import data
from tcad_tcl.study.cells import Row

ROOT = Path(__file__).parents[1]
BIN = Path(sys.executable).parent


def seconds(*command: object, cwd: object) -> float:
    start = time.perf_counter()
    subprocess.run(list(map(str, command)), cwd=str(cwd), check=True, capture_output=True)
    return time.perf_counter() - start


def commands() -> Iterator[Row]:
    adult = data.load("adult")
    table = adult.X.assign(income=adult.y)
    notebook = [BIN / "papermill", ROOT / "notebooks/your_data.ipynb", "out.ipynb"]
    lines = {
        "tcad-tcl --help": [BIN / "tcad-tcl", "--help"],
        "tcad-tcl detect": [BIN / "tcad-tcl", *"detect a.csv b.csv -o c.csv".split()],
        "tcad-tcl predict": [
            BIN / "tcad-tcl",
            *"predict a.csv b.csv -o c.csv --target income".split(),
        ],
        "your_data notebook": [*notebook, "-p", "known", "a.csv", "-p", "new", "b.csv"],
    }
    with TemporaryDirectory() as folder:
        for n_rows in (500, 24_000):
            table[:n_rows].to_csv(Path(folder, "a.csv"), index=False)
            table[-n_rows:].to_csv(Path(folder, "b.csv"), index=False)
            for name, command in lines.items():
                yield {"command": name, "n_rows": n_rows, "seconds": seconds(*command, cwd=folder)}


def book() -> Iterator[Row]:
    for profile in ("quick", "paper"):
        command = f"make book PROFILE={profile}"
        yield {"command": command, "seconds": seconds(*command.split(), cwd=ROOT)}
