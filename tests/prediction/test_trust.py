"""Intervals, and the predictions that should not be trusted."""

import numpy as np
import pandas as pd
import pytest

from tcad_tcl import TCLClassifier, TCLRegressor
from tcad_tcl.study.metrics import interval_metrics

TREES = {"members": ["trees"], "random_state": 0}


def noisy(n, seed):
    """The target follows x0. Its noise is ten times larger where x1 is in its top fifth."""
    rng = np.random.default_rng(seed)
    X = pd.DataFrame(rng.uniform(size=(n, 4))).add_prefix("x")
    return X, 10 * X["x0"] + rng.normal(size=n) * np.where(X["x1"] > 0.8, 1, 0.1)


@pytest.fixture(scope="module")
def model():
    return TCLRegressor(random_state=0).fit(*noisy(2000, 0))


@pytest.mark.parametrize("level", [0.5, 0.9, 0.99])
def test_an_interval_covers_at_its_level(model, level):
    X, y = noisy(4000, 1)
    low, high = model.predict_interval(X, level).T
    assert y.between(low, high).mean() == pytest.approx(level, abs=0.11 * (1 - level) + 0.012)
    np.testing.assert_allclose((low + high) / 2, model.predict(X))


def test_noisy_rows_get_wider_intervals_and_are_doubtful(model):
    X, _ = noisy(1000, 1)
    widths, is_noisy = np.ptp(model.predict_interval(X), axis=1), X["x1"] > 0.8
    assert widths[is_noisy].mean() > 4 * widths[~is_noisy].mean()
    assert model.doubtful(X)[is_noisy].mean() > 0.8 and model.doubtful(X)[~is_noisy].mean() < 0.03


def test_only_a_column_that_matters_makes_a_row_doubtful_or_widens_its_interval(model):
    X = noisy(100, 1)[0].assign(x1=0.5)
    far, idle = X.assign(x0=1.5), X.assign(x3=50.0)
    assert model.doubtful(far).all() and not model.doubtful(idle).any()
    assert (model.ood_score(idle) > 1).all()
    assert (model.predict_interval(far)[:, 1] > 15).all()
    assert np.ptp(model.predict_interval(X.assign(x3=1.5)), axis=1).mean() < 1.5


def test_a_class_is_doubtful_where_the_classes_overlap_or_its_category_is_new():
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"shop": rng.choice(list("abc"), 900), "x": rng.uniform(size=900)})
    y = rng.random(900) < X["shop"].map({"a": 0, "b": 1, "c": 0.5})
    new = pd.DataFrame({"shop": list("abcz") * 50, "x": rng.uniform(size=200)})
    is_doubtful = TCLClassifier(**TREES).fit(X, y).doubtful(new)
    np.testing.assert_allclose(is_doubtful.reshape(50, 4).mean(axis=0), [0, 0, 1, 1], atol=0.2)


@pytest.mark.parametrize("n", [5, 12])
@pytest.mark.parametrize("slope", [0, 1])
def test_a_tiny_or_constant_target_has_finite_intervals(n, slope):
    X, _ = noisy(n, 0)
    assert np.isfinite(TCLRegressor().fit(X, slope * X["x0"]).predict_interval(X)).all()


def test_the_interval_score_by_hand():
    found = interval_metrics(np.array([1, 5]), np.array([[0, 2], [0, 4]]), level=0.9)
    assert found == pytest.approx({"coverage": 0.5, "interval_score": (2 + 4 + 20 * 1) / 2})
