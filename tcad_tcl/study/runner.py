"""Runs the jobs that have no stored rows: locally, or on a Dask cluster."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path

import pandas as pd
from joblib import Parallel, delayed, parallel_config
from tqdm import tqdm

from . import data, store
from .jobs import Job, execute


@contextmanager
def _backend(n_jobs: int | None, scheduler: str | None) -> Iterator[None]:
    if scheduler := scheduler or os.environ.get("TCAD_TCL_SCHEDULER"):
        from distributed import Client

        with Client(scheduler), parallel_config(backend="dask", n_jobs=-1):
            yield
    else:
        with parallel_config(n_jobs=n_jobs or int(os.environ.get("TCAD_TCL_JOBS", -1))):
            yield


def stored(jobs: Sequence[Job], path: Path) -> pd.DataFrame:
    """The rows in a file that these very jobs produced."""
    rows = store.read(path)
    return rows[store.keys(rows).isin([job.key for job in jobs])]


def without(jobs: Sequence[Job], rows: pd.DataFrame) -> list[Job]:
    done = set(store.keys(rows))
    return [job for job in jobs if job.key not in done]


def run(
    jobs: Sequence[Job], path: Path, *, n_jobs: int | None = None, scheduler: str | None = None
) -> pd.DataFrame:
    """Compute what `path` lacks, retrying failures, and return the rows of all the jobs.

    Only this process reads datasets and writes rows, so workers need no shared disk.
    """
    if todo := without(jobs, stored(jobs, path).query("status == 'ok'")):
        load = lru_cache(maxsize=1)(data.load)
        for name in dict.fromkeys(job.dataset for job in todo):
            data.fetch(name)  # a missing file should stop the run now, not an hour in
        with _backend(n_jobs, scheduler):
            # With nothing large held back in a batch, each finished job is written at once.
            parallel = Parallel(return_as="generator_unordered", batch_size=1, max_nbytes=None)
            finished = parallel(delayed(execute)(job, load(job.dataset)) for job in todo)
            for rows in tqdm(finished, total=len(todo), desc=path.stem, unit="job", mininterval=1):
                store.write(path, rows)
    return stored(jobs, path)
