"""Finds the large groups of novel rows in a batch, which may be new kinds of normal."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse.csgraph import connected_components
from sklearn.metrics.pairwise import euclidean_distances

from ..core.sampling import at_most

MIN_CORE_ROWS = 8
MIN_CORE_SHARE = 0.05
POOLED_REACH = 0.12  # neighbourhoods, as shares of the rows searched
OWN_REACH = 0.15
COMMON_SHARE = 0.4
MIN_SEPARATION = 2.0
MAX_LOOSENESS = 1.3
CORE_SHARE = 0.6


@dataclass(frozen=True)
class Group:
    """A new pattern that the detector accepted.

    `rows` are positions in the batch that it came from, which is number `batch`, from 0.
    `columns` maps the columns that set it apart to their share of its novelty.
    """

    id: int
    batch: int
    rows: np.ndarray
    columns: dict[object, float]

    @property
    def size(self) -> int:
        return len(self.rows)


def _radius(distances: np.ndarray, share: float) -> np.ndarray:
    """Each row's mean distance to the nearest `share` of the columns."""
    k = min(max(3, int(share * distances.shape[1])), distances.shape[1])
    return np.partition(distances, k - 1, axis=1)[:, :k].mean(axis=1)


def find_cores(
    known: np.ndarray, batch: np.ndarray, novel: np.ndarray, rng: np.random.Generator
) -> list[np.ndarray]:
    """The positions of each new group's most typical rows, largest group first.

    A novel row qualifies in one of two ways. It is *common* if it lies in one of the densest parts
    of known and batch rows pooled. It is *distinct* if it lies in a cloud of batch rows that is
    well apart from the known rows and about as compact. Scattered anomalies are neither.
    """
    least = max(MIN_CORE_ROWS, MIN_CORE_SHARE * len(batch))
    if novel.sum() < least:
        return []
    centre = np.median(batch, axis=0)
    known = (at_most(known, len(batch), rng) - centre).astype(np.float32)
    batch = (batch - centre).astype(np.float32)
    within, across = euclidean_distances(batch), euclidean_distances(batch, known)

    pooled = _radius(np.hstack([within, across]), POOLED_REACH)
    common = novel & (pooled <= np.quantile(pooled, COMMON_SHARE))

    radius = _radius(within, OWN_REACH)
    usual_radius = np.median(_radius(euclidean_distances(known[:500], known), OWN_REACH))
    distinct = novel & (radius <= MAX_LOOSENESS * usual_radius)
    distinct &= _radius(across, OWN_REACH) > MIN_SEPARATION * radius
    if distinct.any():
        distinct &= radius <= np.quantile(radius[distinct], CORE_SHARE)

    core = np.flatnonzero(common | distinct)
    reach = np.maximum(radius[core], usual_radius)
    linked = within[np.ix_(core, core)] <= np.minimum.outer(reach, reach)
    n_parts, part = connected_components(linked, directed=False)
    cores = [core[part == number] for number in range(n_parts)]
    return sorted((c for c in cores if len(c) >= least), key=len, reverse=True)
