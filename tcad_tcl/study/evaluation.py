"""The two comparisons that most chapters are made of."""

from collections.abc import Iterable, Mapping
from typing import Any

import pandas as pd
from sklearn.base import is_classifier, is_regressor

from ..core.limits import check_option
from . import data, protocols, splits
from .cells import Label
from .runner import measure


def _check(methods: Mapping[Label, Any], datasets: data.Datasets, *tasks: str) -> None:
    for label, method in methods.items() if isinstance(methods, Mapping) else ():
        for estimator in method if isinstance(method, tuple) else [method]:
            if isinstance(estimator, type) or not hasattr(estimator, "fit"):
                raise ValueError(f"{label!r} must be an estimator with a fit; got {estimator!r}.")
    if not isinstance(datasets, Mapping):
        valid = [name for name, entry in data.ENTRIES.items() if entry.task in tasks]
        for dataset in data.listings(datasets):
            check_option("Each of datasets", dataset.name, valid)


def _with(rows: pd.DataFrame, *metrics: str) -> pd.DataFrame:
    """A metric has its column even where every cell failed."""
    return rows.assign(**{metric: float("nan") for metric in metrics if metric not in rows})


def evaluate_detectors(
    methods: Mapping[Label, Any],
    datasets: data.Datasets = tuple(data.ANOMALY),
    seeds: Iterable[int] = (0, 1, 2),
    *,
    shift: str = "cluster",
    **options: Any,
) -> pd.DataFrame:
    """Fit each detector on normal rows, let it `adapt` to a batch if it can, and score the batch.

    Returns a row for each dataset, method and seed, with `auc_roc`, `auc_pr`, `f1` and `seconds`.
    A cell that fails is a row whose `status` says why.

    Parameters
    ----------
    methods
        A label for each unfitted detector or pipeline. Higher scores from `decision_function` are
        more anomalous, except for scikit-learn's outlier detectors and whatever has only
        `score_samples`, whose scores are turned round.
    datasets
        Names, or a mapping from a name to `(X, y)`, where 1 marks an anomaly and 0 a normal row.
    shift
        "cluster" is the TCAD paper's split. "column" trains on one side of one column, "drift"
        offsets the batch, "none" splits at random, and "time" is for the drift datasets.
    **options
        Those of `measure`; `alarms=True` to grade `predict` too; and these, for harder batches.
        `drift_size` is the offset in standard deviations. `max_rows`, `max_train` and `max_test`
        take samples. `batch_anomalies` and `train_anomalies` set the share of anomalies.
    """
    check_option("shift", shift, splits.SHIFTS)
    _check(methods, datasets, "drift" if shift == "time" else "detection")
    for name in options.keys() - {"recompute", "save_as", "n_jobs"}:
        check_option("An option", name, ["alarms", *splits.OPTIONS])
    if shift == "drift":
        options.setdefault("drift_size", 1.0)
    rows = measure(protocols.detection, methods, datasets, seeds, shift=shift, **options)
    return _with(rows, "auc_roc", "auc_pr", "f1", "seconds")


def _task_of(methods: Mapping[Label, Any]) -> data.Task:
    estimators = [m for m in methods.values() if hasattr(m, "__sklearn_tags__")]
    classes, quantities = any(map(is_classifier, estimators)), any(map(is_regressor, estimators))
    if classes == quantities:
        return "prediction"
    return "classification" if classes else "regression"


def evaluate_predictors(
    methods: Mapping[Label, Any],
    datasets: data.Datasets = tuple(data.PREDICTION),
    seeds: Iterable[int] = (0, 1, 2),
    *,
    shift: str = "ood",
    task: data.Task | None = None,
    **options: Any,
) -> pd.DataFrame:
    """Fit each predictor on a table's familiar rows, and test it on the unfamiliar ones.

    Returns a row for each dataset, method and seed, with `macro_f1` and `log_loss`, or `rmse`;
    the same on held-out familiar rows, as `id_macro_f1` and so on; and `seconds` to fit.
    `tuned_macro_f1` is with class thresholds that were tuned on those held-out rows.
    A cell that fails is a row whose `status` says why.

    Parameters
    ----------
    methods
        A label for each unfitted predictor or pipeline, or for a pair `(classifier, regressor)`.
    datasets
        Names, or a mapping from a name to `(X, y)`.
    shift
        "ood" is the TCL paper's split, "boundary" a harder one whose test rows lie between the
        classes, and "none" a random one. "natural" is for the tasks in `data.NATURAL_SHIFT`.
        "validation" tests on a third of the training rows, for tuning.
    task
        "classification" or "regression", for your own datasets. By default the estimators decide,
        or else a target with fractions or more than 20 numbers is a quantity.
    **options
        Those of `measure`, and `max_train` to train on a sample.
    """
    check_option("shift", shift, (*splits.OOD_SHIFTS, "natural", "none", "validation"))
    check_option("task", task, ("classification", "regression", None))
    _check(methods, datasets, "classification", "regression")
    for name in options.keys() - {"recompute", "save_as", "n_jobs"}:
        check_option("An option", name, ["max_train"])
    options |= {"shift": shift, "task": task or _task_of(methods)}
    rows = measure(protocols.prediction, methods, datasets, seeds, **options)
    return _with(rows, "macro_f1", "log_loss", "rmse", "seconds")
