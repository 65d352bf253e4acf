import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_breast_cancer
from sklearn.model_selection import train_test_split

from tcad_tcl import TCLClassifier, TCLRegressor
from tcad_tcl.prediction.held_out import best_weights, held_out_sets
from tests.tables import cloud


def test_weights_find_the_true_mix():
    outputs = np.random.default_rng(0).normal(size=(3, 5000, 1))
    y = 0.7 * outputs[0, :, 0] + 0.3 * outputs[1, :, 0] + np.random.default_rng(1).normal(size=5000)
    np.testing.assert_allclose(best_weights(outputs, y), [0.7, 0.3, 0], atol=0.04)


def test_weights_find_the_true_mix_of_probabilities():
    rng = np.random.default_rng(0)
    outputs = rng.dirichlet([0.3] * 4, size=(3, 5000))
    y = rng.multinomial(1, 0.7 * outputs[0] + 0.3 * outputs[1]).argmax(axis=1)
    np.testing.assert_allclose(best_weights(outputs, y), [0.7, 0.3, 0], atol=0.04)


def test_copies_of_a_row_are_held_out_together():
    matrix = np.tile(cloud(100).to_numpy(), (3, 1))
    masks = held_out_sets(matrix, matrix[:, 0], np.random.default_rng(0))
    assert all(np.array_equal(mask, np.tile(mask[:100], 3)) and mask.sum() == 60 for mask in masks)
    assert np.sum(masks, axis=0).max() == 1


def test_the_classifier_answers_in_the_users_labels():
    X, y = load_breast_cancer(return_X_y=True, as_frame=True)
    X, new, y, truth = train_test_split(X, y.map({0: "ill", 1: "well"}), random_state=0)
    model = TCLClassifier(random_state=0).fit(X, y)
    assert (model.predict(new) == truth).mean() > 0.95
    np.testing.assert_allclose(model.predict_proba(new).sum(axis=1), 1)
    assert (model.ood_score(new) > 1).mean() < 0.12 < 0.9 < (model.ood_score(3 * new) > 1).mean()


def test_an_id_that_follows_a_sorted_target_is_not_learned():
    X = cloud(300).sort_values("x0").assign(id=range(300))
    new = cloud(100, 1).assign(id=range(300, 400))
    assert TCLRegressor(random_state=0).fit(X, X["x0"]).score(new, new["x0"]) > 0.95


def test_a_class_with_one_row_does_not_crash():
    X = cloud(120)
    y = np.where(X["x0"] > 0, "high", "low").astype(object)
    y[0] = "odd"
    model = TCLClassifier(random_state=0).fit(X, y)
    assert model.predict_proba(X).shape == (120, 3) and model.score(X, y) > 0.9


def test_a_column_with_hundreds_of_categories_is_learned():
    rng = np.random.default_rng(0)
    effect, shop = rng.normal(size=300), rng.integers(300, size=4000)
    X = pd.DataFrame({"shop": [f"shop {i}" for i in shop], "noise": rng.normal(size=4000)})
    model = TCLRegressor(random_state=0).fit(X[:3000], effect[shop][:3000])
    assert model.score(X[3000:], effect[shop][3000:]) > 0.9


@pytest.mark.parametrize("model", [TCLClassifier(), TCLRegressor()])
def test_a_missing_target_is_refused_by_row(model):
    with pytest.raises(ValueError, match="missing.*row 3"):
        model.fit(cloud(6), [0, 1, np.nan, 0, 1, 1])


def test_the_network_learns_though_small_tables_do_not_use_it():
    X, new = cloud(400), cloud(100, 1)
    model = TCLRegressor(members=["network"], random_state=0).fit(X, X["x0"] + X["x1"])
    assert model.score(new, new["x0"] + new["x1"]) > 0.9
