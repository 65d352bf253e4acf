"""Time and peak memory of three detectors (TCAD paper, Table 12)."""

from typing import Any

from ..data import Dataset
from ..detectors import DETECTORS, adapted, fitted
from ..isolated import in_own_process, measure
from ..jobs import Method, Row, controlled
from ..splits import Split, split

MCM_TIMED_EPOCHS = 10  # every epoch does the same work, so the rest is extrapolated


def _timed(name: str, parts: Split, seed: int, settings: dict[str, Any]) -> Row:
    def run(epochs: int) -> None:
        detector = fitted(name, parts.train, seed, settings | {"epochs": epochs})
        adapted(detector, parts.test).decision_function(parts.test)

    epochs = settings["epochs"]
    with controlled(seed):
        fitted(name, parts.train[:20], seed, settings | {"epochs": 1})  # torch's one-off set-up
        if name != "MCM" or epochs <= MCM_TIMED_EPOCHS:
            return measure(lambda: run(epochs)) | {"extrapolated": False}
        row = measure(lambda: run(MCM_TIMED_EPOCHS))
        fixed = measure(lambda: run(0))["seconds"]
    row["seconds"] = fixed + (row["seconds"] - fixed) * epochs / MCM_TIMED_EPOCHS
    return row | {"extrapolated": True}


def _cost(name: str, dataset: Dataset, seed: int, **settings: Any) -> list[Row]:
    return [in_own_process(_timed, name, split(dataset, seed), seed, settings)]


def compute_cost(profile: str) -> dict[str, Method]:
    return {name: DETECTORS[name].method(_cost, name, profile) for name in ("MCM", "DRL", "TCAD")}
