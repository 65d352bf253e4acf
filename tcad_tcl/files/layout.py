"""Finds the table in a delimited file or a worksheet, and returns its cells as text."""

import csv
from collections.abc import Sequence
from itertools import islice
from pathlib import Path

import clevercsv
import pandas as pd
import pyarrow as pa
from pyarrow import csv as arrow_csv

from ..core.limits import check_shape
from ..core.parsing import kind_of
from ..core.progress import track

N_PEEKED = 60  # lines in which to find the separator and the header
SEPARATORS = [",", ";", "\t", "|"]


def _header_position(rows: Sequence[Sequence[str]]) -> int:
    """The first row that is about as full as any: titles and notes above it are narrower."""
    filled = [sum(bool(cell.strip()) for cell in row) for row in rows]
    if not any(filled):
        raise ValueError("The file is empty.")
    position = next(
        i
        for i, row in enumerate(rows)
        # An unnamed first column is a saved index.
        if filled[i] and filled[i] + (not row[0].strip()) >= 0.8 * max(filled)
    )
    header = pd.Series([cell.strip() for cell in rows[position] if cell.strip()])
    numbered = header.str.fullmatch(r"\d+").all() and header.astype(int).diff()[1:].eq(1).all()
    if kind_of(header) != "text" and not numbered:
        raise ValueError(
            f"Line {position + 1} holds values. The table needs a row of column names."
        )
    return position


def _named(cells: pd.DataFrame, header: Sequence[str]) -> pd.DataFrame:
    names = [name.strip() for name in header]
    filled = pd.DataFrame({i: column.str.strip() != "" for i, column in cells.items()})
    cells = cells.set_axis([name or f"Unnamed: {i}" for i, name in enumerate(names)], axis=1)
    used = filled.any().to_numpy() | [bool(name) for name in names]
    return cells.loc[filled.any(axis=1), used].reset_index(drop=True)


def delimited_cells(path: Path) -> tuple[pd.DataFrame, str]:
    """The cells and the separator."""
    with path.open(encoding="utf-8-sig", newline="") as file:
        lines = list(islice(file, N_PEEKED))
    sample = "\n".join(line[:1000].rstrip("\r\n") for line in lines if line.strip())
    dialect = clevercsv.Sniffer().sniff(sample, delimiters=SEPARATORS)
    separator = getattr(dialect, "delimiter", "") or ","
    reader = csv.reader(lines, delimiter=separator)
    peeked = [(row, reader.line_num) for row in reader]
    header, n_skipped = peeked[_header_position([row for row, _ in peeked])]
    check_shape(0, len(header))
    names = [str(i) for i in range(len(header))]
    batches, n_rows = [], 0
    with arrow_csv.open_csv(
        path,
        arrow_csv.ReadOptions(skip_rows=n_skipped, column_names=names, block_size=2**24),
        arrow_csv.ParseOptions(
            delimiter=separator,
            newlines_in_values=True,
            invalid_row_handler=lambda row: (
                "error" if row.text.strip(separator + " \t") else "skip"
            ),
        ),
        arrow_csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
    ) as stream:
        for batch in track(stream, f"Reading {path.name}"):
            check_shape(n_rows := n_rows + len(batch), len(header))
            batches.append(batch)
        cells = pa.Table.from_batches(batches, stream.schema).to_pandas()
    return _named(cells, header), separator


def worksheet_cells(path: Path) -> pd.DataFrame:
    """The cells of a workbook's first sheet."""
    sheet = pd.read_excel(path, header=None, dtype=str, keep_default_na=False, engine="openpyxl")
    sheet = sheet.fillna("")
    position = _header_position(sheet[:N_PEEKED].to_numpy().tolist())
    return _named(sheet[position + 1 :], list(sheet.iloc[position]))
