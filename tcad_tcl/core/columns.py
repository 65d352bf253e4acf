"""How one column of each kind becomes numbers.

Every coder takes `far`: where to put what training never showed (a gap, a new category, a date
from another era). Detectors put it far from all training rows; predictors pass 0 and ignore it.
"""

import numpy as np
import pandas as pd

from .limits import MAX_CATEGORIES, check_limit
from .parsing.dates import as_dates, is_day_first
from .parsing.numbers import as_numbers, read_numbers
from .parsing.text import as_levels
from .strays import bulk_range, middle_value

MAX_LEVELS = 64  # rarer categories share one indicator
FEW_ROWS = 5  # a level with no more rows than this cannot supply all of a row's neighbours
LINEAR_RANGE = 1e3  # scaled values grow logarithmically past this, so 1e30 stays finite
DAY = 86_400.0
CYCLES = {"time of day": DAY, "day of week": 7 * DAY, "time of year": 365.2425 * DAY}
MAX_SPANS, MAX_GROWTH = 5, 0.1  # how far a clock may run on: in training spans, or of its value


def _tame(z: np.ndarray) -> np.ndarray:
    wild = np.abs(z) > LINEAR_RANGE
    if wild.any():
        size = np.minimum(np.abs(z[wild]), np.finfo(float).max) / LINEAR_RANGE
        z[wild] = np.sign(z[wild]) * LINEAR_RANGE * (1 + np.log(size))
    return z


def _height(share: np.ndarray | float, far: float) -> np.ndarray:
    """An indicator's height. For detectors, rarer means farther, as in a Gaussian's tail."""
    return np.sqrt(-np.log(share)) if far else np.ones_like(share)


class Number:
    """A scaled value, and an indicator of gaps if training had some."""

    def __init__(self, column: pd.Series) -> None:
        values, self.spelling = read_numbers(column)
        if np.isinf(values).any():
            raise ValueError(f"Column {column.name!r} holds infinity in the training rows.")
        known = values[~np.isnan(values)]
        self.gap_share = 1 - len(known) / len(values)
        if not len(known):
            known = np.zeros(1)
        self.fill = middle_value(known)
        low, high = bulk_range(known)  # one 99999 must not flatten the whole column
        known = known[(low <= known) & (known <= high)]
        self.low, self.high = known.min(), known.max()
        self.mean = known.mean()
        span = self.high - self.low
        self.constant = bool(span <= 1e-12 * abs(self.mean))
        self.std = 0.0 if self.constant else span * ((known - self.mean) / span).std()
        self.width = 2 if self.gap_share else 1
        self.centre, self.scale = self.mean, self.std or abs(self.mean) or 1.0

    def encode(self, column: pd.Series, far: float) -> np.ndarray:
        values = read_numbers(column, self.spelling)[0]
        gaps = np.isnan(values)
        with np.errstate(over="ignore"):
            z = _tame((np.where(gaps, self.fill, values) - self.centre) / self.scale)
        if self.gap_share:
            return np.column_stack([z, gaps * _height(self.gap_share**2, far)])
        if far:
            top, span = (self.high - self.centre) / self.scale, (self.high - self.low) / self.scale
            z[gaps] = top + far * max(1.0, span)
        return z[:, None]


def _labels(column: pd.Series) -> tuple[np.ndarray, pd.Series]:
    """Each cell's number among the distinct spellings, and the level that each spelling means."""
    cells, spellings = pd.factorize(column.astype("string"), use_na_sentinel=False)
    return cells, as_levels(pd.Series(spellings))


class Category:
    """One indicator for each common level, one for the rare levels, and one for new levels."""

    def __init__(self, column: pd.Series) -> None:
        cells, labels = _labels(column)
        counts = labels.take(cells).value_counts().sort_index()
        check_limit(len(counts), MAX_CATEGORIES, f"categories in column {column.name!r}")
        counts = counts.sort_values(ascending=False, kind="stable")
        self.levels = counts.index
        shares = counts.to_numpy(dtype=float) / len(column)
        self.n_slots = min(len(counts), MAX_LEVELS + 1)
        self.shares = np.add.reduceat(shares, np.arange(self.n_slots))
        # Good-Turing: the share of levels seen once estimates how often a new one turns up.
        self.new_share = float((counts == 1).sum() / len(column))
        self.n_common = min(int((counts > FEW_ROWS).sum()), self.n_slots - 1)
        self.width = self.n_slots + 1

    def codes(self, column: pd.Series) -> np.ndarray:
        """Each row's level, commonest first; -1 for a level that training lacked."""
        cells, labels = _labels(column)
        return self.levels.get_indexer(labels)[cells]

    def encode(self, column: pd.Series, far: float) -> np.ndarray:
        codes = self.codes(column)
        slots = np.where(codes < 0, self.n_slots, np.minimum(codes, self.n_slots - 1))
        heights = np.append(_height(np.minimum(self.shares, 1), far), far)
        if far and self.new_share > 0.05:  # new levels are routine here: one with the rare ones
            slots = np.minimum(slots, self.n_common)
            heights[self.n_common] = _height(min(self.shares[self.n_common :].sum(), 1.0), far)
        block = np.zeros((len(codes), self.width), dtype=np.float32)
        block[np.arange(len(codes)), slots] = heights[slots]
        return block


class Running:
    """A clock, a meter or a serial number, for detectors.

    It moves on, so a value beyond the training range is ordinary, unless it is from another era.
    """

    def __init__(self, column: pd.Series, era: float | None = None) -> None:
        values, self.spelling = read_numbers(column)
        first, last = np.nanmin(values), np.nanmax(values)
        era = era or max(MAX_SPANS * (last - first), MAX_GROWTH * abs(last))
        self.ordinary = first - era, last + era
        self.place = Number(self._outside(values))
        self.width = self.place.width

    def _outside(self, values: np.ndarray) -> pd.Series:
        low, high = self.ordinary
        return pd.Series(np.where(np.isnan(values), np.nan, (values < low) | (values > high)))

    def encode(self, column: pd.Series, far: float) -> np.ndarray:
        values = read_numbers(column, self.spelling)[0]
        return self.place.encode(far * self._outside(values), far)


class Date:
    """The phase in each cycle that training covered twice, and the date's place in time."""

    def __init__(self, column: pd.Series, *, keep_trend: bool) -> None:
        self.dayfirst = is_day_first(column)
        seconds = self._seconds(column)
        known = seconds.dropna()
        span = np.ptp(known)
        self.periods = [p for p in CYCLES.values() if span >= 2 * p and np.ptp(known % p) > 0]
        era = max(span, 5 * CYCLES["time of year"])
        self.place = Number(seconds) if keep_trend else Running(seconds, era)
        self.width = self.place.width + 2 * len(self.periods)

    def _seconds(self, column: pd.Series) -> pd.Series:
        elapsed = as_dates(column, self.dayfirst) - pd.Timestamp(0, unit="s", tz="UTC")
        return pd.Series(as_numbers(elapsed))

    def encode(self, column: pd.Series, far: float) -> np.ndarray:
        seconds = self._seconds(column)
        angles = 2 * np.pi * (seconds.to_numpy()[:, None] % self.periods) / self.periods
        phases = np.nan_to_num(np.hstack([np.sin(angles), np.cos(angles)]))
        return np.hstack([self.place.encode(seconds, far), phases])
