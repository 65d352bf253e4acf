"""Which columns of a batch have moved or frozen as a whole, which no single row may show."""

from typing import Any

import numpy as np

from .columns import Date
from .sampling import at_most
from .table import Table, TableEncoder

MIN_ROWS, MAX_ROWS = 30, 5_000
MIN_MOVE = 0.2  # the share of rows that must change sides of some value, to be worth a word
BY_CHANCE = 2.5  # Kolmogorov and Smirnov's bound; one unchanged column in 100,000 passes it
STUCK_SHARE, RARE_SHARE = 0.3, 0.1  # one value fills this much, where none filled more than that


def _largest_gap(before: np.ndarray, after: np.ndarray) -> float:
    """Between two sorted samples' distribution functions."""
    values = np.concatenate([before, after])
    below = [np.searchsorted(side, values, "right") / len(side) for side in (before, after)]
    return float(np.abs(below[0] - below[1]).max())


def _top_share(block: np.ndarray) -> float:
    """The share of rows that have the commonest value."""
    rows = np.ascontiguousarray(block + 0.0).view(f"V{block.shape[1] * block.itemsize}")
    return np.unique(rows, return_counts=True)[1].max() / len(block)


def changed_columns(
    encoder: TableEncoder, known: Table, batch: Table
) -> tuple[list[Any], list[Any]]:
    """The columns that moved, farthest first, and those that froze. Dates are expected to move."""
    if len(batch) < MIN_ROWS:
        return [], []
    rng = np.random.default_rng(0)
    samples = (
        table.iloc[at_most(np.arange(len(table)), MAX_ROWS, rng)] for table in (known, batch)
    )
    old, new = map(encoder.transform, samples)
    least = max(MIN_MOVE, BY_CHANCE * np.sqrt(1 / len(old) + 1 / len(new)))
    moved, frozen = {}, []
    for name, coder in encoder.coders.items():
        if isinstance(coder, Date):
            continue
        own = encoder.sources == encoder.columns.index(name)
        before, after = old[:, own], new[:, own]
        usual, now = _top_share(before), _top_share(after)
        is_stuck = now == 1 and usual < 1 - MIN_MOVE
        if is_stuck or (now >= STUCK_SHARE and usual <= RARE_SHARE):
            frozen.append(name)
            continue
        gaps = map(_largest_gap, np.sort(before.T), np.sort(after.T), strict=True)
        if (gap := max(gaps)) > least:
            moved[name] = gap
    return sorted(moved, key=lambda name: -moved[name]), frozen
