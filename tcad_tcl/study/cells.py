"""A cell: one estimator under one protocol, on one dataset with one seed."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeVar

from .data import Listing
from .identity import UNVERSIONED, describe, is_versioned, to_json

Row = dict[str, Any]
Protocol = Callable[..., list[Row]]
Label = str | tuple[str, str]  # a method, or a method and its variant
P = TypeVar("P", bound=Protocol)

LABELS = ["dataset", "method", "variant"]  # for people; they are no part of what a cell is
KEY = ["seed", "estimator", "settings", "version", "protocol", "data_checksum"]
VERSIONS: dict[Protocol, int] = {}


def versioned(version: int) -> Callable[[P], P]:
    """Let a protocol's rows be stored. Raise the number whenever its results change."""

    def register(protocol: P) -> P:
        VERSIONS[protocol] = version
        return protocol

    return register


def key_of(row: Row) -> tuple[str, ...]:
    return tuple(str(row[column]) for column in KEY)


def origin(estimator: Row | None, protocol: Row) -> Row:
    """The columns that hold a described estimator and protocol. Whole numbers have one spelling."""
    estimator = estimator or {"class": "none", "settings": {}, "version": 1}
    whole = {k: int(v) for k, v in protocol.items() if isinstance(v, float) and v.is_integer()}
    return {
        "estimator": estimator["class"],
        "settings": to_json(estimator.get("settings", {})),
        "version": str(estimator["version"]),
        "protocol": to_json(protocol | whole),
    }


def fit_key(estimator: Any) -> str:
    """The same for estimators that differ only after fitting."""
    description = describe(estimator)
    if estimator is None or not is_versioned(description):
        return str(id(estimator))
    for name in getattr(estimator, "used_after_fit", ()):
        del description["settings"][name]
    return json.dumps(description)


@dataclass(frozen=True, eq=False)
class Cell:
    label: Label
    estimator: Any
    protocol: Protocol
    settings: Row  # the protocol's
    dataset: Listing
    seed: int

    @cached_property
    def _description(self) -> tuple[Row | None, Row]:
        name = getattr(self.protocol, "__name__", "function")
        named = {"name": name, "version": VERSIONS.get(self.protocol, UNVERSIONED)}
        return describe(self.estimator), describe(self.settings) | named

    @cached_property
    def can_be_stored(self) -> bool:
        return is_versioned(self._description)

    @cached_property
    def columns(self) -> Row:
        """What each of its rows says about it."""
        label = self.label if isinstance(self.label, tuple) else (self.label,)
        names = dict(zip(LABELS, map(str, [self.dataset.name, *label]), strict=False))
        plain = {k: v for k, v in self.settings.items() if isinstance(v, str | int | float)}
        identity = origin(*self._description) | {"data_checksum": self.dataset.checksum}
        return names | {"seed": self.seed} | plain | identity

    @cached_property
    def key(self) -> tuple[str, ...]:
        """Equal for cells that must give equal rows."""
        return key_of(self.columns) if self.can_be_stored else (str(id(self)),)
