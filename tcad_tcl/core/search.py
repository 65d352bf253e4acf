"""Nearest neighbours, by whichever search is fastest at the table's size."""

from contextlib import nullcontext

import numpy as np
import pandas as pd
from scipy.spatial import KDTree
from sklearn.metrics.pairwise import euclidean_distances
from sklearn.neighbors import NearestNeighbors

from .threads import on_one_thread

# Past these widths a tree visits most of its leaves.
MAX_TREE_COLUMNS, MAX_ROUGH_TREE_COLUMNS = 10, 14
SLACK = 1.0  # a rough tree may settle for a neighbour this much farther; on average it is 1%
N_CELLS, CELL_ROWS = 64, 1_024
N_STEPS = 3  # of k-means; more hardly improve the cells
MAX_CELL_COLUMNS = 512  # past it, gathering a cell's rows takes longer than the search saves
FEW_PAIRS = 1_000_000  # take a few milliseconds on one thread
ROUNDING = 1e-6

Neighbours = tuple[np.ndarray, np.ndarray]


def _every_pair(points: np.ndarray, queries: np.ndarray, k: int) -> Neighbours:
    with on_one_thread() if len(points) * len(queries) < FEW_PAIRS else nullcontext():
        return NearestNeighbors(algorithm="brute").fit(points).kneighbors(queries, k)


class Cells:
    """A query is compared only with the points in and around its own k-means cell."""

    def __init__(self, points: np.ndarray) -> None:
        self._points = points
        self._centres = np.random.default_rng(0).choice(points, N_CELLS, replace=False)
        for _ in range(N_STEPS):
            self._centres = pd.DataFrame(points).groupby(self._homes(points)).mean().to_numpy()
        squares = euclidean_distances(self._centres, points, squared=True)
        outside = squares - squares.min(axis=0)  # zero for a cell's own points, so none is lost
        borders = np.partition(outside, CELL_ROWS)[:, [CELL_ROWS]] + ROUNDING
        self._members = [np.flatnonzero(is_near) for is_near in outside < borders]

    def _homes(self, points: np.ndarray) -> np.ndarray:
        return euclidean_distances(points, self._centres, squared=True).argmin(axis=1)

    def nearest(self, queries: np.ndarray, k: int) -> Neighbours:
        distances, positions = np.empty((len(queries), k)), np.empty((len(queries), k), dtype=int)
        homes = self._homes(queries)
        for home in np.unique(homes):
            here, members = homes == home, self._members[home]
            distances[here], found = _every_pair(self._points[members], queries[here], k)
            positions[here] = members[found]
        return distances, positions


class Search:
    """One that `is_rough` may miss a neighbour for one a little farther, but never a copy."""

    _index: KDTree | Cells | np.ndarray

    def __init__(self, points: np.ndarray, is_rough: bool = False) -> None:
        self._slack, (n_rows, width) = SLACK * is_rough, points.shape
        if width <= (MAX_ROUGH_TREE_COLUMNS if is_rough else MAX_TREE_COLUMNS):
            self._index = KDTree(points, leafsize=32, balanced_tree=False)
        elif is_rough and n_rows > 2 * CELL_ROWS and width <= MAX_CELL_COLUMNS:
            self._index = Cells(points)
        else:
            self._index = points

    def nearest(self, queries: np.ndarray, k: int) -> Neighbours:
        """Distances and positions, each of shape (n, k), nearest first."""
        match self._index:
            case KDTree():
                return self._index.query(queries, range(1, k + 1), eps=self._slack)
            case Cells():
                return self._index.nearest(queries, k)
        return _every_pair(self._index, queries, k)
