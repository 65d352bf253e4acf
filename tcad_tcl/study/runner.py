"""Finds each cell's rows: among the published ones, among the reader's, or by running it."""

import os
import warnings
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import lru_cache
from itertools import product
from numbers import Integral
from typing import Any

import pandas as pd
from joblib import Parallel, delayed, parallel_config
from tqdm import tqdm

from . import data, store
from .cells import Cell, Label, Protocol, Row, fit_key
from .identity import prepared
from .jobs import execute


@contextmanager
def _backend(n_jobs: int | None) -> Iterator[None]:
    if scheduler := os.environ.get("TCAD_TCL_SCHEDULER"):
        from distributed import Client

        with Client(scheduler), parallel_config(backend="dask", n_jobs=-1):
            yield
    else:
        with parallel_config(n_jobs=n_jobs or int(os.environ.get("TCAD_TCL_JOBS", -1))):
            yield


def _numbered(number: int, job: list[Cell], dataset: data.Dataset) -> tuple[int, list[list[Row]]]:
    return number, execute(job, dataset)


def _computed(
    cells: Iterable[Cell], name: str, n_jobs: int | None
) -> Iterator[dict[Cell, list[Row]]]:
    """Each job's rows, as it ends. Only this process reads datasets, so workers need no disk."""
    sharing: dict[object, list[Cell]] = defaultdict(list)
    for cell in cells:
        fit = cell.dataset, cell.seed, fit_key(cell.estimator)
        sharing[fit].append(cell)
    if not (jobs := list(sharing.values())):
        return
    for dataset in {job[0].dataset for job in jobs}:
        dataset.fetch()  # a missing file should stop the run now, not an hour in
    load = lru_cache(maxsize=1)(data.Listing.load)
    calls = (delayed(_numbered)(n, job, load(job[0].dataset)) for n, job in enumerate(jobs))
    with _backend(1 if len(jobs) == 1 else n_jobs):
        # With nothing large held back in a batch, each finished job is written at once.
        parallel = Parallel(return_as="generator_unordered", batch_size=1, max_nbytes=None)
        for number, rows in tqdm(parallel(calls), name, len(jobs), unit="job", delay=2):
            yield dict(zip(jobs[number], rows, strict=True))


def _labelled(found: Iterable[tuple[Cell, list[Row]]]) -> list[Row]:
    return [row | cell.columns for cell, rows in found for row in rows]


def run(
    cells: Sequence[Cell], name: str, *, recompute: bool = False, n_jobs: int | None = None
) -> pd.DataFrame:
    """The rows of these cells. Those that have to be computed are saved under this name."""
    folder = store.own_folder([cell.dataset for cell in cells])
    known = store.finished_cells(folder) if folder else {}
    if not recompute:
        known |= store.finished_cells(store.RESULTS / "paper")
    missing = {cell.key: cell for cell in cells if cell.key not in known}
    for job in _computed(missing.values(), name, n_jobs):
        known |= {cell.key: rows for cell, rows in job.items()}
        storable = _labelled((cell, rows) for cell, rows in job.items() if cell.can_be_stored)
        if folder and storable:
            store.add(folder / f"{name}.csv", storable)
    return store.tidy(_labelled((cell, known[cell.key]) for cell in cells))


def _for_task(estimator: Any, task: str) -> Any:
    if not isinstance(estimator, tuple):
        return estimator
    classifier, regressor = estimator
    return regressor if task == "regression" else classifier


def measure(
    protocol: Protocol,
    methods: Mapping[Label, Any],
    datasets: data.Datasets,
    seeds: Iterable[int] = (0, 1, 2),
    *,
    task: data.Task = "detection",
    recompute: bool = False,
    save_as: str | None = None,
    n_jobs: int | None = None,
    **settings: Any,
) -> pd.DataFrame:
    """Run `protocol(dataset, seed, estimator, **settings)`, which returns a list of rows.

    Parameters
    ----------
    methods
        A label for each unfitted estimator. A pair as the label fills `method` and `variant`.
    datasets
        Names, or a mapping from a name to `(X, y)`.
    seeds
        Each draws a split, and replaces every `random_state` in the estimator.
    task
        What `y` is, in your own datasets.
    recompute
        Ignore the published rows.
    save_as
        The result file's name.
    n_jobs
        How many jobs run at once; by default `TCAD_TCL_JOBS`, or one a core.
    """
    listings, seeds = data.listings(datasets, task), list(dict.fromkeys(seeds))
    if not (isinstance(methods, Mapping) and methods):
        raise ValueError('methods must map labels to estimators, as in {"KNN": KNN()}.')
    if not seeds or not all(isinstance(seed, Integral) and seed >= 0 for seed in seeds):
        raise ValueError(f"seeds must be whole numbers, as in [0, 1]; got {seeds!r}.")
    cells = []
    for dataset, (label, method), seed in product(listings, methods.items(), map(int, seeds)):
        estimator = prepared(_for_task(method, dataset.task), seed)
        cells.append(Cell(label, estimator, protocol, settings, dataset, seed))
    name = save_as or getattr(protocol, "__name__", "function")
    rows = run(cells, name, recompute=recompute, n_jobs=n_jobs)
    if failures := store.failures(rows):
        warnings.warn(f"{len(failures)} of {len(cells)} cells failed. {failures[0]}", stacklevel=2)
    if save_as:
        store.record(save_as, rows)
    return rows
