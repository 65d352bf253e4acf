"""Detectors against each other: the main table, the choice of scaling, and real drift."""

import time
from functools import partial
from typing import Any, get_args

from ...core.table import Scaling
from ...detection.tcad import LITERAL
from ..data import Dataset
from ..detectors import DETECTORS, adapted, fitted
from ..jobs import Method, Row
from ..metrics import detection_metrics, label_metrics
from ..splits import split, timelines

SCORED_ON_LABELS = ["IForest", "LOF", "OCSVM", "DeepSVDD", "ECOD", "LUNAR"]
WRITTEN_HERE = ["GOAD", "NeuTraL AD", "ICL", "SLAD", "DRL"]
RIVALS = ["KNN", "ECOD", "Pooled forest"]
# These ignore the scaling or rescale for themselves; small MCM takes TCAD's.
SCALE_FREE = ["IForest", "ECOD", "DIF", "LUNAR", "Pooled forest", "MCM (small)", "AdaptiveDetector"]


def methods(run: Any, names: list[str], profile: str, **extra: Any) -> dict[str, Method]:
    return {name: DETECTORS[name].method(run, name, profile, **extra) for name in names}


def variants(name: str) -> dict[str, dict[str, Any]]:
    return {name: {}} | ({"TCAD (literal)": LITERAL} if name == "TCAD" else {})


def _main(name: str, dataset: Dataset, seed: int, **settings: Any) -> list[Row]:
    parts = split(dataset, seed)
    start = time.process_time()
    detector = fitted(name, parts.train, seed, settings)
    fit_seconds = time.process_time() - start
    rows = []
    for label, changes in variants(name).items():
        start = time.process_time()
        scores = adapted(detector, parts.test, **changes).decision_function(parts.test)
        seconds = fit_seconds + time.process_time() - start
        row: Row = {"method": label, **detection_metrics(parts.y, scores), "seconds": seconds}
        row["cut_short"] = getattr(detector, "cut_short", False)
        if name in SCORED_ON_LABELS:
            flags = (scores > detector.model.threshold_).astype(int)  # PyOD's `predict`
            row |= {f"labels_{key}": value for key, value in label_metrics(parts.y, flags).items()}
        rows.append(row)
    return rows


def main_results(profile: str) -> dict[str, Method]:
    return methods(_main, list(DETECTORS), profile)


def _scalings(name: str, dataset: Dataset, seed: int, rows: list[int], **given: Any) -> list[Row]:
    parts = split(dataset, seed).head(*rows)
    results = []
    for scaling in get_args(Scaling):
        detector = adapted(
            fitted(name, parts.train, seed, given | {"scaling": scaling}), parts.test
        )
        scores = detector.decision_function(parts.test)
        results.append({"scaling": scaling, **detection_metrics(parts.y, scores)})
    return results


def scaling_choice(profile: str) -> dict[str, Method]:
    """Every scaling on samples of the development sets, on a reduced budget."""
    budgets: dict[str, dict[str, Any]] = {name: {"max_steps": 150} for name in WRITTEN_HERE}
    budgets["MCM"] = {"epochs": 25}
    table = {}
    for name, spec in DETECTORS.items():
        if name not in SCALE_FREE:
            settings = spec.settings | budgets.get(name, {}) | {"rows": [256, 1000]}
            del settings["scaling"]
            if profile == "quick":
                settings |= {key: max(2, value // 4) for key, value in spec.quick.items()}
            table[name] = Method(partial(_scalings, name), settings, spec.version)
    return table


def _learning(name: str, dataset: Dataset, seed: int, **settings: Any) -> list[Row]:
    parts = split(dataset, seed, "none")
    rows = []
    for state, changes in {"trained": {}, "untrained": {"epochs": 0}}.items():
        scores = fitted(name, parts.train, seed, settings | changes).decision_function(parts.test)
        rows.append({"state": state, **detection_metrics(parts.y, scores)})
    return rows


def baseline_checks(profile: str) -> dict[str, Method]:
    """Each baseline written here against its own untrained network, without shift."""
    return methods(_learning, WRITTEN_HERE, profile, scaling="standard")


def _temporal(name: str, dataset: Dataset, seed: int, max_rows: int, **settings: Any) -> list[Row]:
    rows = []
    for line in timelines(dataset, seed):
        detector = fitted(name, line.train[:max_rows], seed, settings)
        for period, (batch, y) in line.batches.items():
            for label, changes in variants(name).items():
                scores = adapted(detector, batch, **changes).decision_function(batch)
                where = {"method": label, "case": line.case, "period": period}
                rows.append(where | detection_metrics(y, scores))
    return rows


def temporal_shift(profile: str) -> dict[str, Method]:
    names = [*RIVALS, "MCM (small)", "TCAD", "AdaptiveDetector"]
    return methods(_temporal, names, profile, max_rows=1024)
