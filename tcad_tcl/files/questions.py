"""The table of questions that a person fills in. With its answers, it is a detector's memory."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np
import pandas as pd

from ..core.limits import MAX_QUESTIONS
from ..core.parsing.text import as_text, plain_name, refusal
from ..core.table import TableEncoder, find_column
from .reading import read_table
from .writing import check_output, unescaped, write_table

COLUMN = "anomaly"
WORDS = {
    **dict.fromkeys(["1", "1.0", "1,0", "true", "yes", "y", "anomaly"], 1),
    **dict.fromkeys(["0", "0.0", "0,0", "false", "no", "n", "normal"], 0),
}


def _is_answer_column(name: object) -> bool:
    return plain_name(name) == COLUMN


def _check_names(encoder: TableEncoder) -> None:
    for name in filter(_is_answer_column, encoder.coders):
        raise ValueError(f"The answers go in a column {name!r}. Rename yours, or --ignore it.")


def _answer_column(table: pd.DataFrame) -> pd.Series:
    """As text, with NaN where there is no answer."""
    column = table[find_column(table.columns, COLUMN)].reset_index(drop=True)
    return as_text(column).replace("?", pd.NA)


def check_request(count: str, name: str, others: Iterable[Path]) -> tuple[int, Path]:
    """How many questions to write and where. They may replace only unanswered questions."""
    if not (count.isdecimal() and 0 < int(count) <= MAX_QUESTIONS):
        raise ValueError(f"Ask for 1 to {MAX_QUESTIONS:,} questions; got {count!r}.")
    check_output(path := Path(name), others)
    if path.exists():
        try:
            is_unanswered = _answer_column(read_table(path, like=pd.DataFrame())).isna().all()
        except ValueError:
            is_unanswered = False
        if not is_unanswered:
            raise ValueError(f"{path} holds answers or other data. Ask into a new file.")
    return int(count), path


def write_questions(
    rows: pd.DataFrame, path: Path, normal: pd.DataFrame, encoder: TableEncoder
) -> None:
    """With the training file's decimal mark, which is how an unclear number will be read back."""
    _check_names(encoder)
    rows = rows[[name for name in rows if not _is_answer_column(name)]]
    write_table(rows.assign(**{COLUMN: np.nan}), path, normal.attrs.get("decimal") or ".")


def read_answers(
    path: Path, normal: pd.DataFrame, encoder: TableEncoder
) -> tuple[pd.DataFrame, np.ndarray, int]:
    """The answered rows in the columns that are used, their answers, and the count of blanks."""
    _check_names(encoder)
    table = read_table(path, like=normal, text=[COLUMN], decimal=normal.attrs.get("decimal"))
    table.columns = unescaped(table.columns.astype(str))
    try:
        words = _answer_column(table)
        if (is_unknown := words.notna() & ~words.isin(WORDS)).any():
            raise refusal(words, is_unknown, "is neither 1 (an anomaly) nor 0 (normal).")
        rows = pd.DataFrame({c: table[find_column(table.columns, c)] for c in encoder.coders})
        for name in rows.select_dtypes("category"):
            rows[name] = unescaped(rows[name].astype("string"))
        encoder.transform(rows)  # here, so that an error names the file
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from error
    is_answered = words.notna().to_numpy()
    return rows[is_answered], words[is_answered].map(WORDS).to_numpy(int), (~is_answered).sum()
