import math

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import brentq
from sklearn.datasets import load_diabetes, load_wine

from tcad_tcl import ood_split
from tcad_tcl.shift import openmax
from tcad_tcl.shift.ood import normalised


def test_unknown_probability_by_hand():
    # Ranks weigh 1 and 1/2: class 0 gives up 4 * 0.5 = 2, and class 1 gives up 2 * 1 / 2 = 1.
    found = openmax.unknown_probability(np.array([[4.0, 2.0]]), np.array([[0.5, 1.0]]))
    assert found[0] == pytest.approx(math.exp(3) / (math.exp(3) + math.exp(2) + math.exp(1)))


def test_the_weibull_fit_solves_the_likelihood_equation_on_the_25_largest():
    own = np.random.default_rng(0).gamma(3, size=200)
    start = np.sort(own)[-25]
    t = np.sort(own)[-25:] - start + 1
    k = brentq(
        lambda k: (t**k * np.log(t)).sum() / (t**k).sum() - 1 / k - np.log(t).mean(), 0.1, 50
    )
    distances = np.array([start - 2, start, start + 3])
    expected = 1 - np.exp(-(np.array([0, 1, 4]) ** k) / np.mean(t**k))
    np.testing.assert_allclose(openmax.tail_probability(own, distances), expected, atol=1e-4)


def test_openmax_at_a_class_mean_and_far_from_both():
    noise = np.random.default_rng(0).normal(size=(100, 2))
    noise = np.vstack([noise, -noise])
    known, labels = np.vstack([noise + [9, 0], noise + [0, 9]]), np.repeat([0, 1], 200)
    scores = openmax.openmax_score(known, labels, np.array([[9.0, 0.0], [30.0, 2.0]]))
    # Nothing moves in the first row; in the second all of 30 and half of 2 do.
    expected = [1 / (2 + math.exp(9)), math.exp(31) / (math.exp(31) + 1 + math.e)]
    np.testing.assert_allclose(scores, expected)


def test_temperature_by_hand():
    # Right 3 times in 4 with a margin of 6, so 6 / T = ln 3.
    logits, labels = np.tile([6.0, 0.0], (4, 1)), np.array([0, 0, 0, 1])
    assert openmax.fit_temperature(logits, labels) == pytest.approx(6 / math.log(3), rel=1e-3)
    np.testing.assert_allclose(openmax.temperature_score(logits, labels, logits), -0.75, rtol=1e-3)


@pytest.mark.parametrize("load, count", [(load_wine, 5), (load_diabetes, 13)])
@pytest.mark.parametrize("norm", ["l1", "l2"])
def test_the_tail_share_and_its_threshold_mark_the_same_rows(load, count, norm):
    X, y = load(return_X_y=True, as_frame=True)
    found = ood_split(X, y, norm=norm)
    assert found.is_ood.sum() == count
    again = ood_split(X, y, norm=norm, threshold=found.thresholds["openmax"])
    assert np.array_equal(again.is_ood, found.is_ood)


def test_the_union_marks_what_either_detector_marks():
    X, y = load_wine(return_X_y=True)
    first, second, both = (
        ood_split(X, y, detector=name).is_ood for name in ("openmax", "temperature", "union")
    )
    assert np.array_equal(both, first | second) and both.sum() > first.sum()
    with pytest.raises(ValueError, match="a value for each"):
        ood_split(X, y, detector="union", threshold=0.5)


def test_the_paper_divides_the_raw_numbers_by_their_norm():
    table = pd.DataFrame({"a": [3000.5, 6, np.nan, 6], "b": [4000, 8, 8, 0], "c": list("xyxy")})
    expected = [[0.6, 0.8], [0.6, 0.8], [0.6, 0.8], [1, 0]]
    np.testing.assert_allclose(normalised(table, "l2"), expected, atol=1e-3)
    assert normalised(table, "l1")[1] == pytest.approx([6 / 14, 8 / 14])


def test_a_table_with_one_number_is_split_on_all_its_columns():
    table = pd.DataFrame({"a": np.arange(60) % 7 + 1.5, "c": list("xyz") * 20})
    assert np.array_equal(normalised(table, "l2"), normalised(table, "l2", "standard"))
