"""How one column of each kind becomes numbers.

Every coder takes `far`: where to put what training never showed (a gap, a new category, a date
from another era). Detectors put it far from all training rows; predictors pass 0 and ignore it.
"""

import re

import numpy as np
import pandas as pd

from .limits import MAX_CATEGORIES, check_limit
from .parsing import as_dates, as_numbers, as_text

MAX_LEVELS = 64  # rarer categories share one indicator
FEW_ROWS = 5  # a level with no more rows than this cannot supply all of a row's neighbours
LINEAR_RANGE = 1e3  # scaled values grow logarithmically past this, so 1e30 stays finite
DAY = 86_400.0
CYCLES = {"time of day": DAY, "day of week": 7 * DAY, "time of year": 365.2425 * DAY}
ID_WORDS = {"id", "key", "unnamed"}
COUNTER_WORDS = ID_WORDS | set("index idx no nr number seq serial timestamp ts epoch".split())


def _tame(z: np.ndarray) -> np.ndarray:
    wild = np.abs(z) > LINEAR_RANGE
    if wild.any():
        size = np.minimum(np.abs(z[wild]), np.finfo(float).max) / LINEAR_RANGE
        z[wild] = np.sign(z[wild]) * LINEAR_RANGE * (1 + np.log(size))
    return z


def _height(share: np.ndarray | float, far: float) -> np.ndarray:
    """An indicator's height. For detectors, rarer means farther, as in a Gaussian's tail."""
    return np.sqrt(-np.log(share)) if far else np.ones_like(share)


def words(name: object) -> set[str]:
    return set(re.split(r"[\W_]", re.sub(r"(?<=[a-z])(?=[A-Z])", "_", str(name)).lower()))


def is_counter(values: np.ndarray, name: str) -> bool:
    """Whether numbers label rows (an id, a running clock) and do not describe them."""
    values = values[~np.isnan(values)]
    if len(values) < 20:
        return False
    steps = np.diff(values)
    running = bool((steps >= 0).all() or (steps <= 0).all())
    whole = bool((values == np.round(values)).all())
    named = bool(words(name) & COUNTER_WORDS)
    if not (running or whole or named):
        return False
    distinct = len(np.unique(values)) / len(values)
    if any(1e9 * unit <= values.min() <= values.max() < 4e9 * unit for unit in (1, 1e3, 1e6, 1e9)):
        return distinct > 0.5  # Unix time
    if named:
        return distinct > 0.95
    even = running and np.allclose(steps, steps[0], rtol=1e-6, atol=0)
    dense = whole and np.ptp(values) < (10 if running else 2) * len(values)
    return distinct == 1 and bool(even or dense)


class Number:
    """A scaled value, and an indicator of gaps if training had some."""

    def __init__(self, column: pd.Series) -> None:
        values = as_numbers(column)
        if np.isinf(values).any():
            raise ValueError(f"Column {column.name!r} holds infinity in the training rows.")
        known = values[~np.isnan(values)]
        self.gap_share = 1 - len(known) / len(values)
        if not len(known):
            known = np.zeros(1)
        low, self.fill, high = np.quantile(known, [0.02, 0.5, 0.98], method="nearest")
        if high > low:  # one stray 1e30 must not flatten the whole column
            known = known[np.abs(known - self.fill) <= 1e6 * (high - low)]
        self.low, self.high = known.min(), known.max()
        self.mean = known.mean()
        span = self.high - self.low
        self.constant = bool(span <= 1e-12 * abs(self.mean))
        self.std = 0.0 if self.constant else span * ((known - self.mean) / span).std()
        self.width = 2 if self.gap_share else 1
        self.centre, self.scale = self.mean, self.std or abs(self.mean) or 1.0

    def encode(self, column: pd.Series, far: float) -> np.ndarray:
        values = as_numbers(column)
        gaps = np.isnan(values)
        with np.errstate(over="ignore"):
            z = _tame((np.where(gaps, self.fill, values) - self.centre) / self.scale)
        if self.gap_share:
            return np.column_stack([z, gaps * _height(self.gap_share**2, far)])
        if far:
            top, span = (self.high - self.centre) / self.scale, (self.high - self.low) / self.scale
            z[gaps] = top + far * max(1.0, span)
        return z[:, None]


class Category:
    """One indicator for each common level, one for the rare levels, and one for new levels."""

    def __init__(self, column: pd.Series) -> None:
        counts = self._labels(column).value_counts().sort_index()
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

    @staticmethod
    def _labels(column: pd.Series) -> pd.Series:
        text = as_text(column).str.normalize("NFC").fillna("")
        text = text.replace({"yes": "true", "no": "false"})
        return text.str.replace(r"^(-?\d+)\.0$", r"\1", regex=True)

    def codes(self, column: pd.Series) -> np.ndarray:
        """Each row's level, commonest first; -1 for a level that training lacked."""
        return self.levels.get_indexer(self._labels(column))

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


def is_identifier(column: pd.Series) -> bool:
    """Whether nearly every row has its own text."""
    text = as_text(column).dropna()
    return len(text) >= 10 and text.nunique() > 0.9 * len(text)


class Date:
    """The phase in each cycle that training covered twice, and the date's place in time.

    Time passes, so for detectors a later date is ordinary unless it is from another era.
    """

    def __init__(self, column: pd.Series, *, keep_trend: bool) -> None:
        seconds = self._seconds(column)
        known = seconds[~np.isnan(seconds)]
        self.first, self.last = map(float, (known.min(), known.max()) if len(known) else (0, 0))
        span = self.last - self.first
        self.periods = [p for p in CYCLES.values() if span >= 2 * p and np.ptp(known % p) > 0]
        self.keep_trend = keep_trend
        self.place = Number(self._place(seconds, 0.0))
        self.width = self.place.width + 2 * len(self.periods)

    @staticmethod
    def _seconds(column: pd.Series) -> np.ndarray:
        return as_numbers(as_dates(column) - pd.Timestamp(0, unit="s", tz="UTC"))

    def _place(self, seconds: np.ndarray, far: float) -> pd.Series:
        if self.keep_trend:
            return pd.Series(seconds)
        era = max(self.last - self.first, 5 * CYCLES["time of year"])
        outside = (seconds < self.first - era) | (seconds > self.last + era)
        return pd.Series(np.where(np.isnan(seconds), np.nan, far * outside))

    def encode(self, column: pd.Series, far: float) -> np.ndarray:
        seconds = self._seconds(column)
        angles = 2 * np.pi * (seconds[:, None] % self.periods) / self.periods
        phases = np.nan_to_num(np.hstack([np.sin(angles), np.cos(angles)]))
        return np.hstack([self.place.encode(self._place(seconds, far), far), phases])
