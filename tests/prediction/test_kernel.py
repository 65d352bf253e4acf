import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.kernel_ridge import KernelRidge

from tcad_tcl import TCLClassifier, TCLRegressor
from tcad_tcl.prediction.kernel import distances, gradients, laplace, ridge_coefficients
from tests.tables import cloud


def test_it_is_kernel_ridge_regression():
    x, new, t = cloud(50).to_numpy(), cloud(9, 1).to_numpy(), cloud(50, 2).to_numpy()
    theirs = KernelRidge(alpha=0.1, kernel="precomputed").fit(np.exp(-cdist(x, x)), t)
    ours = laplace(new, x) @ ridge_coefficients(laplace(x, x), t, 0.1)
    np.testing.assert_allclose(ours, theirs.predict(np.exp(-cdist(new, x))), atol=1e-3)


def test_gradients_match_finite_differences():
    x, coefficients = cloud(30).to_numpy(), cloud(30, 1).to_numpy()[:, :2]
    steps = 1e-5 * np.eye(5)
    expected = [(laplace(x + h, x) - laplace(x - h, x)) @ coefficients / 2e-5 for h in steps]
    found = gradients(x, coefficients, laplace(x, x) / distances(x, x))
    np.testing.assert_allclose(found, np.transpose(expected), atol=1e-5)


def test_it_finds_an_oblique_direction_that_trees_cannot():
    X = np.random.default_rng(0).uniform(-1, 1, size=(900, 12))
    y = np.tanh(X[:, :6].sum(axis=1))
    errors = [
        1 - TCLRegressor(members=m, random_state=0).fit(X[:600], y[:600]).score(X[600:], y[600:])
        for m in (None, ["trees"])
    ]
    assert errors[0] < errors[1] / 5


@pytest.mark.parametrize("members", [None, ["kernel"], ["network"]])
def test_columns_that_tell_nothing_give_the_base_rate(members):
    y = np.arange(200) % 4 == 0
    model = TCLClassifier(members=members, random_state=0).fit(np.ones((200, 2)), y)
    np.testing.assert_allclose(model.predict_proba(np.ones((1, 2)))[0], [0.75, 0.25], atol=0.05)
