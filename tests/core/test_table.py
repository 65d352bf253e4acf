import numpy as np
import pandas as pd
import pytest
from sklearn.preprocessing import minmax_scale, scale

from tcad_tcl.core.parsing import kind_of
from tcad_tcl.core.parsing.dates import as_dates
from tcad_tcl.core.parsing.numbers import as_numbers
from tcad_tcl.core.strays import bulk_range, middle_value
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


@pytest.mark.parametrize("stray", ["1,5", "twelve", "3%", "3 kg", "1.2k", "A12"])
def test_a_stray_value_in_a_numeric_column_is_named(stray):
    with pytest.raises(ValueError, match=f"'a', row 3: '{stray}'"):
        encoded(pd.DataFrame({"a": ["1.25", "2.5", stray, "4.75", "5"]}))


def test_categories_ignore_letter_case_and_padding():
    encoder = TableEncoder().fit(pd.DataFrame({"a": ["North", "South", "North"]}))
    first, second, new = encoder.transform(pd.DataFrame({"A ": ["North", " NORTH", "West"]}))
    assert np.array_equal(first, second) and not np.array_equal(first, new)


def test_too_many_categories_are_refused():
    codes = "x" + pd.Series(np.arange(420_000) // 2).astype(str)
    with pytest.raises(ValueError, match="categories in column 'a' is past the limit"):
        encoded(pd.DataFrame({"a": codes, "b": np.arange(420_000)}))


@pytest.mark.parametrize(
    "cells, numbers",
    [
        (["1,5", "2,25"], [1.5, 2.25]),
        (["1.234,5", "7"], [1234.5, 7]),
        (["1,234.5", "1,000"], [1234.5, 1000]),
        (["$1 200", "(3)", "−4"], [1200, -3, -4]),
        (["312.40 kg", "5kg", "0"], [312.4, 5, 0]),
        (["pH 7.25", "pH 7"], [7.25, 7]),
        (["USD312", "USD5", "7"], [312, 5, 7]),
        (["1.5 m3/h", "2 m3/h"], [1.5, 2]),
        (["1.5 sq ft", "2e3 sq ft"], [1.5, 2000]),
        (["300円", "5円"], [300, 5]),
        (["312.40-", "1.5e-3"], [-312.4, 0.0015]),
        (["USD 1,200.5", "-USD 3"], [1200.5, -3]),
        (["₹1,20,000.50", "₹ 3"], [120000.5, 3]),
        (["-3,5 °C", "20 °C"], [-3.5, 20]),
        (["1 day", "2 days"], [1, 2]),
        (["19.1%", "0", "250 %"], [0.191, 0, 2.5]),
        (["01:00:30", "1 day, 0:00:01.5"], [3630, 86401.5]),
        (["12:05 AM", "1:30 pm"], [300, 48600]),
    ],
)
def test_number_spellings(cells, numbers):
    assert list(as_numbers(pd.Series(cells))) == pytest.approx(numbers)
    assert kind_of(pd.Series(cells)) == "number"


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


@pytest.mark.parametrize(
    "cells", [["1.5 kg", "2.5 kg", "300 g"], ["$1", "$2", "€3"], ["1:00:00", "1:00:01", "59:59"]]
)
def test_a_second_unit_is_refused(cells):
    with pytest.raises(ValueError, match=f"row 3: '{cells[2]}'"):
        encoded(pd.DataFrame({"a": cells}))


@pytest.mark.parametrize(
    "cells",
    [
        ["1 month", "2 years"],
        ["5 GB", "9 GB", "unlimited"],
        ["01234", "75001"],
        ["12A", "3F", "7C", "9D"],
        ["lot 1", "lot 2"],
        ["18-24", "65+"],
    ],
)
def test_codes_with_digits_stay_categories(cells):
    assert kind_of(pd.Series(cells * 10)) == "text"


@pytest.mark.parametrize(
    "training, batch, clean",
    [
        (["2.983,98", "1.000,50"], "3.957", 3957),
        (["2,983.98", "1,000.50"], "3,957", 3957),
        ([0.2, 0.25], "19.1%", 0.191),
        ([20.0, 25.0], "19.1%", 19.1),
        (["20%", "25%"], 19.1, "19.1%"),
        (["20%", "25%"], 0.191, "19.1%"),
        (["13/01/2024", "20/06/2024"], "03/04/2024", "2024-04-03"),
        (["01/13/2024", "06/20/2024"], "03/04/2024", "2024-03-04"),
    ],
)
def test_a_batch_is_read_as_training_was(training, batch, clean):
    encoder = TableEncoder().fit(pd.DataFrame({"a": training}))
    found, expected = (encoder.transform(pd.DataFrame({"a": [cell]})) for cell in (batch, clean))
    np.testing.assert_allclose(found, expected, rtol=1e-6)


def test_a_batch_in_another_unit_is_refused():
    encoder = TableEncoder().fit(pd.DataFrame({"a": ["1.5 kg", "2.5 kg"]}))
    with pytest.raises(ValueError, match="another unit than the training rows"):
        encoder.transform(pd.DataFrame({"a": ["3 lb"]}))


def test_a_blank_is_not_the_region_na():
    table = pd.DataFrame({"region": ["NA", "", None, "n/a", "None", "EU"] * 4})
    assert list(pd.factorize(TableEncoder().fit_transform(table).argmax(axis=1))[0][:6]) == [
        0,
        1,
        1,
        1,
        2,
        3,
    ]


@pytest.mark.parametrize("seed", range(5))
def test_only_what_labels_the_rows_is_left_out(seed):
    rng = np.random.default_rng(seed)
    labels = {
        "row": rng.permutation(200) + 1000,
        "second": np.arange(200) / 10,
        "customerId": rng.integers(10**8, size=200),
        "reference": [f"R-{i}" for i in range(200)],
    }
    clocks = {
        "ts": 1.7e9 + rng.exponential(60, 200).cumsum(),
        "left": -rng.integers(1, 9, 200).cumsum(),
    }
    measurements = {
        "sorted": np.sort(rng.normal(size=200)),
        "heat_index": rng.normal(90, 9, 200),
        "key_rate": rng.normal(3, 1, 200),
        "number_of_visitors": rng.integers(10**6, size=200),
        "paid": rng.integers(10**6, size=200),
        "revenue": rng.normal(2e9, 1e8, 200).round(),
        "padded": [f"{value:04}" for value in rng.integers(10**4, size=200)],
    }
    table = pd.DataFrame(labels | clocks | measurements)
    encoder = TableEncoder(for_detection=True).fit(table)
    assert (encoder.ignored, encoder.running) == (list(labels), list(clocks))
    encoder = TableEncoder(for_detection=True, use_columns=["ROW", "ts"]).fit(
        pd.concat([table] * 3)
    )
    assert (encoder.ignored, encoder.running) == (list(labels)[1:], ["left"])


@pytest.mark.parametrize("seed", range(5))
def test_strays_are_told_from_a_long_tail(seed):
    rng = np.random.default_rng(seed)
    values = rng.normal(50, 5, 1000)
    assert bulk_range(np.r_[values, 99_999, [-999] * 100]) == (values.min(), values.max())
    for whole in (
        rng.lognormal(size=1000),
        rng.integers(2, size=1000),
        np.r_[values, values + 1e6],
    ):
        assert bulk_range(whole) == (-np.inf, np.inf)


def test_an_accent_is_one_category_however_it_is_encoded():
    table = pd.DataFrame({"shop": ["caf\u00e9", "cafe\u0301", "bar", "bar"] * 5})
    matrix = TableEncoder().fit(table).transform(table)
    assert np.array_equal(matrix[0], matrix[1]) and not np.array_equal(matrix[0], matrix[2])


@pytest.mark.parametrize("n_values", range(1, 10))
def test_the_middle_value_is_numpys_nearest_median(n_values):
    values = np.random.default_rng(n_values).normal(size=n_values)
    assert middle_value(values) == np.quantile(values, 0.5, method="nearest")
