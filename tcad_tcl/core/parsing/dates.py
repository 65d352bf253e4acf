"""Dates as people write them."""

import re
import warnings

import pandas as pd
from pandas.api import types
from pandas.tseries.api import guess_datetime_format

from .text import as_values, refusal

DATE = (
    r"(\w{3,9},? )?(\d{4}[-/.]\d{1,2}[-/.]\d{1,2}|\d{1,2}[-/.]\d{1,2}[-/.](\d{4}|\d{2})"
    r"|\d{1,2}[-. ]+[a-z]{3,9}[-., ]+\d{2,4}|[a-z]{3,9}\.? \d{1,2},? \d{4})([t, ]+\d.*)?"
)
_PAST_TWELVE = "(?:1[3-9]|[23][0-9])"


def is_day_first(column: pd.Series) -> bool | None:
    """What the column's own cells show, if they show it: 13/02/2024 can be read one way only."""
    if types.is_datetime64_any_dtype(column):
        return None
    text = as_values(column).dropna()
    day_first = text.str.match(rf"{_PAST_TWELVE}[-/.]\d\d?[-/.]").any()
    month_first = text.str.match(rf"\d\d?[-/.]{_PAST_TWELVE}[-/.]").any()
    return None if day_first == month_first else bool(day_first)


def _read_dates(text: pd.Series, dayfirst: bool) -> pd.Series:
    # pandas does not guess a layout from a two-digit year.
    text = text.str.replace(
        r"^(\d{1,2}[-/. ](?:\d{1,2}|[A-Z]{3})[-/. ])(\d\d)\b", _full_year, regex=True
    )
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", UserWarning)
        layout = guess_datetime_format(text.iloc[0], dayfirst=dayfirst)
        dates = pd.to_datetime(text, format=layout or "mixed", errors="coerce", utc=True)
        if layout is None or not re.match(r"%[dm].%[dm]", layout):  # day and month cannot swap
            return dates.fillna(
                pd.to_datetime(text[dates.isna()], format="mixed", errors="coerce", utc=True)
            )
    return dates


def _full_year(match: re.Match[str]) -> str:
    return f"{match[1]}{'20' if int(match[2]) < 69 else '19'}{match[2]}"


def as_dates(column: pd.Series, dayfirst: bool | None = None) -> pd.Series:
    """A column as time stamps in UTC. `dayfirst` settles 01/02/2024, which has two readings."""
    if types.is_datetime64_any_dtype(column):
        return pd.to_datetime(column, utc=True).reset_index(drop=True)
    column = column.reset_index(drop=True)
    text = as_values(column).dropna().str.upper()
    if text.empty:
        return pd.Series(pd.NaT, index=column.index, dtype="datetime64[us, UTC]")
    if text.str.match(r"\d{4}\D").all():
        dayfirst = False
    elif text.str.match(r"\d{1,2}\.\d").all() and dayfirst is None:
        dayfirst = True  # nobody writes month.day.year
    orders = [False, True] if dayfirst is None else [dayfirst, not dayfirst]
    readings = [_read_dates(text, order) for order in orders]
    best, other = sorted(readings, key=lambda dates: dates.isna().sum())
    if best.isna().any():
        raise refusal(column, best.isna(), "is not a date, or is spelt unlike the other dates.")
    if dayfirst is None and other.notna().all() and (best != other).any():
        raise refusal(column, best != other, "could be day or month first. Give the date order.")
    return best.reindex(column.index)
