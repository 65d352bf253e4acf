"""Cells as comparable text, and the spellings of "missing"."""

import pandas as pd

BLANK = r"|n/a|n\.a\.|nan|null|<na>|#n/a|#na|#nv|#[a-z/0]+[!?]|#{3,}"  # with spreadsheets' errors
# These cannot be numbers or dates, but they can be categories: "NA" is also North America.
NO_VALUE = frozenset(["-", "--", "–", "—", "?", ".", "na", "nat", "none", "missing"])


def plain_name(name: object) -> str:
    """Columns are matched whatever their letter case or padding."""
    return str(name).strip().lower()


def as_text(column: pd.Series) -> pd.Series:
    """Trimmed, lower-case text, with NaN for what can only mean a blank."""
    text = column.astype("string").str.strip().str.lower()
    return text.mask(text.str.fullmatch(BLANK).fillna(True))


def as_levels(column: pd.Series) -> pd.Series:
    """`as_text` for categories: one spelling for each, such as 1 for 1.0, and "" for a blank."""
    text = as_text(column).str.normalize("NFC").fillna("").replace({"yes": "true", "no": "false"})
    return text.str.replace(r"^(-?\d+)\.0$", r"\1", regex=True)


def as_values(column: pd.Series) -> pd.Series:
    """`as_text` for a column of numbers or dates, where more words mean a blank."""
    text = as_text(column)
    return text.mask(text.isin(NO_VALUE))


def spaced_sample(column: pd.Series, size: int) -> pd.Series:
    return column.iloc[:: max(1, len(column) // size)]


def refusal(column: pd.Series, bad: pd.Series, why: str) -> ValueError:
    """The error for the first bad cell. `bad` is indexed by position."""
    row = bad.index[bad.to_numpy(dtype=bool)][0]
    return ValueError(f"Column {column.name!r}, row {row + 1}: {column.iloc[row]!r} {why}")
