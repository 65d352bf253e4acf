import numpy as np
import pytest
from pyod.models import dif
from pyod.models.knn import KNN
from sklearn.metrics import roc_auc_score
from sklearn.preprocessing import StandardScaler

from tcad_tcl.detection.baselines import DIF
from tcad_tcl.study import published_methods
from tests.tables import cloud


@pytest.mark.parametrize("name", ["GOAD", "NeuTraL AD", "ICL", "SLAD", "DRL"])
def test_training_teaches_how_columns_depend_on_each_other(name):
    """The anomalies have the normal rows' marginals, so only learning can find them."""
    rng = np.random.default_rng(0)
    rows = rng.normal(size=(900, 3)) @ rng.normal(size=(3, 10)) + 0.05 * rng.normal(size=(900, 10))
    train, test = rows[:600], np.vstack([rows[600:], rng.permuted(rows[600:], axis=0)])
    y = np.arange(600) >= 300
    detector = published_methods("main_results")[name].set_params(tableencoder__scaling="standard")
    untrained, trained = (
        roc_auc_score(y, detector.set_params(**change).fit(train).decision_function(test))
        for change in ({"neuraldetector__max_steps": 0}, {"neuraldetector__max_steps": 200})
    )
    assert trained > max(untrained + 0.05, 0.75)


def test_the_shared_preprocessing_leaves_a_pyod_baseline_as_it_is():
    train, test = cloud(200), cloud(50, 1)
    scaler = StandardScaler().fit(train)
    expected = KNN().fit(scaler.transform(train)).decision_function(scaler.transform(test))
    ours = published_methods("main_results")["KNN"].fit(train).decision_function(test)
    np.testing.assert_allclose(ours, expected, rtol=1e-4)


def test_dif_hands_its_input_to_the_networks_unscaled(monkeypatch):
    seen, represent = [], DIF._deep_representation
    monkeypatch.setattr(
        DIF, "_deep_representation", lambda s, net, X: seen.append(X) or represent(s, net, X)
    )
    rows = 50 * cloud(40).to_numpy()
    DIF(n_ensemble=1, max_samples=40).fit(rows)
    assert len(seen) == 2 and all(np.array_equal(X, rows) for X in seen)


@pytest.mark.parametrize("decimals", [0, 6])
def test_dif_gives_pyods_scores(decimals):
    train, test = (rows.to_numpy().round(decimals) for rows in (cloud(300), 2 * cloud(80, 1)))
    detector = DIF(n_ensemble=3, random_state=0).fit(train)
    expected = dif.DIF.decision_function(detector, test)
    np.testing.assert_allclose(detector.decision_function(test), expected, rtol=1e-9)
