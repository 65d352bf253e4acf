import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from tcad_tcl import AdaptiveDetector
from tests.tables import cloud, orders

AWAY = np.array([0, 0, 12, 0, 0])


def shifted_batch(seed):
    """300 old rows, 300 of a new kind, and 20 scattered anomalies."""
    anomalies = np.random.default_rng(seed).choice([-1, 1], (20, 5)) * (cloud(20, seed).abs() + 3)
    parts = [cloud(300, seed + 1), cloud(300, seed + 2, centre=AWAY), anomalies]
    return pd.concat(parts, ignore_index=True)


@pytest.fixture
def fitted():
    return AdaptiveDetector(random_state=0).fit(cloud(1000))


@pytest.mark.parametrize("seed", [10, 20, 30])
def test_a_new_kind_of_row_is_a_new_pattern_and_never_plain_normal(fitted, seed):
    batch = shifted_batch(seed)
    y = np.arange(620) >= 600
    assert fitted.predict(batch)[300:600].all()
    report = fitted.adapt(batch).report(batch)
    assert roc_auc_score(y, report["score"]) > 0.97
    assert (report["status"][:300] == "normal").mean() > 0.85
    assert (report["status"][300:600] == "new pattern").mean() > 0.85
    assert "normal" not in set(report["status"][300:600])
    assert (report["novelty"][300:600] > 1).all()
    (group,) = fitted.groups_
    assert next(iter(group.columns)) == "x2"
    assert np.isin(group.rows, range(300, 600)).mean() > 0.95 and group.size > 250


def test_a_rejected_group_is_flagged_now_and_in_later_batches(fitted):
    batch, later = shifted_batch(10), shifted_batch(20)
    fitted.adapt(batch).reject(0)
    assert fitted.predict(batch)[300:600].all()
    flags = fitted.adapt(later).predict(later)
    assert flags[300:600].all() and flags[:300].mean() < 0.12 and not fitted.groups_
    with pytest.raises(ValueError, match="no group 7"):
        fitted.reject(7)


@pytest.mark.parametrize("rate", [0.01, 0.05, 0.1])
@pytest.mark.parametrize("centre", [0.0, 0.7, AWAY], ids=["same", "drifted", "far"])
def test_once_accepted_a_clean_batch_gets_about_the_stated_false_alarm_rate(rate, centre):
    detector = AdaptiveDetector(false_alarm_rate=rate, new_groups="accept", random_state=0).fit(
        cloud(2000)
    )
    batch = pd.concat([cloud(700, 1), cloud(1300, 2, centre=centre)])
    assert rate / 3 < detector.adapt(batch).predict(batch).mean() < 1.5 * rate + 0.015


def test_contamination_flags_that_share_without_a_refit(fitted):
    batch = shifted_batch(10)
    fitted.adapt(batch).accept(0)
    for share, count in [(0.05, 31), (0.2, 124)]:
        assert fitted.set_params(contamination=share).predict(batch).sum() == count


def test_scattered_anomalies_are_not_learned(fitted):
    batch = pd.concat([cloud(400, 1), 6 * cloud(100, 2)])
    report = fitted.adapt(batch).report(batch)
    assert not fitted.groups_ and (report["status"][400:] == "anomaly").mean() > 0.97


def test_a_tiny_batch_changes_nothing(fitted):
    rows = cloud(29, 1, centre=AWAY)
    before, threshold = fitted.report(rows), fitted.threshold_
    assert fitted.adapt(rows).report(rows).equals(before) and fitted.threshold_ == threshold


def test_endless_new_batches_fit_in_bounded_memory():
    detector, sizes = AdaptiveDetector(random_state=0).fit(cloud(200)), []
    for number in range(1, 41):
        direction = np.random.default_rng(number).choice([-9, 0, 9], 5)
        detector.adapt(cloud(100, number, centre=direction) * 0.5 + direction)
        sizes.append(len(pickle.dumps(detector)))
    assert detector.groups_[-1].id > 20
    assert sizes[-1] < 1.2 * sizes[24]


@pytest.mark.parametrize("column", ["x0", "x3"])
def test_the_explanation_names_the_column_at_fault(fitted, column):
    rows = cloud(20, 1)
    rows[column] += 15
    shares = fitted.explain(rows)
    assert (shares.idxmax(axis=1) == column).all()
    np.testing.assert_allclose(shares.sum(axis=1), 1)


@pytest.mark.parametrize("seed", range(3))
def test_units_and_offsets_change_no_score(seed):
    rng = np.random.default_rng(seed)
    factor, offset = 10.0 ** rng.integers(-6, 7, 5), rng.normal(size=5)
    train, batch = cloud(500, seed), shifted_batch(seed)
    batch.loc[0, "x1"] = 1000
    scores = [
        AdaptiveDetector(random_state=0).fit(a).adapt(b).decision_function(b)
        for a, b in [(train, batch), ((train + offset) * factor, (batch + offset) * factor)]
    ]
    np.testing.assert_allclose(*scores, rtol=1e-3)
    assert scores[1].argmax() == 0


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("n_new", [40, 80])
def test_categories_do_not_break_a_new_group_into_pieces(n_new, seed):
    batch = orders(100, seed + 1, first=200)
    batch.loc[100 - n_new :, "weight"] += 20
    (group,) = AdaptiveDetector(random_state=0).fit(orders(200)).adapt(batch).groups_
    assert group.size > 0.8 * n_new and group.rows.min() >= 100 - n_new


@pytest.mark.parametrize("n, d", [(100, 30), (200, 100), (200, 300), (1500, 200)])
def test_a_wide_table_keeps_the_false_alarm_rate(n, d):
    rows = np.random.default_rng(0).normal(size=(n + 1000, d))
    detector = AdaptiveDetector(random_state=0).fit(rows[:n])
    assert 0.01 < detector.adapt(rows[n:]).predict(rows[n:]).mean() < 0.11 and not detector.groups_


def test_a_column_of_rare_names_does_not_blind_the_threshold():
    rng = np.random.default_rng(0)
    rows = cloud(1300, d=2).assign(town=[f"town {i}" for i in rng.zipf(1.5, 1300)])
    detector, fresh = AdaptiveDetector(random_state=0).fit(rows[:300]), rows[300:]
    assert 0.02 < detector.predict(fresh).mean() < 0.1
    assert detector.predict(fresh.assign(x0=30.0)).mean() > 0.9


@pytest.mark.parametrize("share", [0.1, 0.35, 0.7])
@pytest.mark.parametrize("d, spread", [(5, 0.05), (5, 1.0), (30, 1.0)])
def test_a_far_group_outranks_ordinary_rows_whatever_its_size(d, spread, share):
    rows = np.random.default_rng(0).normal(size=(900, d))
    batch, y = rows[500:], np.arange(400) < 400 * share
    batch[y] = spread * batch[y] + 10
    report = AdaptiveDetector(random_state=0).fit(rows[:500]).adapt(batch).report(batch)
    assert report["score"][y].min() > np.quantile(report["score"][~y], 0.9)
    assert report["flag"][y].all()


@pytest.mark.parametrize("is_adapted", [False, True])
@pytest.mark.parametrize("d, fault", [(100, "column"), (30, "relation")])
def test_one_bad_column_among_many_is_flagged_and_named(d, fault, is_adapted):
    rows = np.random.default_rng(0).normal(size=(1300, d))
    if fault == "column":
        rows[1000:1020, 1] = 6.5
    else:
        rows[:, 1] = rows[:, 0] + rows[:, 1] / 500
        rows[1000:1020, 1] += 0.2
    detector, batch = AdaptiveDetector(random_state=0).fit(rows[:1000]), rows[1000:]
    flags = (detector.adapt(batch) if is_adapted else detector).predict(batch)
    assert flags[:20].sum() >= 18 and flags[20:].mean() < 0.1
    assert (detector.explain(batch)[:20].idxmax(axis=1) <= 1).all()


def test_a_tight_cluster_among_normal_rows_is_found_only_by_adapting(fitted):
    batch = pd.concat([cloud(500, 1), 0.02 * cloud(40, 2) + 0.7])
    y = np.arange(540) >= 500
    assert roc_auc_score(y, fitted.decision_function(batch)) < 0.5
    assert roc_auc_score(y, fitted.adapt(batch).decision_function(batch)) > 0.8


def test_a_batch_from_one_familiar_corner_keeps_the_false_alarm_rate(fitted):
    batch = cloud(4000, 1).query("0 < x0 < 0.3")
    assert fitted.adapt(batch).predict(batch).mean() < 0.1


def test_an_adapted_rows_score_needs_no_other_row_and_scoring_changes_nothing(fitted):
    batch = shifted_batch(10)
    fitted.adapt(batch).tell(batch[-3:], [1, 1, 0])
    state = pickle.dumps(fitted)
    whole, alone = fitted.report(batch), [fitted.report(batch[i : i + 1]) for i in (0, 400, 619)]
    pd.testing.assert_frame_equal(whole.loc[[0, 400, 619]], pd.concat(alone), rtol=1e-9)
    fitted.decision_function(batch)[:] = 0
    fitted.ask(shifted_batch(20))
    assert pickle.dumps(fitted) == state


@pytest.mark.parametrize("seed", range(4))
def test_in_a_small_table_a_few_clearly_novel_rows_rank_high_though_they_are_alike(seed):
    rows = np.random.default_rng(seed).normal(size=(130, 13))
    batch, y = rows[50:], np.arange(80) < 10
    batch[y] = 0.6 * batch[y] + 2.2
    report = AdaptiveDetector(random_state=0).fit(rows[:50]).adapt(batch).report(batch)
    assert roc_auc_score(y, report["score"]) > 0.9
