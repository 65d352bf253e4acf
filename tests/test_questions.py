"""`--ask` and `--labels`: the file of answers is the detector's whole memory."""

from pathlib import Path

import pandas as pd
import pytest

from tcad_tcl.cli import main
from tests.tables import orders

DETECT = "detect normal.csv batch.csv -o out.csv --id order_id"
DIALECTS = {"plain": {}, "german": {"sep": ";", "decimal": ",", "date_format": "%d.%m.%Y %H:%M"}}


def write_day(seed, n_new, **dialect):
    """The first rows are from a new region, and as many again are a flood of heavy orders."""
    batch = orders(300, seed, first=100 + 300 * seed)
    batch.loc[: n_new - 1, "region"] = "=abroad"
    batch.loc[n_new : 2 * n_new - 1, "weight"] += 15.001
    batch.to_csv("batch.csv", index=False, **dialect)


@pytest.fixture(autouse=True)
def _files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    orders(400).to_csv("normal.csv", index=False)
    write_day(1, 90)


def run(options=""):
    assert main(f"{DETECT} {options}".split()) == 0
    return pd.read_csv("out.csv")


def answer(name, spell=int):
    table = pd.read_csv(name, dtype=str)
    assert table["anomaly"].isna().all()
    table["anomaly"] = [spell(float(text.replace(",", ".")) > 12) for text in table["weight"]]
    table.to_csv(name, index=False)
    return table


@pytest.mark.parametrize("method", ["adaptive", "tcad"])
@pytest.mark.parametrize("dialect", DIALECTS)
def test_mondays_answers_hold_on_monday_and_on_tuesday(dialect, method):
    orders(400).to_csv("normal.csv", index=False, **DIALECTS[dialect])
    write_day(1, 90, **DIALECTS[dialect])
    assert run(f"--method {method} --ask 10 monday.csv")["flag"][:180].all()
    assert len(asked := answer("monday.csv")) == 10 and "'=abroad" in set(asked["region"])
    for seed, n_new in [(1, 90), (2, 90), (3, 10)]:
        write_day(seed, n_new, **DIALECTS[dialect])
        flags = run(f"--method {method} --labels monday.csv")["flag"]
        assert flags[n_new : 2 * n_new].all() and flags[:n_new].mean() <= 0.3


@pytest.mark.parametrize("dialect", DIALECTS)
def test_a_second_round_asks_about_other_rows(dialect, capsys):
    orders(400).to_csv("normal.csv", index=False, **DIALECTS[dialect])
    write_day(1, 90, **DIALECTS[dialect])
    run("--ask 10 a.csv")
    first = answer("a.csv", lambda is_heavy: "Yes" if is_heavy else "no")
    run("--labels a.csv --ask 290 b.csv")
    assert len({*first["order_id"], *pd.read_csv("b.csv", dtype=str)["order_id"]}) == 300
    assert run("--labels a.csv --labels b.csv").equals(run("--labels a.csv"))
    assert "b.csv: 0 anomalous, 0 normal; 290 left blank." in capsys.readouterr().out


@pytest.mark.parametrize(
    "options, message",
    [
        ("--ask 5 a.csv", "holds answers"),
        ("--ask 5 a.csv --labels a.csv", "would overwrite"),
        ("--ask 5 out.csv", "would overwrite"),
        ("--ask ten b.csv", "got 'ten'"),
        ("--labels normal.csv", "normal.csv: Column 'anomaly' is missing"),
        ("--labels unsure.csv", "unsure.csv: Column 'anomaly', row 1: 'maybe'"),
        ("--labels short.csv", "short.csv: Column 'weight' is missing"),
    ],
)
def test_mistakes_are_named_and_lose_no_answer(options, message, capsys):
    run("--ask 5 a.csv")
    run("--ask 5 a.csv")  # unanswered questions may be replaced
    table = answer("a.csv")
    table.assign(anomaly="maybe").to_csv("unsure.csv", index=False)
    table.drop(columns="weight").to_csv("short.csv", index=False)
    before = Path("a.csv").read_bytes()
    assert main(f"{DETECT} {options}".split()) == 1
    assert message in capsys.readouterr().err and Path("a.csv").read_bytes() == before
