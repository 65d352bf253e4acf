"""How far apart two sets of rows are (TCAD paper, section 4.1)."""

import numpy as np
from scipy.spatial.distance import cdist

from ..core.sampling import at_most

MAX_TRANSPORT_ROWS = 2_000


def jeffreys_divergence(
    a: np.ndarray, b: np.ndarray, n_bins: int = 20, floor: float | None = None
) -> float:
    """KL(p, q) + KL(q, p) between each column's two histograms, averaged over columns.

    An empty bin would make it infinite, so each bin gains the share `floor`, or else half a row.
    """
    divergences = []
    for left, right in zip(a.T, b.T, strict=True):
        edges = np.histogram_bin_edges(np.concatenate([left, right]).astype(float), n_bins)
        p, q = (
            np.histogram(side, edges)[0] + (floor * len(side) if floor else 0.5)
            for side in (left, right)
        )
        p, q = p / p.sum(), q / q.sum()
        divergences.append(np.sum((p - q) * np.log(p / q)))
    return float(np.mean(divergences))


def otdd(a: np.ndarray, b: np.ndarray, seed: int = 0, power: int = 1) -> float:
    """The cost of the best transport from `a` to `b`, over the largest distance between them.

    With one label, the optimal transport dataset distance is this Wasserstein distance, of the
    order `power`.
    """
    import ot  # of the `study` extra

    rng = np.random.default_rng(seed)
    cost = cdist(at_most(a, MAX_TRANSPORT_ROWS, rng), at_most(b, MAX_TRANSPORT_ROWS, rng))
    cost = (cost / (cost.max() or 1.0)) ** power
    return float(ot.emd2([], [], cost, numItermax=10**7) ** (1 / power))
