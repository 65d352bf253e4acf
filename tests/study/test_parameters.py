import pytest

from tcad_tcl.study import data
from tcad_tcl.study.parameters import Run, as_names, as_numbers

DEFAULTS = {"profile": "paper", "datasets": None, "seeds": None, "recompute": False}


def parsed(**given):
    return Run.from_parameters(DEFAULTS | given, data.ANOMALY, data.BUNDLED_ANOMALY)


def test_values_that_arrive_as_text():
    run = parsed(datasets="['wine', 'satimage-2']", seeds="[1,2]", recompute="false")
    assert run == Run("paper", ["wine", "satimage-2"], [1, 2], False, is_comparable=False)
    assert parsed(seeds=0).seeds == [0] and parsed().is_comparable
    assert as_numbers("0 0.25") == [0, 0.25] and as_numbers(0.4) == [0.4]
    assert as_names("['post code', shop]") == ["post code", "shop"]


@pytest.mark.parametrize(
    "given, listed",
    [
        ({"profile": "fast"}, "'paper', 'quick'"),
        ({"In": ["profile = 1\nseeds = 2", "# Parameters\nprofil = 3"]}, "'profile', 'seeds'"),
        ({"recompute": "maybe"}, "'true', 'false'"),
        ({"seeds": "1.5"}, "whole numbers"),
        ({"datasets": "adult"}, "'arrhythmia', 'breastw'"),
        ({"datasets": "wine", "profile": "quick"}, "'wine_rare'"),
    ],
)
def test_a_wrong_parameter_lists_the_valid_ones(given, listed):
    with pytest.raises(ValueError, match=listed):
        parsed(**given)
