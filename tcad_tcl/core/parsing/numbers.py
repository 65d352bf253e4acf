"""Numbers as people write them: with either decimal mark, a unit, a currency, or as a duration."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd
from pandas.api import types

from ..strays import middle_value
from .text import as_values, refusal

Decimal = Literal[".", ","]

DURATION = r"(?:(\d+) days?,? )?(\d+):([0-5]\d)(?::([0-5]\d(?:\.\d+)?))?(?: ?([ap])m)?"
CURRENCY = (
    "[a-z]{0,2}[$¢£¥\u20a0-\u20c0]"  # that range is Unicode's block of currency signs
    "|usd|eur|gbp|jpy|chf|cad|aud|nzd|cny|inr|sek|nok|dkk|pln|czk|brl|mxn|zar|sgd|hkd|rs|kr"
)
_PREFIX = r"^([+-]?)([^\d\s.,+(-]{1,4}(?:\.\s)?)\s*([+-]?\.?\d)"
_SUFFIX = r"(\d\.?)\s*([^\d\s.,:/+-][^\d,+-]{0,10}|[a-z/]*m[23](?:/[a-z]+)?)$"
_GROUP_SPACE = "[ '’\u00a0\u202f](\\d{3})"
_SPELLING = {
    ".": r"[+-]?((\d{1,3}(,\d{2,3})*,\d{3}|\d+)(\.\d*)?|\.\d+)(e[+-]?\d+)?|[+-]?inf(inity)?",
    ",": r"[+-]?((\d{1,3}(\.\d{3})+|\d+)(,\d*)?|,\d+)(e[+-]?\d+)?|[+-]?inf(inity)?",
}
_NOT_A_NUMBER = "is not a number. Correct it, or mark the column as categories."


@dataclass(frozen=True)
class Spelling:
    """How a column's numbers were written, so that a later table is read the same way."""

    decimal: Decimal | None = None
    unit: str = ""
    size: float = 0.0  # the median magnitude


def _captured(text: pd.Series, pattern: str) -> pd.Series:
    """The pattern's second group, or "". `str.extract` would loop in Python."""
    whole = f"(?s).*?{pattern}.*"
    return text.str.replace(whole, r"\2", regex=True).where(text.str.fullmatch(whole), "")


def split_units(text: pd.Series) -> tuple[pd.Series, pd.Series, pd.Series]:
    """Each cell's bare number, and the unit or currency before and after it."""
    bare, before, after = text.copy(), text.str.slice(0, 0), text.str.slice(0, 0)
    # The patterns are slow, so they see only the cells that need them, and each spelling once.
    is_worded = ~text.str.fullmatch(r"[+-]?[\d.,]+").to_numpy(dtype=bool)
    codes, spellings = pd.factorize(text[is_worded])
    for whole, part in zip((bare, before, after), _split(pd.Series(spellings)), strict=True):
        whole[is_worded] = part.array[codes]
    return bare, before, after


def _split(text: pd.Series) -> tuple[pd.Series, pd.Series, pd.Series]:
    text = text.str.replace("−", "-").str.replace("[\u00a0\u202f]", " ", regex=True)
    text = text.str.replace(r"^\((.*)\)$", r"-\1", regex=True)  # as accountants write it
    text = text.str.replace(r"^([\d.,]+)-$", r"-\1", regex=True)
    before = _captured(text, _PREFIX).str.strip(" .'")
    after = _captured(text, _SUFFIX).str.strip(" .").str.replace(r"([a-z]{2})s$", r"\1", regex=True)
    bare = text.str.replace(_PREFIX, r"\1\3", regex=True).str.replace(_SUFFIX, r"\1", regex=True)
    return bare.str.replace(_GROUP_SPACE, r"\1", regex=True), before, after


def decimal_marks(bare: pd.Series) -> tuple[pd.Series, pd.Series]:
    """Which cells can be read with a decimal point, and which with a decimal comma."""
    point, comma = (bare.str.fullmatch(_SPELLING[mark]).astype(bool) for mark in ".,")
    return point & ~bare.str.match(r"[+-]?0,"), comma & ~bare.str.match(r"[+-]?0\.")


def _seconds(column: pd.Series, text: pd.Series) -> pd.Series:
    """Durations and times of day. With one colon, they are hours and minutes."""
    if not (is_duration := text.str.fullmatch(DURATION)).all():
        raise refusal(column, ~is_duration, _NOT_A_NUMBER)
    parts = text.str.extract(DURATION)
    if 0 < parts[3].isna().mean() < 1:
        raise refusal(
            column, parts[3].isna(), "could be hours and minutes, or minutes and seconds."
        )
    days, hours, minutes, seconds = parts[[0, 1, 2, 3]].astype(float).fillna(0).to_numpy().T
    hours = np.where(parts[4].isna(), hours, hours % 12 + 12 * parts[4].isin(["p"]))
    return pd.Series(((days * 24 + hours) * 60 + minutes) * 60 + seconds, text.index)


def _settled_mark(column: pd.Series, bare: pd.Series, usual: Decimal | None) -> Decimal | None:
    """The mark that the column's clear cells use, or else the usual one."""
    point, comma = decimal_marks(bare)
    if not (point | comma).all():
        raise refusal(column, ~(point | comma), _NOT_A_NUMBER)
    if not point.all() and not comma.all():
        odd = ~point if point.sum() >= comma.sum() else ~comma
        raise refusal(column, odd, "has another decimal mark than the rest of the column.")
    if not (point.all() and comma.all()):
        return "." if point.all() else ","
    if usual is None and (unclear := bare.str.contains(",")).any():
        raise refusal(column, unclear, "has a decimal or a thousands comma. Give the decimal mark.")
    return usual


def _one_unit(column: pd.Series, units: pd.Series, usual: str) -> str:
    """Only a currency may be left off some cells: 950 beside 1.2k, or 5 beside 5%, is unclear."""
    if units[units != ""].str.fullmatch(CURRENCY).all():
        units = units[units != ""]
    unit = units.mode()[0] if len(units) else ""
    if (units != unit).any():
        why = "is in another unit than the rest of the column." if unit else _NOT_A_NUMBER
        raise refusal(column, units != unit, why)
    if unit and usual and unit != usual:
        raise refusal(
            column, units == unit, f"is in another unit than the training rows ({usual})."
        )
    return unit


def _parsed(column: pd.Series, text: pd.Series, usual: Spelling) -> tuple[pd.Series, Spelling]:
    if text.str.fullmatch(DURATION).sum() > len(text) / 2:
        return _seconds(column, text), Spelling()
    bare, before, after = split_units(text)
    decimal = _settled_mark(column, bare, usual.decimal)
    unit = _one_unit(column, (before + after)[bare != "0"], usual.unit)
    if decimal == ",":
        bare = bare.str.replace(".", "").str.replace(",", ".")
    values = bare.str.replace(",", "").astype(float)
    return values / 100 if unit == "%" else values, Spelling(decimal, unit)


def plain_numbers(column: pd.Series) -> np.ndarray | None:
    """Most columns hold bare numbers, which need no inspection."""
    with suppress(ValueError):
        numbers = column.astype("string[pyarrow]").replace("", None).astype("float64[pyarrow]")
        return numbers.to_numpy(dtype=float, na_value=np.nan)
    return None


def _values(column: pd.Series, usual: Spelling) -> tuple[np.ndarray, Spelling]:
    if types.is_complex_dtype(column):
        raise ValueError(f"Complex data not supported: column {column.name!r}.")
    if types.is_timedelta64_dtype(column):
        column = column.dt.total_seconds()
    if types.is_numeric_dtype(column):
        return column.to_numpy(dtype=float, na_value=np.nan), Spelling()
    if usual.decimal != "," and (plain := plain_numbers(column)) is not None:
        return plain, Spelling()
    column = column.reset_index(drop=True)
    values, text = np.full(len(column), np.nan), as_values(column).dropna()
    if column.dtype == object:  # a worksheet's true numbers have one reading, whatever the mark
        is_real = column[text.index].map(lambda cell: isinstance(cell, int | float)).astype(bool)
        values[text.index[is_real]], text = column[text.index[is_real]], text[~is_real]
    values[text.index], spelling = _parsed(column, text, usual)
    return values, spelling


def _size(values: np.ndarray) -> float:
    sizes = np.abs(values[np.isfinite(values) & (values != 0)][:1000])
    return float(middle_value(sizes)) if len(sizes) else 0.0


def read_numbers(column: pd.Series, usual: Spelling | None = None) -> tuple[np.ndarray, Spelling]:
    """A column as floats, and how it was written. `usual` settles what has two readings."""
    usual = usual or Spelling()
    values, found = _values(column, usual)
    size = _size(values)
    if size and usual.size and (found.unit == "%") != (usual.unit == "%"):
        # Only one table has the sign, so the other's 19.1% may be written 0.191 or 19.1.
        factor = 100 if found.unit == "%" else 0.01
        if abs(np.log(size * factor / usual.size)) < abs(np.log(size / usual.size)):
            values = values * factor
    return values, Spelling(found.decimal, found.unit, size)


def as_numbers(column: pd.Series, decimal: Decimal | None = None) -> np.ndarray:
    return _values(column, Spelling(decimal))[0]
