"""Protocols for classifiers and regressors."""

import time
from collections.abc import Sequence
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.pipeline import Pipeline

from ...core.table import Table
from ..cells import Row, versioned
from ..data import Dataset
from ..metrics import (
    class_weights,
    classification_metrics,
    interval_metrics,
    macro_f1,
    regression_metrics,
)
from ..splits import ood_parts

N_DOUBT_BANDS = 4
LEVEL = 0.9  # of the intervals


class Trial:
    """A predictor on one dataset. Its training rows may lack some of the classes."""

    def __init__(self, predictor: Any, dataset: Dataset) -> None:
        self.model = clone(predictor, safe=False)
        self.dataset = dataset

    def fit(self, rows: np.ndarray) -> Row:
        """Returns the processor seconds: in all, and in a pipeline's steps before the last."""
        X, y, last = self.dataset.take(rows), self.dataset.y[rows], self.model
        if self.dataset.task == "classification":
            self.classes, y = np.unique(y, return_inverse=True)
        start = time.process_time()
        if isinstance(self.model, Pipeline) and len(self.model) > 1:
            features = self.model[:-1]
            X, last = features.fit_transform(X, y), self.model[-1]
            self.model.steps[:-1] = features.steps
        encoder_seconds = time.process_time() - start
        last.fit(X, y)
        cost = {"seconds": time.process_time() - start, "encoder_seconds": encoder_seconds}
        return cost | {"cut_short": getattr(last, "cut_short_", False)}

    def chances(self, X: Table) -> np.ndarray:
        """A column for each class of the dataset. A model with no probabilities is certain."""
        chances = np.zeros((len(X), self.dataset.y.max() + 1))
        if hasattr(self.model, "predict_proba"):
            chances[:, self.classes] = self.model.predict_proba(X)
        else:
            chances[np.arange(len(X)), self.classes[self.model.predict(X)]] = 1
        return chances

    def metrics(self, rows: np.ndarray, X: Table | None = None) -> Row:
        """On these rows, or on `X` in their place."""
        X, y = self.dataset.take(rows) if X is None else X, self.dataset.y[rows]
        if self.dataset.task == "regression":
            return dict(regression_metrics(y, self.model.predict(X)))
        found = classification_metrics(y, self.chances(X))
        return found if hasattr(self.model, "predict_proba") else {"macro_f1": found["macro_f1"]}

    def tuned_f1(self, rows: np.ndarray, tuning_rows: np.ndarray) -> float:
        """Macro F1 on `rows`, with the class thresholds that are best on the others."""
        y, take = self.dataset.y, self.dataset.take
        weights = class_weights(y[tuning_rows], self.chances(take(tuning_rows)))
        return macro_f1(y[rows], (weights * self.chances(take(rows))).argmax(axis=1))


@versioned(2)
def prediction(
    dataset: Dataset, seed: int, predictor: Any, *, shift: str, max_train: int | None = None
) -> list[Row]:
    """Fit on the rows in distribution; grade on the others, and on some that were held out."""
    parts = ood_parts(dataset, seed, "ood" if shift == "validation" else shift)
    train, trial = parts.train[:max_train], Trial(predictor, dataset)
    if shift == "validation":  # both sides are training rows of the main experiment
        train, validation = np.split(train, [2 * len(train) // 3])
        return [trial.fit(train) | trial.metrics(validation)]
    cost = trial.fit(train)
    row = trial.metrics(parts.ood)
    row |= {f"id_{name}": value for name, value in trial.metrics(parts.held_out).items()}
    if dataset.task == "classification":
        row["tuned_macro_f1"] = trial.tuned_f1(parts.ood, parts.held_out)
    return [row | cost]


@versioned(2)
def under_drift(dataset: Dataset, seed: int, predictor: Any, sizes: Sequence[float]) -> list[Row]:
    """Held-out rows, with each numeric column offset by about these many standard deviations."""
    parts, trial = ood_parts(dataset, seed), Trial(predictor, dataset)
    trial.fit(parts.train)
    numbers = dataset.X.select_dtypes("number")
    spread = numbers.std()[numbers.nunique() > 2]
    direction = spread * np.random.default_rng(seed).normal(size=len(spread))
    rows = []
    for size in sizes:
        moved = dataset.X.iloc[parts.held_out].copy()
        moved[direction.index] = moved[direction.index] + size * direction
        rows.append({"view": "drift", "level": size} | trial.metrics(parts.held_out, moved))
    return rows


@versioned(2)
def inside_the_blend(dataset: Dataset, seed: int, blend: Any) -> list[Row]:
    """Held-out rows: in bands of rising `ood_score`, and under each member alone."""
    parts, trial = ood_parts(dataset, seed), Trial(blend, dataset)
    trial.fit(parts.train)
    by_doubt = parts.held_out[trial.model.ood_score(dataset.take(parts.held_out)).argsort()]
    rows = [
        {"view": "doubt", "level": level} | trial.metrics(band)
        for level, band in enumerate(np.array_split(by_doubt, N_DOUBT_BANDS), 1)
    ]
    for member, weight in trial.model.weights_.items():
        trial.model.weights_ = {member: 1.0}
        alone = {"view": "member", "member": member, "weight": weight}
        rows.append(alone | trial.metrics(parts.held_out))
    return rows


def _trust(trial: Trial, rows: np.ndarray, constant: float | None) -> Row:
    """`constant` is the half-width of the plain conformal interval, for a regression."""
    X, y = trial.dataset.take(rows), trial.dataset.y[rows]
    is_doubtful, row = trial.model.doubtful(X), trial.metrics(rows)
    if constant is None:
        errors = trial.chances(X).argmax(axis=1) != y
    else:
        predicted = trial.model.predict(X)
        errors = np.abs(predicted - y)
        plain = predicted[:, None] + [-constant, constant]
        row |= interval_metrics(y, trial.model.predict_interval(X, LEVEL), LEVEL)
        row |= {f"constant_{k}": v for k, v in interval_metrics(y, plain, LEVEL).items()}
    for name, chosen in {"doubtful": is_doubtful, "trusted": ~is_doubtful}.items():
        row |= {f"{name}_error": errors[chosen].mean()} if chosen.any() else {}
    return row | {"doubtful_share": is_doubtful.mean()}


@versioned(1)
def trust(dataset: Dataset, seed: int, blend: Any, *, max_train: int | None = None) -> list[Row]:
    """Doubts and intervals, on held-out rows and under the dataset's natural shift."""
    parts, trial = ood_parts(dataset, seed, "natural"), Trial(blend, dataset)
    trial.fit(parts.train[:max_train])
    constant = None
    if dataset.task == "regression":
        errors = trial.model.predict(dataset.take(parts.held_out)) - dataset.y[parts.held_out]
        constant = float(np.quantile(np.abs(errors), LEVEL, method="weibull"))
    sides = {"held out": parts.held_out, "shifted": parts.ood}
    return [{"side": side} | _trust(trial, rows, constant) for side, rows in sides.items()]
