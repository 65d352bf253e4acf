"""Rows unlike the training rows: trends, caution, and the linear model behind both."""

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist
from threadpoolctl import threadpool_limits

from tcad_tcl import TCLClassifier, TCLRegressor
from tcad_tcl.prediction.far_rows import continued, hedged, linear_share
from tcad_tcl.prediction.linear import Linear
from tcad_tcl.prediction.problem import Problem
from tests.tables import cloud, orders


@pytest.mark.parametrize(
    "blend, slope, expected",
    [
        (lambda x: 2 * x, 2, [10, 24]),  # a trend goes on
        (lambda x: 2 * x, 1, [10, 22]),  # at the lesser of the two slopes
        (lambda x: x.clip(max=6), 1, [5, 6]),  # a curve that had flattened stays flat
        (lambda x: 2 * x, -1, [10, 20]),  # and so does one on which the two disagree
    ],
)
def test_a_trend_is_continued_by_hand(blend, slope, expected):
    rows, low, high = np.array([[5.0], [12.0]]), np.array([0]), np.array([10])
    assert continued(blend, lambda x: slope * x, rows, low, high)[:, 0].tolist() == expected


def test_rising_sales_keep_rising_and_are_doubtful():
    days = np.arange(900)
    X = cloud(900).assign(day=pd.Timestamp("2022-01-01") + pd.to_timedelta(days, "D"))
    sales = 100 + 0.5 * days + np.random.default_rng(1).normal(0, 3, 900)
    report = TCLRegressor(random_state=0).fit(X[:600], sales[:600]).report(X[600:])
    np.testing.assert_allclose(report["prediction"], sales[600:], rtol=0.1)
    assert report["doubtful"].mean() > 0.8
    assert np.mean((report["low"] < sales[600:]) & (sales[600:] < report["high"])) > 0.9


def test_a_wild_value_does_not_make_the_interval_wild():
    X = cloud(600)
    y = np.tanh(X["x0"])
    bounds = TCLRegressor(random_state=0).fit(X, y).predict_interval(X[:5].assign(x0=1e4))
    assert (np.ptp(bounds, axis=1) < 3 * y.std()).all()


def test_only_a_remote_row_is_hedged():
    blended, linear = np.tile([0.9, 0.1], (2, 1)), np.tile([0.5, 0.5], (2, 1))
    near, remote = hedged(blended, linear, np.array([1.0, 9.0]), share=0.5)
    np.testing.assert_allclose(near, [0.9, 0.1])
    assert remote[0] / remote[1] == pytest.approx((0.7 / 0.3) ** (1 / 1.25))


def test_a_remote_row_is_spared_as_far_as_the_linear_model_backs_its_class():
    blended = np.tile([0.999, 0.001], (3, 1))
    linear = np.array([[0.995, 0.005], [0.945, 0.055], [0.04, 0.96]])
    backed, halfway, opposed = hedged(blended, linear, np.full(3, 9.0), share=0.5)
    np.testing.assert_allclose(backed, [0.999, 0.001])
    assert halfway[0] / halfway[1] == pytest.approx((0.9855 / 0.0145) ** (1 / 1.125))
    assert opposed[0] / opposed[1] == pytest.approx((0.5195 / 0.4805) ** (1 / 1.25))


def test_a_linear_model_has_a_say_only_if_it_has_skill():
    y = np.arange(10) % 2
    good, guess = np.eye(2)[y] * 0.8 + 0.1, np.full((10, 2), 0.5)
    assert linear_share(good, good, y) == 0.5 and linear_share(good, guess, y) < 1e-9


def test_remoteness_is_the_mahalanobis_distance():
    x, new = cloud(2000).to_numpy() / 10, cloud(50, 1).to_numpy() / 10
    line = Linear().fit(Problem(x, x[:, 0], 1, 0), np.arange(2000))
    inverse = np.linalg.inv(np.cov(x.T) + 0.01 * np.eye(5))
    own, theirs = (cdist(rows, [x.mean(axis=0)], "mahalanobis", VI=inverse) for rows in (x, new))
    np.testing.assert_allclose(line.remoteness(new), theirs[:, 0] / np.quantile(own, 0.9), 0.01)


@pytest.mark.parametrize("kind, target", [(TCLClassifier, "region"), (TCLRegressor, "amount")])
def test_the_report_agrees_with_each_method_on_any_number_of_threads(kind, target):
    X, new = orders(300), orders(60, 1, first=300).set_axis(range(100, 160))
    y = X.pop(target)
    with threadpool_limits(2):
        report = kind(random_state=0).fit(X, y).report(new)
    model = kind(random_state=0).fit(X, y)
    numbers = model.predict_proba if kind is TCLClassifier else model.predict_interval
    assert report.index.equals(new.index)
    assert report["prediction"].tolist() == pytest.approx(model.predict(new).tolist())
    np.testing.assert_allclose(report.iloc[:, 1:-2], numbers(new), rtol=1e-5)
    np.testing.assert_allclose(report["ood_score"], model.ood_score(new), rtol=1e-5)
    np.testing.assert_array_equal(report["doubtful"], model.doubtful(new))
