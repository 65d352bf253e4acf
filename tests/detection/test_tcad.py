import copy

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from tcad_tcl import MCM, TCAD
from tcad_tcl.detection import tcad
from tests.tables import cloud


@pytest.fixture(scope="module")
def trained():
    return TCAD(epochs=60, random_state=0).fit(cloud(300))


def test_mcm_has_its_authors_sizes():
    network = MCM(epochs=0).fit(cloud(20, d=7)).network_
    masks, encoder = 15 * 3 * 7 * 7, 7 * 256 + 256 * 256 + 256 * 128
    assert sum(weight.numel() for weight in network.parameters()) == masks + 2 * encoder


@pytest.mark.parametrize("replay, n_rows", [(False, 12), (True, 22)])
def test_the_rounds_label_every_row_once_and_grow_the_pool(trained, monkeypatch, replay, n_rows):
    pools, look_up = [], tcad.nearest_embeddings

    def spy(network, rows, pool, k):
        pools.append((len(rows), len(pool)))
        return look_up(network, rows, pool, k)

    monkeypatch.setattr(tcad, "nearest_embeddings", spy)
    detector = copy.deepcopy(trained).set_params(steps_per_round=1, replay=replay)
    rounds = list(detector.adapt_rounds(cloud(120, 1)))
    assert [(len(normal), len(abnormal)) for normal, abnormal in rounds] == [(10, 2)] * 10
    assert sorted(np.concatenate([np.concatenate(pair) for pair in rounds])) == list(range(120))
    assert pools == [(n_rows, 240 + 10 * number) for number in range(10)]


@pytest.mark.parametrize(
    "averaging, weights", [("weighted", [0.6] + [0] * 5 + [0.08] * 5), ("all", [1 / 11] * 11)]
)
def test_the_score_is_a_mean_of_log_errors(trained, monkeypatch, averaging, weights):
    monkeypatch.setattr(tcad, "trust_in_adapting", lambda *_: 0.4)
    batch = cloud(120, 1, centre=2)
    last = copy.deepcopy(trained).set_params(steps_per_round=2, averaging="none")
    errors = [last.decision_function(batch)]
    errors += [last.decision_function(batch) for _ in last.adapt_rounds(batch)]
    averaged = copy.deepcopy(trained).set_params(steps_per_round=2, averaging=averaging)
    expected = np.exp(weights @ np.log(errors))
    np.testing.assert_allclose(averaged.adapt(batch).decision_function(batch), expected)
    np.testing.assert_allclose(averaged.explain(batch).sum(axis=1), 1)


@pytest.mark.parametrize("n_far, trust", [(0, 0), (10, 0), (35, 0.5), (60, 1), (100, 1)])
def test_trust_grows_with_the_share_of_far_rows(n_far, trust):
    batch = np.where(np.arange(100) < n_far, 9.0, 1.0)
    assert tcad.trust_in_adapting(np.ones(50), batch) == pytest.approx(trust, abs=1e-9)


def test_an_earlier_batch_leaves_no_trace(trained):
    flood, batch = cloud(100, 2, centre=6), cloud(100, 1)
    fresh, used = (copy.deepcopy(trained).set_params(steps_per_round=2) for _ in range(2))
    scores = [d.adapt(batch).decision_function(flood) for d in (fresh, used.adapt(flood))]
    assert np.array_equal(*scores)


def test_adapting_does_not_learn_a_tight_cluster_of_anomalies(trained):
    batch = pd.concat([cloud(150, 1), 0.1 * cloud(40, 2) + 4])
    scores = copy.deepcopy(trained).adapt(batch).decision_function(batch)
    assert roc_auc_score(np.arange(190) >= 150, scores) > 0.9


def test_rounds_can_stop_early(trained):
    detector = copy.deepcopy(trained).set_params(unlabelled_share=0.3, steps_per_round=1)
    assert len(list(detector.adapt_rounds(cloud(120, 1)))) == 7


def test_adapting_helps_on_a_shifted_batch(trained):
    shifted = cloud(400, 1, centre=np.array([5, -5, 0, 0, 0]))
    batch = pd.concat([cloud(100, 2), shifted, 3 * cloud(20, 3)])
    y = np.arange(len(batch)) >= 500
    before = roc_auc_score(y, trained.decision_function(batch))
    after = roc_auc_score(y, copy.deepcopy(trained).adapt(batch).decision_function(batch))
    assert after > before + 0.05


def test_a_tiny_batch_changes_nothing(trained):
    rows = cloud(10, 1, centre=4)
    after = copy.deepcopy(trained).adapt(rows).decision_function(rows)
    assert np.array_equal(after, trained.decision_function(rows))


@pytest.mark.parametrize(
    "setting",
    [
        {"push": "hard"},
        {"averaging": "some"},
        {"selection_rate": 2},
        {"n_masks": 2},
        {"device": "gpu"},
    ],
)
def test_a_bad_setting_is_named(setting):
    with pytest.raises(ValueError, match=next(iter(setting))):
        TCAD(**setting).fit(cloud(30))
