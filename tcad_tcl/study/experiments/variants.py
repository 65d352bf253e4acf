"""TCAD against itself. Each job fits once and adapts a copy for each variant."""

import copy
from dataclasses import replace
from typing import Any

import numpy as np
from sklearn.decomposition import PCA

from ...detection.tcad import LITERAL, TCAD
from ..data import Dataset
from ..detectors import DETECTORS, adapted, fitted
from ..jobs import Method, Row
from ..metrics import detection_metrics
from ..packing import pack
from ..splits import Split, split
from .comparison import variants

Variants = dict[str, dict[str, Any] | None]  # None: no test-time stage
_PARTS: Variants = {
    "w/o contra": {"contrastive_weight": 0.0},
    "w/o adapt": {"adaptation_weight": 0.0},
}
_WEAK, _LOG, _EARLY = {"push_weight": 0.003}, {"push": "log"}, {"unlabelled_share": 0.3}
DEFAULT = "+ weak log push"
DEPARTURES: Variants = {
    "w/o TTCL": None,
    "TCAD (literal)": LITERAL,
    "+ early stop": LITERAL | _EARLY,
    "+ weak push": LITERAL | _WEAK,
    DEFAULT: LITERAL | _WEAK | _LOG,
    "+ weak log push, early stop": LITERAL | _WEAK | _LOG | _EARLY,
}
SENSITIVITY: Variants = {
    "default": {},
    **{f"k = {k}": {"n_neighbors": k} for k in (1, 10)},
    **{f"rate = {rate}": {"selection_rate": rate} for rate in (0.05, 0.15, 0.2)},
    "rate = true": {"selection_rate": "contamination"},
    **{f"δ = {weight}": {"contrastive_weight": weight} for weight in (0.1, 0.5)},
    "adapt = 0.1": {"adaptation_weight": 0.1},
}


def _adapt_each(
    name: str,
    dataset: Dataset,
    seed: int,
    changed: Variants,
    **settings: Any,
) -> list[Row]:
    parts = split(dataset, seed)
    detector = fitted(name, parts.train, seed, settings)
    results = []
    for label, changes in changed.items():
        if changes and changes.get("selection_rate") == "contamination":
            changes = changes | {"selection_rate": float(parts.y.mean())}  # the paper's option
        model = detector if changes is None else adapted(detector, parts.test, **changes)
        scores = model.decision_function(parts.test)
        results.append({"method": label, **detection_metrics(parts.y, scores)})
    return results


def _method(profile: str, changed: Variants, **extra: Any) -> Method:
    return DETECTORS["TCAD"].method(_adapt_each, "TCAD", profile, changed=changed, **extra)


def _both_forms(profile: str, changed: Variants) -> dict[str, Method]:
    """The literal form runs on one seed, as the paper's own version of these experiments did."""
    literal = _method(profile, _literal(changed))
    return {"TCAD": _method(profile, changed), "TCAD (literal)": replace(literal, max_seeds=1)}


def _literal(changed: Variants) -> Variants:
    return {f"literal {label}": LITERAL | (changes or {}) for label, changes in changed.items()}


def ablations(profile: str) -> dict[str, Method]:
    departures = {"TCAD" if k == DEFAULT else k: v for k, v in DEPARTURES.items()}
    return {
        "TCAD": _method(profile, departures | _PARTS | _literal(_PARTS)),
        "w/o aux": _method(profile, {"w/o aux": {}, "literal w/o aux": LITERAL}, auxiliary=False),
    }


def tcad_development(profile: str) -> dict[str, Method]:
    """The evidence for TCAD's default. Each variant sets every departure for itself."""
    method = _method(profile, DEPARTURES)
    settings = {key: value for key, value in method.settings.items() if key not in LITERAL}
    return {"TCAD": replace(method, settings=settings)}


def sensitivity(profile: str) -> dict[str, Method]:
    return _both_forms(profile, SENSITIVITY)


def co_teaching(profile: str) -> dict[str, Method]:
    rates: Variants = {f"{rate:.0%}": {"forget_rate": rate} for rate in (0, 0.1, 0.2, 0.3, 0.4)}
    return _both_forms(profile, rates)


def _state(detector: TCAD, parts: Split, plane: PCA) -> Row:
    """How the scores stand and where some embeddings lie."""
    scores = detector.decision_function(parts.test)
    row: Row = dict(detection_metrics(parts.y, scores))
    for label, name in enumerate(["normal", "anomaly"]):
        row[f"{name}_quartiles"] = pack(np.quantile(scores[parts.y == label], [0.25, 0.5, 0.75]))
        shown = parts.test[parts.y == label][:60]
        row[f"{name}_xy"] = pack(plane.transform(detector.embed(shown)))
    return row


def _rounds(name: str, dataset: Dataset, seed: int, **settings: Any) -> list[Row]:
    parts = split(dataset, seed)
    trained = fitted(name, parts.train, seed, settings)
    plane = PCA(2, svd_solver="full").fit(trained.embed(parts.test))
    rows = []
    for label, changes in variants(name).items():
        detector = copy.deepcopy(trained).set_params(**changes)
        rows.append({"method": label, "round": 0} | _state(detector, parts, plane))
        for number, (normal, abnormal) in enumerate(detector.adapt_rounds(parts.test), 1):
            row = {"method": label, "round": number} | _state(detector, parts, plane)
            row["normal_accuracy"] = 1 - parts.y[normal].mean()
            row["abnormal_accuracy"] = parts.y[abnormal].mean()
            rows.append(row)
    return rows


def pseudo_label_noise(profile: str) -> dict[str, Method]:
    return {"TCAD": DETECTORS["TCAD"].method(_rounds, "TCAD", profile)}
