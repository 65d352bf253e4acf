"""Every public estimator, on the input that people really bring."""

import pickle
import random

import numpy as np
import pandas as pd
import pytest
import torch
from scipy.stats import spearmanr
from sklearn.base import clone
from sklearn.utils.estimator_checks import parametrize_with_checks

from tcad_tcl import MCM, TCAD, TCL, AdaptiveDetector, TCLClassifier, TCLRegressor
from tests.tables import cloud, orders

DETECTORS = [
    AdaptiveDetector(random_state=0),
    TCAD(epochs=80, steps_per_round=5, random_state=0),
    MCM(n_masks=3, d_hidden=48, d_embedding=16, epochs=80, random_state=0),
]
OTHERS = [
    TCL(epochs=3, random_state=0),
    TCLClassifier(epochs=2, random_state=0),
    TCLRegressor(epochs=2, random_state=0),
]


def named(estimator):
    return type(estimator).__name__


@pytest.fixture(params=DETECTORS, ids=named)
def detector(request):
    return clone(request.param)


@pytest.fixture(params=DETECTORS + OTHERS, ids=named)
def estimator(request):
    return clone(request.param)


def fit(estimator, X):
    y = np.asarray(X["amount"] if "amount" in X else X.iloc[:, 0], dtype=float)
    y = np.nan_to_num(y)
    return estimator.fit(X, y > np.median(y) if isinstance(estimator, TCLClassifier) else y)


def output(estimator, X):
    for method in ("decision_function", "transform", "predict_proba", "predict"):
        if hasattr(estimator, method):
            return getattr(estimator, method)(X)


def adapted(detector, batch):
    return detector.adapt(batch) if hasattr(detector, "adapt") else detector


def test_ids_and_a_running_clock_do_not_make_new_rows_anomalies(detector):
    batch = orders(400, 1, first=600)
    batch.loc[7, "region"] = "west"
    flags = adapted(detector.fit(orders(600)), batch).predict(batch)
    assert flags.mean() < 0.13
    assert detector.ignored_columns_ == ["order_id", "reference"]
    assert flags[7] and detector.explain(batch).loc[7].idxmax() == "region"


@pytest.mark.parametrize("column", ["region", "express", "placed"])
def test_text_booleans_and_dates_are_used(column):
    train, new = orders(600), orders(200, 1, first=600)
    target = {
        "region": lambda rows: rows["region"] == "north",
        "express": lambda rows: rows["express"],
        "placed": lambda rows: rows["placed"].dt.hour < 12,
    }[column]
    model = TCLClassifier(epochs=2, random_state=0).fit(train, target(train))
    assert model.score(new, target(new)) > 0.93


def test_an_unseen_category_makes_a_prediction_doubtful():
    new = orders(50, 1, first=300)
    new.loc[3, "region"] = "west"
    doubt = fit(TCLRegressor(epochs=2, random_state=0), orders(300)).ood_score(new)
    assert doubt.argmax() == 3 and doubt[3] > 1 > np.median(doubt)


def test_missing_values_give_finite_output(estimator):
    train, batch = orders(200), orders(40, 1, first=200)
    rng = np.random.default_rng(0)
    train = train.mask(rng.random(train.shape) < 0.05)
    batch = batch.mask(rng.random(batch.shape) < 0.3)
    assert np.isfinite(output(fit(estimator, train), batch)).all()


@pytest.mark.parametrize("gaps_in_training", [0, 0.05])
def test_an_empty_row_is_not_passed_as_normal(detector, gaps_in_training):
    train, batch = cloud(600), cloud(50, 1)
    train = train.mask(np.random.default_rng(0).random(train.shape) < gaps_in_training)
    batch.iloc[0] = np.nan
    assert detector.fit(train).predict(batch)[0] == 1


def test_a_gap_where_training_had_none_is_flagged(detector):
    batch = cloud(50, 1)
    batch.loc[0, "x3"] = np.nan
    assert detector.fit(cloud(300)).predict(batch)[0] == 1


def test_columns_are_matched_by_name(estimator):
    fit(estimator, orders(100))
    batch = orders(20, 1)
    assert np.array_equal(output(estimator, batch.iloc[:, ::-1]), output(estimator, batch))
    with pytest.raises(ValueError, match="'weight' is missing"):
        output(estimator, batch.drop(columns="weight"))


@pytest.mark.parametrize("value", [1e30, -1e300, np.inf])
def test_a_huge_value_ranks_first_and_spares_the_other_rows(detector, value):
    detector.fit(cloud(400))
    clean = cloud(200, 1) * np.linspace(0.5, 3, 200)[:, None]
    batch = clean.copy()
    batch.loc[5, "x1"] = value
    expected = adapted(pickle.loads(pickle.dumps(detector)), clean).decision_function(clean)
    scores = adapted(detector, batch).decision_function(batch)
    assert scores.argmax() == 5 and np.isfinite(scores).all()
    assert spearmanr(np.delete(scores, 5), np.delete(expected, 5)).statistic > 0.9


def test_infinity_in_training_is_refused_by_column(estimator):
    train = cloud(50)
    train.loc[3, "x2"] = np.inf
    with pytest.raises(ValueError, match="'x2' holds infinity"):
        fit(estimator, train)


def test_a_jump_in_a_constant_column_is_flagged(detector):
    batch = cloud(100, 1).assign(offset=-0.087)
    batch.loc[9, "offset"] = 1000
    detector.fit(cloud(300).assign(offset=-0.087))
    assert adapted(detector, batch).decision_function(batch).argmax() == 9
    assert detector.predict(batch)[9] == 1


def test_repeated_training_rows_keep_the_false_alarm_rate(detector):
    if "epochs" in detector.get_params():
        detector.set_params(epochs=15)
    detector.fit(pd.concat([cloud(500)] * 10))
    assert 0.015 < detector.predict(cloud(2000, 1)).mean() < 0.1


def test_a_row_scores_the_same_alone_and_scoring_changes_nothing(estimator):
    fit(estimator, orders(150))
    batch = orders(600, 1, first=150)
    together = output(estimator, batch)
    np.testing.assert_allclose(output(estimator, batch[550:551]), together[550:551], rtol=1e-9)
    assert np.array_equal(output(estimator, batch), together)


@pytest.mark.parametrize("n_rows, n_columns", [(513, 4), (40, 4), (200, 1)])
def test_awkward_shapes_train_properly(detector, n_rows, n_columns):
    if "calibration_share" in detector.get_params():
        detector.set_params(calibration_share=0.0)  # so that all 513 rows are trained on
    batch = cloud(100, 1, n_columns)
    batch.iloc[0, 0] = 200
    assert detector.fit(cloud(n_rows, 0, n_columns)).decision_function(batch).argmax() == 0


@pytest.mark.parametrize("n_rows, n_columns", [(257, 4), (513, 4), (40, 4), (200, 1)])
def test_awkward_shapes_train_the_predictors(n_rows, n_columns):
    train, new = cloud(n_rows, 0, n_columns), cloud(100, 1, n_columns)
    assert fit(TCLRegressor(epochs=5, random_state=0), train).score(new, new["x0"]) > 0.8
    assert np.linalg.matrix_rank(TCL(epochs=2).fit(train).transform(new)) > n_columns


@pytest.mark.parametrize("n_rows, message", [(0, "no rows"), (1, "at least 2 rows")])
def test_too_few_rows_give_a_clear_error(estimator, n_rows, message):
    with pytest.raises(ValueError, match=message):
        estimator.fit(cloud(5)[:n_rows], np.arange(n_rows))


def test_one_seed_fixes_the_result_and_global_state_is_left_alone(estimator):
    def state():
        generators = torch.get_rng_state().tolist(), np.random.get_state()[1].tolist()
        return generators, random.getstate(), torch.get_num_threads()

    twin, batch, before = clone(estimator), orders(60, 1), state()
    first, second = (adapted(fit(model, orders(100)), batch) for model in (estimator, twin))
    assert np.array_equal(output(first, batch), output(second, batch))
    assert np.array_equal(output(pickle.loads(pickle.dumps(first)), batch), output(first, batch))
    assert state() == before


def test_a_table_past_the_limits_is_refused_before_it_is_copied(estimator):
    for shape, what in [((20_000_001, 2), "rows"), ((10, 10_001), "columns")]:
        with pytest.raises(ValueError, match=f"{what} is past the limit"):
            estimator.fit(np.broadcast_to(0.0, shape), np.broadcast_to(0, shape[0]))


CANNOT_APPLY = {}


@parametrize_with_checks(
    [
        AdaptiveDetector(),
        TCAD(epochs=2),
        MCM(n_masks=3, d_hidden=8, d_embedding=4, epochs=2),
        TCL(epochs=2),
        TCLClassifier(epochs=1),
        TCLRegressor(epochs=1),
    ],
    expected_failed_checks=lambda _: CANNOT_APPLY,
)
def test_scikit_learn_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("n_strays, stray", [(1, 99_999), (30, -999), (150, 1e9)])
def test_stray_training_values_hide_no_anomaly(detector, n_strays, stray):
    train, batch = cloud(1000, d=8), cloud(300, 1, d=8)
    train.loc[: n_strays - 1, "x0"], batch.loc[:19, "x0"] = stray, 20
    flags = detector.fit(train).predict(batch)
    assert flags[:20].all() and flags[20:].mean() < 0.13


@pytest.mark.parametrize("n_plans", [3, 30])
def test_a_new_category_is_flagged_among_few_distinct_rows(detector, n_plans):
    plans = pd.DataFrame(
        {"plan": [f"plan {i}" for i in range(n_plans)], "fee": np.arange(n_plans) % 7}
    )
    train, batch = (
        plans.sample(n, replace=True, random_state=n, ignore_index=True) for n in (1000, 300)
    )
    batch.loc[:4, "plan"] = "new"
    assert (
        detector.fit(train).decision_function(batch)[:5].min()
        > detector.decision_function(batch)[5:].max()
    )
    assert detector.predict(batch)[:5].all()


def test_a_meter_may_run_on_but_not_wildly(detector):
    readings = 1000 + np.random.default_rng(0).integers(1, 9, 800).cumsum()
    readings[500:502] = -50_000, 90_000_000
    table = cloud(800).assign(odometer=readings)
    flags = detector.fit(table[:500]).predict(table[500:])
    assert flags[:2].all() and flags.mean() < 0.12


def test_a_column_that_was_empty_takes_a_remark(estimator):
    batch = cloud(50, 1).assign(remark=["called twice"] + [None] * 49)
    assert np.isfinite(output(fit(estimator, cloud(100).assign(remark=np.nan)), batch)).all()
