"""Predictors on out-of-distribution rows: the TCL paper's tables and their controls."""

import time
from dataclasses import replace
from typing import Any

import numpy as np
from sklearn.pipeline import Pipeline

from ..data import Dataset
from ..jobs import Method, Row
from ..metrics import classification_metrics, regression_metrics
from ..ood_parts import parts
from ..predictors import OURS, PREDICTORS

SEVERAL_SEEDS = ["TCL", "XGBoost", "LightGBM", "CatBoost", OURS]
CONTROLS: dict[str, dict[str, Any]] = {
    "Untrained encoder": {"epochs": 0},
    "Without reconstruction": {"loss_weights": (0.0, 1.0, 1.0)},
    "Equation 3 as printed": {"loss_weights": (1.0, 0.0, 1.0)},  # a constant: no contrastive loss
    "Without distance": {"loss_weights": (1.0, 1.0, 0.0)},
    "Equation 3 as released": {"form": "released"},
}
_RATES = [{"learning_rate": rate} for rate in (0.0005, 0.001, 0.003, 0.01)]
_ENCODERS = [
    {"scaling": scaling, "learning_rate": rate}
    for scaling in ("minmax", "standard")
    for rate in (0.001, 0.01)
]
TRIALS: dict[str, list[Any]] = {
    name: _ENCODERS if "scaling" in spec.settings else _RATES
    for name, spec in PREDICTORS.items()
    if "learning_rate" in spec.settings
}


class Fitted:
    """A method fitted on some rows of a dataset, which may lack some of its classes."""

    def __init__(self, name: str, dataset: Dataset, rows: np.ndarray, seed: int, **settings: Any):
        self.dataset, self.classify = dataset, dataset.task == "classification"
        X, y = dataset.X.iloc[rows], dataset.y[rows]
        if self.classify:
            self.classes, y = np.unique(y, return_inverse=True)
        elif settings.get("form") == "released":
            settings["form"] = "released_regression"
        self.model = PREDICTORS[name].build(classify=self.classify, random_state=seed, **settings)
        start = time.process_time()
        last = self.model
        if isinstance(self.model, Pipeline):
            X, last = self.model[0].fit_transform(X), self.model[1]
        self.encoder_seconds = time.process_time() - start
        last.fit(X, y)
        self.seconds = time.process_time() - start

    def metrics(self, rows: np.ndarray, prefix: str = "", offset: Any = None) -> Row:
        X, y, last = self.dataset.X.iloc[rows], self.dataset.y[rows], self.model
        if offset is not None:
            X = X.copy()
            X[offset.index] = X[offset.index] + offset
        if isinstance(self.model, Pipeline):
            X, last = self.model[0].transform(X), self.model[1]
        if self.classify:
            probabilities = np.zeros((len(y), self.dataset.y.max() + 1))
            probabilities[:, self.classes] = last.predict_proba(X)
            found = classification_metrics(y, probabilities)
        else:
            found = regression_metrics(y, last.predict(X))
        return {prefix + name: value for name, value in found.items()}


def evaluate(name: str, dataset: Dataset, seed: int, **settings: Any) -> list[Row]:
    rows = parts(dataset, seed)
    fitted = Fitted(name, dataset, rows.train, seed, **settings)
    cost = {"seconds": fitted.seconds, "encoder_seconds": fitted.encoder_seconds}
    cost["cut_short"] = getattr(fitted.model, "cut_short", False)
    return [fitted.metrics(rows.ood) | fitted.metrics(rows.held_out, "id_") | cost]


def prediction_results(profile: str) -> dict[str, Method]:
    return {
        name: replace(
            spec.method(evaluate, name, profile), max_seeds=None if name in SEVERAL_SEEDS else 1
        )
        for name, spec in PREDICTORS.items()
    }


def tcl_controls(profile: str) -> dict[str, Method]:
    tcl = PREDICTORS["TCL"]
    return {
        name: tcl.method(evaluate, "TCL", profile, **change) for name, change in CONTROLS.items()
    }


def _trials(name: str, dataset: Dataset, seed: int, trials: list[Row], **given: Any) -> list[Row]:
    """Both the fitted rows and the validation rows are training rows of the main experiment."""
    rows = parts(dataset, seed).train[:6000]
    train, validation = np.split(rows, [2 * len(rows) // 3])
    return [
        {"trial": ", ".join(map(str, trial.values()))}
        | Fitted(name, dataset, train, seed, **given | trial).metrics(validation)
        for trial in trials
    ]


def prediction_tuning(profile: str) -> dict[str, Method]:
    table = {}
    for name, trials in TRIALS.items():
        method = PREDICTORS[name].method(_trials, name, profile, trials=trials)
        settings = {key: value for key, value in method.settings.items() if key not in trials[0]}
        if "steps" in settings:
            settings["steps"] = 200 if profile == "paper" else 10
        table[name] = replace(method, settings=settings)
    return table
