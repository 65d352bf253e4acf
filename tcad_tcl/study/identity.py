"""What an estimator is, as JSON: its class, settings and version. The JSON rebuilds it."""

import copy
import inspect
import json
from contextlib import suppress
from pkgutil import resolve_name
from typing import Any

import numpy as np

PACKAGES = ("tcad_tcl", "sklearn", "pyod", "xgboost", "lightgbm", "catboost")
UNVERSIONED = "unversioned"  # of code from anywhere else, which may have changed since it last ran


def to_json(value: Any) -> str:
    return json.dumps(value, sort_keys=True, separators=(",", ":"))


def is_versioned(description: Any) -> bool:
    return f'"version":"{UNVERSIONED}"' not in to_json(description)


def _package(code: Any) -> str:
    return getattr(code, "__module__", "").partition(".")[0]


def _defaults(kind: type) -> dict[str, Any]:
    with suppress(TypeError):  # unless it has required arguments
        return kind().get_params(deep=False)
    return {name: p.default for name, p in inspect.signature(kind).parameters.items()}


def _settings(estimator: Any) -> dict[str, Any]:
    """All of our own settings, so that a changed default is a changed estimator.

    Of a library's, those that were changed, so that a release which adds one changes nothing.
    """
    if not hasattr(estimator, "get_params"):
        return describe(getattr(estimator, "__dict__", {}))
    kind, given = type(estimator), estimator.get_params(deep=False)
    if _package(kind) not in PACKAGES:
        return describe(given)
    defaults = _defaults(kind)
    if _package(inspect.getattr_static(kind, "__init__")) == "tcad_tcl":
        for name, value in given.items():
            if isinstance(defaults.get(name), float) and isinstance(value, int):
                given[name] = float(value)  # a rate of 0 is a rate of 0.0
        return describe(given)
    return {
        name: describe(value)
        for name, value in given.items()
        if name not in defaults or to_json(describe(value)) != to_json(describe(defaults[name]))
    }


def describe(value: Any) -> Any:
    """An estimator, or one of its settings, as data that JSON can hold."""
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, bool | int | float | str | None):
        return value
    if isinstance(value, list | tuple):
        return [describe(item) for item in value]
    if isinstance(value, dict) and all(isinstance(key, str) for key in value):
        return {key: describe(item) for key, item in value.items()}
    kind = value if isinstance(value, type) else type(value)
    path = f"{kind.__module__.partition('._')[0]}.{kind.__qualname__}"  # without private modules
    is_known = _package(kind) in PACKAGES and (kind is value or hasattr(value, "get_params"))
    named = {"class": path, "version": getattr(kind, "version", 1) if is_known else UNVERSIONED}
    is_estimator = kind is not value and hasattr(value, "fit")
    return named | {"settings": _settings(value)} if is_estimator else named


def rebuild(description: Any) -> Any:
    """The inverse of `describe`."""
    if isinstance(description, list):
        return [rebuild(item) for item in description]
    if not isinstance(description, dict):
        return description
    if "class" not in description:
        return {key: rebuild(item) for key, item in description.items()}
    if description["class"].partition(".")[0] not in PACKAGES:
        raise ValueError(f"{description['class']} is from none of {', '.join(PACKAGES)}.")
    kind = resolve_name(description["class"])
    if "settings" not in description:
        return kind
    settings, defaults = rebuild(description["settings"]), _defaults(kind)
    for name, value in settings.items():
        if isinstance(value, list) and isinstance(defaults.get(name), tuple):
            settings[name] = tuple(value)
    return kind(**settings)


def prepared(estimator: Any, seed: int) -> Any:
    """A copy in which every `random_state` is the seed, and which will score unseen rows."""
    estimator = copy.deepcopy(estimator)
    if not hasattr(estimator, "get_params"):
        if hasattr(estimator, "random_state"):
            estimator.random_state = seed
        return estimator
    for part in [estimator, *estimator.get_params(deep=True).values()]:
        if hasattr(part, "set_params") and not isinstance(part, type):
            given = part.get_params(deep=False)
            names = {*given, *inspect.signature(type(part)).parameters}
            seed_name = "random_seed" if "random_seed" in given else "random_state"  # CatBoost's
            changes = {seed_name: seed, "novelty": True}  # the second is LocalOutlierFactor's
            part.set_params(**{name: changes[name] for name in changes.keys() & names})
    return estimator
