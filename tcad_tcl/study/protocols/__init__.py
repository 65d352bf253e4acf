"""What can be measured: functions from a dataset, a seed and an estimator to result rows."""

from .detection import best_round, cost, detection, rounds, told_the_true_rate
from .prediction import inside_the_blend, prediction, trust, under_drift
from .questions import answered
from .shift import distances, linear_check, one_distance, ood_difficulty

__all__ = [
    "answered",
    "best_round",
    "cost",
    "detection",
    "distances",
    "inside_the_blend",
    "linear_check",
    "one_distance",
    "ood_difficulty",
    "prediction",
    "rounds",
    "told_the_true_rate",
    "trust",
    "under_drift",
]
