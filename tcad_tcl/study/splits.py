"""The training and test rows of the experiments."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from ..core.table import Table
from ..shift.clusters import cluster_split, column_split, random_split
from ..shift.ood import OODSplit, ood_split
from .data import Dataset
from .data.readers import PERIOD

SHIFTS = ("cluster", "column", "drift", "none", "time")
OPTIONS = ("drift_size", "max_rows", "max_train", "max_test", "batch_anomalies", "train_anomalies")
GAS_ANOMALY_SHARE = 0.05
# The settings of `ood_split` for each shift: the TCL paper's, and rows between the classes.
OOD_SHIFTS: dict[str, dict[str, Any]] = {
    "ood": {},
    "boundary": {"scaling": "standard", "tail_share": 0.1},
}
_OOD_SPLITS: dict[tuple[str, str], OODSplit] = {}


def take(X: Table, positions: np.ndarray) -> Table:
    return X.iloc[positions] if isinstance(X, pd.DataFrame) else X[positions]


@dataclass(frozen=True)
class Split:
    train: Table
    test: Table
    y: np.ndarray  # of the test rows: for metrics alone

    def head(self, n_train: int | None, n_test: int | None) -> Self:
        """A random sample, since the rows are shuffled."""
        return type(self)(self.train[:n_train], self.test[:n_test], self.y[:n_test])

    def with_batch_anomalies(self, share: float) -> Self:
        """Thins whichever kind of row is in excess."""
        normal, anomalies = np.flatnonzero(self.y == 0), np.flatnonzero(self.y == 1)
        odds = share / (1 - share)
        anomalies = anomalies[: max(2, round(odds * len(normal)))]
        kept = np.union1d(normal[: round(len(anomalies) / odds)], anomalies)
        return type(self)(self.train, take(self.test, kept), self.y[kept])

    def with_train_anomalies(self, share: float) -> Self:
        """Takes them from half of the batch's anomalies, which then leave the batch."""
        spare, anomalies = np.array_split(np.flatnonzero(self.y == 1), 2)
        train = self.train[: 9 * len(spare)]  # so that every share up to a tenth can be reached
        moved = take(self.test, spare[: round(share / (1 - share) * len(train))])
        stack = pd.concat if isinstance(train, pd.DataFrame) else np.vstack
        kept = np.union1d(np.flatnonzero(self.y == 0), anomalies)
        return type(self)(stack([train, moved]), take(self.test, kept), self.y[kept])


def split(dataset: Dataset, seed: int, shift: str = "cluster", drift_size: float = 1.0) -> Split:
    """A drift moves every test row alike, by about `drift_size` standard deviations a column."""
    choose = {"cluster": cluster_split, "column": column_split}.get(shift, random_split)
    train, test = choose(dataset.X, dataset.y, seed)
    batch = dataset.X.iloc[test]
    if shift == "drift":
        spread = dataset.X.iloc[train].select_dtypes("number").std()
        direction = np.random.default_rng(seed).normal(size=len(spread))
        batch[spread.index] = batch[spread.index] + drift_size * spread * direction
    return Split(dataset.take(train), dataset.as_given(batch), dataset.y[test])


def _cases(dataset: Dataset, rng: np.random.Generator) -> Iterator[tuple[str, Table, np.ndarray]]:
    """In `gas_drift`, each gas in turn is the anomaly, thinned out."""
    if dataset.name != "gas_drift":
        is_anomaly = dataset.y != ("normal" if dataset.name == "nsl_kdd" else 0)
        yield "all", dataset.X, is_anomaly.astype(int)
        return
    period = dataset.X[PERIOD].to_numpy()
    for gas in np.unique(dataset.y):
        keep = dataset.y != gas
        for p in np.unique(period):
            n_anomalies = round(GAS_ANOMALY_SHARE * np.sum((period == p) & keep))
            keep[rng.permutation(np.flatnonzero((period == p) & ~keep))[:n_anomalies]] = True
        yield f"gas {gas}", dataset.X[keep], (dataset.y[keep] == gas).astype(int)


def _over_time(dataset: Dataset, seed: int) -> Iterator[tuple[dict[str, object], Split]]:
    """The AnoShift protocol: train on the first half of the periods, test on each of the rest."""
    if PERIOD not in dataset.X:
        raise ValueError(f"A split in time needs a column named {PERIOD!r}.")
    rng = np.random.default_rng(seed)
    for case, X, y in _cases(dataset, rng):
        order = rng.permutation(len(y))
        periods, X, y = X[PERIOD].to_numpy()[order], X.drop(columns=PERIOD).iloc[order], y[order]
        early, late = np.array_split(np.unique(periods), 2)
        train = X[np.isin(periods, early) & (y == 0)]
        for period in late:
            now = periods == period
            if 0 < y[now].mean() < 1:
                yield {"case": case, "period": period}, Split(train, X[now], y[now])


def batches(
    dataset: Dataset,
    seed: int,
    shift: str = "cluster",
    *,
    drift_size: float = 1.0,
    max_rows: int | None = None,
    max_train: int | None = None,
    max_test: int | None = None,
    batch_anomalies: float | None = None,
    train_anomalies: float | None = None,
) -> Iterator[tuple[dict[str, object], Split]]:
    """Each test batch of a detection experiment, after the columns that tell it from the others."""
    is_timed = shift == "time"
    found = (
        _over_time(dataset, seed) if is_timed else [({}, split(dataset, seed, shift, drift_size))]
    )
    for where, parts in found:
        if max_rows is not None:
            share = min(1.0, max_rows / len(dataset.y))
            parts = parts.head(int(share * len(parts.train)), int(share * len(parts.y)))
        parts = parts.head(max_train, max_test)
        if batch_anomalies is not None:
            parts = parts.with_batch_anomalies(batch_anomalies)
        if train_anomalies is not None:
            parts = parts.with_train_anomalies(train_anomalies)
        yield where, parts


def find_ood(dataset: Dataset, shift: str = "ood") -> OODSplit:
    """One split a dataset, whatever the seed, so that all methods meet the same OOD rows."""
    key = dataset.checksum, shift
    if key not in _OOD_SPLITS:
        settings = dataset.ood | OOD_SHIFTS[shift]
        settings |= {"task": dataset.task, "random_state": 0}
        _OOD_SPLITS[key] = ood_split(dataset.X, dataset.y, **settings)
    return _OOD_SPLITS[key]


@dataclass(frozen=True)
class Parts:
    train: np.ndarray
    held_out: np.ndarray  # in distribution
    ood: np.ndarray


def ood_parts(dataset: Dataset, seed: int, shift: str = "ood") -> Parts:
    """A tenth of the in-distribution rows is held out; the split is the same for every seed."""
    if shift == "none":
        is_ood = np.random.default_rng(1).permutation(len(dataset.y)) % 10 == 0
    elif shift == "natural":
        if dataset.is_shifted is None:
            raise ValueError(f"{dataset.name} has no natural shift.")
        is_ood = dataset.is_shifted
    else:
        is_ood = find_ood(dataset, shift).is_ood
    inside = np.random.default_rng(0).permutation(np.flatnonzero(~is_ood))
    held_out, train = np.split(inside, [len(inside) // 10])
    return Parts(np.random.default_rng(seed).permutation(train), held_out, np.flatnonzero(is_ood))
