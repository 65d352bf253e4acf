"""A new group is held until a person accepts it."""

import numpy as np
import pandas as pd
import pytest

from tcad_tcl import AdaptiveDetector
from tcad_tcl.detection.base import share_threshold
from tests.tables import cloud

AWAY = np.array([0, 0, 12, 0, 0])


def flood(seed, n=150, centre=AWAY):
    return pd.concat([cloud(n, seed, centre=centre), cloud(300 - n, seed + 1)], ignore_index=True)


def fitted(**settings):
    return AdaptiveDetector(random_state=0, **settings).fit(cloud(1000))


@pytest.mark.parametrize("settings", [{}, {"contamination": 0.02}, {"false_alarm_rate": 0.001}])
@pytest.mark.parametrize("centre", [AWAY, AWAY / 4, 0.8], ids=["far", "near", "drifted"])
def test_a_groups_rows_are_flagged_when_held_and_anomalies_when_rejected(centre, settings):
    batch = flood(1, 220, centre)
    detector = fitted(**settings).adapt(batch)
    (group,) = detector.groups_
    held = detector.report(batch).iloc[group.rows]
    assert group.size > 15 and held["flag"].all() and set(held["status"]) == {"new pattern"}
    assert detector.predict(batch)[group.rows].all() and not group.accepted
    assert set(detector.reject(group.id).report(batch)["status"][group.rows]) == {"anomaly"}


@pytest.mark.parametrize("n_attacks", [10, 150])
def test_a_held_group_excuses_no_row_of_a_later_batch(n_attacks):
    detector, later = fitted().adapt(flood(1)), flood(3, n_attacks)
    assert detector.predict(later)[:n_attacks].all()
    found, fresh = (
        d.adapt(later).report(later).drop(columns="group") for d in (detector, fitted())
    )
    assert found["flag"][:n_attacks].all() and found["flag"].equals(fresh["flag"])
    assert n_attacks == 150 or found.equals(fresh)


def test_accepting_lasts_can_come_late_and_can_be_undone():
    detector, later = fitted().adapt(flood(1)).adapt(cloud(300, 9)), flood(3, 20)
    assert detector.accept(0).groups_[0].accepted
    report = detector.adapt(later).report(later)[:20]
    assert report["flag"].mean() < 0.5 < (report["status"] == "new pattern").mean()
    assert detector.reject(0).predict(later)[:20].all()


def test_automatic_acceptance_is_accepting_all():
    batch = flood(1)
    by_hand, automatic = (
        fitted().adapt(batch).accept("all"),
        fitted(new_groups="accept").adapt(batch),
    )
    assert by_hand.report(batch).equals(automatic.report(batch))
    assert automatic.predict(batch).mean() < 0.1


@pytest.mark.parametrize("d", [2, 8, 30])
@pytest.mark.parametrize("low, high", [(-2000, 2000), (0, 2000), (-30, 30)])
def test_scattered_garbage_is_no_group(d, low, high):
    rng = np.random.default_rng(0)
    batch = np.vstack([rng.uniform(low, high, (240, d)), rng.normal(size=(60, d))])
    detector = AdaptiveDetector(new_groups="accept", random_state=0).fit(rng.normal(size=(1000, d)))
    assert (detector.adapt(batch).report(batch)["status"][:240] == "anomaly").mean() > 0.95


@pytest.mark.parametrize(
    "scores, share, n_flagged",
    [
        ([9] * 13 + list(np.linspace(0, 1, 87)), 0.1, 13),
        ([9] * 40 + [0] * 60, 0.1, 40),
        ([9] * 3 + [0] * 97, 0.1, 3),
        (range(100), 0.1, 10),
        (range(100), 0.001, 0),
    ],
)
def test_tied_scores_are_flagged_together(scores, share, n_flagged):
    assert (np.array(scores) > share_threshold(np.array(scores), share)).sum() == n_flagged


def test_a_flood_of_real_attacks_is_flagged_on_both_days(real_data):
    traffic = real_data.load("nsl_kdd")
    X = traffic.X.drop(columns="period")
    normal, attacks = (
        X[traffic.y == kind].sample(frac=1, random_state=0) for kind in ("normal", "neptune")
    )
    detector = AdaptiveDetector(random_state=0).fit(normal[:5000])
    for start, n in [(5000, 500), (6000, 50)]:
        batch = pd.concat([attacks[start : start + n], normal[start : start + 1000 - n]])
        flags = detector.adapt(batch).predict(batch)
        assert flags[:n].mean() > 0.98 and flags[n:].mean() < 0.1
