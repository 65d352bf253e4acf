"""From a user's tables to a result table and a summary: what the commands and the tutorial do."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from .core.limits import check_option
from .core.parsing import Decimal, as_numbers, kind_of
from .core.reference import USUAL_SHARE
from .core.table import find_column
from .core.targets import looks_continuous
from .detection.adaptive import MIN_BATCH_ROWS, AdaptiveDetector
from .files.reading import read_table

N_TOP_COLUMNS = 3
N_SHOWN = 5


@dataclass(frozen=True)
class Outcome:
    table: pd.DataFrame  # one row for each input row, in order
    summary: str
    shares: pd.DataFrame | None = None  # of each column in each anomaly score


def read_pair(
    known: Path,
    new: Path,
    *,
    text: Sequence[str] = (),
    decimal: Decimal | None = None,
    date_order: str | None = None,
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Two files, the second with the column kinds of the first."""
    check_option("The date order", date_order, ("dmy", "mdy", None))
    check_option("The decimal mark", decimal, (".", ",", None))
    dayfirst = None if date_order is None else date_order == "dmy"
    first = read_table(known, text=text, decimal=decimal, dayfirst=dayfirst)
    return first, read_table(new, like=first, text=text, decimal=decimal, dayfirst=dayfirst)


def without(table: pd.DataFrame, *names: str | None) -> pd.DataFrame:
    dropped = {name.strip().lower() for name in names if name}
    return table[[c for c in table if str(c).strip().lower() not in dropped]]


def _with_ids(result: pd.DataFrame, source: pd.DataFrame, id_column: str | None) -> pd.DataFrame:
    if id_column:
        name = find_column(source.columns, id_column)
        ids = np.asarray(source[name])
        result.insert(0, f"input_{name}" if name in result else name, ids)
    return result


def _top_columns(shares: pd.DataFrame) -> list[str]:
    names, values = np.array(shares.columns.astype(str)), shares.to_numpy()
    order = np.argsort(-values, axis=1, kind="stable")[:, :N_TOP_COLUMNS]
    matters = np.take_along_axis(values, order, axis=1) > 0.02
    matters[:, 0] = True
    return [", ".join(row[keep]) for row, keep in zip(names[order], matters, strict=True)]


def _ignored(model: Any) -> list[str]:
    names = ", ".join(map(str, model.ignored_columns_))
    return [f"Left out as identifiers or running clocks: {names}."] if names else []


def detector_for(method: str) -> Any:
    check_option("method", method, ("adaptive", "tcad"))
    if method == "adaptive":
        return AdaptiveDetector
    from .detection.guarded import GuardedTCAD  # loads torch

    return GuardedTCAD


def detect(
    normal: pd.DataFrame,
    batch: pd.DataFrame,
    *,
    method: str = "adaptive",
    id_column: str | None = None,
    reject: Sequence[int] = (),
    **settings: Any,
) -> Outcome:
    """Score a batch against normal rows. `settings` go to the detector."""
    if id_column:
        find_column(batch.columns, id_column)
    model = detector_for(method)(**settings).fit(without(normal, id_column)).adapt(batch)
    for group_id in dict.fromkeys(reject):
        model.reject(group_id)
    return describe_batch(model, batch, id_column)


def describe_batch(model: Any, batch: pd.DataFrame, id_column: str | None = None) -> Outcome:
    """An adapted detector's report, with the columns at fault and a summary."""
    report = model.report(batch).reset_index(drop=True)
    shares = model.explain(batch)
    report["top_columns"] = _top_columns(shares)
    report = _with_ids(report, batch, id_column)

    counts = report["status"].value_counts()
    statuses = ", ".join(f"{counts.get(s, 0):,} {s}" for s in ("normal", "new pattern", "anomaly"))
    lines = [
        f"{len(batch):,} rows: {statuses}.",
        f"Shift: {(report['novelty'] > 1).mean():.0%} of the batch is unlike the training rows "
        f"({1 - USUAL_SHARE:.0%} is usual).",
        *_ignored(model),
    ]
    if isinstance(model, AdaptiveDetector) and len(batch) < MIN_BATCH_ROWS:
        lines.append(f"A batch of fewer than {MIN_BATCH_ROWS} rows is scored without adapting.")
    for group in getattr(model, "groups_", []):
        columns = ", ".join(map(str, group.columns))
        lines.append(
            f"New group {group.id}: {group.size:,} rows, set apart by {columns}. "
            "Reject it if these rows are not normal."
        )
    top = report[report["flag"] == 1].nlargest(N_SHOWN, "score")
    lines.append("Top anomalies:" if len(top) else "No anomalies.")
    for position, row in top.iterrows():
        label = f"row {position + 1}" + (f" ({row.iloc[0]})" if id_column else "")
        lines.append(f"  {label}: score {row['score']:.3g}, from {row['top_columns']}")
    return Outcome(report, "\n".join(lines), shares)


def _labels(target: pd.Series) -> pd.Series:
    """Labels that differ only by letter case or padding are one class, in its usual spelling."""
    target = pd.Series(np.asarray(target), name=target.name)
    if pd.api.types.is_numeric_dtype(target):
        return target
    text = target.astype("string").str.strip().replace("", None)
    spellings = text.value_counts().index.to_series()
    return text.str.lower().map(spellings.groupby(spellings.str.lower()).first())


def predict(
    train: pd.DataFrame,
    new: pd.DataFrame,
    target: str,
    *,
    task: str | None = None,
    id_column: str | None = None,
    **settings: Any,
) -> Outcome:
    """Learn a column from the others and predict it. `settings` go to the predictor."""
    from .prediction.classifier import TCLClassifier  # loads torch
    from .prediction.regressor import TCLRegressor

    check_option("task", task, ("classification", "regression", None))
    if id_column:
        find_column(new.columns, id_column)
    y = _labels(train[find_column(train.columns, target)])
    if task == "regression" or (task is None and kind_of(y) == "number"):
        numbers = pd.Series(as_numbers(y, train.attrs.get("decimal")))
        if task or looks_continuous(numbers):
            task, y = "regression", numbers
    task = task or "classification"
    X, rows = without(train, target, id_column), without(new, target, id_column)
    model: Any = (TCLRegressor if task == "regression" else TCLClassifier)(**settings).fit(X, y)
    if task == "regression":
        result = pd.DataFrame({"prediction": model.predict(rows)})
    else:
        chances = model.predict_proba(rows)
        result = pd.DataFrame(chances, columns=[f"probability_{c}" for c in model.classes_])
        result.insert(0, "prediction", model.classes_[chances.argmax(axis=1)])
    result["ood_score"] = model.ood_score(rows)
    result["doubtful"] = (result["ood_score"] > 1).astype(int)
    lines = [
        f"Predicted {target} for {len(new):,} rows ({task}), from {len(train):,} training rows.",
        f"Doubtful: {result['doubtful'].mean():.0%} of the rows are unlike the training rows "
        f"({1 - USUAL_SHARE:.0%} is usual).",
        *_ignored(model),
    ]
    return Outcome(_with_ids(result, new, id_column), "\n".join(lines))
