"""CatBoost on a table as it is, so that it encodes the categories in its own way."""

from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, clone

from ...core.table import Table, as_frame


def typed(X: Table) -> pd.DataFrame:
    """CatBoost takes no dates, and no gaps among categories."""
    frame = as_frame(X).copy()
    for name in frame.select_dtypes("datetime"):
        frame[name] = (frame[name] - pd.Timestamp(0)).dt.total_seconds()
    for name in frame.select_dtypes(exclude="number"):
        frame[name] = frame[name].astype("string").fillna("").astype(object)
    return frame


class NativeRegressor(BaseEstimator):
    def __init__(self, catboost: Any) -> None:
        self.catboost = catboost

    def fit(self, X: Table, y: np.ndarray) -> Self:
        frame = typed(X)
        categories = np.flatnonzero(frame.dtypes == "object").tolist()
        self.model_ = clone(self.catboost).fit(frame, y, cat_features=categories)
        return self

    def predict(self, X: Table) -> np.ndarray:
        return self.model_.predict(typed(X)).ravel()


class NativeClassifier(NativeRegressor):
    def predict_proba(self, X: Table) -> np.ndarray:
        return self.model_.predict_proba(typed(X))
