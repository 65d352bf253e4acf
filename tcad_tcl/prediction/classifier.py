"""TCLClassifier."""

from typing import Any

import numpy as np
from sklearn.base import ClassifierMixin

from ..core.table import Table
from ..core.targets import class_target
from .blend import Blend
from .far_rows import hedged, linear_share
from .held_out import HeldOut
from .problem import Problem

SURE = 0.75  # a likeliest class with less is expected to be wrong one time in four, or more


class TCLClassifier(ClassifierMixin, Blend):
    """The recommended classifier. It is this project's own, not the TCL paper's.

    It averages two kinds of boosted trees, a linear model and, below 10,000 rows, a kernel model.
    Weights and stopping come from held-out training rows. Far from the training rows it is less
    sure, unless the linear model backs it, and leans on that model if it did nearly as well.

    Parameters
    ----------
    members
        Any of "trees", "random trees", "kernel", "linear" and "network", in place of those above.
        The network is pre-trained as TCL's encoder, and then fine-tuned.
    pretrain
        Whether the network's first layer starts from TCL's training.
    epochs
        The network's budget, in epochs of 10 to 100 batches.
    device
        "cpu" or "cuda", for the network.
    use_columns
        Columns to use as they are, though they look like identifiers or clocks.
    random_state
        Fixes the result.

    Attributes
    ----------
    classes_ : ndarray
    weights_ : dict
        Each member's share of the average.
    """

    def _encode_target(self, y: Any, n_rows: int) -> tuple[np.ndarray, int]:
        self.classes_, codes = class_target(y, n_rows)
        return codes, len(self.classes_)

    def _learn_trust(self, problem: Problem, held_out: HeldOut, rng: np.random.Generator) -> None:
        self._linear_share = linear_share(held_out.blended, held_out.linear, held_out.y)

    def _output(self, widened: np.ndarray) -> np.ndarray:
        blended, linear = self._blended(widened), self._member("linear", widened)
        remoteness = self._models["linear"][0].remoteness(widened)
        return hedged(blended, linear, remoteness, self._linear_share)

    def _is_unsure(self, matrix: np.ndarray, output: np.ndarray) -> np.ndarray:
        return output.max(axis=1) < SURE

    def _columns(self, X: Table, matrix: np.ndarray, output: np.ndarray) -> dict[str, np.ndarray]:
        chances = {f"probability_{name}": output[:, i] for i, name in enumerate(self.classes_)}
        return {"prediction": self.classes_[output.argmax(axis=1)]} | chances

    def predict_proba(self, X: Table) -> np.ndarray:
        """Each row's probability of each of `classes_`."""
        return self._matrix_and_output(X)[1]

    def predict(self, X: Table) -> np.ndarray:
        """Each row's likeliest class."""
        likeliest = self.predict_proba(X).argmax(axis=1)
        return self.classes_[likeliest]
