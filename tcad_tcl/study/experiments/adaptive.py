"""AdaptiveDetector against its rivals: kinds of shift, its own parts, and harder batches."""

from contextlib import ExitStack
from typing import Any
from unittest.mock import patch

import numpy as np
import pandas as pd

from ..data import ANOMALY, Dataset
from ..detectors import DETECTORS, adapted, fitted
from ..jobs import Method, Row
from ..metrics import detection_metrics
from ..splits import SHIFTS, Split, split
from .comparison import RIVALS, methods

OURS = "AdaptiveDetector"
_REFERENCE, _GROUPS = "tcad_tcl.core.reference", "tcad_tcl.detection.groups"
WITHOUT = {
    "whole": {},
    "no compression": {f"{_REFERENCE}.{tail}_TAIL_KNEE": 1e6 for tail in ("LONG", "SHORT")},
    "all columns compressed hard": {f"{_REFERENCE}.LONG_TAIL_KURTOSIS": 0.0},
    "no decorrelation": {f"{_REFERENCE}.SHRINKAGE": 1e3},
    "no common rule": {f"{_GROUPS}.COMMON_SHARE": 0.0},
    "no distinct rule": {f"{_GROUPS}.MIN_SEPARATION": 1e9},
    "no fringe rule": {f"{_GROUPS}.MIN_FRINGE_SHARE": 2.0},
    "no drift rule": {f"{_GROUPS}.MIN_TILT": 1.0},
    "no adaptation": {f"{_GROUPS}.MIN_CORE_SHARE": 2.0, f"{_GROUPS}.MIN_TILT": 1.0},
}
STRESSES = {
    "drift size": [0.0, 0.25, 0.5, 1.0, 2.0],
    "anomalies in the batch": [0.02, 0.05, 0.15, 0.3],
    "anomalies in training": [0.0, 0.02, 0.05, 0.1],
}


def _measure(name: str, parts: Split, seed: int, settings: Row, alarms: bool = True) -> Row:
    detector = fitted(name, parts.train, seed, settings)
    ready = adapted(detector, parts.test)
    scores = ready.decision_function(parts.test)
    row: Row = dict(detection_metrics(parts.y, scores))
    if name == OURS and alarms:
        clean = parts.test[parts.y == 0]
        row["false_alarms"] = adapted(detector, clean).predict(clean).mean()
        row["recall"] = (scores[parts.y == 1] > ready.threshold_).mean()
    return row


def _shifts(name: str, dataset: Dataset, seed: int, **settings: Any) -> list[Row]:
    return [
        {"shift": shift} | _measure(name, split(dataset, seed, shift), seed, settings)
        for shift in (("cluster", "none") if dataset.name in ANOMALY else SHIFTS)
    ]


def beyond_detection(profile: str) -> dict[str, Method]:
    return methods(_shifts, [*RIVALS, OURS], profile)


def _sample(dataset: Dataset, seed: int, shift: str, size: float = 1.0) -> Split:
    parts, share = split(dataset, seed, shift, size), min(1.0, 2500 / len(dataset.y))
    return parts.head(int(share * len(parts.train)), int(share * len(parts.y)))


def _parts(name: str, dataset: Dataset, seed: int, **settings: Any) -> list[Row]:
    rows = []
    for part, constants in WITHOUT.items():
        with ExitStack() as stack:
            for target, value in constants.items():
                stack.enter_context(patch(target, value))
            for shift in ("cluster", "drift", "none"):
                measured = _measure(name, _sample(dataset, seed, shift, 0.3), seed, settings)
                rows.append({"method": part, "shift": shift} | measured)
    return rows


def detector_parts(profile: str) -> dict[str, Method]:
    return {OURS: DETECTORS[OURS].method(_parts, OURS, profile)}


def _stressed(dataset: Dataset, seed: int, stress: str, level: float) -> Split:
    if stress == "drift size":
        return _sample(dataset, seed, "drift", level)
    parts = _sample(dataset, seed, "cluster")
    normal, anomalies = np.flatnonzero(parts.y == 0), np.flatnonzero(parts.y == 1)
    train, odds = parts.train, level / (1 - level)
    if stress == "anomalies in the batch":  # thin whichever kind is in excess
        anomalies = anomalies[: max(2, round(odds * len(normal)))]
        normal = normal[: round(len(anomalies) / odds)]
    else:
        spare, anomalies = np.array_split(anomalies, 2)
        train = train[: 9 * len(spare)]  # so that every level can be reached
        train = pd.concat([train, parts.test.iloc[spare[: round(odds * len(train))]]])
    kept = np.union1d(normal, anomalies)
    return Split(train, parts.test.iloc[kept], parts.y[kept])


def _stress(name: str, dataset: Dataset, seed: int, **settings: Any) -> list[Row]:
    return [
        {"stress": stress, "level": level}
        | _measure(name, _stressed(dataset, seed, stress, level), seed, settings, alarms=False)
        for stress, levels in STRESSES.items()
        for level in levels
    ]


def detector_stress(profile: str) -> dict[str, Method]:
    return methods(_stress, [*RIVALS, OURS], profile)
