"""From a user's files to a result table and a summary: what the commands and the tutorial do."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from . import summaries
from .core.limits import check_option
from .core.parsing import kind_of
from .core.parsing.numbers import Decimal, as_numbers
from .core.parsing.text import as_text, as_values, plain_name
from .core.table import find_column
from .core.targets import looks_continuous
from .detection.adaptive import AdaptiveDetector
from .files import questions
from .files.reading import read_table

N_TOP_COLUMNS = 3
MIN_TOP_SHARE = 0.02


@dataclass(frozen=True)
class Outcome:
    table: pd.DataFrame  # one row for each input row, in order
    summary: str
    shares: pd.DataFrame | None = None  # of each column in each anomaly score


def read_pair(
    known: Path,
    new: Path,
    *,
    categories: Sequence[str] = (),
    text: Sequence[str | None] = (),
    decimal: Decimal | None = None,
    date_order: str | None = None,
    sheet: str | None = None,
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Two files, the second read as the first was. The first must have the `categories`."""
    check_option("The date order", date_order, ("dmy", "mdy", None))
    check_option("The decimal mark", decimal, (".", ",", None))
    options: dict[str, Any] = {"text": [*categories, *filter(None, text)], "sheet": sheet}
    options["dayfirst"] = None if date_order is None else date_order == "dmy"
    first = read_table(known, decimal=decimal, **options)
    for name in categories:
        find_column(first.columns, name)
    second = read_table(new, like=first, decimal=decimal, **options)
    is_same_dialect = first.attrs["separator"] == second.attrs["separator"]
    if is_same_dialect and (first.attrs["decimal"], second.attrs["decimal"]) == (None, ","):
        first = read_table(known, decimal=",", **options)  # only the second file showed its mark
    return first, second


def without(table: pd.DataFrame, ignore: Sequence[str], *optional: str | None) -> pd.DataFrame:
    """The table must have the columns to `ignore`, and may have the others."""
    table = table.drop(columns=[find_column(table.columns, name) for name in ignore])
    dropped = {plain_name(name) for name in optional if name}
    return table[[c for c in table if plain_name(c) not in dropped]]


def _with_ids(result: pd.DataFrame, source: pd.DataFrame, id_column: str | None) -> pd.DataFrame:
    if id_column:
        name = find_column(source.columns, id_column)
        result.insert(0, f"input_{name}" if name in result else name, np.asarray(source[name]))
    return result


def _top_columns(shares: pd.DataFrame) -> list[str]:
    names, values = np.array(shares.columns.astype(str)), shares.to_numpy()
    order = np.argsort(-values, axis=1, kind="stable")[:, :N_TOP_COLUMNS]
    matters = np.take_along_axis(values, order, axis=1) > MIN_TOP_SHARE
    matters[:, 0] = True
    return [", ".join(row[keep]) for row, keep in zip(names[order], matters, strict=True)]


def detector_for(method: str) -> Any:
    check_option("method", method, ("adaptive", "tcad"))
    if method == "adaptive":
        return AdaptiveDetector
    from .detection.guarded import GuardedTCAD  # loads torch

    return GuardedTCAD


def decide(detector: Any, accept: Sequence[str], reject: Sequence[str]) -> None:
    """Each is a list of group numbers, or of "all" for the groups that neither list names."""
    if both := sorted(set(accept) & set(reject)):
        raise ValueError(f"{both[0]!r} is both accepted and rejected.")
    words = [(group, detector.accept) for group in accept] + [(g, detector.reject) for g in reject]
    for group, give_word in sorted(words, key=lambda pair: pair[0] == "all"):
        give_word(int(group) if group.isdecimal() else group)


def tell_files(detector: Any, paths: Sequence[Path], normal: pd.DataFrame) -> list[str]:
    """Give the detector the answers in these files, and say what each held."""
    tables, labels, lines = [], [], []
    for path in paths:
        rows, answers, n_blank = questions.read_answers(path, normal, detector.encoder_)
        blank = f"; {n_blank:,} left blank" if n_blank else ""
        counts = f"{answers.sum():,} anomalous, {(answers == 0).sum():,} normal{blank}"
        lines.append(f"Answers in {path}: {counts}.")
        if len(rows):
            tables.append(rows)
            labels.append(answers)
    if tables:
        detector.tell(pd.concat(tables), np.concatenate(labels))
    return lines


def ask_into(detector: Any, batch: pd.DataFrame, n: int, path: Path, normal: pd.DataFrame) -> str:
    asked = batch.iloc[detector.ask(batch, n)]
    questions.write_questions(asked, path, normal, detector.encoder_)
    return (
        f"Wrote {len(asked):,} questions to {path}. Fill in its {questions.COLUMN!r} column with 1 "
        f"or 0, and run again with --labels {path}."
    )


def describe_batch(
    detector: Any, normal: pd.DataFrame, batch: pd.DataFrame, id_column: str | None = None
) -> Outcome:
    """An adapted detector's report, with the columns at fault and a summary."""
    report, shares = detector.report(batch).reset_index(drop=True), detector.explain(batch)
    report["top_columns"] = _top_columns(shares)
    report = _with_ids(report, batch, id_column)
    return Outcome(
        report, summaries.of_detection(detector, normal, batch, report, id_column), shares
    )


def _classes(target: pd.Series) -> pd.Series:
    """Labels that differ only by letter case or padding are one class, in its usual spelling.

    "NA" is a gap, except among other upper-case codes such as "EU".
    """
    if pd.api.types.is_numeric_dtype(target):
        return target
    text, plain = target.astype("string").str.strip(), as_text(target)
    others = text[plain.notna() & (plain != "na")]
    has_codes = others.str.fullmatch("[A-Z]{2,}").all()
    text = text.mask(
        plain.isna() | plain.isin(["?", "missing"] if has_codes else ["?", "missing", "na"])
    )
    spellings = text.value_counts().index.to_series()
    return text.str.lower().map(spellings.groupby(spellings.str.lower()).first())


def _target(train: pd.DataFrame, name: str, task: str | None) -> tuple[pd.Series, str]:
    """The target with NaN for its gaps, and the task."""
    check_option("task", task, ("classification", "regression", None))
    column = pd.Series(np.asarray(train[find_column(train.columns, name)]), name=name)
    is_number = kind_of(column) == "number"
    if task == "regression" or (task is None and is_number):
        numbers = pd.Series(as_numbers(column, train.attrs.get("decimal")))
        if task or looks_continuous(numbers):
            return numbers, "regression"
    return _classes(
        column.mask(as_values(column).isna()) if is_number else column
    ), "classification"


def predict(
    train: pd.DataFrame,
    new: pd.DataFrame,
    target: str,
    *,
    task: str | None = None,
    categories: Sequence[str] = (),
    ignore: Sequence[str] = (),
    id_column: str | None = None,
    **settings: Any,
) -> Outcome:
    """Learn a column from the others and predict it. `settings` go to the predictor."""
    from .prediction.classifier import TCLClassifier  # slow to load, and `detect` has no need
    from .prediction.regressor import TCLRegressor

    is_category = plain_name(target) in map(plain_name, categories)
    y, task = _target(train, target, task or ("classification" if is_category else None))
    if not (has_target := y.notna().to_numpy()).any():
        raise ValueError(f"Column {target!r} is empty in the training rows.")
    X = without(train, ignore, target, id_column)[has_target]
    model: Any = (TCLRegressor if task == "regression" else TCLClassifier)(**settings)
    model.fit(X, y[has_target])
    result = model.report(new).reset_index(drop=True).astype({"doubtful": int})
    summary = summaries.of_prediction(model, X, new, result, target, (~has_target).sum())
    with suppress(ValueError):  # the new file need not hold the target, or may hold a placeholder
        summary += summaries.of_errors(result, _target(new, target, task)[0])
    return Outcome(_with_ids(result, new, id_column), summary)
