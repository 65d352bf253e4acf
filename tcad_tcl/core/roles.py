"""Tells what merely labels or orders the rows from what describes them, on evidence alone."""

import re

import numpy as np
import pandas as pd

from .parsing.text import as_text

MIN_ROWS = 20  # fewer values can be distinct, or in order, by chance
OWN_SHARE = 0.9  # of the rows have a value of their own in a column of labels; some are repeated
MIN_RUNNING_ROWS = 50
MAX_BEND = 0.15  # of its range: a clock runs about evenly, and a sorted measurement does not


def _is_unique(values: np.ndarray | pd.Series) -> bool:
    return len(pd.unique(values)) > OWN_SHARE * len(values)


def is_identifier(column: pd.Series) -> bool:
    """Whether nearly every row has its own text, from which nothing can be learned."""
    text = as_text(column).dropna()
    return len(text) >= MIN_ROWS / 2 and _is_unique(text)


def is_named_id(values: np.ndarray, name: object, endings: tuple[str, ...] = ("id",)) -> bool:
    """Whether a column is called "…id", and gives nearly every row a whole number of its own."""
    words = re.findall("[a-z]+", re.sub("(?<=[a-z])(?=[A-Z])", " ", str(name)).lower())
    if not words or words[-1] not in (*endings, "unnamed"):  # the last is a saved index
        return False
    values = values[~np.isnan(values)]
    return len(values) >= MIN_ROWS and bool((values % 1 == 0).all()) and _is_unique(values)


def is_counter(values: np.ndarray) -> bool:
    """Whether the values number the rows in equal steps, in any order."""
    if len(values) < MIN_ROWS or np.isnan(values).any() or not _is_unique(values[:1000]):
        return False
    steps = np.diff(np.unique(values))
    return np.allclose(steps, steps[0], rtol=1e-6, atol=0) and _is_unique(values)


def is_running(values: np.ndarray) -> bool:
    """Whether the values only rise, or only fall, and about evenly, as a clock or a meter does."""
    values = values[~np.isnan(values)]
    steps = np.diff(values)
    if len(values) < MIN_RUNNING_ROWS or not ((steps >= 0).all() or (steps <= 0).all()):
        return False
    bend = np.abs(values - np.linspace(values[0], values[-1], len(values))).max()
    return bool(np.count_nonzero(steps) > len(steps) / 2 and bend < MAX_BEND * np.ptp(values))
