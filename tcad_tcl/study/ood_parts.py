"""The splits of the prediction experiments."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ..shift.ood import OODSplit, ood_split
from .data import Dataset

# From the TCL paper's Table 1.
OOD_SETTINGS: dict[str, dict[str, Any]] = {
    "adult": {"detector": "openmax", "norm": "l2"},
    "helena": {"detector": "openmax", "norm": "l1"},
    "jannis": {"detector": "temperature", "norm": "l1"},
    "higgs": {"detector": "openmax", "norm": "l1"},
    "aloi": {"detector": "openmax", "norm": "l1"},
    "epsilon": {"detector": "temperature", "norm": "l2"},
    "covtype": {"detector": "temperature", "norm": "l1"},
    "california_housing": {"detector": "openmax", "norm": "l1"},
    "year": {"detector": "openmax", "norm": "l2"},
    "yahoo": {"detector": "temperature", "norm": "l1"},
    "microsoft": {"detector": "temperature", "norm": "l1"},
}
_SPLITS: dict[tuple[str, int], OODSplit] = {}


def find_ood(dataset: Dataset) -> OODSplit:
    """One split a dataset, whatever the seed, so that all methods meet the same OOD rows."""
    key = dataset.name, len(dataset.y)
    if key not in _SPLITS:
        settings = OOD_SETTINGS.get(dataset.name.removesuffix("_sample"), {})
        settings = settings | {"task": dataset.task, "random_state": 0}
        _SPLITS[key] = ood_split(dataset.X, dataset.y, **settings)
    return _SPLITS[key]


@dataclass(frozen=True)
class Parts:
    train: np.ndarray
    held_out: np.ndarray  # in distribution
    ood: np.ndarray


def parts(dataset: Dataset, seed: int) -> Parts:
    """A tenth of the in-distribution rows is held out; the split is the same for every seed."""
    is_ood = find_ood(dataset).is_ood
    inside = np.random.default_rng(0).permutation(np.flatnonzero(~is_ood))
    held_out, train = np.split(inside, [len(inside) // 10])
    return Parts(np.random.default_rng(seed).permutation(train), held_out, np.flatnonzero(is_ood))
