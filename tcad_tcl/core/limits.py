"""The sizes past which input is refused, and the checks on settings."""

from collections.abc import Collection
from numbers import Integral, Real

MAX_ROWS = 20_000_000
MAX_COLUMNS = 10_000
MAX_CELLS = 1_000_000_000
MAX_CATEGORIES = 200_000
MAX_CLASSES = 1_000
MAX_QUESTIONS = 1_000  # at a time
MAX_MASKED_COLUMNS = 2_500  # mask networks grow with the square of the width
MAX_FILE_BYTES = 8 * 2**30
MAX_LISTED = 60  # options in one message


def check_limit(count: int, limit: int, what: str) -> None:
    if count > limit:
        raise ValueError(f"{count:,} {what} is past the limit of {limit:,}.")


def check_shape(n_rows: int, n_columns: int) -> None:
    check_limit(n_rows, MAX_ROWS, "rows")
    check_limit(n_columns, MAX_COLUMNS, "columns")
    check_limit(n_rows * n_columns, MAX_CELLS, "cells")


def check_option(name: str, value: object, valid: Collection[object]) -> None:
    if value not in list(valid):
        listed = ", ".join(map(repr, list(valid)[:MAX_LISTED]))
        more = f" or {len(valid) - MAX_LISTED} more" if len(valid) > MAX_LISTED else ""
        raise ValueError(f"{name} must be one of {listed}{more}; got {value!r}.")


def check_share(name: str, value: object, *, zero: bool = False) -> None:
    if not isinstance(value, Real) or not (0 < float(value) < 1 or (zero and value == 0)):
        raise ValueError(f"{name} must be a share between 0 and 1; got {value!r}.")


def check_count(name: str, value: object, least: int = 1) -> None:
    if not isinstance(value, Integral) or int(value) < least:
        raise ValueError(f"{name} must be a whole number, at least {least}; got {value!r}.")
