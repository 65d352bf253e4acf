import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from tcad_tcl.cli import main
from tests.tables import orders

DETECT = "detect normal.csv batch.csv -o out.csv"
PREDICT = "predict normal.csv batch.csv -o out.csv"


@pytest.fixture(autouse=True)
def batch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    orders(400).to_csv("normal.csv", index=False)
    batch = orders(300, 1, first=400)
    batch.loc[4, ["weight", "reference"]] = 300, "=1+1"
    batch.loc[200:, "region"] = "abroad"
    batch.to_csv("batch.csv", index=False)
    return batch


def run(command):
    assert main(command.split()) == 0
    return pd.read_csv("out.csv") if "out.csv" in command else pd.read_parquet("out.parquet")


def test_detect_ranks_explains_and_summarises(batch, capsys):
    out = run(f"{DETECT} --id order_id")
    assert list(out) == ["order_id", "score", "flag", "status", "group", "novelty", "top_columns"]
    assert list(out["order_id"]) == list(batch["order_id"])
    assert out["score"].idxmax() == 4 and out.loc[4, "top_columns"].startswith("weight")
    assert (out["status"][200:] == "new pattern").mean() > 0.8
    printed = capsys.readouterr().out
    assert "New group 0" in printed and "by region" in printed and "row 5 (10404)" in printed


def test_detect_options():
    assert run(f"{DETECT} --reject 0")["flag"][200:].all()
    assert run(f"{DETECT} --contamination 0.1")["flag"].sum() == 30
    assert run(f"{DETECT} --false-alarm-rate 0.3")["flag"].sum() > 2 * run(DETECT)["flag"].sum()
    assert run(f"{DETECT} --method tcad").loc[4, "status"] == "anomaly"


def test_another_dialect_and_letter_case_give_the_same_file(batch):
    expected = run(DETECT)
    batch["region"] = batch["region"].str.upper()
    batch = batch.rename(columns=str.title).iloc[:, ::-1]
    batch.to_csv("batch.csv", index=False, sep=";", decimal=",", date_format="%d.%m.%Y %H:%M")
    pd.testing.assert_frame_equal(run(DETECT), expected)


def test_formulas_are_escaped_in_csv_and_kept_in_parquet():
    assert run(f"{DETECT} --id reference").loc[4, "reference"] == "'=1+1"
    kept = run("detect normal.csv batch.csv -o out.parquet --id reference")
    assert kept.loc[4, "reference"] == "=1+1"


def test_predict_classes_in_the_users_labels(batch):
    for name, table in {"normal.csv": orders(400), "batch.csv": batch}.items():
        table["size"] = np.where(table["quantity"] > 4, "Large", "007")
        table.to_csv(name, index=False)
    out = run("predict normal.csv batch.csv -o out.parquet --target SIZE")
    assert list(out)[1:] == ["probability_007", "probability_Large", "ood_score", "doubtful"]
    assert list(out["prediction"]) == list(batch["size"])
    assert out["doubtful"][200:].all() and out["doubtful"][:200].mean() < 0.15


def test_predict_a_quantity(batch):
    batch.drop(columns="amount").to_csv("batch.csv", index=False)
    assert (run(f"{PREDICT} --target amount")["prediction"] - batch["amount"]).abs().median() < 65


@pytest.mark.parametrize(
    "command, cause",
    [
        ("detect normal.csv batch.csv -o ./batch.csv", "would overwrite"),
        ("detect normal.csv absent.csv -o out.csv", "absent.csv"),
        ("detect normal.csv batch.csv -o nowhere/out.csv", "folder"),
        ("detect normal.csv batch.csv -o out.json", ".parquet"),
        (f"{DETECT} --id nope", "'nope' is missing"),
        (f"{DETECT} --reject 9", "no group 9"),
        (f"{DETECT} --contamination 5", "between 0 and 1"),
        (f"{PREDICT} --target nope", "'nope' is missing"),
    ],
)
def test_bad_input_gives_one_line_and_loses_nothing(command, cause, capsys):
    Path("out.csv").write_text("earlier")
    before = {path: path.read_bytes() for path in Path().iterdir()}
    assert main(command.split()) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert cause in line
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_help_imports_nothing_heavy():
    command = [
        sys.executable,
        "-X",
        "importtime",
        "-c",
        "from tcad_tcl.cli import main; main(['-h'])",
    ]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "detect" in done.stdout and "numpy" not in done.stderr
