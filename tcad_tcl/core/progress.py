"""Progress bars on long work, for the interfaces that ask for them."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from tqdm import tqdm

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
