"""A job: the cells that share a fit, run on one thread. It is pure, and writes nothing."""

import copy
import platform
import threading
import time
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

import joblib
import numpy as np
import torch
from sklearn.base import clone
from threadpoolctl import threadpool_limits

from ..core.runtime import seeded
from .cells import Cell, Row, fit_key
from .data import Dataset

_ONE_AT_A_TIME = threading.RLock()
_FITS: dict[tuple[str, str], tuple[Any, float]] = {}  # of the job that is running


@cache
def environment() -> Row:
    names = ["torch", "numpy", "scikit-learn", "pyod", "lightgbm", "catboost"]
    libraries = {name: version(name) for name in names}
    libraries["xgboost"] = version("xgboost-cpu" if platform.system() == "Linux" else "xgboost")
    processor = platform.processor()
    if (info := Path("/proc/cpuinfo")).exists():
        processor = info.read_text().partition("model name")[2].partition("\n")[0].strip("\t: ")
    instructions = torch.backends.cpu.get_cpu_capability()
    return {
        "libraries": " ".join(f"{name}={number}" for name, number in libraries.items()),
        "hardware": f"{processor} {platform.machine()} {instructions}".strip(),
    }


@contextmanager
def controlled(seed: int) -> Iterator[None]:
    """One thread and seeded global generators, which some baselines' libraries draw from."""
    # Left to itself, a library's own joblib call would go back to the cluster, and wait.
    sequential = joblib.parallel_config(backend="sequential")
    with sequential, _ONE_AT_A_TIME, threadpool_limits(1), seeded(seed):
        threads, state = torch.get_num_threads(), np.random.get_state()
        try:
            torch.set_num_threads(1)
            np.random.seed(seed)
            yield
        finally:
            torch.set_num_threads(threads)
            np.random.set_state(state)


def fitted(detector: Any, train: Any) -> tuple[Any, float]:
    """A fitted copy, and the processor seconds that the fit took. Copy it before adapting it."""
    key = fit_key(detector), joblib.hash(train)
    if key not in _FITS:
        start = time.process_time()
        model = clone(detector, safe=False)  # built afresh, since some seed their weights then
        model.fit(train)
        _FITS[key] = model, time.process_time() - start
    model, seconds = _FITS[key]
    if names := getattr(detector, "used_after_fit", ()):
        model = copy.copy(model).set_params(**{name: getattr(detector, name) for name in names})
    return model, seconds


def _run(cell: Cell, dataset: Dataset) -> list[Row]:
    # A library's warnings, repeated for every cell, would bury the results. A reader's are shown.
    action: Any = "ignore" if cell.can_be_stored else None
    with controlled(cell.seed), warnings.catch_warnings(action=action):
        start = time.process_time()
        try:
            rows = cell.protocol(dataset, cell.seed, cell.estimator, **cell.settings)
            status = "ok"
        except Exception as error:
            rows, status = [{}], f"failed: {type(error).__name__}: {error}"[:200].splitlines()[0]
        how = {"status": status, "job_seconds": time.process_time() - start}
    return [row | how | {"n_rows": len(dataset.y)} | environment() for row in rows]


def execute(job: Sequence[Cell], dataset: Dataset) -> list[list[Row]]:
    """The rows of each cell. A failure is a row that says so."""
    with _ONE_AT_A_TIME:
        try:
            return [_run(cell, dataset) for cell in job]
        finally:
            _FITS.clear()
