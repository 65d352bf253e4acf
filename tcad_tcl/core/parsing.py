"""Numbers and dates that arrive as text. What could be read two ways is an error, not a guess."""

import re
import warnings
from contextlib import suppress
from typing import Literal

import numpy as np
import pandas as pd
from pandas.api import types
from pandas.tseries.api import guess_datetime_format

Kind = Literal["number", "date", "text"]
Decimal = Literal[".", ","]

MISSING = frozenset(
    ["", "-", "--", "–", "—", "?", ".", "na", "n/a", "n.a.", "nan", "nat", "null", "none"]
    + ["missing", "<na>", "#n/a", "#na", "#value!", "#div/0!"]
)
_UNIT = "^[$€£¥]\\s*|\\s*[$€£¥%]$"
_GROUP_SPACE = "[ '’\u00a0\u202f](\\d{3})"
_SPELLING = {
    ".": r"[+-]?((\d{1,3}(,\d{3})+|\d+)(\.\d*)?|\.\d+)(e[+-]?\d+)?|[+-]?inf(inity)?",
    ",": r"[+-]?((\d{1,3}(\.\d{3})+|\d+)(,\d*)?|,\d+)(e[+-]?\d+)?|[+-]?inf(inity)?",
}
_DATE = (
    r"(\w{3,9},? )?(\d{4}[-/.]\d{1,2}[-/.]\d{1,2}|\d{1,2}[-/.]\d{1,2}[-/.](\d{4}|\d{2})"
    r"|\d{1,2}[-. ]+[a-z]{3,9}[-., ]+\d{2,4}|[a-z]{3,9}\.? \d{1,2},? \d{4})([t, ]+\d.*)?"
)


def as_text(column: pd.Series) -> pd.Series:
    """Trimmed, lower-case text, with every spelling of "missing" as NaN."""
    text = column.astype("string").str.strip().str.lower()
    return text.mask(text.isin(MISSING))


def _bare_numbers(text: pd.Series) -> pd.Series:
    text = text.str.replace("−", "-").str.replace(r"^\((.*)\)$", r"-\1", regex=True)
    text = text.str.replace("^-[$€£¥]", "-", regex=True).str.replace(_UNIT, "", regex=True)
    return text.str.replace(_GROUP_SPACE, r"\1", regex=True)


def decimal_marks(column: pd.Series) -> tuple[pd.Series, pd.Series]:
    """Which of the filled cells are numbers with a decimal point, and with a decimal comma."""
    bare = _bare_numbers(as_text(column).dropna())
    point, comma = (bare.str.fullmatch(_SPELLING[mark]).astype(bool) for mark in ".,")
    return point & ~bare.str.match(r"[+-]?0,"), comma & ~bare.str.match(r"[+-]?0\.")


def kind_of(column: pd.Series) -> Kind:
    """What a column holds. Text counts as numbers or dates when most of its cells are."""
    if types.is_bool_dtype(column) or isinstance(column.dtype, pd.CategoricalDtype):
        return "text"
    if types.is_numeric_dtype(column) or types.is_timedelta64_dtype(column):
        return "number"
    if types.is_datetime64_any_dtype(column):
        return "date"
    filled = column.dropna()
    text = as_text(filled.iloc[:: max(1, len(filled) // 2000)]).dropna()
    if text.empty:
        return "number"
    if text.str.fullmatch(_DATE).mean() > 0.5:
        return "date"
    point, comma = decimal_marks(text)
    is_code = text.str.fullmatch(r"0\d+").any()  # as in a postcode
    return "number" if (point | comma).mean() > 0.5 and not is_code else "text"


def _refuse(column: pd.Series, bad: pd.Series, why: str) -> ValueError:
    row = bad.index[bad.to_numpy(dtype=bool)][0]
    return ValueError(f"Column {column.name!r}, row {row + 1}: {column.iloc[row]!r} {why}")


def as_numbers(column: pd.Series, decimal: Decimal | None = None) -> np.ndarray:
    """A column as floats. `decimal` settles text such as "1,234", which has two readings."""
    if types.is_complex_dtype(column):
        raise ValueError(f"Complex data not supported: column {column.name!r}.")
    if types.is_timedelta64_dtype(column):
        column = column.dt.total_seconds()
    if types.is_numeric_dtype(column):
        return column.to_numpy(dtype=float, na_value=np.nan)
    column = column.reset_index(drop=True)
    if decimal != ",":
        with suppress(ValueError):  # plain numbers need no inspection
            plain = column.astype("string[pyarrow]").replace("", None).astype("float64[pyarrow]")
            return plain.to_numpy(dtype=float, na_value=np.nan)
    point, comma = decimal_marks(column)
    if not (point | comma).all():
        why = "is not a number. Correct it, or mark the column as categories."
        raise _refuse(column, ~(point | comma), why)
    bare = _bare_numbers(as_text(column))
    if not point.all() and not comma.all():
        odd = ~point if point.sum() >= comma.sum() else ~comma
        raise _refuse(column, odd, "has another decimal mark than the rest of the column.")
    if point.all() and comma.all():
        unclear = bare.dropna().str.contains(",")
        if decimal is None and unclear.any():
            raise _refuse(
                column, unclear, "has a decimal or a thousands comma. Give the decimal mark."
            )
    else:
        decimal = "." if point.all() else ","
    if decimal == ",":
        bare = bare.str.replace(".", "").str.replace(",", ".")
    return bare.str.replace(",", "").to_numpy(dtype=object, na_value=np.nan).astype(float)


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
    text = as_text(column).dropna().str.upper()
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
        raise _refuse(column, best.isna(), "is not a date, or is spelt unlike the other dates.")
    if dayfirst is None and other.notna().all() and (best != other).any():
        raise _refuse(column, best != other, "could be day or month first. Give the date order.")
    return best.reindex(column.index)
