"""Finds the values that lie far apart from the rest of a column, such as 99999 for "unknown"."""

import numpy as np

GAP = 10  # times the reach of all nearer values; a long tail thins out, but leaves no such gap
MAX_SHARE = 0.25  # more rows than this are the column's second mode


def middle_value(values: np.ndarray) -> float:
    """A median that is one of the values, so that it cannot overflow."""
    middle = round((len(values) - 1) / 2)
    return np.partition(values, middle)[middle]


def bulk_range(values: np.ndarray) -> tuple[float, float]:
    """The range without the strays; from -inf to inf if there are none."""
    centre = middle_value(values)
    with np.errstate(over="ignore"):
        reach = np.sort(np.abs(values - centre))
        is_gap = (reach[1:] > GAP * reach[:-1]) & (reach[:-1] > 0)
    # Most of the rows lie inside the gap, and so do half of those that differ from the centre.
    n_central = np.count_nonzero(reach == 0)
    n_inside = max((1 - MAX_SHARE) * len(reach), (n_central + len(reach)) / 2)
    gaps = np.flatnonzero(is_gap & (np.arange(1, len(reach)) >= n_inside))
    if not len(gaps):
        return -np.inf, np.inf
    bulk = values[np.abs(values - centre) <= reach[gaps[0]]]
    return float(bulk.min()), float(bulk.max())


def bulk_ranges(matrix: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    low, high = np.array([bulk_range(column) for column in matrix.T], dtype=matrix.dtype).T
    return low, high
