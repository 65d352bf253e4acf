"""Writes results so that nothing is lost and no text runs as a formula."""

from collections.abc import Iterable
from pathlib import Path

import pandas as pd

from ..core.limits import check_option
from .atomic import replacing

SUFFIXES = (".csv", ".tsv", ".parquet")


def check_output(path: Path, inputs: Iterable[Path]) -> None:
    check_option("The output's ending", path.suffix.lower(), SUFFIXES)
    if not path.parent.is_dir() or path.is_dir():
        raise ValueError(f"Cannot write {path}: it is a folder, or its folder does not exist.")
    for source in inputs:
        if path.resolve() == source.resolve() or (
            path.exists() and source.exists() and path.samefile(source)
        ):
            raise ValueError(f"The output {path} would overwrite the input {source}.")


def _escaped(column: pd.Series) -> pd.Series:
    if pd.api.types.is_numeric_dtype(column):
        return column
    text = column.astype("string")
    risky = text.str.match(r"\s*[=+\-@]|[\t\r]") & ~text.str.fullmatch(r"[+-]?\d+(\.\d+)?")
    return text.mask(risky.fillna(False), "'" + text)


def escaped(table: pd.DataFrame) -> pd.DataFrame:
    """With an apostrophe before any text that a spreadsheet would run as a formula."""
    cells = pd.DataFrame({name: _escaped(table[name]) for name in table})
    return cells.set_axis(_escaped(pd.Series(table.columns, dtype=object)), axis=1)


def unescaped(text: pd.Series) -> pd.Series:
    return text.str.replace(r"^'(\s*[=+\-@]|[\t\r])", r"\1", regex=True)


def write_table(table: pd.DataFrame, path: Path, decimal: str = ".") -> None:
    with replacing(path) as draft:
        if path.suffix.lower() == ".parquet":
            table.to_parquet(draft, index=False)
        else:
            separator = "\t" if path.suffix.lower() == ".tsv" else ","
            # With CRLF as the line end, a lone carriage return inside a cell is quoted too.
            layout = {"sep": separator, "decimal": decimal, "lineterminator": "\r\n"}
            escaped(table).to_csv(draft, index=False, **layout)
