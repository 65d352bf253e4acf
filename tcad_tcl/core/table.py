"""The one step from a user's table to a matrix, shared by every estimator."""

from collections.abc import Sequence
from typing import Any, Literal, Self, get_args

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_array, check_is_fitted

from . import roles
from .columns import MAX_LEVELS, Category, Date, Number, Running
from .limits import MAX_CELLS, check_limit, check_option, check_shape
from .parsing import kind_of
from .parsing.numbers import as_numbers
from .parsing.text import plain_name

Table = Any  # a DataFrame, or anything that NumPy reads as a two-dimensional array
Scaling = Literal["standard", "common", "minmax", "none"]
Coder = Number | Category | Running | Date

FAR_IN_ONE_COLUMN = 6  # deviations: past any ordinary value, even in a table of one column
FAR_IN_RADII = 3  # two ordinary rows lie about √2 radii of the cloud apart; this is twice that
OTHER_VARIANCE = 3  # about what the indicators of a category, or the phases of a date, add up to


def as_frame(X: Table) -> pd.DataFrame:
    if len(getattr(X, "shape", ())) == 2:
        check_shape(*X.shape)
    if not isinstance(X, pd.DataFrame):
        array = check_array(X, dtype=None, ensure_all_finite=False)
        check_shape(*array.shape)
        return pd.DataFrame(np.asfortranarray(array), copy=False).infer_objects()
    if X.empty:
        raise ValueError(f"The table has no {'columns' if len(X) else 'rows'}.")
    if X.columns.has_duplicates:
        raise ValueError(f"Column {X.columns[X.columns.duplicated()][0]!r} appears twice.")
    return X


def distinct_rows(table: Table) -> tuple[np.ndarray, np.ndarray]:
    """The position where each distinct row first appears, and each row's number among those."""
    hashes = pd.util.hash_pandas_object(pd.DataFrame(table, copy=False), index=False)
    return np.flatnonzero(~hashes.duplicated()), pd.factorize(hashes)[0]


def _one_copy(frame: pd.DataFrame) -> pd.DataFrame:
    """A table that was stacked on itself, once. Copies would hide that a column is an id."""
    as_text = {name: str for name, dtype in frame.dtypes.items() if dtype == "object"}
    first, identity = distinct_rows(frame.astype(as_text) if as_text else frame)
    counts = np.bincount(identity)
    copies = np.gcd.reduce(counts)
    is_stacked = copies > 1 and len(first) > MAX_LEVELS  # a few rows can recur evenly by design
    return frame.iloc[np.repeat(first, counts // copies)] if is_stacked else frame


def find_column(columns: pd.Index, name: object) -> Any:
    """The column with this name, or else the only one that differs by letter case or padding."""
    if name in columns:
        return name
    alike = [c for c in columns if plain_name(c) == plain_name(name)]
    if len(alike) != 1:
        shown = ", ".join(map(str, columns[:20])) + (", ..." if len(columns) > 20 else "")
        raise ValueError(f"Column {name!r} is missing. The table has: {shown}.")
    return alike[0]


class TableEncoder(TransformerMixin, BaseEstimator):
    """Turns numbers, text, categories, dates and gaps into a finite float32 matrix.

    Parameters
    ----------
    scaling
        For numeric columns. "common" centres each and divides all by one scale, which keeps their
        relative sizes. A constant column is measured against its own value.
    for_detection
        Leave out counters, let clocks run on, and put what training never showed far away.
    use_columns
        Columns to use as they are, though they look like identifiers or clocks.
    """

    version = 2  # of its results

    def __init__(
        self,
        scaling: Scaling = "standard",
        *,
        for_detection: bool = False,
        use_columns: Sequence[Any] = (),
    ) -> None:
        self.scaling = scaling
        self.for_detection = for_detection
        self.use_columns = use_columns

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "coders")

    def fit(self, X: Table, y: object = None) -> Self:
        check_option("scaling", self.scaling, get_args(Scaling))
        frame = as_frame(X)
        if len(frame) < 2:
            raise ValueError("Training needs at least 2 rows; got 1 sample.")
        self.columns = list(frame.columns)
        self.named = isinstance(X, pd.DataFrame) and not isinstance(X.columns, pd.RangeIndex)
        used, one_copy = (
            [find_column(frame.columns, name) for name in self.use_columns],
            _one_copy(frame),
        )
        planned = {name: self._plan(frame[name], one_copy[name], name in used) for name in frame}
        self.coders = {name: coder for name, coder in planned.items() if coder is not None}
        if all(isinstance(c, Running) for c in self.coders.values()):  # they are all there is
            self.coders = {c: Number(frame[c]) for c in frame if kind_of(frame[c]) == "number"}
        if not self.coders:
            raise ValueError("Every column is an identifier; nothing describes the rows.")
        self.running = [name for name, coder in self.coders.items() if isinstance(coder, Running)]
        self.ignored = [name for name in self.columns if name not in self.coders]
        widths = [coder.width for coder in self.coders.values()]
        check_limit(len(frame) * sum(widths), MAX_CELLS, "cells after encoding categories")
        self.sources = np.repeat([self.columns.index(name) for name in self.coders], widths)
        self._set_scales()
        return self

    def _plan(self, column: pd.Series, one_copy: pd.Series, is_used: bool) -> Coder | None:
        kind = kind_of(one_copy)
        if kind == "date":
            return Date(column, keep_trend=is_used or not self.for_detection)
        if kind == "text":
            return Category(one_copy) if is_used or not roles.is_identifier(one_copy) else None
        number, values = Number(column), as_numbers(one_copy)
        if is_used:
            return number
        if not self.for_detection:  # a predictor may need a time step
            return None if roles.is_named_id(values, column.name) else number
        if roles.is_counter(values) or roles.is_named_id(values, column.name, ("id", "timestamp")):
            return None
        return Running(column) if roles.is_running(values) else number

    def _set_scales(self) -> None:
        numbers = [c for c in self.coders.values() if isinstance(c, Number)]
        common = np.sqrt(np.mean([c.std**2 for c in numbers])) if numbers else 1.0
        for c in numbers:
            if self.scaling == "none":
                # Large values are centred, or their differences would be compressed away.
                c.centre, c.scale = (0.0, 1.0) if max(-c.low, c.high) < 1e3 else (c.mean, 1.0)
            elif self.scaling == "common":
                c.scale = min(c.scale, common or c.scale) if c.constant else common
            elif self.scaling == "minmax" and not c.constant:
                c.centre, c.scale = c.low, c.high - c.low
        self.far = self._far(numbers) if self.for_detection else 0.0

    def _far(self, numbers: list[Number]) -> float:
        """A step in one column that stands out, however many other columns vary by chance."""
        variance = sum((c.std / c.scale) ** 2 for c in numbers)
        variance += OTHER_VARIANCE * (len(self.coders) - len(numbers))
        return FAR_IN_ONE_COLUMN + FAR_IN_RADII * float(np.sqrt(variance))

    def _align(self, X: Table, owner: str) -> dict[Any, pd.Series]:
        frame = as_frame(X)
        if self.named and not isinstance(frame.columns, pd.RangeIndex):
            return {name: frame[find_column(frame.columns, name)] for name in self.coders}
        if frame.shape[1] != len(self.columns):
            raise ValueError(
                f"X has {frame.shape[1]} features, but {owner} is expecting "
                f"{len(self.columns)} features as input."
            )
        return dict(frame.set_axis(self.columns, axis=1).items())

    def transform(self, X: Table, owner: str = "the encoder") -> np.ndarray:
        columns = self._align(X, owner)
        n_rows = len(next(iter(columns.values())))
        check_limit(n_rows * len(self.sources), MAX_CELLS, "cells after encoding categories")
        matrix = np.empty((n_rows, len(self.sources)), dtype=np.float32, order="F")
        start = 0
        for name, coder in self.coders.items():
            matrix[:, start : start + coder.width] = coder.encode(columns[name], self.far)
            start += coder.width
        return np.ascontiguousarray(matrix)

    def _categories(self, min_levels: int = 0) -> dict[Any, Category]:
        coders = self.coders.items()
        return {n: c for n, c in coders if isinstance(c, Category) and len(c.levels) > min_levels}

    def large_category_codes(self, X: Table) -> list[np.ndarray]:
        """The levels of each column that has too many for an indicator each."""
        columns = self._align(X, "the encoder")
        return [coder.codes(columns[name]) for name, coder in self._categories(MAX_LEVELS).items()]

    @property
    def in_large_category(self) -> np.ndarray:
        """Whether each matrix column comes from such a column."""
        return np.isin(self.sources, [self.columns.index(n) for n in self._categories(MAX_LEVELS)])

    def new_levels(self, X: Table) -> dict[int, np.ndarray]:
        """For each category, by its position, which rows have a level that training lacked."""
        columns, coders = self._align(X, "the encoder"), self._categories()
        return {self.columns.index(name): c.codes(columns[name]) < 0 for name, c in coders.items()}

    def shares(self, values: np.ndarray) -> pd.DataFrame:
        """Each table column's share of each row's total, from a value for each matrix column."""
        starts = np.flatnonzero(np.diff(self.sources, prepend=-1))
        sums = np.add.reduceat(values, starts, axis=1)
        sums /= np.maximum(sums.sum(axis=1, keepdims=True), np.finfo(float).tiny)
        return pd.DataFrame(sums, columns=list(self.coders), copy=False)


class TableEstimator(BaseEstimator):
    """An estimator whose input passes through a `TableEncoder`."""

    def _fit_table(self, X: Table, encoder: TableEncoder) -> np.ndarray:
        self.encoder_ = encoder.fit(X)
        self.n_features_in_ = len(encoder.columns)
        self.ignored_columns_ = encoder.ignored
        if encoder.named and all(isinstance(name, str) for name in encoder.columns):
            self.feature_names_in_ = np.array(encoder.columns, dtype=object)
        elif hasattr(self, "feature_names_in_"):
            del self.feature_names_in_
        return self._matrix(X)

    def _matrix(self, X: Table) -> np.ndarray:
        check_is_fitted(self)
        return self.encoder_.transform(X, type(self).__name__)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = True
        return tags
