"""Progress bars on long work, for the interfaces that ask for them."""

import math
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

import numpy as np
from tqdm import tqdm

CHUNK_CELLS = 2**20  # bounds the working memory, whatever the number of rows
CHUNK_ROWS = 256, 8_192  # enough to repay a call, and few enough to share out among threads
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


def slices(matrix: np.ndarray, min_width: int = 1) -> list[slice]:
    """Equal chunks. `min_width` is for work that makes this many values of even a narrow row."""
    most_rows = np.clip(CHUNK_CELLS // max(matrix.shape[1], min_width), *CHUNK_ROWS)
    size = math.ceil(len(matrix) / math.ceil(len(matrix) / most_rows))
    return [slice(start, start + size) for start in range(0, len(matrix), size)]


def chunks(matrix: np.ndarray, label: str, min_width: int = 1) -> Iterable[slice]:
    return track(slices(matrix, min_width), label)
