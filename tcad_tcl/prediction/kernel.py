"""The kernel model inside TCLClassifier and TCLRegressor, for small tables.

Kernel ridge regression whose distance is learned from its own gradients, as in a recursive feature
machine (Radhakrishnan et al. 2022). It fits the smooth targets that trees can only step through.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.linalg import cho_solve
from scipy.optimize import minimize_scalar
from scipy.special import log_softmax, softmax
from sklearn.metrics.pairwise import euclidean_distances

from .problem import Problem

# The solves are cubic in rows and columns, so these bound the time.
MAX_CENTRES, MAX_TRIAL_ROWS, MAX_COLUMNS, MAX_GRADIENTS = 1_500, 600, 128, 8
N_TRIALS = 3
RIDGES = (0.001, 0.02, 0.15)
BANDWIDTH = 4.0  # in typical distances between rows
CHUNK_ROWS = 512


def distances(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """Smoothed at zero, where the root has no slope and would magnify rounding."""
    squares = euclidean_distances(a, b, squared=True)
    squares += 1e-7
    return np.sqrt(squares, out=squares)


def laplace(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    found = distances(a, b)
    return np.exp(np.negative(found, out=found), out=found)


def ridge_coefficients(gram: np.ndarray, targets: np.ndarray, ridge: float) -> np.ndarray:
    shifted = gram.copy().T  # the same, but in LAPACK's order
    shifted[np.diag_indices_from(shifted)] += ridge
    upper = np.linalg.cholesky(shifted).T  # SciPy's holds the GIL, which stalls the other members
    return cho_solve((upper, False), targets, check_finite=False)


def gradients(centres: np.ndarray, coefficients: np.ndarray, pulls: np.ndarray) -> np.ndarray:
    """Of each output at each centre: (n, d) and (n, outputs) -> (outputs, n, d).

    `pulls` is the kernel between each two centres, over their distance.
    """
    return np.array(
        [pulls @ (c[:, None] * centres) - (pulls @ c)[:, None] * centres for c in coefficients.T]
    )


def _stretch(slopes: np.ndarray) -> np.ndarray:
    """A map that lengthens the directions in which the outputs change most."""
    outer = slopes.T @ slopes
    outer = 0.9 * outer + 0.1 * np.diag(outer.diagonal())
    sizes, axes = np.linalg.eigh(outer / (outer.diagonal().mean() or 1.0))
    return axes * np.maximum(sizes, 1e-4) ** 0.375


def _sharpness(outputs: np.ndarray, y: np.ndarray) -> float:
    """The factor that best turns regressed indicators into the logits of the classes `y`."""

    def log_loss(factor: float) -> float:
        return -log_softmax(factor * outputs, axis=1)[np.arange(len(y)), y].mean()

    return minimize_scalar(log_loss, bounds=(0.5, 20)).x


@dataclass
class Kernel:
    seed: int
    importances: np.ndarray  # of the columns; they give the first distance

    def fit(self, problem: Problem, rows: np.ndarray, held_out: np.ndarray) -> Self:
        """Regress on `rows`, with the distance and ridge that do best on `held_out`."""
        rng = np.random.default_rng(self.seed)
        rows = rng.permutation(rows)[:MAX_CENTRES]
        held_out = rng.permutation(held_out)[:MAX_TRIAL_ROWS]
        self.columns = np.argsort(-self.importances, kind="stable")[:MAX_COLUMNS]
        self.mean = problem.targets(rows).mean(axis=0, dtype=float)
        x, t = self._inputs(problem.matrix[rows]), problem.targets(rows) - self.mean
        x_held = self._inputs(problem.matrix[held_out])
        t_held = problem.targets(held_out) - self.mean

        trials = self._trials(x, t, x_held, t_held, rng)
        _, ridge, self.metric = min(trials, key=lambda trial: trial[0])
        self.centres = x @ self.metric
        self.coefficients = ridge_coefficients(laplace(self.centres, self.centres), t, ridge)
        if problem.d_out > 1:
            self.sharpness = _sharpness(
                self._regress(problem.matrix[held_out]), problem.y[held_out]
            )
        return self

    def _trials(
        self,
        x: np.ndarray,
        t: np.ndarray,
        x_held: np.ndarray,
        t_held: np.ndarray,
        rng: np.random.Generator,
    ) -> Iterator[tuple[float, float, np.ndarray]]:
        """The held-out error, best ridge and metric of each trial, which refines the last."""
        metric = np.diag((self.importances[self.columns] + 1e-9) ** 0.25)
        d_out = t.shape[1]
        for trial in range(1, N_TRIALS + 1):
            typical_distance = np.sqrt(2 * (x @ metric).var(axis=0).sum())
            metric = metric / (BANDWIDTH * typical_distance or 1.0)
            centres = x[:MAX_TRIAL_ROWS] @ metric
            lengths = distances(centres, centres)
            gram, across = np.exp(-lengths), laplace(x_held @ metric, centres)
            fits = {r: ridge_coefficients(gram, t[:MAX_TRIAL_ROWS], r) for r in RIDGES}
            error, ridge = min((np.mean((across @ c - t_held) ** 2), r) for r, c in fits.items())
            yield error, ridge, metric
            if trial < N_TRIALS:
                outputs = rng.permutation(d_out)[: 1 if d_out == 2 else MAX_GRADIENTS]
                slopes = gradients(centres, fits[ridge][:, outputs], gram / lengths)
                slopes_by_column = np.vstack(slopes @ metric.T)
                metric = _stretch(slopes_by_column)

    def _inputs(self, matrix: np.ndarray) -> np.ndarray:
        return np.arcsinh(matrix[:, self.columns], dtype=float)

    def _regress(self, matrix: np.ndarray) -> np.ndarray:
        chunks = np.array_split(self._inputs(matrix) @ self.metric, -(-len(matrix) // CHUNK_ROWS))
        return self.mean + np.vstack([laplace(c, self.centres) @ self.coefficients for c in chunks])

    def output(self, matrix: np.ndarray) -> np.ndarray:
        found = self._regress(matrix)
        return found if len(self.mean) == 1 else softmax(self.sharpness * found, axis=1)
