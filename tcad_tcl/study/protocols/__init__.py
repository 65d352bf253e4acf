"""What can be measured: functions from a dataset, a seed and an estimator to result rows."""

from .detection import cost, detection, rounds, told_the_true_rate
from .prediction import inside_the_blend, prediction, under_drift
from .shift import distances, ood_difficulty

__all__ = [
    "cost",
    "detection",
    "distances",
    "inside_the_blend",
    "ood_difficulty",
    "prediction",
    "rounds",
    "told_the_true_rate",
    "under_drift",
]
