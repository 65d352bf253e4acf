"""Checks on the column to predict."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import column_or_1d

from .limits import MAX_CLASSES, check_limit
from .parsing.numbers import as_numbers
from .parsing.text import as_text
from .table import Table, as_frame


def _filled(y: Any, n_rows: int) -> np.ndarray:
    if y is None:
        raise ValueError("This estimator requires y to be passed, but the target y is None.")
    y = column_or_1d(np.asarray(y), warn=True)
    if len(y) != n_rows:
        raise ValueError(f"The table has {n_rows} rows but the target has {len(y)}.")
    gaps = pd.isna(y) if y.dtype.kind not in "OUT" else as_text(pd.Series(y)).isna().to_numpy()
    if gaps.any():
        raise ValueError(f"The target is missing (NaN) in row {gaps.argmax() + 1}.")
    return y


def numeric_target(y: Any, n_rows: int) -> np.ndarray:
    values = as_numbers(pd.Series(_filled(y, n_rows), name="target").infer_objects())
    if (bad := ~np.isfinite(values)).any():
        raise ValueError(f"The target is missing (NaN) or infinity in row {bad.argmax() + 1}.")
    return values


def anomaly_target(y: Any, n_rows: int) -> np.ndarray:
    values = _filled(y, n_rows)
    if set(values) != {0, 1}:
        found = ", ".join(map(str, pd.unique(values)[:5]))
        raise ValueError(f"The labels need 1 for anomalies and 0 for normal rows; got {found}.")
    return values.astype(int)


def answer_labels(y: Any, n_rows: int) -> np.ndarray:
    """Unlike a whole table's labels, a few answers may be all of one kind."""
    values = _filled(y, n_rows)
    if wrong := [value for value in pd.unique(values) if value not in (0, 1)]:
        raise ValueError(f"An answer is 1 for an anomaly or 0 for a normal row; got '{wrong[0]}'.")
    return values.astype(int)


def marked_anomalies(X: Table, y: Any) -> tuple[Table, Table | None]:
    """The normal training rows, and the anomalies if `y` marks some: 1 among 0, or -1 among 1.

    Other numbers are some other target, which a pipeline hands to each of its steps.
    """
    if y is None:
        return X, None
    frame = as_frame(X)
    values = _filled(y, len(frame))
    if any(isinstance(value, str) for value in pd.unique(values)):
        raise ValueError(f"y needs 1 for anomalies and 0 for normal rows; got '{values[0]}'.")
    if set(values) not in ({0, 1}, {-1, 1}):
        return X, None
    is_anomaly = values == (1 if 0 in values else -1)
    return frame[~is_anomaly], frame[is_anomaly]


def class_target(y: Any, n_rows: int) -> tuple[np.ndarray, np.ndarray]:
    """The classes, and each row's number among them."""
    y = pd.Series(_filled(y, n_rows)).infer_objects().to_numpy()
    check_classification_targets(y)
    classes, codes = np.unique(y, return_inverse=True)
    check_limit(len(classes), MAX_CLASSES, "classes")
    if len(classes) < 2:
        raise ValueError(f"The target has only one class, {classes[0]!r}.")
    return classes, codes


def looks_continuous(y: pd.Series) -> bool:
    """Whether a target is a quantity: numbers with fractions, or with more than 20 values."""
    if not pd.api.types.is_any_real_numeric_dtype(y):
        return False
    return bool(y.nunique() > 20 or (y.dropna() % 1 != 0).any())
