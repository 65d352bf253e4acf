"""What the blend does with rows unlike the training rows, about which held-out rows say nothing."""

from collections.abc import Callable

import numpy as np
from scipy.special import softmax
from scipy.stats import entropy

Output = Callable[[np.ndarray], np.ndarray]

REMOTE = 1.5  # caution grows from a remoteness of 1, and is full here
MAX_LINEAR_SHARE = 0.5
STRICTNESS = 8  # a linear model with nine tenths of the blend's skill gets about a fifth of a say
MAX_TEMPERATURE = 1.25
# Caution fades as the linear model's chance of the blend's class rises between these.
AGREEMENT = 0.9, 0.99


def continued(
    blend: Output, line: Output, matrix: np.ndarray, low: np.ndarray, high: np.ndarray
) -> np.ndarray:
    """A regression, carried on past the training range as far as two estimates agree.

    One is the linear model's step from the edge to the row. The other is the blend's own step up to
    the edge, over the same distance. So a trend goes on, and a curve that had flattened stays flat.
    """
    edge = matrix.clip(low, high)
    output, is_outside = blend(edge), (edge != matrix).any(axis=1)
    if is_outside.any():
        rows, edge = matrix[is_outside], edge[is_outside]
        overall = line(rows) - line(edge)
        lately = output[is_outside] - blend((2 * edge - rows).clip(low, high))
        output[is_outside] += np.median([overall, lately, np.zeros_like(overall)], axis=0)
    return output


def linear_share(blended: np.ndarray, linear: np.ndarray, y: np.ndarray) -> float:
    """The linear model's say on remote rows, from held-out probabilities of the classes `y`."""
    chances = np.array([blended, linear])[:, np.arange(len(y)), y]
    ours, theirs = entropy(np.bincount(y)) + np.log(chances + 1e-12).mean(axis=1)
    skill_ratio = 1.0 if theirs >= ours else max(theirs, 0) / max(ours, 1e-12)
    return MAX_LINEAR_SHARE * skill_ratio**STRICTNESS


def hedged(
    blended: np.ndarray, linear: np.ndarray, remoteness: np.ndarray, share: float
) -> np.ndarray:
    """Probabilities that lean towards the linear model's, and are less sure, on remote rows.

    A row is left alone if the linear model is sure of the blend's class.
    """
    backing = linear[np.arange(len(linear)), blended.argmax(axis=1)]
    doubt = np.interp(backing, AGREEMENT, [1, 0])
    caution = (doubt * np.interp(remoteness, [1, REMOTE], [0, 1]))[:, None]
    mixed = blended + share * caution * (linear - blended)
    temperature = 1 + (MAX_TEMPERATURE - 1) * caution
    return softmax(np.log(mixed + 1e-300) / temperature, axis=1)
