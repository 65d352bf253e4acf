"""The evaluation functions, against the same experiment written out by hand."""

import json

import numpy as np
import pandas as pd
import pytest
from pyod.models.knn import KNN
from sklearn.base import BaseEstimator, OutlierMixin
from sklearn.covariance import EllipticEnvelope
from sklearn.datasets import load_diabetes, load_wine
from sklearn.ensemble import IsolationForest
from sklearn.linear_model import Ridge, RidgeClassifier
from sklearn.metrics import average_precision_score, roc_auc_score, root_mean_squared_error
from sklearn.mixture import GaussianMixture
from sklearn.neighbors import KernelDensity, LocalOutlierFactor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, StandardScaler
from sklearn.svm import OneClassSVM

from tcad_tcl import TCAD, AdaptiveDetector, cluster_split, ood_split
from tcad_tcl.study import data, evaluate_detectors, evaluate_predictors
from tcad_tcl.study.published import estimator_of
from tests.tables import cloud, orders

X = np.vstack([cloud(200), cloud(20, 1) + 12])
Y = (np.arange(220) >= 200).astype(int)
MINE = {"mine": (X, Y)}


class Distance:
    def fit(self, X, y=None):
        self.mean_ = X.mean(axis=0)

    def decision_function(self, X):
        return np.linalg.norm(X[:, :] - self.mean_, axis=1)


class Closeness(OutlierMixin, BaseEstimator, Distance):
    def decision_function(self, X):
        return -Distance.decision_function(self, X)


def test_a_row_is_the_experiment_done_by_hand():
    noisy = X + 9 * np.random.default_rng(0).normal(size=X.shape)
    (row,) = evaluate_detectors({"k": KNN(n_neighbors=3)}, {"t": (noisy, Y)}, [4]).itertuples()
    train, test = cluster_split(noisy, Y, 4)
    scores = KNN(n_neighbors=3).fit(noisy[train]).decision_function(noisy[test])
    assert (row.dataset, row.method, row.seed, row.status) == ("t", "k", 4, "ok")
    assert row.auc_roc == roc_auc_score(Y[test], scores) < 1
    assert row.auc_pr == average_precision_score(Y[test], scores)


@pytest.mark.parametrize(
    "detector",
    [
        KNN(),
        IsolationForest(),
        LocalOutlierFactor(),
        OneClassSVM(),
        EllipticEnvelope(),
        GaussianMixture(),
        KernelDensity(),
        Distance(),
        Closeness(),
        make_pipeline(StandardScaler(), KNN()),
        make_pipeline(MinMaxScaler((-1, 1)), LocalOutlierFactor()),
        make_pipeline(StandardScaler(), GaussianMixture()),
    ],
    ids=lambda detector: type(detector).__name__,
)
def test_each_kind_of_detector_is_read_the_right_way_round(detector):
    assert evaluate_detectors({"it": detector}, MINE, [0], shift="none")["auc_roc"].item() > 0.9


def test_adapt_sees_the_batch_alone_even_inside_a_pipeline():
    class Remembering(Distance):
        def adapt(self, *given):
            (self.batch,) = given

        def decision_function(self, X):
            assert np.array_equal(X, self.batch)
            return super().decision_function(X)

    methods = {"bare": Remembering(), "inside": make_pipeline(StandardScaler(), Remembering())}
    assert set(evaluate_detectors(methods, MINE, [0])["status"]) == {"ok"}


@pytest.mark.parametrize("shift", ["cluster", "column", "drift", "none"])
def test_a_table_with_text_dates_and_gaps(shift):
    table, y = orders(300), np.arange(300) % 20 == 0
    table.loc[y, "weight"] += 50
    table.loc[1:9, "amount"] = np.nan
    rows = evaluate_detectors({"ours": AdaptiveDetector()}, {"t": (table, y)}, [0], shift=shift)
    assert rows["auc_roc"].item() > 0.9


def test_a_rows_settings_rebuild_the_estimator_that_made_it():
    methods = {"a": TCAD.literal(epochs=3, forget_rate=0.4, steps_per_round=2), "b": TCAD(epochs=3)}
    row = evaluate_detectors(methods, ["wine_rare"], [5]).iloc[0]
    settings = json.loads(row["settings"])
    assert (settings["forget_rate"], settings["push"], settings["random_state"]) == (
        0.4,
        "negated",
        5,
    )
    wines = data.load("wine_rare")
    train, test = cluster_split(wines.X, wines.y, 5)
    detector = estimator_of(row).fit(wines.X.iloc[train]).adapt(wines.X.iloc[test])
    assert (
        roc_auc_score(wines.y[test], detector.decision_function(wines.X.iloc[test]))
        == row["auc_roc"]
    )


def test_a_regressor_is_graded_on_the_ood_rows():
    class Zero:
        def fit(self, X, y):
            return self

        def predict(self, X):
            return np.zeros(len(X))

    X, y = load_diabetes(return_X_y=True)
    expected = root_mean_squared_error(y[ood_split(X, y).is_ood], np.zeros(13))
    assert evaluate_predictors({"0": Zero()}, {"d": (X, y)}, [0])["rmse"].item() == expected


def test_a_pair_serves_both_tasks_and_labels_may_be_words():
    X, y = load_wine(return_X_y=True, as_frame=True)
    datasets = {"wine": (X, y.map(dict(enumerate("abc")))), "d": load_diabetes(return_X_y=True)}
    wine, diabetes = evaluate_predictors(
        {"r": (RidgeClassifier(), Ridge())}, datasets, [0]
    ).itertuples()
    assert wine.id_macro_f1 > 0.9 and pd.isna(wine.log_loss) and diabetes.id_rmse < 70


def test_a_lone_regressor_makes_a_target_of_few_values_a_quantity():
    rows = evaluate_predictors({"r": Ridge()}, {"wine": load_wine(return_X_y=True)}, [0])
    assert rows["id_rmse"].item() < 0.5


@pytest.mark.parametrize(
    "given, cause",
    [
        ({"datasets": ["adult"]}, "'arrhythmia'"),
        ({"datasets": []}, "empty"),
        ({"datasets": {"t": (X, 1 - 2 * Y)}}, "1 for anomalies"),
        ({"datasets": {"t": (X, Y[1:])}}, "220 rows"),
        ({"methods": {"class": KNN}}, "must be an estimator"),
        ({"methods": [KNN()]}, "must map labels"),
        ({"seeds": [-1]}, "whole numbers"),
        ({"shift": "sideways"}, "'cluster'"),
        ({"max_trian": 5}, "'max_train'"),
    ],
)
def test_bad_input_is_named(given, cause):
    with pytest.raises(ValueError, match=cause):
        evaluate_detectors(**{"methods": {"k": KNN()}, "datasets": MINE} | given)
