"""Progress bars on long work, for the interfaces that ask for them."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

import numpy as np
from tqdm import tqdm

CHUNK_CELLS = 2**20  # bounds the working memory, whatever the number of rows
_SHOWN = ContextVar("progress", default=False)


@contextmanager
def showing_progress() -> Iterator[None]:
    token = _SHOWN.set(True)
    try:
        yield
    finally:
        _SHOWN.reset(token)


def track[T](items: Iterable[T], label: str, total: int | None = None) -> Iterable[T]:
    """`disable=None` draws the bar only on a terminal, so that a log stays readable."""
    return (
        tqdm(items, label, total, leave=False, delay=1.5, disable=None) if _SHOWN.get() else items
    )


def chunks(matrix: np.ndarray, label: str, min_width: int = 1) -> Iterable[slice]:
    """`min_width` is for work that makes this many values of a row, however narrow it is."""
    size = max(256, CHUNK_CELLS // max(matrix.shape[1], min_width))
    return track([slice(start, start + size) for start in range(0, len(matrix), size)], label)
