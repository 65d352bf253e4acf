"""TCLClassifier."""

from typing import Any

import numpy as np
from sklearn.base import ClassifierMixin

from ..core.table import Table
from ..core.targets import class_target
from .blend import Blend

SURE = 0.75  # a likeliest class with less is expected to be wrong one time in four, or more


class TCLClassifier(ClassifierMixin, Blend):
    """The recommended classifier. It is this project's own, not the TCL paper's.

    It averages two kinds of boosted trees with a smooth model. From 10,000 rows that is a network,
    pre-trained as TCL's encoder and then fine-tuned; below, it is a kernel model. Weights and
    stopping come from held-out training rows.

    Parameters
    ----------
    members
        Any of "trees", "random trees", "kernel" and "network", in place of the three above.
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

    def _is_unsure(self, X: Table) -> np.ndarray:
        return self._output(X).max(axis=1) < SURE

    def predict_proba(self, X: Table) -> np.ndarray:
        """Each row's probability of each of `classes_`."""
        return self._output(X)

    def predict(self, X: Table) -> np.ndarray:
        """Each row's likeliest class."""
        likeliest = self.predict_proba(X).argmax(axis=1)
        return self.classes_[likeliest]
