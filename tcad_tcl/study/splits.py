"""The training rows and test batches of the detection experiments."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..shift.clusters import cluster_split, column_split, random_split
from .data import Dataset
from .data.readers import PERIOD

SHIFTS = ("cluster", "column", "drift", "none")
GAS_ANOMALY_SHARE = 0.05


@dataclass(frozen=True)
class Split:
    train: pd.DataFrame
    test: pd.DataFrame
    y: np.ndarray  # of the test rows: for metrics alone

    def head(self, n_train: int, n_test: int) -> "Split":
        """A random sample, since the rows are shuffled."""
        return Split(self.train[:n_train], self.test[:n_test], self.y[:n_test])


def split(dataset: Dataset, seed: int, shift: str = "cluster", size: float = 1.0) -> Split:
    """ "drift" moves every test row alike, by about `size` standard deviations a column."""
    choose = {"cluster": cluster_split, "column": column_split}.get(shift, random_split)
    train, test = choose(dataset.X.to_numpy(), dataset.y, seed)
    normal, batch = dataset.X.iloc[train], dataset.X.iloc[test]
    if shift == "drift":
        batch = batch + size * normal.std() * np.random.default_rng(seed).normal(
            size=batch.shape[1]
        )
    return Split(normal, batch, dataset.y[test])


@dataclass(frozen=True)
class Timeline:
    """Normal rows from the early periods, and each later period as a batch with its labels."""

    case: str
    train: pd.DataFrame
    batches: dict[int, tuple[pd.DataFrame, np.ndarray]]


def _timeline(case: str, X: pd.DataFrame, y: np.ndarray, rng: np.random.Generator) -> Timeline:
    order = rng.permutation(len(y))
    periods, X, y = X[PERIOD].to_numpy()[order], X.drop(columns=PERIOD).iloc[order], y[order]
    early, late = np.array_split(np.unique(periods), 2)
    batches = {int(p): (X[periods == p], y[periods == p]) for p in late}
    usable = {p: batch for p, batch in batches.items() if 0 < batch[1].mean() < 1}
    return Timeline(case, X[np.isin(periods, early) & (y == 0)], usable)


def timelines(dataset: Dataset, seed: int) -> list[Timeline]:
    """The AnoShift protocol: train on the first half of the periods, test on each of the rest."""
    rng = np.random.default_rng(seed)
    if dataset.name != "gas_drift":
        y = (dataset.y != "normal").astype(int) if dataset.name == "nsl_kdd" else dataset.y
        return [_timeline("all", dataset.X, y, rng)]
    cases, period = [], dataset.X[PERIOD].to_numpy()
    for gas in np.unique(dataset.y):  # each gas in turn is the anomaly, thinned out
        keep = dataset.y != gas
        for p in np.unique(period):
            n_anomalies = round(GAS_ANOMALY_SHARE * np.sum((period == p) & keep))
            keep[rng.permutation(np.flatnonzero((period == p) & ~keep))[:n_anomalies]] = True
        y = (dataset.y[keep] == gas).astype(int)
        cases.append(_timeline(f"gas {gas}", dataset.X[keep], y, rng))
    return cases
