"""A job: one method fitted once on one dataset with one seed, and the rows that it returns."""

import json
import platform
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np
import torch
from joblib import parallel_config
from threadpoolctl import threadpool_limits

from ..core.runtime import seeded
from . import data

Row = dict[str, Any]
KEY = ["dataset", "job", "seed", "settings", "version", "data_checksum"]
_ONE_AT_A_TIME = threading.Lock()


@dataclass(frozen=True)
class Method:
    """`run(dataset, seed, **settings)` returns rows. Raise `version` when its results change."""

    run: Callable[..., list[Row]]
    settings: dict[str, Any] = field(default_factory=dict)
    version: int = 1
    max_seeds: int | None = None


@dataclass(frozen=True)
class Job:
    dataset: str
    name: str
    seed: int
    method: Method

    @property
    def key(self) -> tuple[Any, ...]:
        """A stored row is reused only if its `KEY` columns hold these values."""
        settings = json.dumps(self.method.settings, sort_keys=True, separators=(",", ":"))
        checksum = data.checksum(self.dataset)
        return self.dataset, self.name, self.seed, settings, self.method.version, checksum


@cache
def environment() -> Row:
    names = ["torch", "numpy", "scikit-learn", "pyod", "lightgbm", "catboost"]
    libraries = {name: version(name) for name in names}
    libraries["xgboost"] = version("xgboost-cpu" if platform.system() == "Linux" else "xgboost")
    processor = platform.processor()
    if (info := Path("/proc/cpuinfo")).exists():
        processor = info.read_text().partition("model name")[2].partition("\n")[0].strip("\t: ")
    return {
        "libraries": " ".join(f"{name}={number}" for name, number in libraries.items()),
        "hardware": f"{processor} {platform.machine()}".strip(),
    }


@contextmanager
def controlled(seed: int) -> Iterator[None]:
    """One thread and seeded global generators, which some baselines' libraries draw from."""
    with _ONE_AT_A_TIME:
        threads, state = torch.get_num_threads(), np.random.get_state()
        try:
            # Left to itself, a library's own joblib call would go back to the cluster, and wait.
            with threadpool_limits(1), parallel_config(backend="sequential"), seeded(seed):
                torch.set_num_threads(1)
                np.random.seed(seed)
                yield
        finally:
            torch.set_num_threads(threads)
            np.random.set_state(state)


def execute(job: Job, dataset: data.Dataset) -> list[Row]:
    """Run a job. Seconds are processor time on one core. A failure is a row that says so."""
    with controlled(job.seed):
        start = time.process_time()
        try:
            rows, status = job.method.run(dataset, job.seed, **job.method.settings), "ok"
        except Exception as error:
            rows, status = [{}], f"failed: {type(error).__name__}: {error}"[:200].splitlines()[0]
        seconds = time.process_time() - start
    first = {"dataset": job.dataset, "method": job.name, "seed": job.seed}
    origin = dict(zip(KEY, job.key, strict=True)) | {"n_rows": len(dataset.y)} | environment()
    return [first | row | {"status": status, "job_seconds": seconds} | origin for row in rows]
