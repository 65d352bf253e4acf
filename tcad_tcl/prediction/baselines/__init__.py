"""The baselines of the TCL paper."""

from .autoint import AutoInt
from .dcn import DCN
from .grownet import GrowNet
from .native import NativeClassifier, NativeRegressor
from .pretrained import Pretrained
from .realmlp import RealMLPClassifier, RealMLPRegressor
from .rtdl import MLP, FTTransformer, ResNet
from .scarf import SCARF
from .subtab import SubTab
from .supervised import NeuralClassifier, NeuralRegressor
from .tabr import TabR

__all__ = [
    "DCN",
    "MLP",
    "SCARF",
    "AutoInt",
    "FTTransformer",
    "GrowNet",
    "NativeClassifier",
    "NativeRegressor",
    "NeuralClassifier",
    "NeuralRegressor",
    "Pretrained",
    "RealMLPClassifier",
    "RealMLPRegressor",
    "ResNet",
    "SubTab",
    "TabR",
]
