import numpy as np
import pytest
from scipy.spatial.distance import cdist

from tcad_tcl.core.reference import Reference
from tests.tables import cloud


@pytest.mark.parametrize("n, d, error", [(500, 5, 1e-9), (500, 30, 1e-9), (6000, 12, 5e-3)])
def test_a_score_is_the_mean_distance_to_the_five_nearest_rows(n, d, error):
    reference, rows = Reference(cloud(n, d=d).to_numpy()), cloud(1200, 1, d=d).to_numpy()
    expected = np.sort(cdist(reference.space.place(rows), reference.points))[:, :5].mean(axis=1)
    scores = reference.match(rows).scores
    assert np.abs(scores * reference.unit / expected - 1).mean() < error
    alone = [reference.match(row[None]).scores[0] for row in rows[:20]]
    np.testing.assert_allclose(alone, scores[:20])


@pytest.mark.parametrize("d", [3, 40])
def test_a_known_row_is_scored_with_a_covariance_that_leaves_it_out(d):
    rows = np.random.default_rng(0).uniform(size=(60, d))
    reference, expected = Reference(rows), []
    z = 4 * np.arcsinh((rows - np.median(rows, axis=0)) / 4)
    z /= z.std(axis=0)
    nearest = cdist(reference.points, reference.points).argsort()[:, 1:6]
    for i in range(60):
        covariance = np.cov(np.delete(z, i, axis=0).T) * 58 / 59 + 0.1 * np.eye(d)
        metric = np.linalg.inv(covariance)
        expected.append(cdist(z[[i]], z[nearest[i]], "mahalanobis", VI=metric).mean())
    np.testing.assert_allclose(reference.own.scores, expected / np.quantile(expected, 0.95))
