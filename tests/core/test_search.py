import numpy as np
import pytest
from scipy.spatial.distance import cdist

from tcad_tcl.core.search import Search


def mixture(n_rows, width, seed):
    centres = 2 * np.random.default_rng(99).normal(size=(20, width))
    rng = np.random.default_rng(seed)
    return rng.choice(centres, n_rows) + rng.normal(size=(n_rows, width))


@pytest.mark.parametrize("is_rough", [False, True])
@pytest.mark.parametrize("width", [3, 12, 40])
def test_a_search_finds_the_nearest_points_or_rough_ones_hardly_farther(width, is_rough):
    points, queries = mixture(5_000, width, 0), mixture(200, width, 1)
    distances, positions = Search(points, is_rough).nearest(queries, 5)
    pairs = cdist(queries, points)
    np.testing.assert_allclose(distances, np.take_along_axis(pairs, positions, axis=1))
    assert (np.diff(distances) > 0).all()
    ratios = distances / np.sort(pairs)[:, :5]
    assert ratios.mean() < (1.03 if is_rough else 1 + 1e-9) and ratios.max() <= 2


@pytest.mark.parametrize("width", [3, 40])
@pytest.mark.parametrize("n_copies", [0, 3_000, 5_000])
def test_a_rough_search_never_misses_a_copy(width, n_copies):
    points = np.random.default_rng(0).standard_t(2, size=(5_000, width))
    points[:n_copies] = points[0]
    _, positions = Search(points, is_rough=True).nearest(points, 2)
    np.testing.assert_array_equal(points[positions[:, 0]], points)


def test_a_rough_search_of_one_row_gives_what_it_gives_among_others():
    search, queries = Search(mixture(5_000, 40, 0), is_rough=True), mixture(30, 40, 1)
    alone = [search.nearest(query[None], 5)[1][0] for query in queries]
    np.testing.assert_array_equal(alone, search.nearest(queries, 5)[1])
