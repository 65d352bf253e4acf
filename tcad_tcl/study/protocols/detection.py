"""Protocols for anomaly detectors."""

import copy
import time
from typing import Any

import numpy as np
from pyod.models.base import BaseDetector
from sklearn.base import clone, is_outlier_detector
from sklearn.decomposition import PCA
from sklearn.pipeline import Pipeline

from ...core.table import Table
from ..cells import Row, versioned
from ..data import Dataset
from ..isolated import in_own_process, time_and_memory
from ..jobs import controlled, fitted
from ..metrics import detection_metrics, label_metrics
from ..packing import pack
from ..splits import Split, batches, split

N_EMBEDDINGS = 60  # of each class: enough to draw, and short enough to store


def _last_step(model: Any, X: Table) -> tuple[Any, Table]:
    while isinstance(model, Pipeline):
        model, X = model[-1], model[:-1].transform(X) if len(model) > 1 else X
    return model, X


def _adapted(detector: Any, batch: Table) -> Any:
    """A copy that has seen the unlabelled batch, if the detector can make use of one."""
    if hasattr(detector, "adapt"):
        detector = copy.deepcopy(detector)
        detector.adapt(batch)
    return detector


def _anomaly_scores(detector: Any, batch: Table) -> np.ndarray:
    """Higher is more anomalous, as in PyOD. scikit-learn's scores run the other way."""
    if not hasattr(detector, "decision_function"):
        return -np.asarray(detector.score_samples(batch))
    scores = np.asarray(detector.decision_function(batch))
    is_tagged = hasattr(detector, "__sklearn_tags__") and is_outlier_detector(detector)
    return -scores if is_tagged and not isinstance(detector, BaseDetector) else scores


def _graded(model: Any, parts: Split, alarms: bool) -> Row:
    start = time.process_time()
    detector, batch = _last_step(model, parts.test)
    ready = _adapted(detector, batch)
    scores = _anomaly_scores(ready, batch)
    row: Row = {"seconds": time.process_time() - start, **detection_metrics(parts.y, scores)}
    row["cut_short"] = getattr(detector, "cut_short_", False)
    if isinstance(detector, BaseDetector):
        flags = (scores > detector.threshold_).astype(int)  # PyOD's `predict`
        row |= {f"labels_{name}": value for name, value in label_metrics(parts.y, flags).items()}
    if alarms:
        clean, anomalies = batch[parts.y == 0], batch[parts.y == 1]
        row["false_alarms"] = _adapted(detector, clean).predict(clean).mean()
        row["recall"] = ready.predict(anomalies).mean()
    return row


@versioned(1)
def detection(
    dataset: Dataset, seed: int, detector: Any, *, alarms: bool = False, **options: Any
) -> list[Row]:
    """Fit on the normal training rows, adapt to each batch, and grade its scores."""
    rows = []
    for where, parts in batches(dataset, seed, **options):
        model, fit_seconds = fitted(detector, parts.train)
        row = _graded(model, parts, alarms)
        rows.append(where | row | {"seconds": fit_seconds + row["seconds"]})
    return rows


@versioned(1)
def told_the_true_rate(dataset: Dataset, seed: int, tcad: Any) -> list[Row]:
    """The paper's option: the selection rate is the batch's share of anomalies, from its labels."""
    told = clone(tcad).set_params(selection_rate=float(split(dataset, seed).y.mean()))
    return detection(dataset, seed, told)


def _state(tcad: Any, parts: Split, plane: PCA) -> Row:
    """How the scores stand and where some embeddings lie."""
    scores = tcad.decision_function(parts.test)
    row: Row = dict(detection_metrics(parts.y, scores))
    for label, name in enumerate(["normal", "anomaly"]):
        row[f"{name}_quartiles"] = pack(np.quantile(scores[parts.y == label], [0.25, 0.5, 0.75]))
        shown = parts.test[parts.y == label][:N_EMBEDDINGS]
        row[f"{name}_xy"] = pack(plane.transform(tcad.embed(shown)))
    return row


@versioned(1)
def rounds(dataset: Dataset, seed: int, tcad: Any) -> list[Row]:
    """TCAD before adapting and after each round, with the share of right pseudo-labels."""
    parts = split(dataset, seed)
    tcad = copy.deepcopy(fitted(tcad, parts.train)[0])
    plane = PCA(2, svd_solver="full").fit(tcad.embed(parts.test))
    rows = [{"round": 0} | _state(tcad, parts, plane)]
    for number, (normal, abnormal) in enumerate(tcad.adapt_rounds(parts.test), 1):
        row = {"round": number} | _state(tcad, parts, plane)
        row["normal_accuracy"] = 1 - parts.y[normal].mean()
        row["abnormal_accuracy"] = parts.y[abnormal].mean()
        rows.append(row)
    return rows


@versioned(1)
def best_round(dataset: Dataset, seed: int, tcad: Any) -> list[Row]:
    """TCAD's result, with its AUC-ROC before adapting and in the round that test labels favour."""
    parts = split(dataset, seed)
    tcad = copy.deepcopy(fitted(tcad, parts.train)[0])
    states = [detection_metrics(parts.y, tcad.decision_function(parts.test))]
    for _ in tcad.adapt_rounds(parts.test):
        states.append(detection_metrics(parts.y, tcad.decision_function(parts.test)))
    aucs = [state["auc_roc"] for state in states]
    return [states[-1] | {"unadapted_auc_roc": aucs[0], "best_round_auc_roc": max(aucs)}]


def _timed(detector: Any, parts: Split, seed: int, timed_epochs: int | None) -> Row:
    network = detector[-1] if isinstance(detector, Pipeline) else detector
    epochs = network.epochs

    def run(n_epochs: int, parts: Split = parts) -> None:
        network.set_params(epochs=n_epochs)
        model, batch = _last_step(clone(detector).fit(parts.train), parts.test)
        _anomaly_scores(_adapted(model, batch), batch)

    with controlled(seed):
        run(1, parts.head(20, 2))  # torch's one-off set-up
        if timed_epochs is None:
            return time_and_memory(lambda: run(epochs)) | {"extrapolated": False}
        row = time_and_memory(lambda: run(timed_epochs))
        fixed = time_and_memory(lambda: run(0))["seconds"]
    row["seconds"] = fixed + max(row["seconds"] - fixed, 0) * epochs / timed_epochs
    return row | {"extrapolated": True}


@versioned(1)
def cost(dataset: Dataset, seed: int, network: Any, timed_epochs: int | None = None) -> list[Row]:
    """Wall time and peak memory to fit, adapt and score, in a process of its own.

    Every epoch does the same work, so the time can be extrapolated from `timed_epochs`.
    """
    return [in_own_process(_timed, network, split(dataset, seed), seed, timed_epochs)]
