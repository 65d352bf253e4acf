"""What each member of the blend learns from."""

from dataclasses import dataclass
from functools import cached_property

import lightgbm
import numpy as np


@dataclass(frozen=True)
class Problem:
    matrix: np.ndarray
    y: np.ndarray  # class numbers, or standardised values
    d_out: int  # 1 for regression
    seed: int

    @cached_property
    def binned(self) -> lightgbm.Dataset:
        """The columns as LightGBM's histograms, which all the trees share."""
        settings = {"verbose": -1, "feature_pre_filter": False, "min_data_in_bin": 1}
        return lightgbm.Dataset(
            self.matrix, self.y, params=settings | {"seed": self.seed}
        ).construct()
