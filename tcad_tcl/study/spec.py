"""How the tables of detectors and predictors describe a method."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from .jobs import Method, Row


@dataclass(frozen=True)
class Spec:
    build: Callable[..., Any]
    settings: dict[str, Any]
    quick: dict[str, Any] = field(default_factory=dict)  # the small budget
    version: int = 1

    def method(
        self, run: Callable[..., list[Row]], name: str, profile: str, **extra: Any
    ) -> Method:
        """`run(name, dataset, seed, **settings)`, with this method's settings and version."""
        settings = self.settings | (self.quick if profile == "quick" else {}) | extra
        return Method(partial(run, name), settings, self.version)


def defaults(estimator: Any) -> dict[str, Any]:
    """Every setting that shapes a score, so that a changed default makes stored rows stale."""
    unused = ("random_state", "device", "contamination", "false_alarm_rate")
    return {name: value for name, value in estimator.get_params().items() if name not in unused}
