"""How far apart two sets of rows are (TCAD paper, section 4.1)."""

import numpy as np
from scipy.spatial.distance import cdist

from ..core.sampling import at_most

MAX_TRANSPORT_ROWS = 2_000


def jeffreys_divergence(a: np.ndarray, b: np.ndarray, n_bins: int = 20) -> float:
    """KL(p, q) + KL(q, p) between each column's two histograms, averaged over columns.

    Half a row is added to each bin, since an empty one would make the divergence infinite.
    """
    divergences = []
    for left, right in zip(a.T, b.T, strict=True):
        edges = np.histogram_bin_edges(np.concatenate([left, right]).astype(float), n_bins)
        p, q = (np.histogram(side, edges)[0] + 0.5 for side in (left, right))
        p, q = p / p.sum(), q / q.sum()
        divergences.append(np.sum((p - q) * np.log(p / q)))
    return float(np.mean(divergences))


def otdd(a: np.ndarray, b: np.ndarray, seed: int = 0) -> float:
    """The cost of the best transport from `a` to `b`, over the largest distance between them.

    With one label, the optimal transport dataset distance is this Wasserstein distance.
    """
    import ot  # of the `study` extra

    rng = np.random.default_rng(seed)
    cost = cdist(at_most(a, MAX_TRANSPORT_ROWS, rng), at_most(b, MAX_TRANSPORT_ROWS, rng))
    return float(ot.emd2([], [], cost / (cost.max() or 1.0), numItermax=10**7))
