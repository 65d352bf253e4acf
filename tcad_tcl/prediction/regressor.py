"""TCLRegressor."""

from functools import partial
from typing import Any

import numpy as np
from scipy.special import ndtri
from sklearn.base import RegressorMixin

from ..core.limits import check_share
from ..core.table import Table
from ..core.targets import numeric_target
from .blend import Blend
from .far_rows import continued
from .held_out import HeldOut
from .problem import Problem
from .trust import Spread

LEVEL = 0.9
STEEPNESS = 1.5  # an effect that bends is steeper than a straight one of the same size
MAX_SURPRISE = 0.75  # target deviations; a far value is more often a long tail than a trend
UNSURE = 2.0  # times the error of an average held-out row


class TCLRegressor(RegressorMixin, Blend):
    """The recommended regressor: `TCLClassifier`'s design and parameters, for squared error.

    Its random trees learn what the linear model leaves. Past the training range it carries on a
    trend that was still running at the edge.
    """

    def _encode_target(self, y: Any, n_rows: int) -> tuple[np.ndarray, int]:
        values = numeric_target(y, n_rows)
        self._mean, self._std = values.mean(), values.std()
        scaled = (values - self._mean) / (self._std or 1.0)
        return scaled.astype(np.float32), 1

    def predict(self, X: Table) -> np.ndarray:
        """Each row's predicted value."""
        return self._matrix_and_output(X)[1][:, 0] * self._std + self._mean

    def predict_interval(self, X: Table, level: float = LEVEL) -> np.ndarray:
        """A low and a high value for each row, between which the truth lies about this often.

        That holds for rows like the training rows. Beyond their range the interval widens, up to
        a point, and nothing is guaranteed.
        """
        check_share("level", level)
        return self._interval(X, *self._matrix_and_output(X), level)

    def _interval(
        self, X: Table, matrix: np.ndarray, output: np.ndarray, level: float
    ) -> np.ndarray:
        sizes = self._spread.relative(np.hstack([matrix, output]))
        # Past the range the target may move in ways that training never showed.
        drift = STEEPNESS * self._coverage.drift(X, matrix) * sizes.clip(1)
        surprise = ndtri((1 + level) / 2) * MAX_SURPRISE * np.tanh(drift / MAX_SURPRISE)
        half_widths = np.hypot(self._spread.half_width(level) * sizes, surprise)
        return (output + np.outer(half_widths, [-1, 1])) * self._std + self._mean

    def _learn_trust(self, problem: Problem, held_out: HeldOut, rng: np.random.Generator) -> None:
        self._range = problem.matrix.min(axis=0), problem.matrix.max(axis=0)
        errors = np.abs(held_out.blended[:, 0] - held_out.y)
        self._spread = Spread().fit(np.hstack([held_out.matrix, held_out.blended]), errors, rng)

    def _output(self, widened: np.ndarray) -> np.ndarray:
        return continued(self._blended, partial(self._member, "linear"), widened, *self._range)

    def _is_unsure(self, matrix: np.ndarray, output: np.ndarray) -> np.ndarray:
        return self._spread.relative(np.hstack([matrix, output])) > UNSURE

    def _columns(self, X: Table, matrix: np.ndarray, output: np.ndarray) -> dict[str, np.ndarray]:
        low, high = self._interval(X, matrix, output, LEVEL).T
        return {"prediction": output[:, 0] * self._std + self._mean, "low": low, "high": high}
