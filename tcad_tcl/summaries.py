"""What the commands print: the findings, and all that was left out or read in a special way."""

from collections.abc import Iterator, Sequence
from typing import Any

import pandas as pd

from .core.changes import changed_columns
from .core.parsing.text import as_levels
from .core.reference import USUAL_SHARE
from .detection.adaptive import MIN_BATCH_ROWS

N_SHOWN_ROWS, N_SHOWN_NAMES = 5, 12
_USUAL = f"({1 - USUAL_SHARE:.0%} is usual)"


def _names(names: Sequence[Any]) -> str:
    more = f" and {len(names) - N_SHOWN_NAMES} more" if len(names) > N_SHOWN_NAMES else ""
    return ", ".join(map(str, names[:N_SHOWN_NAMES])) + more


def _of_tables(model: Any, known: pd.DataFrame, new: pd.DataFrame) -> Iterator[str]:
    running = model.encoder_.running
    moved, frozen = changed_columns(model.encoder_, known, new)
    for sentence, names in {
        "Columns that moved: {}.": moved,
        "Columns that froze at one value, or went blank: {}.": frozen,
        "Left out as identifiers, unless you --use them: {}.": model.ignored_columns_,
        "Taken as clocks, where only a wild value counts, unless you --use them: {}.": running,
    }.items():
        if names:
            yield sentence.format(_names(names))
    for table in (known, new):
        yield from table.attrs.get("notes", [])


def of_detection(
    detector: Any,
    normal: pd.DataFrame,
    batch: pd.DataFrame,
    report: pd.DataFrame,
    id_column: str | None,
) -> str:
    novel = (report["novelty"] > 1).mean()
    counts = report["status"].value_counts()
    statuses = ", ".join(f"{counts.get(s, 0):,} {s}" for s in ("normal", "new pattern", "anomaly"))
    lines = [
        f"{len(batch):,} rows: {statuses}; {report['flag'].sum():,} flagged.",
        f"Shift: {novel:.0%} of the batch is unlike the training rows {_USUAL}.",
        *_of_tables(detector, normal, batch),
    ]
    if len(batch) < MIN_BATCH_ROWS:
        lines.append(f"No groups are sought in a batch of fewer than {MIN_BATCH_ROWS} rows.")
    for group in detector.groups_:
        size = (report["group"] == group.id).sum()
        advice = f"They are flagged until you --accept {group.id}; or --reject {group.id}."
        lines.append(
            f"New group {group.id}: {size:,} rows, set apart by {_names(list(group.columns))}. "
            + ("Accepted." if group.accepted else advice)
        )
    top = report[report["status"] == "anomaly"].nlargest(N_SHOWN_ROWS, "score")
    lines.append("Top anomalies:" if len(top) else "No anomalies.")
    for position, row in top.iterrows():
        label = f"row {position + 1}" + (f" ({row.iloc[0]})" if id_column else "")
        lines.append(f"  {label}: score {row['score']:.3g}, from {row['top_columns']}")
    return "\n".join(lines)


def of_prediction(
    model: Any,
    train: pd.DataFrame,
    new: pd.DataFrame,
    result: pd.DataFrame,
    target: str,
    n_gaps: int,
) -> str:
    novel, doubtful = (result["ood_score"] > 1).mean(), result["doubtful"].mean()
    has_classes = hasattr(model, "classes_")
    task = f"classification into {_names(model.classes_)}" if has_classes else "regression"
    lines = [
        f"Predicted {target} for {len(new):,} rows ({task}), from {len(train):,} training rows.",
        f"Shift: {novel:.0%} of the rows are unlike the training rows {_USUAL}.",
        f"Doubtful: {doubtful:.0%} of the predictions are unsure, or outside the training data.",
        *_of_tables(model, train, new),
    ]
    if n_gaps:
        lines.append(f"Left out {n_gaps:,} training rows that have no {target}.")
    return "\n".join(lines)


def of_errors(result: pd.DataFrame, truth: pd.Series) -> str:
    """Further lines, for the new rows that hold the target."""
    result, truth = result[truth.notna()], truth.dropna()
    if "low" in result:
        losses, describe = (result["prediction"] - truth) ** 2, lambda mean: f"RMSE {mean**0.5:.4g}"
    else:
        losses = as_levels(result["prediction"]) != as_levels(truth)
        describe = "{:.1%} wrong".format
    lines = [
        f"Against the {len(truth):,} new rows that hold the target: {describe(losses.mean())}."
    ]
    for is_doubtful, part in losses.groupby(result["doubtful"]):
        kind = "doubtful" if is_doubtful else "trusted"
        lines.append(f"  {len(part):,} {kind}: {describe(part.mean())}")
    if "low" in result:
        lines.append(
            f"  {truth.between(result['low'], result['high']).mean():.0%} lie between low and high"
        )
    return "\n" + "\n".join(lines) if len(truth) else ""
