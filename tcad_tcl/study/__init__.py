"""Runs any estimator under the papers' protocols. Needs the `study` extra."""

from ..core.table import TableEncoder
from ..shift.clusters import cluster_split
from .evaluation import evaluate_detectors, evaluate_predictors
from .published import published_methods
from .runner import measure

__all__ = [
    "TableEncoder",
    "cluster_split",
    "evaluate_detectors",
    "evaluate_predictors",
    "measure",
    "published_methods",
]
