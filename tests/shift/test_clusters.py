import numpy as np
import pytest
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist

from tcad_tcl.shift.clusters import cluster_split, column_split, random_split
from tcad_tcl.shift.distances import jeffreys_divergence, otdd

TRAINING_ROWS = {
    "arrhythmia": 155, "breastw": 182, "cardio": 622, "cardiotocography": 596, "glass": 111,
    "ionosphere": 114, "mammography": 4010, "optdigits": 2627, "pendigits": 2887, "pima": 283,
    "satellite": 1750, "satimage-2": 2029, "thyroid": 1468, "wbc": 170, "wine": 47,
}  # fmt: skip


@pytest.mark.parametrize("name", TRAINING_ROWS)
def test_training_sizes_on_the_papers_datasets(real_data, name):
    dataset = real_data.load(name)
    assert len(cluster_split(dataset.X.to_numpy(), dataset.y, 0)[0]) == TRAINING_ROWS[name]


def test_training_takes_seven_tenths_of_the_larger_cluster():
    X = (
        np.random.default_rng(0).normal(size=(150, 2))
        + np.repeat([0, 50, 0], [100, 40, 10])[:, None]
    )
    y = (np.arange(150) >= 140).astype(int)
    first, second = (cluster_split(X, y, seed)[0] for seed in (0, 1))
    assert len(first) == 70 and first.max() < 100 and set(first) != set(second)


@pytest.mark.parametrize("split", [cluster_split, column_split, random_split])
@pytest.mark.parametrize("seed", range(3))
def test_every_row_is_on_one_side_and_no_anomaly_is_trained_on(split, seed):
    rng = np.random.default_rng(seed)
    y = (rng.random(90) < 0.2).astype(int)
    train, test = split(rng.normal(size=(90, 3)), y, seed)
    assert sorted([*train, *test]) == list(range(90)) and not y[train].any()


def test_jeffreys_divergence_by_hand():
    # With half a row added, the two bins hold (3.5, 1.5) / 5 and (1.5, 3.5) / 5.
    a, b = np.array([[0], [0], [0], [1]]), np.array([[0], [1], [1], [1]])
    assert jeffreys_divergence(a, b, n_bins=2) == pytest.approx(2 * 0.4 * np.log(7 / 3))
    assert jeffreys_divergence(a, a) == 0


def test_otdd_is_the_best_assignment_for_equal_sizes():
    a, b = np.random.default_rng(0).normal(size=(2, 30, 4))
    cost = cdist(a, b)
    assert otdd(a, b) == pytest.approx(cost[linear_sum_assignment(cost)].mean() / cost.max())


def test_the_other_readings_of_the_distances_by_hand():
    a, b = np.array([[0.0], [0.0]]), np.array([[3.0], [4.0]])
    assert otdd(a, b, power=2) == pytest.approx(np.sqrt((9 + 16) / 2) / 4)
    # The histograms are (1, 0) and (0, 1), and then (11, 1) / 12 and (1, 11) / 12.
    assert jeffreys_divergence(a, b, 2, floor=0.1) == pytest.approx(2 * 10 / 12 * np.log(11))
