"""Measures from a row's neighbours among the known rows and the batch's densest half."""

import numpy as np
from sklearn.metrics.pairwise import euclidean_distances

from ...core.reference import Reference
from ...core.sampling import at_most
from ...core.space import Space

Measures = dict[str, np.ndarray]

CLEAN_SHARE = 0.5  # a batch with more anomalies than this has no normal majority to find
N_PASSES = 2  # the first is misled by the anomalies' own pull on the space
N_LANDMARKS = 512
REACH = 0.1  # of the landmarks: too many for a cluster of anomalies to fill


def _densest(known: np.ndarray, batch: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    kept = batch
    for _ in range(N_PASSES):
        pooled = np.vstack([known, kept])
        space = Space(pooled, is_pooled=True)
        landmarks = space.place(at_most(pooled, N_LANDMARKS, rng))
        distances = euclidean_distances(space.place(batch), landmarks).astype(np.float32)
        radii = np.sort(distances)[:, : max(2, round(REACH * len(landmarks)))].mean(axis=1)
        kept = batch[radii <= np.quantile(radii, CLEAN_SHARE)]
    return kept


class Neighbours:
    def __init__(self, known: np.ndarray, batch: np.ndarray, rng: np.random.Generator) -> None:
        rows = np.vstack([known, _densest(known, batch, rng)])
        self._reference = Reference(rows, is_pooled=True)

    def measure(self, matrix: np.ndarray) -> Measures:
        match = self._reference.match(matrix)
        theirs = self._reference.own.scores[match.neighbours].mean(axis=1)
        return {
            "pooled": match.scores,
            "isolation": match.scores / (theirs + 0.05),  # as in LOF, but finite among copies
        }
