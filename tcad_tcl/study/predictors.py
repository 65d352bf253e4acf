"""The table of predictors. A new baseline is one file and one line here."""

from collections.abc import Callable
from typing import Any, Self

import numpy as np
from sklearn.base import TransformerMixin
from sklearn.pipeline import make_pipeline

from ..core.table import Table, TableEncoder, TableEstimator
from ..prediction.baselines import rtdl
from ..prediction.baselines.autoint import AutoInt
from ..prediction.baselines.dcn import DCN
from ..prediction.baselines.grownet import GrowNet
from ..prediction.baselines.pretrained import Pretrained
from ..prediction.baselines.scarf import SCARF
from ..prediction.baselines.subtab import SubTab
from ..prediction.baselines.supervised import NeuralPredictor
from ..prediction.baselines.tabr import TabR
from ..prediction.classifier import TCLClassifier
from ..prediction.regressor import TCLRegressor
from ..prediction.tcl import TCL
from .spec import Spec, defaults


class RawColumns(TransformerMixin, TableEstimator):
    def fit(self, X: Table, y: object = None) -> Self:
        self._fit_table(X, TableEncoder())
        return self

    def transform(self, X: Table) -> np.ndarray:
        return self._matrix(X)


def _trees(library: str, classify: bool, seed: int, **settings: Any) -> Any:
    """Boosted trees at their defaults, silent and on one thread like every job."""
    kind = "Classifier" if classify else "Regressor"
    module, prefix, plumbing = {
        "XGBoost": ("xgboost", "XGB", {"n_jobs": 1}),
        "LightGBM": ("lightgbm", "LGBM", {"n_jobs": 1, "verbose": -1}),
        "CatBoost": (
            "catboost",
            "CatBoost",
            {"thread_count": 1, "verbose": False, "allow_writing_files": False},
        ),
    }[library]
    return getattr(__import__(module), prefix + kind)(random_state=seed, **plumbing, **settings)


def _boosted(library: str) -> Callable[..., Any]:
    return lambda classify, random_state, **settings: make_pipeline(
        RawColumns(), _trees(library, classify, random_state, **settings)
    )


def _then_xgboost(transformer: Any, *network: Any) -> Callable[..., Any]:
    return lambda classify, random_state, trees={}, **settings: make_pipeline(  # noqa: B006
        transformer(*network, random_state=random_state, **settings),
        _trees("XGBoost", classify, random_state, **trees),
    )


def _neural(network: Any, learning_rate: float, **changes: Any) -> Spec:
    settings = {"steps": 2500, "batch_size": 256, "learning_rate": learning_rate} | changes
    return Spec(lambda **given: NeuralPredictor(network, **given), settings, {"steps": 40})


def _ours(classify: bool, **settings: Any) -> Any:
    return (TCLClassifier if classify else TCLRegressor)(**settings)


OURS = "TCLClassifier/Regressor"
_ATTENTION = {"batch_size": 128, "steps_times_columns": 36_000}
_FEW_TREES = {"n_estimators": 20}
_BRIEF = {"epochs": 8, "trees": _FEW_TREES}
_SCHEDULE = {"d_embedding": 64, "epochs": 15, "batch_size": 256, "learning_rate": 0.001}

# Each neural method has the best of its four trials; see the `prediction_tuning` experiment.
PREDICTORS = {
    "FT-Transformer": _neural(rtdl.FTTransformer, 0.003, **_ATTENTION),
    "DCN V2": _neural(DCN, 0.0005),
    "GrowNet": _neural(GrowNet, 0.001),
    "ResNet": _neural(rtdl.ResNet, 0.001),
    "MLP": _neural(rtdl.MLP, 0.01),
    "AutoInt": _neural(AutoInt, 0.01, **_ATTENTION),
    "TabR": _neural(TabR, 0.01, steps=1200),
    "SCARF": Spec(_then_xgboost(Pretrained, SCARF), _SCHEDULE | {"scaling": "minmax"}, _BRIEF),
    "SubTab": Spec(_then_xgboost(Pretrained, SubTab), _SCHEDULE | {"scaling": "minmax"}, _BRIEF),
    "TCL": Spec(_then_xgboost(TCL), defaults(TCL()), _BRIEF, version=2),
    "XGBoost": Spec(_boosted("XGBoost"), {}, _FEW_TREES),
    "LightGBM": Spec(_boosted("LightGBM"), {}, _FEW_TREES),
    "CatBoost": Spec(_boosted("CatBoost"), {}, {"n_estimators": 100}),
    OURS: Spec(_ours, defaults(TCLClassifier()), {"epochs": 8}, version=3),
}
