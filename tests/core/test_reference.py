import numpy as np
import pytest
from scipy.spatial.distance import cdist

from tcad_tcl.core.reference import Reference
from tests.tables import cloud


@pytest.mark.parametrize("n, d, error", [(500, 5, 1e-9), (500, 30, 1e-9), (6000, 12, 2e-3)])
def test_a_score_is_the_mean_distance_to_the_five_nearest_rows(n, d, error):
    reference, rows = Reference(cloud(n, d=d).to_numpy()), cloud(1200, 1, d=d).to_numpy()
    expected = np.sort(cdist(reference.place(rows), reference.points))[:, :5].mean(axis=1)
    scores = reference.match(rows).scores
    assert np.abs(scores * reference.unit / expected - 1).mean() < error
    alone = [reference.match(row[None]).scores[0] for row in rows[:20]]
    np.testing.assert_allclose(alone, scores[:20])
