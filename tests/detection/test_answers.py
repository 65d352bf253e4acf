"""Questions, and what a person's answers change."""

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.metrics import roc_auc_score

from tcad_tcl import MCM, TCAD, AdaptiveDetector
from tests.tables import cloud

PRODUCT, FLOOD = np.array([0, 0, 12, 0, 0]), np.array([12, 0, 0, 0, 0])


def day(seed, n_new=150, n_attacks=150):
    """Familiar rows, a new kind of normal row, and a flood that looks just as new."""
    parts = [cloud(300, seed), cloud(n_new, seed + 1, centre=PRODUCT)]
    batch = pd.concat([*parts, cloud(n_attacks, seed + 2, centre=FLOOD)], ignore_index=True)
    return batch, (np.arange(len(batch)) >= 300 + n_new).astype(int)


def fitted():
    return AdaptiveDetector(random_state=0).fit(cloud(1000))


@pytest.mark.parametrize("seed", [10, 20, 30])
@pytest.mark.parametrize("wrong", [None, 0, 5])
def test_ten_answers_tell_a_new_product_from_a_flood_even_if_one_is_wrong(seed, wrong):
    batch, y = day(seed)
    detector = fitted().adapt(batch)
    asked = detector.ask(batch, n=10)
    answers = y[asked] ^ (np.arange(10) == wrong)
    report = detector.tell(batch.iloc[asked], answers).report(batch).drop(index=asked)
    y = np.delete(y, asked)
    assert roc_auc_score(y, report["score"]) > (0.97 if wrong is None else 0.9)
    assert report["flag"][y == 1].mean() > 0.95
    assert wrong is not None or report["flag"][y == 0].mean() < 0.12


@pytest.mark.parametrize("n", [10, 150])
def test_mondays_answers_alone_settle_tuesday_whether_or_not_the_groups_are_large(n):
    (monday, truth), (tuesday, y) = day(10), day(20, n, n)
    asked = fitted().ask(monday)
    flags = fitted().adapt(tuesday).tell(monday.iloc[asked], truth[asked]).predict(tuesday)
    assert flags[y == 1].all() and flags[300 : 300 + n].mean() <= 0.2 and flags[:300].mean() < 0.12


def test_the_order_of_adapt_and_tell_does_not_matter():
    batch, y = day(10)
    told = batch[::40], y[::40]
    assert (
        fitted()
        .adapt(batch)
        .tell(*told)
        .report(batch)
        .equals(fitted().tell(*told).adapt(batch).report(batch))
    )


def test_questions_are_distinct_and_never_repeat_an_answered_row():
    rows = cloud(20, 1)
    batch = pd.concat([rows] * 3)
    detector = fitted().adapt(batch)
    first = detector.ask(batch, 15)
    second = detector.tell(batch.iloc[first], np.zeros(15)).ask(batch, 15)
    assert sorted([*first % 20, *second % 20]) == list(range(20))
    assert not len(detector.tell(batch.iloc[second], np.zeros(5)).ask(batch))


def test_a_rows_latest_answer_stands_and_excuses_nothing_far_beyond_it():
    row, detector = cloud(1, 1, centre=PRODUCT / 2), fitted()
    assert [detector.tell(row, [answer]).predict(row)[0] for answer in (1, 0, 1, 0)] == [1, 0, 1, 0]
    assert detector.predict(row + 5 * PRODUCT)[0] == 1


def test_an_attack_that_looks_normal_is_flagged_once_it_is_labelled():
    attacks = 0.01 * cloud(6, 1) + 0.3
    assert not fitted().predict(attacks).any()
    detector = fitted().tell(attacks[:1], [1])
    assert detector.predict(attacks).all() and detector.predict(cloud(1000, 2)).mean() < 0.1


@pytest.mark.parametrize("labels", [(0, 1), (False, True), (1, -1)])
@pytest.mark.parametrize("detector", [AdaptiveDetector(), MCM(epochs=2), TCAD(epochs=2)], ids=repr)
def test_anomalies_marked_in_y_are_not_learned_as_normal(detector, labels):
    normal, attacks = cloud(300), cloud(60, 1, centre=FLOOD)
    y = np.repeat(labels, [300, 60])
    marked = clone(detector).set_params(random_state=0).fit(pd.concat([normal, attacks]), y)
    clean, later = clone(marked).fit(normal), cloud(50, 2, centre=FLOOD)
    measure = "novelty" if hasattr(marked, "novelty") else "decision_function"
    assert np.array_equal(getattr(marked, measure)(later), getattr(clean, measure)(later))
    assert marked.predict(later).all()


@pytest.mark.parametrize(
    "y, message",
    [([0, 2], "got '2'"), (["yes", "no"], "got 'yes'"), ([1], "2 rows"), ([1, None], "row 2")],
)
def test_bad_answers_are_refused_and_change_nothing(y, message):
    detector, rows = fitted(), cloud(2, 1)
    before = detector.report(rows)
    with pytest.raises(ValueError, match=message):
        detector.tell(rows, y)
    assert detector.report(rows).equals(before)


def test_past_the_jurys_size_every_answer_holds_and_the_rare_verdict_still_votes(monkeypatch):
    monkeypatch.setattr("tcad_tcl.detection.answers.MAX_VOTERS", 40)
    batch, y = day(10, n_new=600, n_attacks=8)
    detector = fitted().adapt(batch).tell(batch, y)
    np.testing.assert_array_equal(detector.predict(batch), y)
    assert detector.predict(batch[y == 1] + 0.01).all()
    assert len(detector._jury._labels) == 20 + 8
