"""A Gaussian process that corrects the scores by a person's answers, and picks what to ask next."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import cho_factor, cho_solve
from scipy.special import expit, ndtri
from sklearn.metrics.pairwise import euclidean_distances
from sklearn.preprocessing import StandardScaler

from ..core.reference import USUAL_SHARE
from ..core.sampling import at_most
from ..core.space import Space
from ..core.threads import by_chunks
from .answers import Answers
from .batch import Batch
from .scorer import Scorer

ANOMALY, NORMAL = 1.6, -1.2  # an answer says "at least" or "at most" this
MAX_ROWS = 1_000  # of the batch, and of the answers: the cost grows with their cube
TIE_BREAK = 1e-3  # orders the rows past the batch's highest score

Place = tuple[np.ndarray, np.ndarray]  # rows' signs and their values, each in a fair space


@dataclass(frozen=True)
class Prior:
    """The process is half the log odds of an anomaly. `make weigher` compares other values."""

    # Before any answer it follows the score's normal quantile in the batch, loosely enough for a
    # few answers to overturn it.
    slope: float = 0.6
    intercept: float = -0.9
    # Variances: an answer spreads to rows with like signs, to rows with like values, and to all.
    like_signs: float = 0.5
    like_values: float = 0.7
    constant: float = 0.3
    noise: float = 0.5  # an answer may be wrong


class Belief:
    def __init__(
        self,
        scorer: Scorer,
        batch: Batch,
        answers: Answers,
        rng: np.random.Generator,
        prior: Prior | None = None,
    ) -> None:
        self._prior = prior = prior or Prior()
        self._scorer, known = scorer, scorer.known.own
        scored = batch.judged_by(scorer)
        self._sorted_scores = np.sort(scored.scores)
        sample = at_most(np.arange(len(batch.matrix)), MAX_ROWS, rng)
        self._signs = StandardScaler().fit(np.arcsinh(scored.signs[sample]))
        pooled = np.vstack([at_most(known.matrix, MAX_ROWS, rng), batch.matrix[sample]])
        self._space = Space(pooled, is_pooled=True)
        self._widths = [_width(part) for part in self._place(batch, sample)]

        told = at_most(np.arange(len(answers.labels)), MAX_ROWS, rng)
        self._told: Place | None = None
        if len(told):
            self._told, guess = self._place(answers.rows, told), self._guess(answers.rows)[told]
            seen = np.where(answers.labels[told], guess.clip(ANOMALY), guess.clip(max=NORMAL))
            noisy = self._kernel(self._told, self._told) + prior.noise * np.eye(len(told))
            self._factor = cho_factor(noisy)
            self._weights = cho_solve(self._factor, seen - guess)
        self._usual = np.quantile(self._mean(known), USUAL_SHARE)

    def judge(self, batch: Batch) -> np.ndarray:
        """Scores from 0 to 2, where 95% of the known rows have 1 or less."""
        return 2 * expit(2 * (self._mean(batch) - self._usual))

    def questions(self, batch: Batch, candidates: np.ndarray, n: int) -> np.ndarray:
        """One by one, the row whose answer would settle most about the doubtful ones."""
        place, chance = self._place(batch, candidates), expit(2 * self._mean(batch)[candidates])
        covariance = self._kernel(place, place)
        if self._told is not None:
            shared = self._kernel(place, self._told)
            covariance -= shared @ cho_solve(self._factor, shared.T)
        doubt, appeal = chance * (1 - chance), 1 + chance  # anomalies are rarer, so they teach more
        chosen: list[int] = []
        for _ in range(min(n, len(candidates))):
            variances = covariance.diagonal() + self._prior.noise
            gains = appeal * (doubt @ covariance**2) / variances
            gains[chosen] = -np.inf
            chosen.append(best := int(gains.argmax()))
            covariance -= np.outer(covariance[best], covariance[best]) / variances[best]
        return candidates[chosen]

    def _mean(self, batch: Batch) -> np.ndarray:
        guess, told = self._guess(batch), self._told
        if told is None:
            return guess

        def correct(chunk: slice) -> tuple[np.ndarray]:
            return (guess[chunk] + self._kernel(self._place(batch, chunk), told) @ self._weights,)

        return by_chunks(correct, batch.matrix, "Weighing the answers", len(self._weights))[0]

    def _guess(self, batch: Batch) -> np.ndarray:
        scores, usual = batch.judged_by(self._scorer).scores, self._sorted_scores
        ranks = (usual.searchsorted(scores) + usual.searchsorted(scores, "right") + 1) / 2
        quantiles = ndtri(ranks / (len(usual) + 1))
        return self._prior.slope * quantiles + self._prior.intercept + TIE_BREAK * np.log1p(scores)

    def _place(self, batch: Batch, rows: slice | np.ndarray) -> Place:
        signs = np.arcsinh(batch.judged_by(self._scorer).signs[rows], dtype=float)
        return self._signs.transform(signs), self._space.place(batch.matrix[rows])

    def _kernel(self, first: Place, second: Place) -> np.ndarray:
        signs, values = (
            np.exp(-euclidean_distances(a, b, squared=True) / width)
            for a, b, width in zip(first, second, self._widths, strict=True)
        )
        prior = self._prior
        return prior.like_signs * signs + prior.like_values * values + prior.constant


def _width(points: np.ndarray) -> float:
    """The median squared distance between rows."""
    return max(float(np.median(euclidean_distances(points, squared=True))), 1e-3)
