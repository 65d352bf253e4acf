"""Reads a user's file into a typed DataFrame."""

import json
from collections.abc import Collection
from dataclasses import asdict
from pathlib import Path
from typing import Any

import clevercsv
import pandas as pd
from pyarrow import parquet
from python_calamine import CalamineError

from ..core.limits import MAX_FILE_BYTES, check_limit, check_option, check_shape
from ..core.parsing import Kind, kind_of
from ..core.parsing.dates import as_dates, is_day_first
from ..core.parsing.numbers import Decimal, Spelling, decimal_marks, read_numbers, split_units
from ..core.parsing.text import as_values, plain_name, spaced_sample
from ..core.table import as_frame
from .delimited import delimited_cells
from .layout import n_closing_rows
from .workbook import worksheet_cells

SUFFIXES = (".csv", ".tsv", ".txt", ".parquet", ".xlsx")


def read_table(
    path: str | Path,
    *,
    text: Collection[str] = (),
    like: pd.DataFrame | None = None,
    decimal: Decimal | None = None,
    dayfirst: bool | None = None,
    sheet: str | None = None,
) -> pd.DataFrame:
    """Read CSV, TSV, Parquet or xlsx, skipping titles, empty rows and closing totals.

    The result's `attrs["notes"]` tells which sheet was read and which rows were totals.

    Parameters
    ----------
    text
        Columns to keep exactly as written, as categories. The file need not have them.
    like
        A table read earlier. Its columns get the same kinds, units, decimal mark and date order
        here, and others stay text.
    decimal, dayfirst
        Settle "1,234" and "01/02/2024" where nothing else in the file does.
    sheet
        A workbook's sheet; by default the first that is not a cover.
    """
    path = Path(path)
    try:
        check_option("The file's ending", path.suffix.lower(), SUFFIXES)
        check_limit(path.stat().st_size, MAX_FILE_BYTES, "bytes")
        known = None if like is None else {plain_name(name): like[name] for name in like}
        earlier = {} if like is None else like.attrs
        cells, separator, notes = _cells(path, sheet, known or ())
        is_same_dialect = earlier.get("separator") == separator
        usual_mark = earlier.get("decimal") if is_same_dialect else None
        decimal = decimal or _decimal_mark(as_frame(cells), usual_mark)
        if path.suffix.lower() != ".parquet" and (
            n_totals := n_closing_rows(as_frame(cells), decimal)
        ):
            last = "row" if n_totals == 1 else f"{n_totals} rows"
            notes.append(f"Left out the last {last} of {path.name}, as totals.")
            cells = cells[:-n_totals]

        kept = {plain_name(name) for name in text}
        kinds = _kinds(as_frame(cells), kept, known)
        if decimal is None and separator == ";":
            _refuse_lone_points(cells[kinds["number"]])
        if dayfirst is None:
            dayfirst = _date_order(cells[kinds["date"]], earlier.get("dayfirst"))
        columns, spellings = _numbers(
            cells[kinds["number"]], decimal, earlier.get("spellings", "{}")
        )
        columns |= {name: as_dates(cells[name], dayfirst) for name in kinds["date"]}
        columns |= {
            name: _categories(cells[name], plain_name(name) in kept) for name in kinds["text"]
        }
        table = pd.DataFrame({name: columns[name] for name in cells})
        table.attrs = {"decimal": decimal, "dayfirst": dayfirst, "separator": separator}
        table.attrs |= {"spellings": spellings, "notes": notes}
        return table
    except (ValueError, clevercsv.Error, CalamineError) as error:
        raise ValueError(f"{path}: {error}") from error


def _is_text(column: pd.Series) -> bool:
    return column.dtype == object or isinstance(column.dtype, pd.StringDtype)


def _cells(
    path: Path, sheet: str | None, wanted: Collection[str]
) -> tuple[pd.DataFrame, str | None, list[str]]:
    """The cells, the separator, and notes for the user."""
    if path.suffix.lower() == ".parquet":
        about = parquet.read_metadata(path)
        check_shape(about.num_rows, about.num_columns)
        table = pd.read_parquet(path)
        return table.reset_index(drop=not any(table.index.names)), None, []
    if path.suffix.lower() == ".xlsx":
        cells, notes = worksheet_cells(path, sheet, wanted)
        return cells, None, notes
    return *delimited_cells(path), []


def _kinds(
    cells: pd.DataFrame, text: set[str], known: dict[str, pd.Series] | None
) -> dict[Kind, list[str]]:
    """The columns of each kind."""
    kinds: dict[Kind, list[str]] = {"number": [], "date": [], "text": []}
    for name in cells:
        model = cells[name] if known is None else known.get(plain_name(name))
        kinds["text" if model is None or plain_name(name) in text else kind_of(model)].append(name)
    return kinds


def _numbers(
    cells: pd.DataFrame, decimal: Decimal | None, earlier: str
) -> tuple[dict[str, Any], str]:
    """The columns, and their spellings. Those are JSON, since pandas keeps copying `attrs`."""
    usual, columns, spellings = json.loads(earlier), {}, {}
    for name, column in cells.items():
        spelling = Spelling(**usual.get(plain_name(name), {}) | {"decimal": decimal})
        values, found = read_numbers(column, spelling)
        columns[name] = values if _is_text(column) or spelling.unit == "%" else column
        spellings[plain_name(name)] = asdict(found)
    return columns, json.dumps(spellings)


def _categories(column: pd.Series, is_kept: bool) -> pd.Series:
    if _is_text(column):
        return column.astype("str").astype("category")
    return column.astype("category") if is_kept else column


def _date_order(dates: pd.DataFrame, usual: bool | None) -> bool | None:
    """Whether the day comes first in the file's clear dates; or else the usual order."""
    orders = {is_day_first(column) for _, column in dates.items()} - {None}
    if not orders:
        return usual
    return orders.pop() if len(orders) == 1 else None


def _written(cells: pd.DataFrame) -> pd.Series:
    """A sample of the cells that hold text, without their units."""
    sample = spaced_sample(cells, max(50, 50_000 // max(1, cells.shape[1])))
    texts = [cell for cell in sample.to_numpy(dtype=object).ravel() if isinstance(cell, str)]
    return split_units(as_values(pd.Series(texts, dtype="string")).dropna())[0]


def _has_marks(column: pd.Series) -> bool:
    return _is_text(column) and column.astype("string").str.contains("[.,]").any()


def _decimal_mark(cells: pd.DataFrame, usual: Decimal | None) -> Decimal | None:
    """The mark that the file's clear numbers use, for its unclear ones; or else the usual mark."""
    numbers = [
        name for name in cells if _has_marks(cells[name]) and kind_of(cells[name]) == "number"
    ]
    point, comma = decimal_marks(_written(cells[numbers]))
    uses_point, uses_comma = (point & ~comma).any(), (comma & ~point).any()
    if uses_point == uses_comma:
        return None if uses_point else usual
    return "." if uses_point else ","


def _refuse_lone_points(numbers: pd.DataFrame) -> None:
    """Files with semicolons mostly have decimal commas, so 1.234 in one is unclear."""
    for name in numbers:
        written = _written(numbers[[name]])
        if decimal_marks(written)[1].all() and len(dotted := written[written.str.contains(r"\.")]):
            raise ValueError(
                f"Column {name!r}: {dotted.iloc[0]!r} could have a decimal point or a thousands "
                "point. Give the decimal mark."
            )
