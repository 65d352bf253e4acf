"""Reads a user's file into a typed DataFrame."""

import csv
from collections.abc import Collection
from pathlib import Path
from zipfile import BadZipFile

import clevercsv
import pandas as pd
from pyarrow import parquet

from ..core.limits import MAX_FILE_BYTES, check_limit, check_option, check_shape
from ..core.parsing import Decimal, Kind, as_dates, as_numbers, decimal_marks, kind_of
from ..core.table import as_frame
from .layout import delimited_cells, worksheet_cells

SUFFIXES = (".csv", ".tsv", ".txt", ".parquet", ".xlsx")


def read_table(
    path: str | Path,
    *,
    text: Collection[str] = (),
    like: pd.DataFrame | None = None,
    decimal: Decimal | None = None,
    dayfirst: bool | None = None,
) -> pd.DataFrame:
    """Read CSV, TSV, Parquet or xlsx, skipping titles and empty rows.

    Parameters
    ----------
    text
        Columns to keep exactly as written, as categories. The file need not have them.
    like
        A table read earlier. Its columns get the same kinds here, and others stay text.
    decimal, dayfirst
        Settle "1,234" and "01/02/2024" where nothing else in the file does.
    """
    path = Path(path)
    try:
        check_option("The file's ending", path.suffix.lower(), SUFFIXES)
        check_limit(path.stat().st_size, MAX_FILE_BYTES, "bytes")
        cells, separator = _cells(path)
        kept = {_plain(name) for name in text}
        known = None if like is None else {_plain(name): like[name] for name in like}
        kinds: dict[str, Kind] = {}
        for name in as_frame(cells):
            model = cells[name] if known is None else known.get(_plain(name))
            kinds[name] = "text" if model is None or _plain(name) in kept else kind_of(model)
        numbers = [name for name in cells if kinds[name] == "number" and _is_text(cells[name])]
        decimal = decimal or _decimal_mark(cells[numbers], separator)
        for name in cells:
            if name in numbers:
                cells[name] = as_numbers(cells[name], decimal)
            elif kinds[name] == "date":
                cells[name] = as_dates(cells[name], dayfirst)
            elif kinds[name] == "text" and (_plain(name) in kept or _is_text(cells[name])):
                cells[name] = cells[name].astype("category")
        cells.attrs["decimal"] = decimal
        return cells
    except UnicodeDecodeError as error:
        raise ValueError(f'{path}: This is not UTF-8 text. Save it as "CSV UTF-8".') from error
    except (ValueError, csv.Error, clevercsv.Error, BadZipFile) as error:
        raise ValueError(f"{path}: {error}") from error


def _plain(name: object) -> str:
    return str(name).strip().lower()


def _is_text(column: pd.Series) -> bool:
    return column.dtype == object or isinstance(column.dtype, pd.StringDtype)


def _cells(path: Path) -> tuple[pd.DataFrame, str | None]:
    if path.suffix.lower() == ".parquet":
        about = parquet.read_metadata(path)
        check_shape(about.num_rows, about.num_columns)
        table = pd.read_parquet(path)
        return table.reset_index(drop=not any(table.index.names)), None
    return (
        (worksheet_cells(path), None) if path.suffix.lower() == ".xlsx" else delimited_cells(path)
    )


def _decimal_mark(numbers: pd.DataFrame, separator: str | None) -> Decimal | None:
    """The mark that the file's clear cells use, for its unclear ones."""
    sample = numbers.iloc[:: max(1, numbers.size // 50_000)]
    cells = pd.Series(sample.to_numpy().ravel(), dtype=object)
    point, comma = decimal_marks(cells)
    uses_point, uses_comma = (point & ~comma).any(), (comma & ~point).any()
    if uses_point != uses_comma:
        return "." if uses_point else ","
    dotted = cells[cells.astype(str).str.contains(r"\d\.\d")]
    if separator == ";" and not uses_point and len(dotted):
        raise ValueError(
            f"{dotted.iloc[0]!r} could have a decimal point or a thousands point. "
            "Give the decimal mark."
        )
    return None
