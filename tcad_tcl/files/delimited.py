"""The cells of a CSV or TSV file, as text. Every line is accounted for, or the error names it."""

import csv
import io
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path

import clevercsv
import pandas as pd
import pyarrow as pa
from bs4 import UnicodeDammit
from pyarrow import csv as arrow_csv

from ..core.limits import check_shape
from ..core.progress import track
from .layout import N_PEEKED, header_position, named

SEPARATORS = [",", ";", "\t", "|"]
CHUNK_ROWS = 10_000  # held as Python strings at once, which take several times Arrow's memory
Record = tuple[int, list[str]]  # the line on which it starts, and its cells


def _separator(lines: list[str]) -> str:
    sample = "\n".join(line[:1000].rstrip("\r\n") for line in lines if line.strip())
    dialect = clevercsv.Sniffer().sniff(sample, delimiters=SEPARATORS)
    return getattr(dialect, "delimiter", "") or ","


def _records(lines: io.TextIOWrapper, separator: str) -> Iterator[Record]:
    reader, start = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True), 1
    try:
        for cells in reader:
            if reader.line_num > start and _swallows_rows(cells, separator):
                raise csv.Error("whole rows lie inside it")
            yield start, cells
            start = reader.line_num + 1
    except csv.Error as error:
        raise ValueError(
            f"Line {start} has a quote that is not closed properly ({error})."
        ) from error


def _swallows_rows(cells: list[str], separator: str) -> bool:
    """Whether each line of a record has a row's separators, as when two stray quotes pair up."""
    lines = separator.join(cells).splitlines()
    return all(line.count(separator) == len(cells) - 1 for line in lines)


def _fitted(records: Iterator[Record], width: int) -> Iterator[list[str]]:
    """Rows of exactly this width. Empty rows, and empty cells past the end, do not count."""
    for line, cells in records:
        if len(cells) == width:
            yield cells
        elif "".join(cells).strip():
            if len(cells) < width or "".join(cells[width:]).strip():
                raise ValueError(f"Expected {width} columns, but line {line} has {len(cells)}.")
            yield cells[:width]


def _as_utf8(path: Path) -> bytes:
    content = path.read_bytes() or b"\n"
    text = UnicodeDammit(content, user_encodings=["utf-8", "windows-1252"]).unicode_markup or ""
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise ValueError(f"Line {line} has a NULL byte, so this is not a text file.")
    return text.encode()


def _regular_table(content: bytes, separator: str, n_skipped: int, width: int) -> pa.Table | None:
    """Arrow is several times faster, but forgives stray quotes and cannot name a line."""
    names, batches, n_rows = list(map(str, range(width))), [], 0
    reading = arrow_csv.ReadOptions(skip_rows=n_skipped, column_names=names, block_size=2**24)
    parsing = arrow_csv.ParseOptions(delimiter=separator, quote_char=False)
    as_text = arrow_csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string()))
    try:
        with arrow_csv.open_csv(pa.BufferReader(content), reading, parsing, as_text) as stream:
            for batch in stream:
                check_shape(n_rows := n_rows + len(batch), width)
                batches.append(batch)
            return pa.Table.from_batches(batches, stream.schema)
    except pa.ArrowInvalid:
        return None


def _checked_table(records: Iterator[Record], width: int) -> pa.Table:
    rows, chunks, n_rows = _fitted(records, width), [], 0
    for chunk in track(iter(lambda: list(islice(rows, CHUNK_ROWS)), []), "Reading"):
        check_shape(n_rows := n_rows + len(chunk), width)
        chunks.append([pa.array(column, pa.string()) for column in zip(*chunk, strict=True)])
    columns = [pa.chunked_array([chunk[i] for chunk in chunks], pa.string()) for i in range(width)]
    return pa.table(columns, names=list(map(str, range(width))))


def delimited_cells(path: Path) -> tuple[pd.DataFrame, str]:
    """The cells and the separator."""
    content = _as_utf8(path)
    lines = io.TextIOWrapper(io.BytesIO(content), "utf-8", newline="")
    separator = _separator(list(islice(lines, N_PEEKED)))
    lines.seek(0)
    records = _records(lines, separator)
    peeked = list(islice(records, N_PEEKED))
    position = header_position([cells for _, cells in peeked])
    header, below = peeked[position][1], peeked[position + 1 :]
    while not header[-1].strip() and not any(
        "".join(row[len(header) - 1 :]).strip() for _, row in below
    ):
        header.pop()  # the header's own trailing separator
    check_shape(0, width := len(header))

    table = None
    if b'"' not in content:
        table = _regular_table(content, separator, peeked[position][0], width)
    if table is None:
        table = _checked_table(chain(below, records), width)
    return named(table.to_pandas(), header), separator
