"""The table of detectors. A new baseline is one file and one line here."""

import copy
from collections.abc import Callable
from importlib import import_module
from typing import Any, Self

import numpy as np
from sklearn.ensemble import IsolationForest

from ..core.table import Scaling, Table, TableEncoder
from ..detection.adaptive import AdaptiveDetector
from ..detection.baselines.drl import DRL
from ..detection.baselines.goad import GOAD
from ..detection.baselines.icl import ICL
from ..detection.baselines.neural import NeuralDetector
from ..detection.baselines.neutral import NeuTraL
from ..detection.baselines.slad import SLAD
from ..detection.mcm import MCM
from ..detection.tcad import TCAD
from .spec import Spec, defaults


class Baseline:
    """A detector of matrices behind the shared preprocessing step."""

    def __init__(self, build: Callable[[int], Any], scaling: Scaling) -> None:
        self.build = build
        self.encoder = TableEncoder(scaling, for_detection=True)

    def fit(self, X: Table) -> Self:
        matrix = self.encoder.fit(X).transform(X)
        self.model = self.build(matrix.shape[1]).fit(matrix)
        self.cut_short = getattr(self.model, "cut_short", False)
        return self

    def decision_function(self, X: Table) -> np.ndarray:
        return self.model.decision_function(self.encoder.transform(X))


class PooledForest:
    """An isolation forest fitted on the training rows and the unlabelled batch together."""

    def __init__(self, scaling: Scaling, random_state: int) -> None:
        self.encoder = TableEncoder(scaling, for_detection=True)
        self.forest = IsolationForest(random_state=random_state)

    def fit(self, X: Table) -> Self:
        self.rows = self.encoder.fit(X).transform(X)
        return self

    def adapt(self, X: Table) -> Self:
        self.forest.fit(np.vstack([self.rows, self.encoder.transform(X)]))
        return self

    def decision_function(self, X: Table) -> np.ndarray:
        return -self.forest.score_samples(self.encoder.transform(X))


def _pyod(module: str, name: str, *, seeded: bool = True) -> Callable[..., Baseline]:
    def build(scaling: Scaling, random_state: int, **settings: Any) -> Baseline:
        model = getattr(import_module(f"pyod.models.{module}"), name)
        settings |= {"random_state": random_state} if seeded else {}
        if name == "DeepSVDD":  # it wants the width, and would standardise the columns again
            return Baseline(lambda d: model(d, preprocessing=False, verbose=0, **settings), scaling)
        return Baseline(lambda _: model(**settings), scaling)

    return build


def _neural(network: Any) -> Callable[..., Baseline]:
    return lambda scaling, **given: Baseline(lambda _: NeuralDetector(network, **given), scaling)


_TCAD = defaults(TCAD(calibration_share=0.0))  # as in the paper, no training row is held out
_MCM = defaults(MCM(calibration_share=0.0))
_AS_TCAD = {name: _TCAD[name] for name in _MCM}
_DEEP = {"epochs": 100, "max_steps": 1000, "batch_size": 64, "learning_rate": 1e-3}
_DRL = _DEEP | {"epochs": 200, "max_steps": 2000, "batch_size": 512, "learning_rate": 0.05}
# SLAD's recipe repeats a small table many times an epoch; on fewer steps it is undertrained.
_SLAD = _DEEP | {"epochs": 1000, "learning_rate": 0.005}
_BRIEF = {"max_steps": 60}

# Each scaling is the best on the development sets; see the `scaling_choice` experiment.
DETECTORS = {
    "IForest": Spec(_pyod("iforest", "IForest"), {"scaling": "standard"}),
    "LOF": Spec(_pyod("lof", "LOF", seeded=False), {"scaling": "standard"}),
    "OCSVM": Spec(_pyod("ocsvm", "OCSVM", seeded=False), {"scaling": "none"}),
    "DeepSVDD": Spec(_pyod("deep_svdd", "DeepSVDD"), {"scaling": "minmax"}, {"epochs": 15}),
    "ECOD": Spec(_pyod("ecod", "ECOD", seeded=False), {"scaling": "standard"}),
    "GOAD": Spec(_neural(GOAD), _DEEP | {"scaling": "standard"}, _BRIEF),
    "NeuTraL AD": Spec(_neural(NeuTraL), _DEEP | {"scaling": "standard"}, _BRIEF),
    "ICL": Spec(_neural(ICL), _DEEP | {"scaling": "common"}, _BRIEF),
    "DIF": Spec(_pyod("dif", "DIF"), {"scaling": "standard"}, {"n_ensemble": 8}),
    "SLAD": Spec(_neural(SLAD), _SLAD | {"scaling": "standard"}, _BRIEF),
    "LUNAR": Spec(_pyod("lunar", "LUNAR"), {"scaling": "standard"}, {"n_epochs": 40}),
    "DRL": Spec(_neural(DRL), _DRL | {"decay_per_epoch": 0.98, "scaling": "common"}, _BRIEF),
    "MCM": Spec(MCM, _MCM, {"epochs": 25}),
    "MCM (small)": Spec(MCM, _AS_TCAD, {"epochs": 60}),
    "TCAD": Spec(TCAD, _TCAD, {"epochs": 60, "steps_per_round": 5}),
    "KNN": Spec(_pyod("knn", "KNN", seeded=False), {"scaling": "standard"}),
    "Pooled forest": Spec(PooledForest, {"scaling": "standard"}),
    "AdaptiveDetector": Spec(AdaptiveDetector, {}, version=5),
}


def fitted(name: str, train: Table, seed: int, settings: dict[str, Any]) -> Any:
    return DETECTORS[name].build(random_state=seed, **settings).fit(train)


def adapted(detector: Any, batch: Table, **changes: Any) -> Any:
    """A copy that has seen the unlabelled batch, if the detector can make use of one."""
    if not hasattr(detector, "adapt"):
        return detector
    detector = copy.deepcopy(detector)
    return (detector.set_params(**changes) if changes else detector).adapt(batch)
