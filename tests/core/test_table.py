import numpy as np
import pandas as pd
import pytest
from sklearn.preprocessing import minmax_scale, scale

from tcad_tcl.core.columns import is_counter
from tcad_tcl.core.parsing import as_dates, as_numbers
from tcad_tcl.core.table import TableEncoder
from tests.tables import cloud


def encoded(table, scaling="standard"):
    return TableEncoder(scaling).fit(table).transform(table)


def test_scalings_match_scikit_learn():
    X = cloud(50).to_numpy() * [1, 2, 3, 4, 5]
    common = (X - X.mean(axis=0)) / np.sqrt(X.var(axis=0).mean())
    expected = {"standard": scale(X), "minmax": minmax_scale(X), "none": X, "common": common}
    for scaling, matrix in expected.items():
        np.testing.assert_allclose(encoded(X, scaling), matrix, atol=1e-5)


def test_a_stray_missing_mark_leaves_a_column_numeric():
    text = pd.DataFrame({"a": ["1", "2.5", "n/a", "4", " 5 "]})
    assert np.array_equal(encoded(text), encoded(pd.DataFrame({"a": [1, 2.5, None, 4, 5]})))


@pytest.mark.parametrize("stray", ["1,5", "twelve", "3 kg"])
def test_a_stray_value_in_a_numeric_column_is_named(stray):
    with pytest.raises(ValueError, match=f"'a', row 3: '{stray}'"):
        encoded(pd.DataFrame({"a": ["1.25", "2.5", stray, "4.75", "5"]}))


def test_categories_ignore_letter_case_and_padding():
    encoder = TableEncoder().fit(pd.DataFrame({"a": ["North", "South", "North"]}))
    first, second, new = encoder.transform(pd.DataFrame({"A ": ["North", " NORTH", "West"]}))
    assert np.array_equal(first, second) and not np.array_equal(first, new)


def test_too_many_categories_are_refused():
    codes = pd.Series(np.arange(420_000) // 2).astype(str) + "x"
    with pytest.raises(ValueError, match="categories in column 'a' is past the limit"):
        encoded(pd.DataFrame({"a": codes, "b": np.arange(420_000)}))


@pytest.mark.parametrize(
    "cells, numbers",
    [
        (["1,5", "2,25"], [1.5, 2.25]),
        (["1.234,5", "7"], [1234.5, 7]),
        (["1,234.5", "1,000"], [1234.5, 1000]),
        (["$1 200", "(3)", "−4"], [1200, -3, -4]),
    ],
)
def test_number_spellings(cells, numbers):
    assert list(as_numbers(pd.Series(cells))) == numbers


@pytest.mark.parametrize(
    "cells",
    [
        ["2024-02-01", "2024-02-13"],
        ["01/02/2024", "13/02/2024"],
        ["2/1/24", "2/13/24"],
        ["01.02.2024", "13.02.2024"],
        ["1 Feb 2024", "13-Feb-24"],
        ["February 1, 2024", "February 13, 2024"],
    ],
)
def test_date_spellings(cells):
    assert list(as_dates(pd.Series(cells)).dt.strftime("%F")) == ["2024-02-01", "2024-02-13"]


def test_what_has_two_readings_is_not_guessed():
    with pytest.raises(ValueError, match="decimal mark"):
        as_numbers(pd.Series(["1,234", "5,678"]))
    with pytest.raises(ValueError, match="date order"):
        as_dates(pd.Series(["01/02/2024", "03/04/2024"]))
    assert as_dates(pd.Series(["01/02/2024"]), dayfirst=True)[0].month == 2


@pytest.mark.parametrize("seed", range(5))
def test_counters_are_told_from_measurements(seed):
    rng = np.random.default_rng(seed)
    assert is_counter(rng.permutation(200).astype(float), "a")
    assert is_counter(1.7e9 + np.cumsum(rng.exponential(60, 200)), "a")
    assert is_counter(rng.integers(10**8, size=200).astype(float), "customerId")
    assert not is_counter(np.sort(rng.normal(size=200)), "a")
    assert not is_counter(rng.integers(18, 90, 200).astype(float), "age")
    assert not is_counter(rng.integers(10**6, size=200).astype(float), "paid")


def test_an_accent_is_one_category_however_it_is_encoded():
    table = pd.DataFrame({"shop": ["caf\u00e9", "cafe\u0301", "bar", "bar"] * 5})
    matrix = TableEncoder().fit(table).transform(table)
    assert np.array_equal(matrix[0], matrix[1]) and not np.array_equal(matrix[0], matrix[2])
