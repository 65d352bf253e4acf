"""Each measure against a slow way to get it."""

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import LeaveOneOut, cross_val_predict

from tcad_tcl.detection.baselines import PooledNeighbours
from tcad_tcl.detection.evidence.counts import Counts
from tcad_tcl.detection.novelty import Novelty
from tcad_tcl.study import data
from tests.tables import cloud
from weigher.tasks import TABLES


def test_a_known_rows_residual_is_that_of_a_regression_without_it():
    rows = cloud(40).to_numpy()
    novelty = Novelty(rows)
    space = novelty.reference.space
    z = space.compress(rows) / space.spread
    predicted = cross_val_predict(LinearRegression(), z[:, 1:], z[:, 0], cv=LeaveOneOut())
    found = novelty._residuals(rows, np.ones(40, dtype=bool))[:, 0]
    np.testing.assert_allclose(found, np.abs(z[:, 0] - predicted), atol=1e-4)


def test_a_columns_ratio_counts_the_other_rows_with_its_value():
    known, batch = (np.float32(v)[:, None] for v in ([0] * 7 + [1] * 3, [0] * 2 + [2] * 8))
    counts = Counts(known, batch, np.random.default_rng(0))
    measures = counts.measure(np.float32([[0], [1], [2], [9]]))
    # One is added to each count, and a pooled row does not count itself.
    expected = [(1 + 1) / (7 + 1), (0 + 1) / (2 + 1), (7 + 1) / (0 + 1), 1]
    np.testing.assert_allclose(np.exp(measures["column_max"]), expected, rtol=1e-6)
    np.testing.assert_allclose(
        np.exp(-measures["tail_max"]), [9 / 20, 11 / 20, 8 / 20, 1 / 20], 1e-6
    )
    assert counts.divergence[0] == pytest.approx(0.8)


def test_pooled_neighbours_is_the_mean_distance_to_the_nearest_tenth():
    train, batch = cloud(120).to_numpy(), 3 * cloud(80, 1).to_numpy()
    pooled = np.vstack([train, batch])
    expected = np.sort(cdist(batch, pooled, "seuclidean", V=pooled.var(axis=0)))[:, :20].mean(
        axis=1
    )
    scores = PooledNeighbours().fit(train).adapt(batch).decision_function(batch)
    np.testing.assert_allclose(scores, expected, atol=1e-6)


def test_no_table_that_the_book_tests_on_trains_the_trees():
    assert not set(TABLES) & {*data.SET_ASIDE, *data.ANOMALY, *data.NATURAL_DRIFT, *data.BUNDLED}
