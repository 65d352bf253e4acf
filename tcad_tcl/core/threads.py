"""Runs jobs side by side. Each gains more from a thread of its own than from sharing them all."""

import math
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager
from functools import cache, partial

import numpy as np
from threadpoolctl import ThreadpoolController

from .progress import track

CHUNK_CELLS = 2**20  # bounds the working memory, whatever the number of rows
CHUNK_ROWS = 256, 8_192  # enough to repay a call, and few enough to share out among threads


@cache
def _pools() -> ThreadpoolController:
    return ThreadpoolController()


def allowed_threads() -> int:
    """OpenMP's number, so that `OMP_NUM_THREADS` and joblib's workers limit us too."""
    pools = _pools().select(user_api="openmp").info()
    return min((pool["num_threads"] for pool in pools), default=1)


def on_one_thread() -> AbstractContextManager[object]:
    """Limits OpenMP in the calling thread alone, for work too brief to repay waking the others."""
    return _pools().select(user_api="openmp").limit(limits=1)


def side_by_side[T](jobs: Sequence[Callable[[], T]], label: str) -> list[T]:
    # BLAS has one limit for the whole process, but OpenMP has one for each thread.
    pool = ThreadPoolExecutor(allowed_threads(), initializer=on_one_thread)
    with _pools().limit(limits=1):
        try:
            started = [pool.submit(job) for job in jobs]
            return [job.result() for job in track(started, label)]
        finally:
            pool.shutdown(cancel_futures=True)  # so that Ctrl-C need not wait for them all


def by_chunks(
    work: Callable[[slice], Sequence[np.ndarray]],
    matrix: np.ndarray,
    label: str,
    min_width: int = 1,
) -> list[np.ndarray]:
    """Each of the arrays that `work` makes of a slice of the rows, for all of the rows.

    `min_width` is for work that makes this many values of even a narrow row.
    """
    most_rows = np.clip(CHUNK_CELLS // max(matrix.shape[1], min_width), *CHUNK_ROWS)
    size = math.ceil(len(matrix) / math.ceil(len(matrix) / most_rows))
    jobs = [partial(work, slice(start, start + size)) for start in range(0, len(matrix), size)]
    parts = side_by_side(jobs, label) if len(jobs) > 1 else [jobs[0]()]
    return [np.concatenate(arrays) for arrays in zip(*parts, strict=True)]
