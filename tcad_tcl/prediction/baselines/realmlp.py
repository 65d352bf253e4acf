"""RealMLP (Holzmüller et al. 2024), from its authors' pytabkit, at their tuned defaults."""

from importlib import import_module
from types import ModuleType
from typing import Any, Self
from unittest.mock import patch

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator

from ...core.table import Table
from .native import typed


def _pytabkit() -> ModuleType:
    """It compiles its activations with `torch.jit.script`, which torch no longer has."""
    with patch("torch.jit.script", lambda function: function, create=True):
        return import_module("pytabkit")


class RealMLPRegressor(BaseEstimator):
    def __init__(self, n_epochs: int = 256, random_state: int | None = None) -> None:
        self.n_epochs = n_epochs
        self.random_state = random_state

    def _model(self, **settings: Any) -> Any:
        return _pytabkit().RealMLP_TD_Regressor(**settings)

    def _without_gaps(self, X: Table) -> pd.DataFrame:
        """RealMLP takes no missing numbers, so each is filled and marked."""
        frame = typed(X).rename(columns=str)
        marks = frame[self.gappy_].isna().astype(float).add_suffix(" is missing")
        return frame.fillna(self.medians_).join(marks)

    def fit(self, X: Table, y: np.ndarray) -> Self:
        numbers = typed(X).rename(columns=str).select_dtypes("number")
        self.medians_, self.gappy_ = (
            numbers.median().fillna(0),
            numbers.columns[numbers.isna().any()],
        )
        self.model_ = self._model(**self.get_params(), device="cpu", n_threads=1)
        self.model_.fit(self._without_gaps(X), y)
        return self

    def predict(self, X: Table) -> np.ndarray:
        return self.model_.predict(self._without_gaps(X)).ravel()


class RealMLPClassifier(RealMLPRegressor):
    def _model(self, **settings: Any) -> Any:
        """Without label smoothing, as its authors advise where probabilities are graded."""
        settings |= {"val_metric_name": "cross_entropy", "use_ls": False}
        return _pytabkit().RealMLP_TD_Classifier(**settings)

    def predict_proba(self, X: Table) -> np.ndarray:
        return self.model_.predict_proba(self._without_gaps(X))
