"""Every dataset, by name."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Literal

import numpy as np
import pandas as pd

from ...core.limits import check_option
from . import bundled, readers
from .files import Source, locate, registry

Task = Literal["detection", "drift", "classification", "regression"]


@dataclass(frozen=True)
class Dataset:
    name: str
    task: Task
    X: pd.DataFrame
    y: np.ndarray


@dataclass(frozen=True)
class Entry:
    task: Task
    read: Callable[..., readers.Loaded]
    sources: tuple[Source, ...] = ()
    download: bool = True


def _pinned(prefix: str) -> tuple[Source, ...]:
    return tuple(source for path, source in registry().items() if path.startswith(prefix))


def _odds_folder(folder: str) -> dict[str, Entry]:
    def name(source: Source) -> str:
        return source.path.split("/")[1].rsplit(".", 1)[0].split("_")[-1].lower()

    entries = {name(s): Entry("detection", readers.odds, (s,)) for s in _pinned(folder)}
    return dict(sorted(entries.items()))


def _table(name: str, task: Task, read: Callable[..., readers.Loaded]) -> dict[str, Entry]:
    return {name: Entry(task, read, _pinned(f"prediction/{name}/"))}


def _rtdl(name: str, task: Task) -> Entry:
    url = f"https://data.pyg.org/datasets/tables/revisiting_data/{name}.zip"
    return Entry(task, readers.rtdl_archive, (Source(f"prediction/{name}.zip", None, url),))


_EPSILON = "https://www.csie.ntu.edu.tw/~cjlin/libsvmtools/datasets/binary/epsilon_normalized.bz2"
_ANOSHIFT = (
    "https://storage.googleapis.com/bitdefender_ml_artifacts/anoshift/Kyoto-2016_AnoShift.tar"
)

ANOMALY = _odds_folder("anomaly/")
DEVELOPMENT = _odds_folder("development/")
DRIFT = {
    "gas_drift": Entry("drift", readers.gas_drift, _pinned("drift/gas_drift/")),
    "nsl_kdd": Entry("drift", readers.nsl_kdd, _pinned("drift/nsl_kdd/")),
}
PREDICTION = {
    **_table("adult", "classification", partial(readers.parquet, target="income")),
    **_table("jannis_sample", "classification", readers.stacked_arrays),
    **_table("higgs_sample", "classification", readers.stacked_arrays),
    **_table("covtype_sample", "classification", readers.covtype_sample),
    **_table("california_housing", "regression", partial(readers.parquet, target="MedHouseVal")),
    **_table("year_sample", "regression", readers.target_first),
    **_table("yahoo_sample", "regression", readers.svmlight),
    **_table("microsoft_sample", "regression", readers.svmlight),
}
NOT_RUN = {
    "helena": _rtdl("helena", "classification"),
    "aloi": _rtdl("aloi", "classification"),
    "jannis": _rtdl("jannis", "classification"),
    "higgs": _rtdl("higgs_small", "classification"),
    "covtype": _rtdl("covtype", "classification"),
    "year": _rtdl("year", "regression"),
    "yahoo": _rtdl("yahoo", "regression"),
    "microsoft": _rtdl("microsoft", "regression"),
    "epsilon": Entry(
        "classification",
        readers.svmlight,
        (Source("prediction/epsilon_normalized.bz2", None, _EPSILON),),
    ),
    "anoshift": Entry(  # 8 GB, so it is never fetched unasked
        "drift",
        readers.anoshift,
        (Source("drift/Kyoto-2016_AnoShift.tar", None, _ANOSHIFT),),
        download=False,
    ),
}
BUNDLED_ANOMALY = {
    "wine_rare": Entry("detection", partial(bundled.with_rare_class, "wine", 2, 12)),
    "cancer_rare": Entry("detection", partial(bundled.with_rare_class, "breast_cancer", 0, 30)),
    "digits_rare": Entry("detection", partial(bundled.with_rare_class, "digits", 3, 25, 4)),
}
BUNDLED_DRIFT = {"digits_drift": Entry("drift", bundled.drifting_digits)}
BUNDLED_PREDICTION = {
    "breast_cancer": Entry("classification", partial(bundled.table, "breast_cancer")),
    "digits": Entry("classification", partial(bundled.table, "digits")),
    "diabetes": Entry("regression", partial(bundled.table, "diabetes")),
}
BUNDLED = BUNDLED_ANOMALY | BUNDLED_DRIFT | BUNDLED_PREDICTION
ENTRIES = ANOMALY | DEVELOPMENT | DRIFT | PREDICTION | NOT_RUN | BUNDLED


def fetch(name: str) -> list[Path]:
    check_option("dataset", name, ENTRIES)
    return [locate(source, download=ENTRIES[name].download) for source in ENTRIES[name].sources]


def load(name: str) -> Dataset:
    """A dataset; the classes of a classification task are numbered from 0."""
    paths, entry = fetch(name), ENTRIES[name]
    X, y = entry.read(*paths)
    if entry.task == "classification":
        y = np.unique(y, return_inverse=True)[1]
    return Dataset(name, entry.task, X, y)


def checksum(name: str) -> str:
    """A digest of the dataset's pinned checksums, which needs none of its files."""
    pins = [source.sha256 for source in ENTRIES[name].sources]
    if not pins or None in pins:
        return "unpinned" if pins else "bundled"
    return hashlib.sha256(str(pins).encode()).hexdigest()[:12]
