"""Result files: one long CSV an experiment, safe against kills and against a second run."""

import os
from pathlib import Path

import pandas as pd
from filelock import FileLock

from ..files.atomic import replacing
from .jobs import KEY, Row

RESULTS = Path(__file__).resolve().parents[2] / "results"
_ORIGIN = ["status", "job_seconds", "job", "settings", "version", "data_checksum", "n_rows"]
_FIRST = ["dataset", "method", "seed", "auc_roc", "auc_pr", "f1", "macro_f1", "rmse"]


def published_folder(profile: str) -> Path:
    return RESULTS / profile


def own_folder(profile: str) -> Path:
    """Where a reader's own runs go, apart from the published rows."""
    return Path(os.environ.get("TCAD_TCL_RUNS", RESULTS / "local")) / profile


def read(path: Path) -> pd.DataFrame:
    if not path.exists():
        return pd.DataFrame(columns=list(dict.fromkeys([*_FIRST[:3], *KEY, "status"])))
    return pd.read_csv(path, dtype={"data_checksum": str})


def keys(rows: pd.DataFrame) -> pd.MultiIndex:
    return pd.MultiIndex.from_frame(rows[KEY])


def write(path: Path, rows: list[Row]) -> None:
    """Add one job's rows, in place of any earlier rows for its dataset, method and seed."""
    path.parent.mkdir(parents=True, exist_ok=True)
    cell = ["dataset", "job", "seed"]
    with FileLock(path.with_suffix(".lock")):
        old, new = read(path), pd.DataFrame(rows)
        old = old[(old[cell] != new[cell].iloc[0]).any(axis=1)]
        table = pd.concat([old, new] if len(old) else [new]).sort_values(cell, kind="stable")
        last = [*_ORIGIN, "libraries", "hardware"]
        order = [c for c in _FIRST if c in table] + [c for c in table if c not in _FIRST + last]
        with replacing(path) as draft:
            table[order + last].to_csv(draft, index=False, float_format="%.6g")
