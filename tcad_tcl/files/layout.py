"""Finds the table among a file's cells: under any titles, and above any totals."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd

from ..core.parsing import kind_of
from ..core.parsing.numbers import Decimal, as_numbers
from ..core.parsing.text import as_text

N_PEEKED = 60  # lines in which to find the separator and the header
N_CLOSING = 4  # rows at the end that may be totals
TOTAL = (
    r"(grand |sub-?)?(totals?|sum|average|mean|summe|gesamt\w*|totaa?le?|somme|suma)"
    r"( général| general| result)?:?"
)


def header_position(rows: Sequence[Sequence[Any]]) -> int:
    """The first row that is about as full as any: titles and notes above it are narrower."""
    texts = [[str(cell).strip() for cell in row] for row in rows]
    filled = [sum(map(bool, row)) for row in texts]
    if not any(filled):
        raise ValueError("The file is empty.")
    least = 0.8 * max(filled)
    # An unnamed first column is a saved index.
    position = next(
        i for i, row in enumerate(texts) if filled[i] and filled[i] + (not row[0]) >= least
    )
    header = pd.Series([cell for cell in texts[position] if cell])
    numbered = header.str.fullmatch(r"\d+").all() and header.astype(int).diff()[1:].eq(1).all()
    worded = header.str.contains(r"[^\W\d_]").all()  # "PM2.5" is a name
    if not (worded or numbered or kind_of(header) == "text"):
        raise ValueError(
            f"Line {position + 1} holds values. The table needs a row of column names."
        )
    return position


def named(cells: pd.DataFrame, header: Sequence[Any]) -> pd.DataFrame:
    """Under their names, without the empty rows, and without empty columns that have no name."""
    names = [str(name).strip() for name in header]
    filled = pd.DataFrame({i: column.astype(str).str.strip() != "" for i, column in cells.items()})
    cells = cells.set_axis([name or f"Unnamed: {i}" for i, name in enumerate(names)], axis=1)
    used = filled.any().to_numpy() | [bool(name) for name in names]
    return cells.loc[filled.any(axis=1), used].reset_index(drop=True)


def _adds_up(column: pd.Series, n_rows: int, decimal: Decimal | None) -> bool:
    """Whether the cell after the first `n_rows` is their sum, as far as rounding shows."""
    with suppress(ValueError):
        values = as_numbers(column[: n_rows + 1], decimal)
        parts = np.nan_to_num(values[:-1])
        is_large = abs(values[-1]) > 2 * np.abs(parts).max(initial=0)  # so it is no ordinary row
        return bool(is_large and np.isclose(values[-1], parts.sum(), rtol=1e-3))
    return False


def n_closing_rows(cells: pd.DataFrame, decimal: Decimal | None) -> int:
    """How many rows at the end are totals.

    A row called "Total" may be the oil company, so it must add up, or be unlike the others.
    A row without the word must add up in every cell that it fills.
    """
    tail = cells.tail(N_CLOSING)
    texts = as_text(pd.Series(tail.to_numpy(dtype=object).ravel()))
    end = pd.DataFrame(texts.to_numpy().reshape(tail.shape), columns=cells.columns)
    is_called = texts.str.fullmatch(TOTAL).to_numpy(bool, na_value=False).reshape(tail.shape)
    n_called = int(is_called.any(axis=1)[::-1].cumprod().sum())
    if (n_rows := len(cells) - max(n_called, 1)) < 2:
        return 0
    first = n_rows - len(cells)
    filled = end.columns[end.iloc[first].notna()]
    sums = (_adds_up(cells[name], n_rows, decimal) for name in filled)
    if not n_called:
        return int(len(filled) > 0 and all(sums))
    name = cells.columns[is_called[first].argmax()]
    above = cells[name][:n_rows]
    is_usual_word = as_text(above).eq(end[name].iloc[first]).any()
    is_unlike = kind_of(above) != "text" or len(filled) < end.shape[1]
    return n_called if any(sums) or (is_unlike and not is_usual_word) else 0
