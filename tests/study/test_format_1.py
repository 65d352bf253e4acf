"""Result files of the first release open whole. `format_1/` holds a few rows of each of them."""

import json
import re
import shutil
from pathlib import Path

import pandas as pd
import pytest

from tcad_tcl.study import (
    data,
    measure,
    protocols,
    store,
)
from tcad_tcl.study.cells import key_of
from tcad_tcl.study.published import committed, estimator_of

FILES = sorted(Path(__file__).with_name("format_1").glob("*.csv"))
REWRITTEN = ["job", "settings", "version", "data_checksum", "trial", "scaling", "state", "stress"]


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(FILES[0].parent, tmp_path / "runs/paper")


@pytest.mark.parametrize("path", FILES, ids=lambda path: path.stem)
def test_no_row_or_value_is_lost_when_a_file_is_read_and_added_to(path, folder):
    old = pd.read_csv(path)
    store.add(folder / path.name, [store.read(path)[0] | {"seed": 99}])
    new = store.tidy(store.read(folder / path.name)).query("seed != 99")
    new["method"] = new.get("member", new["method"]).fillna(new["method"])
    kept = [c for c in old.dropna(axis=1, how="all") if c not in REWRITTEN and c in new]
    assert set(old.dropna(axis=1, how="all")) - set(kept) <= {*REWRITTEN, "level"}
    ours, theirs = (t[kept].sort_values(kept, ignore_index=True) for t in (new, old))
    pd.testing.assert_frame_equal(ours, theirs, check_dtype=False)


def test_a_variants_row_gets_its_own_settings():
    rows = {row["method"]: row for row in store.read(FILES[0].with_name("co_teaching.csv"))}
    settings = json.loads(rows["literal 40%"]["settings"])
    assert (settings["forget_rate"], settings["push"], settings["push_weight"]) == (
        0.4,
        "negated",
        1,
    )


def test_an_old_row_is_reused(folder, monkeypatch):
    monkeypatch.delattr(data.Listing, "fetch")
    rows = measure(protocols.distances, {"it": None}, ["wine"], [0], shift="none", recompute=True)
    expected = pd.read_csv(folder / "shift.csv").query("method == 'Random split'")
    assert rows["jd"].item() == expected["jd"].item()


@pytest.mark.parametrize("name", ["main_results", "prediction_results"])
def test_an_old_row_names_the_classes_that_made_it_and_is_not_passed_off_as_current(name):
    def classes(row):
        return [row["estimator"], *re.findall(r'"class":"(.*?)"', row["settings"])]

    old = store.read(FILES[0].with_name(f"{name}.csv"))
    now = {
        r["method"]: r
        for r in committed(name, "paper")
        if (r["dataset"], r["seed"]) == (old[0]["dataset"], 0)
    }
    for row in old:
        current = now[row["method"]]
        assert key_of(row) != key_of(current)
        if row["method"] == "DIF":  # which was PyOD's own class then
            assert classes(row)[-1] == "pyod.models.dif.DIF"
        else:
            assert classes(row) == classes(current)
        assert hasattr(estimator_of(row), "fit")
