"""Every dataset, by name."""

import hashlib
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any, Literal

import joblib
import numpy as np
import pandas as pd

from ...core.limits import check_option
from ...core.table import Table, as_frame
from ...core.targets import anomaly_target, class_target, looks_continuous, numeric_target
from . import bundled, natural, readers
from .files import Source, locate, registry

# "prediction" is a classification or a regression, as the target suggests.
Task = Literal["detection", "drift", "classification", "regression", "prediction"]
Datasets = Iterable[str] | Mapping[str, tuple[Table, Any]]

# From the TCL paper's Table 1.
OOD_SETTINGS = {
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


@dataclass(frozen=True)
class Dataset:
    name: str
    task: Task
    X: pd.DataFrame
    y: np.ndarray  # classes are numbered from 0
    checksum: str = ""
    ood: dict[str, Any] = field(default_factory=dict)  # settings for `ood_split`
    is_array: bool = False
    is_shifted: np.ndarray | None = None  # the test rows, if the dataset has a shift of its own

    def as_given(self, rows: pd.DataFrame) -> Table:
        """An estimator gets an array if the dataset was one."""
        return rows.to_numpy() if self.is_array else rows

    def take(self, positions: np.ndarray) -> Table:
        return self.as_given(self.X.iloc[positions])


@dataclass(frozen=True, eq=False)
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
CORPUS = {
    Path(source.path).stem: Entry("detection", readers.oddbench, (source,))
    for source in _pinned("corpus/")
}
SET_ASIDE = sorted(CORPUS)[::3]  # no choice or training may use these
DESIGN = sorted(CORPUS.keys() - SET_ASIDE)
DRIFT = {
    "gas_drift": Entry("drift", readers.gas_drift, _pinned("drift/gas_drift/")),
    "nsl_kdd": Entry("drift", readers.nsl_kdd, _pinned("drift/nsl_kdd/")),
}
NATURAL_DRIFT = DRIFT | {
    read.__name__: Entry("drift", read, _pinned(f"natural/{read.__name__}/"))
    for read in (readers.water, readers.creditcard, readers.ozone)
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
NATURAL_SHIFT = {
    "bike": Entry("regression", natural.bike, _pinned("natural/bike/")),
    "houses_large": Entry("regression", natural.large_houses, _pinned("natural/houses/")),
    "houses_north": Entry("regression", natural.northern_houses, _pinned("natural/houses/")),
    "hotels": Entry("classification", natural.hotels, _pinned("natural/hotels/")),
    "bank": Entry("classification", natural.bank, _pinned("natural/bank/")),
    "heart": Entry("classification", natural.heart, _pinned("natural/heart/")),
    "gases": Entry("classification", natural.gases, _pinned("drift/gas_drift/")),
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
BUNDLED_SHIFT = {
    "diabetes_heavy": Entry("regression", partial(natural.top_of_bundled, "diabetes", 2)),
    "cancer_rough": Entry("classification", partial(natural.top_of_bundled, "breast_cancer", 1)),
}
BUNDLED = BUNDLED_ANOMALY | BUNDLED_DRIFT | BUNDLED_PREDICTION | BUNDLED_SHIFT
ENTRIES = (
    ANOMALY | DEVELOPMENT | NATURAL_DRIFT | PREDICTION | NATURAL_SHIFT | NOT_RUN | BUNDLED | CORPUS
)


@dataclass(frozen=True)
class Listing:
    """What is known of a dataset without its files, which the published rows do not need."""

    name: str
    entry: Entry
    checksum: str

    @property
    def task(self) -> Task:
        return self.entry.task

    @property
    def is_own(self) -> bool:
        return self.entry is not ENTRIES.get(self.name)

    def fetch(self) -> list[Path]:
        return [locate(source, download=self.entry.download) for source in self.entry.sources]

    def load(self) -> Dataset:
        X, y = self.entry.read(*self.fetch())
        if self.task == "classification":
            y = np.unique(y, return_inverse=True)[1]
        ood = {} if self.is_own else OOD_SETTINGS.get(self.name.removesuffix("_sample"), {})
        is_array = not isinstance(X, pd.DataFrame)
        has_shift = not (self.is_own or is_array) and natural.SHIFTED in X
        is_shifted = X.pop(natural.SHIFTED).to_numpy() if has_shift else None
        return Dataset(
            self.name, self.task, as_frame(X), y, self.checksum, ood, is_array, is_shifted
        )


def _named(name: str) -> Listing:
    check_option("Each of datasets", name, ENTRIES)
    pins = [source.sha256 for source in ENTRIES[name].sources]
    checksum = hashlib.sha256(str(pins).encode()).hexdigest()[:12]
    if name in NATURAL_SHIFT:  # one file may hold several tasks
        checksum += f" {name}"
    if not pins or None in pins:
        checksum = f"{'unpinned' if pins else 'bundled'} {name}"
    return Listing(name, ENTRIES[name], checksum)


def _own(name: str, X: Table, y: Any, task: Task) -> Listing:
    n_rows = len(as_frame(X))
    if task == "prediction":
        task = "regression" if looks_continuous(pd.Series(np.ravel(y))) else "classification"
    if task == "classification":
        y = class_target(y, n_rows)[1]
    else:
        y = (numeric_target if task == "regression" else anomaly_target)(y, n_rows)
    cells = pd.util.hash_pandas_object(as_frame(X), index=False).to_numpy()
    layout = type(X).__name__, [f"{c!r} {kind}" for c, kind in as_frame(X).dtypes.items()]
    checksum = joblib.hash([cells, layout, y, task])[:12]
    return Listing(str(name), Entry(task, lambda: (X, y)), checksum)


def listings(datasets: Datasets, task: Task = "detection") -> list[Listing]:
    """From names, or from a mapping of names to a reader's own `(X, y)` for this task."""
    if isinstance(datasets, Mapping):
        found = [_own(name, X, y, task) for name, (X, y) in datasets.items()]
    else:
        found = list(
            map(_named, [datasets] if isinstance(datasets, str) else dict.fromkeys(datasets))
        )
    if not found:
        raise ValueError("datasets is empty.")
    return found


def load(name: str) -> Dataset:
    return _named(name).load()
