"""The cells of the table in an xlsx workbook."""

from collections.abc import Collection
from contextlib import suppress
from datetime import timedelta
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from python_calamine import CalamineSheet, CalamineWorkbook, SheetVisibleEnum

from ..core.limits import check_option, check_shape
from ..core.parsing import kind_of
from .layout import N_PEEKED, header_position, named

MAX_COVER_ROWS = 20


def _cell(value: Any) -> Any:
    """Numbers stay numbers. The rest becomes the text that a CSV file would hold."""
    if isinstance(value, float):
        return int(value) if value.is_integer() else value
    return value.total_seconds() if isinstance(value, timedelta) else str(value)


def _table(sheet: CalamineSheet) -> pd.DataFrame:
    check_shape(sheet.total_height, sheet.total_width)
    rows = [list(map(_cell, row)) for row in sheet.to_python(skip_empty_area=False)]
    cells, merged = np.array(rows, dtype=object, ndmin=2), sheet.merged_cell_ranges or []
    # A merged cell's value belongs to every cell that it covers; but a title is not a full row.
    for (top, left), (bottom, _) in merged:
        cells[top : bottom + 1, left : left + 1] = cells[top : top + 1, left : left + 1]
    position = header_position(cells[:N_PEEKED].tolist())
    for (top, left), (bottom, right) in merged:
        if top > position:
            cells[top : bottom + 1, left : right + 1] = cells[top : top + 1, left : left + 1]
    return named(pd.DataFrame(cells[position + 1 :], dtype=object), cells[position])


def _is_cover(table: pd.DataFrame) -> bool:
    """A few lines, or a list of words with no number or date."""
    is_words = table.shape[1] <= 3 and all(kind_of(column) == "text" for _, column in table.items())
    return is_words or len(table) < MAX_COVER_ROWS


def worksheet_cells(
    path: Path, name: str | None, wanted: Collection[str]
) -> tuple[pd.DataFrame, list[str]]:
    """The cells, and a note of which sheet they are from if there are several.

    That is the named sheet, or the first with most of the `wanted` columns, or the first that is
    not a cover, or the longest.
    """
    with CalamineWorkbook.from_path(path) as book:
        names = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
        if name is not None:
            check_option("The sheet", name, book.sheet_names)
            return _table(book.get_sheet_by_name(name, load_merged_cells=True)), []
        tables = {}
        for name in names:
            with suppress(ValueError):  # a cover need not be a table at all
                table = tables[name] = _table(book.get_sheet_by_name(name, load_merged_cells=True))
                n_found = table.columns.str.lower().isin(wanted).sum()
                if (n_found > len(wanted) / 2 and len(table)) if wanted else not _is_cover(table):
                    break
        else:
            name = max(names, key=lambda name: len(tables.get(name, ())))
        table = tables[name] if name in tables else _table(book.get_sheet_by_name(name))
    return table, [f"Read the sheet {name!r} of {path.name}."] if len(names) > 1 else []
