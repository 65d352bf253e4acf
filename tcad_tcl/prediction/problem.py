"""What each member of the blend learns from."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Problem:
    matrix: np.ndarray
    y: np.ndarray  # class numbers, or standardised values
    d_out: int  # 1 for regression
    seed: int

    def targets(self, rows: np.ndarray) -> np.ndarray:
        """A column for each output: the values, or each class's indicator."""
        return self.y[rows, None] if self.d_out == 1 else np.eye(self.d_out)[self.y[rows]]
