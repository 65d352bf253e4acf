"""Progress bars on long work, for the interfaces that ask for them."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

from tqdm import tqdm

T = TypeVar("T")
_SHOWN = ContextVar("progress", default=False)


@contextmanager
def showing_progress() -> Iterator[None]:
    token = _SHOWN.set(True)
    try:
        yield
    finally:
        _SHOWN.reset(token)


def track(items: Iterable[T], label: str, total: int | None = None) -> Iterable[T]:
    return tqdm(items, label, total, leave=False, delay=1.5) if _SHOWN.get() else items
