"""TCLRegressor."""

from typing import Any

import numpy as np
from scipy.special import ndtri
from sklearn.base import RegressorMixin

from ..core.limits import check_share
from ..core.table import Table
from ..core.targets import numeric_target
from .blend import Blend
from .trust import Spread

STEEPNESS = 1.5  # an effect that bends is steeper than a straight one of the same size
UNSURE = 2.0  # times the error of an average held-out row


class TCLRegressor(RegressorMixin, Blend):
    """The recommended regressor: `TCLClassifier`'s design and parameters, for squared error."""

    def _encode_target(self, y: Any, n_rows: int) -> tuple[np.ndarray, int]:
        values = numeric_target(y, n_rows)
        self._mean, self._std = values.mean(), values.std()
        scaled = (values - self._mean) / (self._std or 1.0)
        return scaled.astype(np.float32), 1

    def predict(self, X: Table) -> np.ndarray:
        """Each row's predicted value."""
        return self._output(X)[:, 0] * self._std + self._mean

    def predict_interval(self, X: Table, level: float = 0.9) -> np.ndarray:
        """A low and a high value for each row, between which the truth lies about this often.

        That holds for rows like the training rows. Beyond their range the interval widens, but
        nothing is guaranteed.
        """
        check_share("level", level)
        matrix, output = self._matrix(X), self._output(X)
        sizes = self._spread.relative(np.hstack([matrix, output]))
        # Trees go flat past the range, while the target may keep moving, even where it was quiet.
        drift = STEEPNESS * self._coverage.drift(X, matrix) * sizes.clip(1)
        half_widths = np.hypot(
            self._spread.half_width(level) * sizes, ndtri((1 + level) / 2) * drift
        )
        return (output + np.outer(half_widths, [-1, 1])) * self._std + self._mean

    def _learn_errors(
        self, matrix: np.ndarray, output: np.ndarray, y: np.ndarray, rng: np.random.Generator
    ) -> None:
        self._spread = Spread().fit(np.hstack([matrix, output]), np.abs(output[:, 0] - y), rng)

    def _is_unsure(self, X: Table) -> np.ndarray:
        return self._spread.relative(np.hstack([self._matrix(X), self._output(X)])) > UNSURE
