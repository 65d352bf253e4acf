from itertools import permutations

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import f1_score

from tcad_tcl.study import metrics
from tcad_tcl.study.report import statistics, verdicts


@pytest.mark.parametrize("seed", range(5))
def test_f1_with_ties_is_the_mean_over_every_order_of_the_rows(seed):
    rng = np.random.default_rng(seed)
    y, scores = rng.permutation([1, 1, 0, 0, 0, 0]), rng.integers(3, size=6)
    orders = [np.array(order) for order in permutations(range(6))]
    found = [y[o][np.argsort(-scores[o], kind="stable")[:2]].mean() for o in orders]
    assert metrics.f1_at_true_count(y, scores) == pytest.approx(np.mean(found))


def test_flagging_every_row_gives_the_papers_ocsvm_figures_on_wine():
    y = np.arange(129 - 47) < 10  # its test set
    found = metrics.label_metrics(y, np.ones(len(y)))
    assert found == pytest.approx({"auc_roc": 0.5, "auc_pr": 0.5610, "f1": 0.2174}, abs=1e-4)


@pytest.mark.parametrize("seed", range(5))
def test_macro_f1_is_scikit_learns_over_the_classes_present(seed):
    rng = np.random.default_rng(seed)
    y, predicted = rng.choice([0, 2, 3], 30), rng.integers(6, size=30)
    expected = f1_score(y, predicted, labels=np.unique(y), average="macro")
    assert metrics.macro_f1(y, predicted) == pytest.approx(expected)


def test_tuning_moves_a_threshold_only_where_that_helps():
    y, chance = np.array([0, 0, 0, 1, 1]), np.array([0.05, 0.1, 0.15, 0.3, 0.4])
    timid = np.column_stack([1 - chance, chance])
    assert list((metrics.class_weights(y, timid) * timid).argmax(axis=1)) == list(y)
    assert list(metrics.class_weights(y, np.eye(2)[y] + 0.1)) == [1, 1]


def test_holm_by_hand():
    assert list(statistics.holm(pd.Series([0.04, 0.01, 0.03]))) == pytest.approx([0.06, 0.03, 0.06])


def test_six_wins_of_six_have_the_exact_p_value():
    table = pd.DataFrame({"a": np.arange(1.0, 7), "b": 0.0})
    assert statistics.signed_rank_tests(table, "a", ["b"]).loc["b"].tolist() == [
        3.5,
        1 / 32,
        1 / 32,
    ]


def test_the_bootstrap_interval_is_near_the_normal_one():
    values = pd.Series(np.random.default_rng(0).normal(size=400))
    expected = values.mean() + np.array([-1.96, 1.96]) * values.sem()
    assert statistics.interval(values) == pytest.approx(expected, abs=0.015)


@pytest.mark.parametrize(
    "gains, reported, verdict",
    [
        ([0.03, 0.04, 0.05], 0.04, "reproduced"),
        ([0.01, 0.01, 0.02], 0.04, "partly"),
        ([-0.2, 0.1, 0.3], 0.04, "partly"),
        ([-0.2, 0.1, 0.0], 0.0, "not reproduced"),
        ([0.1, np.nan], 0.0, "not run"),
    ],
)
def test_the_rule_for_gains(gains, reported, verdict):
    assert verdicts.gain(pd.Series(gains), reported).verdict == verdict


def test_the_rule_for_counts():
    found = [verdicts.count(np.arange(10) < n, "").verdict for n in (8, 7, 5, 4)]
    assert found == ["reproduced", "partly", "partly", "not reproduced"]
