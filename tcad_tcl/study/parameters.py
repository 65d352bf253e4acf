"""A notebook's parameters, checked in one place. papermill hands most of them over as text."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any, Self

from ..core.limits import check_option
from . import data
from .published import PROFILES

N_SEEDS = 3


def check_names(namespace: Mapping[str, Any]) -> None:
    """papermill only warns of a misspelt parameter, and then runs on the default."""
    history = namespace.get("In", [])
    for defaults, cell in zip(history, history[1:], strict=False):
        if cell.startswith("# Parameters\n"):  # papermill puts this one after the defaults
            valid, given = (re.findall(r"^(\w+) = ", code, re.M) for code in (defaults, cell))
            for name in given:
                check_option("A parameter's name", name, valid)


def as_list(value: Any) -> list[str]:
    """From a list, or from text such as "wine glass" or "[1, 2]"."""
    return list(dict.fromkeys(re.findall(r"[^\s,'\"\[\]()]+", "" if value is None else str(value))))


def as_names(value: Any) -> list[str]:
    """Like `as_list`, for names that may hold spaces. Commas separate them."""
    names = value.strip("[]").split(",") if isinstance(value, str) else value or []
    return [stripped for name in names if (stripped := str(name).strip(" '\""))]


def as_numbers(value: Any, kind: type = float) -> list[Any]:
    try:
        return list(dict.fromkeys(map(kind, as_list(value))))
    except ValueError:
        wanted = "whole numbers" if kind is int else "numbers"
        raise ValueError(f'Expected {wanted}, as in "0 1"; got {value!r}.') from None


@dataclass(frozen=True)
class Run:
    profile: str
    datasets: list[str]
    seeds: list[int]
    recompute: bool
    is_comparable: bool  # with the paper: on its datasets, and all of them

    @classmethod
    def from_parameters(
        cls, given: Mapping[str, Any], paper: Collection[str], quick: Collection[str]
    ) -> Self:
        """`paper` and `quick` are the datasets that each profile runs on by default."""
        check_names(given)
        profile, recompute = given["profile"], str(given["recompute"]).lower()
        check_option("profile", profile, PROFILES)
        check_option("recompute", recompute, ("true", "false"))
        tasks = {data.ENTRIES[name].task for name in paper}
        valid = [
            name
            for name, entry in data.ENTRIES.items()
            if entry.task in tasks and (name in data.BUNDLED) == (profile == "quick")
        ]
        datasets = as_list(given["datasets"]) or list(paper if profile == "paper" else quick)
        for name in datasets:
            check_option("Each of datasets", name, valid)
        seeds = as_numbers(given["seeds"], int) or list(range(N_SEEDS if profile == "paper" else 1))
        return cls(profile, datasets, seeds, recompute == "true", set(datasets) == set(paper))

    @property
    def is_quick(self) -> bool:
        return self.profile == "quick"

    def saving(self, name: str) -> dict[str, Any]:
        """The options that honour `recompute` and name the result file."""
        return {"recompute": self.recompute, "save_as": name}
