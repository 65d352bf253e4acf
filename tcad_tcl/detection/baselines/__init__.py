"""The baselines that no maintained package offers as they are. Each takes a numeric matrix."""

from .deep_svdd import DeepSVDD
from .dif import DIF
from .drl import DRL
from .goad import GOAD
from .icl import ICL, DeepODICL
from .neural import NeuralDetector
from .neutral import NeuTraL
from .pooled_forest import PooledForest
from .pooled_neighbours import PooledNeighbours
from .slad import SLAD

__all__ = [
    "DIF",
    "DRL",
    "GOAD",
    "ICL",
    "SLAD",
    "DeepODICL",
    "DeepSVDD",
    "NeuTraL",
    "NeuralDetector",
    "PooledForest",
    "PooledNeighbours",
]
