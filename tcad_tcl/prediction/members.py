"""Fits the blend's members, side by side: a model of each for each held-out set."""

from collections.abc import Iterable, Sequence
from functools import partial
from typing import Any

import numpy as np

from ..core.progress import track
from ..core.threads import allowed_threads, side_by_side
from .kernel import Kernel
from .linear import Linear
from .problem import Problem
from .trees import KINDS, SMALL_TABLE, Trees, binned

MEMBERS = (*KINDS, "kernel", "linear", "network")


def default_members(problem: Problem) -> list[str]:
    """A regression has its linear model under the random trees."""
    is_useful = {"kernel": len(problem.y) < SMALL_TABLE, "linear": problem.d_out > 1}
    return [*KINDS, *(member for member in is_useful if is_useful[member])]


class Workshop:
    """One problem's fits. `network` holds the settings of `FineTuned`."""

    def __init__(self, problem: Problem, network: dict[str, Any]) -> None:
        self.problem, self.network, self.bins = problem, network, binned(problem)

    def fit(self, members: Sequence[str], masks: list[np.ndarray]) -> dict[str, list[Any]]:
        """Each member's models, and the linear ones, which the blend always needs."""
        folds = [(i, np.flatnonzero(~mask), np.flatnonzero(mask)) for i, mask in enumerate(masks)]
        n_threads = max(1, allowed_threads() // (2 * len(folds)))
        jobs = [
            partial(job, members, n_threads, *fold)
            for job in (self._greedy_trees_and_kernel, self._line_and_random_trees)
            for fold in folds
        ]
        models: dict[str, list[Any]] = {member: [] for member in MEMBERS}
        for fitted in side_by_side(jobs, "Fitting"):
            for member, model in fitted.items():
                models[member].append(model)
        if "network" in members:
            from .fine_tuned import FineTuned  # loads torch

            for fold, *parts in track(folds, "Fitting the network"):
                network = FineTuned(self._seed("network", fold), **self.network)
                models["network"].append(network.fit(self.problem, *parts))
        return models

    def on_all_rows(self, models: Iterable[Trees]) -> list[Trees]:
        jobs = [partial(trees.on_all_rows, self.problem, self.bins) for trees in models]
        return side_by_side(jobs, "Fitting")

    def _seed(self, member: str, fold: int) -> int:
        rng = np.random.default_rng([self.problem.seed, MEMBERS.index(member), fold])
        return int(rng.integers(2**30))

    def _greedy_trees_and_kernel(
        self, members: Sequence[str], n_threads: int, fold: int, *parts: np.ndarray
    ) -> dict[str, Any]:
        models: dict[str, Any] = {}
        if "trees" in members or "kernel" in members:
            trees = Trees("trees", self._seed("trees", fold), n_threads)
            models["trees"] = trees.fit(self.problem, self.bins, *parts)
        if "kernel" in members:
            kernel = Kernel(self._seed("kernel", fold), trees.booster.feature_importance("gain"))
            models["kernel"] = kernel.fit(self.problem, *parts)
        return models

    def _line_and_random_trees(
        self, members: Sequence[str], n_threads: int, fold: int, *parts: np.ndarray
    ) -> dict[str, Any]:
        models: dict[str, Any] = {"linear": Linear().fit(self.problem, parts[0])}
        if "random trees" in members:
            line = models["linear"] if self.problem.d_out == 1 else None
            trees = Trees("random trees", self._seed("random trees", fold), n_threads, line)
            models["random trees"] = trees.fit(self.problem, self.bins, *parts)
        return models
