"""A notebook's parameters, checked in one place, and the result rows that they select."""

import os
import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Self

import pandas as pd

from ..core.limits import check_option
from . import data, runner, store
from .experiments import EXPERIMENTS, PROFILES
from .jobs import Job

NAMES = ("profile", "datasets", "seeds", "recompute")


def check_names(namespace: Mapping[str, Any], valid: Collection[str]) -> None:
    """papermill only warns of a misspelt parameter, and then runs on the default."""
    for name, value in namespace.items():
        is_plain = isinstance(value, str | int | float | list | dict | None)
        if is_plain and not name.startswith("_") and name not in ("In", "Out"):
            check_option("A parameter's name", name, valid)


def as_list(value: Any) -> list[str]:
    """`-p seeds '[1, 2]'` arrives as text."""
    return list(dict.fromkeys(re.findall(r"[^\s,'\"\[\]()]+", "" if value is None else str(value))))


@cache
def _scratch() -> TemporaryDirectory[str]:
    return TemporaryDirectory(prefix="tcad_tcl_")


@dataclass(frozen=True)
class Run:
    """Empty `datasets` and `seeds` mean each experiment's own."""

    profile: str = "paper"
    datasets: Sequence[str] = ()
    seeds: Sequence[int] = ()
    recompute: bool = False

    @classmethod
    def from_parameters(cls, given: Mapping[str, Any]) -> Self:
        check_names(given, NAMES)
        check_option("profile", given["profile"], PROFILES)
        recompute, seeds = str(given["recompute"]).lower(), as_list(given["seeds"])
        check_option("recompute", recompute, ("true", "false"))
        if not all(seed.isdecimal() for seed in seeds):
            raise ValueError(f"seeds must be whole numbers, as in [0, 1]; got {given['seeds']!r}.")
        datasets = as_list(given["datasets"])
        return cls(given["profile"], datasets, [int(seed) for seed in seeds], recompute == "true")

    @property
    def whole(self) -> Self:
        """For a supporting experiment, which has datasets of its own."""
        return replace(self, datasets=(), seeds=())

    def valid_datasets(self, name: str) -> list[str]:
        experiment = EXPERIMENTS[name]
        tasks = {data.ENTRIES[dataset].task for dataset in experiment.paper}
        return [
            dataset
            for dataset, entry in data.ENTRIES.items()
            if entry.task in tasks and (dataset in data.BUNDLED) == (self.profile == "quick")
        ]

    def jobs(self, name: str) -> list[Job]:
        for dataset in self.datasets:
            check_option("Each of datasets", dataset, self.valid_datasets(name))
        return EXPERIMENTS[name].jobs(self.profile, self.datasets, self.seeds)

    def compute(self, name: str, jobs: Sequence[Job], folder: Path) -> pd.DataFrame:
        return runner.run(
            jobs, folder / f"{name}.csv", n_jobs=1 if EXPERIMENTS[name].timed else None
        )

    def rows(self, name: str) -> pd.DataFrame:
        """Published rows where the profile is `paper` and they are current; the rest computed."""
        jobs, folder = self.jobs(name), store.own_folder(self.profile)
        if self.profile == "quick" and (self.recompute or "TCAD_TCL_RUNS" not in os.environ):
            folder = Path(_scratch().name)
        if self.profile == "quick" or self.recompute:
            return self.compute(name, jobs, folder).reset_index(drop=True)
        parts = [runner.stored(jobs, store.published_folder("paper") / f"{name}.csv")]
        if missing := runner.without(jobs, parts[0]):
            parts.append(self.compute(name, missing, folder))
        return pd.concat([part for part in parts if len(part)], ignore_index=True)
