"""Numbers and dates that arrive as text. What could be read two ways is an error, not a guess."""

from typing import Literal

import numpy as np
import pandas as pd
from pandas.api import types

from .dates import DATE
from .numbers import CURRENCY, DURATION, decimal_marks, plain_numbers, split_units
from .text import as_values, spaced_sample

Kind = Literal["number", "date", "text"]
MAX_UNITS = 3  # with more, the letters are part of a code, as in seat 12F
MIN_PADDED_SHARE = 0.05  # of postcodes and the like start with a zero; a slip of the hand is rarer


def _is_code(text: pd.Series) -> bool:
    """Digits of one width that recur and often start with a zero, as postcodes do."""
    if text.str.match(r"0\d").mean() < MIN_PADDED_SHARE:
        return False
    is_fixed = text.str.fullmatch(r"\d+").all() and text.str.len().nunique() == 1
    return bool(is_fixed and text.nunique() <= len(text) / 2)


def _are_quantities(text: pd.Series) -> bool:
    bare, before, after = split_units(text)
    point, comma = decimal_marks(bare)
    is_number, recurs = point | comma, text.nunique() <= len(text) / 2
    if recurs or not bare.str.contains(r"\d[.,]\d").any():  # "lot 12" is a label; "pH 7.25" is not
        is_number &= before.str.fullmatch(f"|{CURRENCY}").astype(bool)
    units = (before + after)[is_number]
    is_worded = ~units.str.fullmatch(f"|%|{CURRENCY}").astype(bool)
    if recurs and is_worded.sum() > len(text) / 2:
        return bool(is_number.all() and units.nunique() == 1)  # "1 month" and "2 years" are levels
    return bool(is_number.mean() > 0.5 and units[units != ""].nunique() <= MAX_UNITS)


def kind_of(column: pd.Series) -> Kind:
    """What a column holds. Text counts as numbers or dates when most of its cells are."""
    if types.is_bool_dtype(column) or isinstance(column.dtype, pd.CategoricalDtype):
        return "text"
    if column.isna().all():  # so that it can take whatever turns up later
        return "text"
    if types.is_numeric_dtype(column) or types.is_timedelta64_dtype(column):
        return "number"
    if types.is_datetime64_any_dtype(column):
        return "date"
    sample = spaced_sample(column[column.notna() & (column != "")], 2000)
    if (plain := plain_numbers(sample)) is not None and not np.isnan(plain).all():  # the usual case
        return "text" if _is_code(sample.astype(str)) else "number"
    text = as_values(sample).dropna()
    if text.str.contains(r"\d|inf").sum() <= len(text) / 2 or _is_code(text):
        return "text"
    if text.str.fullmatch(DATE).mean() > 0.5:
        return "date"
    if text.str.fullmatch(DURATION).mean() > 0.5:
        return "number"
    return "number" if _are_quantities(text) else "text"
