import pytest

from tcad_tcl.study import store
from tcad_tcl.study.parameters import Run

DEFAULTS = {"profile": "paper", "datasets": None, "seeds": None, "recompute": False}


def test_values_that_arrive_as_text():
    given = {"datasets": "['wine', 'satimage-2']", "seeds": "[1,2]", "recompute": "false"}
    assert Run.from_parameters(DEFAULTS | given) == Run("paper", ["wine", "satimage-2"], [1, 2])
    assert Run.from_parameters(DEFAULTS | {"seeds": 0}).seeds == [0]


@pytest.mark.parametrize(
    "given, listed",
    [
        ({"profile": "fast"}, "'paper', 'quick'"),
        ({"profil": "quick"}, "'profile', 'datasets'"),
        ({"recompute": "maybe"}, "'true', 'false'"),
        ({"seeds": "-1"}, "whole numbers"),
        ({"datasets": "adult"}, "'arrhythmia', 'breastw'"),
        ({"datasets": "wine", "profile": "quick"}, "'wine_rare'"),
    ],
)
def test_a_wrong_parameter_lists_the_valid_ones(given, listed):
    with pytest.raises(ValueError, match=listed):
        Run.from_parameters(DEFAULTS | given).rows("shift")


def test_published_rows_need_no_data(monkeypatch):
    monkeypatch.delattr("tcad_tcl.study.runner.run")
    rows = Run(datasets=["wine"], seeds=[1]).rows("main_results")
    assert set(rows["dataset"]) == {"wine"} and set(rows["seed"]) == {1} and len(rows) == 19


def test_recomputing_leaves_the_published_rows_alone(real_data):
    published = store.published_folder("paper") / "shift.csv"
    before = published.read_bytes()
    Run(datasets=["wine"], seeds=[0], recompute=True).rows("shift")
    assert len(store.read(store.own_folder("paper") / "shift.csv")) == 2
    assert published.read_bytes() == before
