import numpy as np
import pandas as pd
import pytest
import torch
from sklearn.pipeline import Pipeline

from tcad_tcl.prediction.baselines import RealMLPClassifier, RealMLPRegressor
from tcad_tcl.prediction.baselines.supervised import Problem
from tcad_tcl.prediction.baselines.tabr import TabR
from tcad_tcl.study import published_methods
from tcad_tcl.study.data import Dataset
from tcad_tcl.study.protocols.prediction import Trial

PREDICTORS = published_methods("prediction_results", "quick")


def brief(model, steps):
    if "build" in model.get_params():
        return model.set_params(steps=steps, learning_rate=0.01, batch_size=128)
    if isinstance(model, Pipeline) and model[-1].get_params().get("learning_rate") == 0.015:
        model[-1].set_params(learning_rate=0.3)  # the authors' rate needs all their trees
    return model


@pytest.mark.parametrize("name", sorted(PREDICTORS))
def test_a_hundred_classes_one_of_them_missing_from_training(name):
    rng = np.random.default_rng(0)
    y = rng.permutation(np.repeat(np.arange(100), 12))
    X = pd.DataFrame(rng.normal(size=(100, 6))[y] + 0.05 * rng.normal(size=(1200, 6)))
    classifier = brief(PREDICTORS[name][0], 160)
    if isinstance(classifier, Pipeline):
        classifier[-1].set_params(n_estimators=5)
    trial = Trial(classifier, Dataset("many", "classification", X, y))
    trial.fit(np.flatnonzero(y[:900] != 41))
    assert trial.metrics(np.arange(900, 1200))["macro_f1"] > 0.1  # chance is 0.01


@pytest.mark.parametrize("name", sorted(PREDICTORS))
def test_each_method_learns_a_regression(name):
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.normal(size=(900, 3))).assign(kind=rng.choice(["a", "b"], 900))
    y = (100 + 3 * X[0] + 4 * (X["kind"] == "a")).to_numpy()
    trial = Trial(brief(PREDICTORS[name][1], 100), Dataset("line", "regression", X, y))
    trial.fit(np.arange(700))
    assert trial.metrics(np.arange(700, 900))["rmse"] < y.std() / 2


@pytest.mark.parametrize("kind", [RealMLPClassifier, RealMLPRegressor])
def test_realmlp_learns_from_a_gap_and_a_category(kind):
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"x": rng.normal(size=900), "kind": rng.choice(["a", "b"], 900)})
    X["x"] = X["x"].where(rng.random(900) < 0.7)
    y = (X["x"].isna() | (X["kind"] == "a")).to_numpy(int)
    model = kind(n_epochs=100, random_state=0).fit(X[:700], y[:700])
    assert np.abs(model.predict(X[700:]) - y[700:]).mean() < 0.1


def test_tabr_never_reads_a_training_rows_own_label():
    torch.manual_seed(0)
    x = torch.randn(20, 3)
    network = TabR(Problem(x, torch.randn(20), 1, torch.arange(3)))
    before = network(x[:1], torch.tensor([0]))
    network.labels[0] += 100
    torch.testing.assert_close(network(x[:1], torch.tensor([0])), before)
