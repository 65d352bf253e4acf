"""Anomaly detection and prediction on tables under distribution shift."""

from importlib import import_module
from typing import Any

# Imported on first use, so that `tcad-tcl --help` does not wait for torch.
_HOMES = {
    "AdaptiveDetector": "detection.adaptive",
    "MCM": "detection.mcm",
    "TCAD": "detection.tcad",
    "TCL": "prediction.tcl",
    "TCLClassifier": "prediction.classifier",
    "TCLRegressor": "prediction.regressor",
    "cluster_split": "shift.clusters",
    "ood_split": "shift.ood",
    "read_table": "files.reading",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
