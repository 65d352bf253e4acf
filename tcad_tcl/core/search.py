"""Nearest neighbours, by whichever search is faster at the table's width."""

import numpy as np
from joblib import cpu_count
from scipy.spatial import KDTree
from sklearn.neighbors import NearestNeighbors

# Past these widths a tree visits most of its leaves, and comparing every pair is faster.
MAX_TREE_COLUMNS, MAX_LOOSE_TREE_COLUMNS = 10, 14
MIN_SHARED_QUERIES = 1_000  # fewer do not repay starting threads


class Search:
    """With `slack`, a tree may settle for a neighbour that much farther than the true one."""

    def __init__(self, points: np.ndarray, slack: float = 0.0) -> None:
        self._slack = slack
        if points.shape[1] <= (MAX_LOOSE_TREE_COLUMNS if slack else MAX_TREE_COLUMNS):
            self._index = KDTree(points, leafsize=32, balanced_tree=False)
        else:
            self._index = NearestNeighbors(algorithm="brute").fit(points)

    def nearest(self, points: np.ndarray, k: int) -> tuple[np.ndarray, np.ndarray]:
        """Distances and positions, each of shape (n, k), nearest first."""
        if not isinstance(self._index, KDTree):
            return self._index.kneighbors(points, k)
        workers = cpu_count() if len(points) > MIN_SHARED_QUERIES else 1
        return self._index.query(points, range(1, k + 1), eps=self._slack, workers=workers)
