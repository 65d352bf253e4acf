import copy

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from tcad_tcl import MCM, TCAD
from tests.tables import cloud


@pytest.fixture(scope="module")
def trained():
    return TCAD(epochs=60, random_state=0).fit(cloud(300))


def test_mcm_has_its_authors_sizes():
    network = MCM(epochs=0).fit(cloud(20, d=7)).network_
    masks, encoder = 15 * 3 * 7 * 7, 7 * 256 + 256 * 256 + 256 * 128
    assert sum(weight.numel() for weight in network.parameters()) == masks + 2 * encoder


def test_literal_rounds_label_every_row_once_and_grow_the_pool(trained):
    detector = copy.deepcopy(trained).set_params(**TCAD.literal(steps_per_round=1).get_params())
    before = len(detector._pool)
    rounds = list(detector.adapt_rounds(cloud(120, 1)))
    assert [(len(normal), len(abnormal)) for normal, abnormal in rounds] == [(10, 2)] * 10
    assert sorted(np.concatenate([np.concatenate(pair) for pair in rounds])) == list(range(120))
    assert len(detector._pool) == before + 100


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
    "setting", [{"push": "hard"}, {"selection_rate": 2}, {"n_masks": 2}, {"device": "gpu"}]
)
def test_a_bad_setting_is_named(setting):
    with pytest.raises(ValueError, match=next(iter(setting))):
        TCAD(**setting).fit(cloud(30))
