"""Compares fresh result rows with committed ones: every measured value, seed with seed."""

import math
from collections.abc import Iterator
from functools import cache
from typing import Any

import numpy as np
import pandas as pd

from . import store
from .cells import LABELS, Row
from .packing import unpack

FLOOR = 0.002  # well below any difference that a verdict rests on
MARGIN = 3  # times the largest gap seen when one seed was repeated with other arithmetic
JUMP_SHARE, MAX_JUMP = 1 / 3, 0.1  # a fault moves most of a method's cells, or one of them far
MAX_SLOWDOWN, START_UP_SECONDS = 20, 30
MAX_MEMORY_RATIO = 5  # a CUDA build of torch alone doubles it


def is_cost(column: str) -> bool:
    return column.endswith(("seconds", "_mb"))


def _is_sensible(column: str, fresh: float, committed: float) -> bool:
    """Costs depend on the machine, so only their order of size is checked."""
    if column.endswith("_mb"):
        return committed / MAX_MEMORY_RATIO < fresh < committed * MAX_MEMORY_RATIO
    is_spent = fresh > 0 or (fresh == 0 and committed < 0.001)  # the clock may not tick
    return is_spent and fresh < MAX_SLOWDOWN * committed + START_UP_SECONDS


def gap(fresh: Any, committed: Any) -> float:
    """The largest difference; relative, where the committed values are larger than 1."""
    if fresh == committed:
        return 0.0
    try:
        ours, theirs = (unpack(v) if isinstance(v, str) else float(v) for v in (fresh, committed))
    except TypeError, ValueError:  # absent, or words that differ
        return math.inf
    if np.shape(ours) != np.shape(theirs) or not np.isfinite(ours).all():
        return math.inf
    return float(np.abs(ours - theirs).max() / max(1.0, np.abs(theirs).max()))


def paired(fresh: list[Row], committed: list[Row]) -> Iterator[tuple[Row, str, Any]]:
    """Each committed value of the cells that were run: its row, its column, and the fresh value."""
    expected = store.by_place(committed)
    for place, rows in store.by_place(fresh).items():
        if rows[0]["status"] == "ok" and place in expected:
            yield expected[place][0] | {"rows": len(expected[place])}, "rows", len(rows)
            for ours, theirs in zip(rows, expected[place], strict=False):
                for column in [c for c in theirs if c not in LABELS + store.LAST]:
                    yield theirs, column, ours.get(column)


@cache
def _noise() -> dict[tuple[str, ...], float]:
    """What `benchmarks/noise.py` measured."""
    table = pd.read_csv(store.RESULTS / "benchmarks" / "noise.csv", keep_default_na=False)
    return table.set_index(["experiment", "method", "variant", "column"])["gap"].to_dict()


def _agrees(experiment: str, row: Row, column: str, value: Any) -> bool:
    if is_cost(column):
        return value is not None and _is_sensible(column, value, row[column])
    noise = _noise().get((experiment, row["method"], row.get("variant", ""), column), 0.0)
    return gap(value, row[column]) <= FLOOR + MARGIN * noise


def _is_a_jump(differing: list[tuple[Row, str, Any]], fresh: list[Row]) -> bool:
    """On another machine, rounding now and then tips one cell's training onto another path."""
    n_cells = len({store.place(row) for row, _, _ in differing})
    return n_cells <= max(1, JUMP_SHARE * len(store.by_place(fresh))) and all(
        gap(value, row[column]) <= MAX_JUMP + FLOOR
        and not is_cost(column)
        and (row["hardware"], row["libraries"]) != (fresh[0]["hardware"], fresh[0]["libraries"])
        for row, column, value in differing
    )


def problems(experiment: str, fresh: pd.DataFrame, committed: list[Row]) -> list[str]:
    lines = store.failures(fresh)
    for _, table in fresh.groupby("method", sort=False):
        rows = store.records(table)
        differing = [pair for pair in paired(rows, committed) if not _agrees(experiment, *pair)]
        for row, column, value in [] if _is_a_jump(differing, rows) else differing:
            method = ", ".join(row[label] for label in LABELS[1:] if label in row)
            where = f"{method}, {column} on {row['dataset']}, seed {row['seed']}"
            lines.append(f"{where}: {value!s:.40}, expected {row[column]!s:.40}")
    return lines
