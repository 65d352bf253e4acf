"""What the public detectors share: score, then threshold, then label."""

import math

import numpy as np
from sklearn.utils.validation import check_is_fitted

from ..core.limits import check_share
from ..core.table import Table, TableEstimator


def alarm_threshold(normal_scores: np.ndarray, false_alarm_rate: float) -> float:
    """The score that a fresh normal row exceeds at about this rate (the conformal quantile)."""
    return float(np.quantile(normal_scores, 1 - false_alarm_rate, method="weibull"))


def share_threshold(scores: np.ndarray, share: float) -> float:
    """The score that this share of the given scores exceeds.

    Tied scores fall on one side together: whichever leaves the count nearer, unless that is none.
    """
    values, counts = np.unique(scores, return_counts=True)
    wanted = math.floor(share * len(scores) + 0.5)
    if not wanted:
        return float(values[-1])
    n_above = len(scores) - np.cumsum(counts[:-1])
    cut = np.abs(n_above - wanted).argmin()
    return float(values[cut : cut + 2].mean())


class Detector(TableEstimator):
    """Higher scores are more anomalous, and `predict` gives 1 for an anomaly, as in PyOD."""

    contamination: float | None
    false_alarm_rate: float
    _normal_scores: np.ndarray  # of normal rows that the model did not learn from
    _latest_scores: np.ndarray  # of the last adapted batch, or of training rows before that

    def _score(self, matrix: np.ndarray) -> np.ndarray:
        raise NotImplementedError

    def _check_rates(self) -> None:
        check_share("false_alarm_rate", self.false_alarm_rate)
        if self.contamination is not None:
            check_share("contamination", self.contamination)

    def decision_function(self, X: Table) -> np.ndarray:
        """Each row's anomaly score. It does not depend on the rows scored with it."""
        return self._score(self._matrix(X))

    @property
    def threshold_(self) -> float:
        """Follows `contamination` if set, else `false_alarm_rate`. Neither needs a refit."""
        check_is_fitted(self)
        self._check_rates()
        if self.contamination is None or not np.ptp(self._latest_scores):  # then nothing ranks
            return alarm_threshold(self._normal_scores, self.false_alarm_rate)
        return share_threshold(self._latest_scores, self.contamination)

    def predict(self, X: Table) -> np.ndarray:
        """1 for each row whose score is above `threshold_`, else 0."""
        return (self.decision_function(X) > self.threshold_).astype(int)
