import numpy as np
import pandas as pd
import pytest
import torch

from tcad_tcl.prediction.baselines.supervised import Problem
from tcad_tcl.prediction.baselines.tabr import TabR
from tcad_tcl.study.data import Dataset
from tcad_tcl.study.experiments.prediction import Fitted
from tcad_tcl.study.predictors import OURS, PREDICTORS


def brief(name, steps):
    spec = PREDICTORS[name]
    settings = spec.settings | spec.quick
    if "steps" in settings:
        settings |= {"steps": steps, "learning_rate": 0.01, "batch_size": 128}
    return settings | ({"epochs": 2} if name == OURS else {})


@pytest.mark.parametrize("name", PREDICTORS)
def test_a_hundred_classes_one_of_them_missing_from_training(name):
    rng = np.random.default_rng(0)
    y = rng.permutation(np.repeat(np.arange(100), 12))
    X = pd.DataFrame(rng.normal(size=(100, 6))[y] + 0.05 * rng.normal(size=(1200, 6)))
    train, test = np.flatnonzero(y[:900] != 41), np.arange(900, 1200)
    settings = brief(name, 160)
    if "trees" in settings:
        settings["trees"] = {"n_estimators": 3}
    if "n_estimators" in settings:
        settings["n_estimators"] = 5
    fitted = Fitted(name, Dataset("many", "classification", X, y), train, 0, **settings)
    assert fitted.metrics(test)["macro_f1"] > 0.1  # chance is 0.01


@pytest.mark.parametrize("name", PREDICTORS)
def test_each_method_learns_a_regression(name):
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.normal(size=(900, 3))).assign(kind=rng.choice(["a", "b"], 900))
    y = (100 + 3 * X[0] + 4 * (X["kind"] == "a")).to_numpy()
    dataset = Dataset("line", "regression", X, y)
    fitted = Fitted(name, dataset, np.arange(700), 0, **brief(name, 100))
    assert fitted.metrics(np.arange(700, 900))["rmse"] < y.std() / 2


def test_tabr_never_reads_a_training_rows_own_label():
    torch.manual_seed(0)
    x = torch.randn(20, 3)
    network = TabR(Problem(x, torch.randn(20), 1, torch.arange(3)))
    before = network(x[:1], torch.tensor([0]))
    network.labels[0] += 100
    torch.testing.assert_close(network(x[:1], torch.tensor([0])), before)
