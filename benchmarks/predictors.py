"""Our predictors beside default CatBoost, on tasks made from the corpus tables."""

import zlib
from collections.abc import Iterator
from dataclasses import replace
from timeit import repeat, timeit

import numpy as np
import pandas as pd
from catboost import CatBoostClassifier, CatBoostRegressor

from tcad_tcl import TCLClassifier, TCLRegressor
from tcad_tcl.prediction.baselines import NativeClassifier, NativeRegressor
from tcad_tcl.study import data
from tcad_tcl.study.cells import Row
from tcad_tcl.study.protocols.prediction import Trial
from tcad_tcl.study.splits import ood_parts

MIN_COLUMNS, MIN_ROWS, MAX_ROWS = 6, 500, 30_000
MANY_VALUES = 50  # a column with more is a measurement, and can be a target or be shifted in
BRIEF_SECONDS = 1.5  # a shorter fit is mostly noise, so its time is the best of three


def task_from(name: str) -> data.Dataset | None:
    """Predict one measurement, or its class, for the top fifth of the rows by another.

    In half of the tasks the other is the one most correlated with the target.
    """
    dataset, rng = data.load(name), np.random.default_rng(zlib.crc32(name.encode()))
    X = dataset.X.drop_duplicates()
    X = X.sample(min(len(X), MAX_ROWS), random_state=0).reset_index(drop=True)
    measured = X.columns[X.nunique() > MANY_VALUES]
    if X.shape[1] < MIN_COLUMNS or len(X) < MIN_ROWS or len(measured) < 3:
        return None
    target, *others = rng.permutation(measured)
    y = X.pop(target)
    strongest = X[others].corrwith(y, method="spearman").abs().idxmax()
    column = X[strongest if rng.random() < 0.5 else others[0]]
    is_shifted = (column > column.quantile(0.8)).to_numpy()
    task = rng.choice(["regression", "classification"], p=[0.6, 0.4])
    if task == "classification":
        y = pd.qcut(y, rng.choice([2, 2, 4]), labels=False, duplicates="drop")
    else:
        y -= y.median()  # CatBoost works in float32, where a large offset swamps the target
    if is_shifted.mean() < 0.1 or y[~is_shifted].nunique() < max(2, min(y.nunique(), 4)):
        return None
    return replace(dataset, task=str(task), X=X, y=y.to_numpy(), is_shifted=is_shifted)


def _fit_seconds(trial: Trial, rows: np.ndarray) -> float:
    seconds = timeit(lambda: trial.fit(rows), number=1)
    more = repeat(lambda: trial.fit(rows), number=1, repeat=2 if seconds < BRIEF_SECONDS else 0)
    return min([seconds, *more])


def _side_by_side(task: data.Dataset) -> Row:
    quiet = {"verbose": False, "allow_writing_files": False, "random_seed": 0}
    if task.task == "regression":
        ours, peer, loss = TCLRegressor, NativeRegressor(CatBoostRegressor(**quiet)), "rmse"
    else:
        ours, peer, loss = TCLClassifier, NativeClassifier(CatBoostClassifier(**quiet)), "log_loss"
    parts = ood_parts(task, 0, "natural")
    train = parts.train[:MAX_ROWS]
    row = {"dataset": task.name, "task": task.task, "n_rows": len(train), "width": task.X.shape[1]}
    for prefix, model in {"": ours(random_state=0), "peer_": peer}.items():
        trial = Trial(model, task)
        row[f"{prefix}seconds"] = _fit_seconds(trial, train)
        row[f"{prefix}loss"] = trial.metrics(parts.ood)[loss]
        row[f"{prefix}id_loss"] = trial.metrics(parts.held_out)[loss]
    return row


def beside_catboost() -> Iterator[Row]:
    """Wall time on every core, and the losses, on the tables that no choice has used."""
    _side_by_side(data.load("diabetes_heavy"))  # loads the libraries
    yield from map(_side_by_side, filter(None, map(task_from, data.SET_ASIDE)))


def _with_and_without_care(task: data.Dataset) -> Row:
    is_regression, parts = task.task == "regression", ood_parts(task, 0, "natural")
    trial = Trial((TCLRegressor if is_regression else TCLClassifier)(random_state=0), task)
    trial.fit(parts.train[:MAX_ROWS])
    loss = "rmse" if is_regression else "log_loss"
    row = {"dataset": task.name, "task": task.task, "loss": trial.metrics(parts.ood)[loss]}
    trial.model._output = trial.model._blended
    return row | {"plain_loss": trial.metrics(parts.ood)[loss]}


def far_rows() -> Iterator[Row]:
    """What `prediction/far_rows.py` earns, on the tasks that it was chosen on."""
    suites = {
        "Design tables": filter(None, map(task_from, data.DESIGN[::2])),
        "Natural shifts": map(data.load, data.NATURAL_SHIFT),
    }
    for suite, tasks in suites.items():
        for task in tasks:
            yield {"suite": suite} | _with_and_without_care(task)
