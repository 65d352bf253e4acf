"""Two out-of-distribution scores from a classifier's logits. Higher is more unusual."""

import numpy as np
from scipy.optimize import minimize_scalar
from scipy.special import log_softmax, softmax
from scipy.stats import weibull_min

TAIL_SIZE = 25
N_REVISED = 10


def tail_probability(own: np.ndarray, distances: np.ndarray) -> np.ndarray:
    """Where distances fall in a Weibull fit to a class's largest, moved to start at 1."""
    tail = np.sort(own)[-TAIL_SIZE:]
    if np.ptp(tail) < 1e-6:
        return (distances > tail[-1] + 1e-6).astype(float)
    shape, _, scale = weibull_min.fit(tail - tail[0] + 1, floc=0)
    with np.errstate(over="ignore"):
        return weibull_min.cdf(distances - tail[0] + 1, shape, scale=scale)


def unknown_probability(logits: np.ndarray, outlying: np.ndarray) -> np.ndarray:
    """Move a share of each top logit, by rank and by how outlying it is, to an unknown class."""
    n_revised = min(N_REVISED, logits.shape[1])
    rank = (-logits).argsort(axis=1).argsort(axis=1)
    moved = logits * outlying * np.maximum(n_revised - rank, 0) / n_revised
    return softmax(np.column_stack([moved.sum(axis=1), logits - moved]), axis=1)[:, 0]


def openmax_score(known: np.ndarray, labels: np.ndarray, logits: np.ndarray) -> np.ndarray:
    """OpenMax (Bendale and Boult 2016), fitted on the logits `known` and their labels."""
    outlying = np.zeros_like(logits)
    for label in np.unique(labels):
        own = known[labels == label]
        centre = own.mean(axis=0)
        outlying[:, label] = tail_probability(
            np.linalg.norm(own - centre, axis=1), np.linalg.norm(logits - centre, axis=1)
        )
    return unknown_probability(logits, outlying)


def fit_temperature(logits: np.ndarray, labels: np.ndarray) -> float:
    def log_loss(log_t: float) -> float:
        return -log_softmax(logits / np.exp(log_t), axis=1)[np.arange(len(labels)), labels].mean()

    return float(np.exp(minimize_scalar(log_loss, bounds=(-3, 3), method="bounded").x))


def temperature_score(known: np.ndarray, labels: np.ndarray, logits: np.ndarray) -> np.ndarray:
    """Minus the top softmax probability, at the temperature that best fits `known`."""
    return -softmax(logits / fit_temperature(known, labels), axis=1).max(axis=1)
