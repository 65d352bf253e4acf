"""Runs jobs side by side. Each gains more from a thread of its own than from sharing them all."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial

import numpy as np
from threadpoolctl import ThreadpoolController

from .progress import slices, track


@cache
def _pools() -> ThreadpoolController:
    return ThreadpoolController()


def allowed_threads() -> int:
    """OpenMP's number, so that `OMP_NUM_THREADS` and joblib's workers limit us too."""
    pools = _pools().select(user_api="openmp").info()
    return min((pool["num_threads"] for pool in pools), default=1)


def side_by_side[T](jobs: Sequence[Callable[[], T]], label: str) -> list[T]:
    one_thread = partial(_pools().limit, limits=1)
    # BLAS has one limit for the whole process, but OpenMP has one for each thread.
    pool = ThreadPoolExecutor(allowed_threads(), initializer=partial(one_thread, user_api="openmp"))
    with one_thread():
        try:
            started = [pool.submit(job) for job in jobs]
            return [job.result() for job in track(started, label)]
        finally:
            pool.shutdown(cancel_futures=True)  # so that Ctrl-C need not wait for them all


def by_chunks(
    work: Callable[[slice], tuple[np.ndarray, ...]], matrix: np.ndarray, label: str
) -> list[np.ndarray]:
    """Each of the arrays that `work` makes of a slice of the rows, for all of the rows."""
    jobs = [partial(work, chunk) for chunk in slices(matrix)]
    parts = side_by_side(jobs, label) if len(jobs) > 1 else [jobs[0]()]
    return [np.concatenate(arrays) for arrays in zip(*parts, strict=True)]
