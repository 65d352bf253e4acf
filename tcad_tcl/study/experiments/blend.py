"""TCLClassifier and TCLRegressor: what each member earns, growing drift, and the OOD score."""

from typing import Any

import numpy as np

from ..data import Dataset
from ..jobs import Method, Row
from ..ood_parts import parts
from ..predictors import OURS, PREDICTORS
from .prediction import Fitted

DRIFT_SIZES = (0.0, 0.1, 0.25, 0.5, 1.0)
N_DOUBT_BANDS = 4


def _examine(name: str, dataset: Dataset, seed: int, **settings: Any) -> list[Row]:
    """Everything here is measured on held-out, in-distribution rows."""
    rows = parts(dataset, seed)
    fitted = Fitted(name, dataset, rows.train, seed, **settings)
    numbers = dataset.X.select_dtypes("number")
    spread = numbers.std()[numbers.nunique() > 2]
    direction = spread * np.random.default_rng(seed).normal(size=len(spread))
    results = [
        {"view": "drift", "level": size} | fitted.metrics(rows.held_out, offset=size * direction)
        for size in DRIFT_SIZES
    ]
    if name != OURS or settings["members"]:
        return results
    model = fitted.model
    by_doubt = rows.held_out[model.ood_score(dataset.X.iloc[rows.held_out]).argsort()]
    for band, members in enumerate(np.array_split(by_doubt, N_DOUBT_BANDS), 1):
        results.append({"view": "doubt", "level": band} | fitted.metrics(members))
    weights = model.weights_
    for member, weight in weights.items():
        model.weights_ = {member: 1.0}
        alone = {"method": member, "view": "member", "weight": weight}
        results.append(alone | fitted.metrics(rows.held_out))
    return results


def beyond_prediction(profile: str) -> dict[str, Method]:
    ours = PREDICTORS[OURS]
    return {
        OURS: ours.method(_examine, OURS, profile),
        "kernel": ours.method(_examine, OURS, profile, members=["kernel"]),
        "network": ours.method(_examine, OURS, profile, members=["network"]),
        "network, not pre-trained": ours.method(
            _examine, OURS, profile, members=["network"], pretrain=False
        ),
        "CatBoost": PREDICTORS["CatBoost"].method(_examine, "CatBoost", profile),
    }
