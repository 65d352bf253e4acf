"""The committed experiments: rebuilt from their own rows, and renewed from the notebooks."""

import gzip
import json
import os
import re
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from ..core.limits import check_option
from . import data, protocols, store
from .cells import Cell, Label, Row
from .identity import prepared, rebuild

PROFILES = ("paper", "quick")
MAX_PLAIN_BYTES = 750_000  # a larger file is compressed, to keep `results/` under 10 MB
SOURCES = ("main_results", "prediction_results")  # other notebooks borrow their estimators


def experiments(profile: str) -> list[str]:
    check_option("profile", profile, PROFILES)
    return sorted(store.files_in(store.RESULTS / profile))


def committed(experiment: str, profile: str) -> list[Row]:
    check_option("The experiment", experiment, experiments(profile))
    return store.read(store.files_in(store.RESULTS / profile)[experiment])


def estimator_of(row: Row) -> Any:
    """The estimator that made a result row, unfitted."""
    if row["estimator"] == "none":
        return None
    return rebuild({"class": row["estimator"], "settings": json.loads(row["settings"])})


def _label(row: Row) -> Label:
    return (row["method"], row["variant"]) if "variant" in row else row["method"]


def published_methods(experiment: str, profile: str = "paper") -> dict[Label, Any]:
    """An experiment's estimators, by label. A predictor is a pair: classifier and regressor."""
    rows: dict[Label, dict[str, Row]] = {}
    for row in committed(experiment, profile):
        rows.setdefault(_label(row), {})[data.ENTRIES[row["dataset"]].task] = row
    methods = {}
    for label, by_task in rows.items():
        estimators = tuple(estimator_of(by_task[task]) for task in sorted(by_task))
        methods[label] = estimators if len(estimators) == 2 else estimators[0]
    return methods


def replayed(rows: list[Row], datasets: Sequence[str], seeds: Sequence[int]) -> list[Cell]:
    """The cells behind these rows; or, if they are given, the same on other datasets or seeds."""
    places = {}
    for row in rows:
        alike = [d for d in datasets if data.ENTRIES[d].task == data.ENTRIES[row["dataset"]].task]
        for dataset in alike if datasets else [row["dataset"]]:
            for seed in seeds or [row["seed"]]:
                places[dataset, _label(row), row["protocol"], seed] = row
    cells = []
    for (dataset, label, _, seed), row in places.items():
        settings = json.loads(row["protocol"])
        protocol = getattr(protocols, settings.pop("name"))
        del settings["version"]
        estimator, (listing,) = prepared(estimator_of(row), seed), data.listings([dataset])
        cells.append(Cell(label, estimator, protocol, settings, listing, seed))
    return cells


def _commit(path: Path, folder: Path) -> None:
    if earlier := store.files_in(folder).get(path.stem):
        earlier.unlink()
    content = path.read_bytes()
    if len(content) > MAX_PLAIN_BYTES:
        (folder / f"{path.name}.gz").write_bytes(gzip.compress(content, mtime=0))
    else:
        (folder / path.name).write_bytes(content)


def publish(profile: str, names: Sequence[str], recompute: bool = False) -> None:
    """Run the notebooks of these experiments, or all, and commit the rows that they ask for."""
    import papermill  # of the `book` extra

    texts = {path: path.read_text() for path in store.RESULTS.parent.glob("notebooks/*.ipynb")}
    homes = {name: path for path in texts for name in re.findall(r'saving\(\\"(\w+)', texts[path])}
    for name in names:
        check_option("Each experiment", name, sorted(homes))
    notebooks = {homes[name] for name in names or homes}
    for notebook in sorted(notebooks, key=lambda path: (path.stem not in SOURCES, path)):
        with TemporaryDirectory() as folder:
            os.environ["TCAD_TCL_RECORD"] = folder  # the kernel inherits it
            papermill.execute_notebook(notebook, None, {"profile": profile, "recompute": recompute})
            for path in Path(folder).glob("*.csv"):
                if failures := store.failures(store.tidy(store.read(path))):
                    raise ValueError(f"{path.stem} is not published, since {failures[0]}")
                _commit(path, store.RESULTS / profile)
