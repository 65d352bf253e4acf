"""The linear model inside TCLClassifier and TCLRegressor. Trees go flat where the data end."""

from typing import Self

import numpy as np
from sklearn.linear_model import LogisticRegression, RidgeCV

from ..core.sampling import at_most
from .problem import Problem

MAX_ROWS, MAX_COLUMNS = 20_000, 256  # more would cost time, and hardly move the coefficients
STRAIGHT = 3  # deviations; values further out are drawn in, so that a long tail cannot rule
RIDGES = np.array([0.001, 0.01, 0.1, 1])  # for each row
LEAST_VARIANCE = 0.01  # in any direction, or a constant column would make every new row remote
USUAL_SHARE = 0.9


def _most_related(matrix: np.ndarray, targets: np.ndarray) -> np.ndarray:
    covariances = matrix.T @ (targets - targets.mean(axis=0))
    strengths = np.linalg.norm(covariances, axis=1) / (matrix.std(axis=0) + 1e-9)
    return np.sort(np.argsort(-strengths, kind="stable")[:MAX_COLUMNS])


class Linear:
    """Ridge or logistic regression, and the Mahalanobis distance from its training rows."""

    def fit(self, problem: Problem, rows: np.ndarray) -> Self:
        rows = at_most(rows, MAX_ROWS, np.random.default_rng(problem.seed))
        self.d_out = problem.d_out
        self.columns = _most_related(problem.matrix[rows], problem.targets(rows))
        x, y = self._inputs(problem.matrix[rows]), problem.y[rows]
        self.centre = x.mean(axis=0)
        variances, axes = np.linalg.eigh(np.atleast_2d(np.cov(x.T)))
        self.whitening = axes / np.sqrt(variances + LEAST_VARIANCE)
        self.usual = np.quantile(self._distances(x), USUAL_SHARE) or 1.0
        if self.d_out == 1:
            self.model = RidgeCV(1 + len(rows) * RIDGES).fit(x, y)
        else:
            # An average row of each class, since these rows may lack one.
            x = np.vstack([x, np.tile(self.centre, (self.d_out, 1))])
            y = np.append(y, np.arange(self.d_out))
            self.model = LogisticRegression(alpha=10, tol=0.001, max_iter=1000).fit(x, y)
        return self

    def _inputs(self, matrix: np.ndarray) -> np.ndarray:
        return STRAIGHT * np.arcsinh(matrix[:, self.columns] / STRAIGHT, dtype=float)

    def _distances(self, x: np.ndarray) -> np.ndarray:
        return np.linalg.norm((x - self.centre) @ self.whitening, axis=1)

    def remoteness(self, matrix: np.ndarray) -> np.ndarray:
        """Nine in ten training rows have 1 or less."""
        return self._distances(self._inputs(matrix)) / self.usual

    def output(self, matrix: np.ndarray) -> np.ndarray:
        x = self._inputs(matrix)
        return self.model.predict(x)[:, None] if self.d_out == 1 else self.model.predict_proba(x)
