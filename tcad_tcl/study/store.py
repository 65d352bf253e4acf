"""Result files: one long CSV an experiment, safe against kills and against a second run."""

import os
from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

import pandas as pd
from filelock import FileLock

from ..files.atomic import replacing
from ..files.writing import escaped, unescaped
from . import format_1
from .cells import KEY, LABELS, Row, key_of
from .data import BUNDLED, Listing
from .data.files import cache_folder

_PACKAGE = Path(__file__).resolve().parents[1]
IS_INSTALLED = (_PACKAGE / "results").is_dir()  # a wheel carries the published rows inside it
RESULTS = (_PACKAGE if IS_INSTALLED else _PACKAGE.parent) / "results"
FIRST = [*LABELS, "seed", "auc_roc", "auc_pr", "f1", "macro_f1", "rmse"]
LAST = ["status", "job_seconds", *KEY[1:], "n_rows", "libraries", "hardware"]
Cells = dict[tuple[str, ...], list[Row]]


def own_folder(datasets: Sequence[Listing]) -> Path | None:
    """Where a reader's runs go. Bundled tables are trained on live, unless a folder is named."""
    named = os.environ.get("TCAD_TCL_RUNS")
    root = Path(named or (cache_folder() / "runs" if IS_INSTALLED else RESULTS / "local"))
    if any(dataset.is_own for dataset in datasets):
        return root / "own"
    if all(dataset.name in BUNDLED for dataset in datasets):
        return root / "quick" if named else None
    return root / "paper"


def tidy(rows: list[Row]) -> pd.DataFrame:
    """Labels, then what was measured, then what produced it."""
    table = pd.DataFrame(rows)
    measured = [column for column in table if column not in FIRST + LAST]
    return table.filter([*FIRST, *measured, *LAST])


def records(table: pd.DataFrame) -> list[Row]:
    """Each row without its empty values."""
    return [{k: v for k, v in row.items() if pd.notna(v)} for row in table.to_dict("records")]


def read(path: Path) -> list[Row]:
    """A file's rows, in today's format."""
    texts = dict.fromkeys([*LABELS, "trial", "version", "data_checksum"], str)
    table = pd.read_csv(path, dtype=texts, keep_default_na=False, na_values=[""])
    for label in table.columns.intersection(LABELS):
        table[label] = unescaped(table[label])
    rows = records(table)
    return [format_1.upgraded(row, path.stem) for row in rows] if "job" in table else rows


def place(row: Row) -> tuple[str, ...]:
    """A cell under one set of labels."""
    return *(row.get(label, "") for label in LABELS), *key_of(row)


def by_place(rows: list[Row]) -> Cells:
    cells = defaultdict(list)
    for row in rows:
        cells[place(row)].append(row)
    return cells


@lru_cache(maxsize=128)
def _finished(path: Path, stamp: tuple[int, int]) -> list[list[Row]]:
    cells = by_place([row for row in read(path) if row["status"] == "ok"]).values()
    return [[{k: row[k] for k in row if k not in LABELS} for row in rows] for rows in cells]


def files_in(folder: Path) -> dict[str, Path]:
    """Each experiment's file. A large published one is compressed."""
    paths = [*folder.glob("[!.]*.csv"), *folder.glob("[!.]*.csv.gz")]
    return {Path(path.name.removesuffix(".gz")).stem: path for path in sorted(paths)}


def finished_cells(folder: Path) -> Cells:
    """Every cell in a folder that did not fail, whichever experiment asked for it."""
    stamps = {path: path.stat() for path in files_in(folder).values()}
    cells = [
        rows
        for path, stamp in stamps.items()
        for rows in _finished(path, (stamp.st_mtime_ns, stamp.st_size))
    ]
    cells.sort(key=lambda rows: len(rows[0]))  # of two copies, the one that recorded more wins
    return {key_of(rows[0]): rows for rows in cells}


def add(path: Path, rows: list[Row]) -> None:
    """Add rows, in place of any earlier ones for the same cells and labels."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(path.with_suffix(".lock")):
        cells = by_place(read(path) if path.exists() else []) | by_place(rows)
        table = tidy([row for cell in cells.values() for row in cell])
        with replacing(path) as draft:
            escaped(table).to_csv(draft, index=False)


def record(name: str, rows: pd.DataFrame) -> None:
    """Keep a copy of all that a notebook shows, if the book's build or `--publish` asks."""
    if folder := os.environ.get("TCAD_TCL_RECORD"):
        add(Path(folder, f"{name}.csv"), records(rows))


def failures(rows: pd.DataFrame) -> list[str]:
    failed = rows[rows["status"] != "ok"]
    names = [", ".join(row.dropna()) for _, row in failed.filter(LABELS).iterrows()]
    how = zip(names, failed["seed"], failed["status"], strict=True)
    return [f"{name}, seed {seed} {status}" for name, seed, status in how]
