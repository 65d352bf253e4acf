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
    assert run(f"{DETECT} --accept 0 --contamination 0.1")["flag"].sum() == 30
    usual, eager = (
        run(f"{DETECT} --false-alarm-rate {rate}")["flag"][:200] for rate in (0.05, 0.3)
    )
    assert eager.sum() > 2 * usual.sum()


@pytest.mark.parametrize("method", ["adaptive", "tcad"])
def test_a_group_is_flagged_until_it_is_accepted(method, capsys):
    held, accepted, rejected = (
        run(f"{DETECT} --method {method} {word}") for word in ("", "--accept all", "--reject all")
    )
    assert held["flag"][200:].all() and held["flag"][:200].mean() < 0.15
    assert (held["status"][200:] == "new pattern").mean() > 0.8 and held["status"][4] == "anomaly"
    assert accepted["flag"][200:].sum() < 25 and accepted["flag"][4]
    assert set(rejected["status"][200:]) == {"anomaly"}
    assert capsys.readouterr().out.count("until you --accept 0") == 1


def test_all_is_no_error_on_a_day_without_a_group(batch):
    batch[:200].to_csv("batch.csv", index=False)
    assert run(f"{DETECT} --reject all").equals(run(f"{DETECT} --accept all"))


def test_the_summary_names_what_moved_froze_or_was_left_out(capsys):
    batch = orders(300, 1, first=400)
    batch["amount"] += 1500
    batch.loc[150:, "weight"] = 5.0
    batch.to_csv("batch.csv", index=False)
    run(DETECT)
    lines = capsys.readouterr().out.splitlines()
    assert lines[2:5] == [
        "Columns that moved: amount.",
        "Columns that froze at one value, or went blank: weight.",
        "Left out as identifiers, unless you --use them: order_id, reference.",
    ]


def test_the_user_overrules_either_way():
    assert run(f"{DETECT} --ignore Weight")["score"].idxmax() != 4
    assert (
        run(DETECT)["novelty"][100:200].median()
        < 1
        < run(f"{DETECT} --use order_id")["novelty"][100:200].median()
    )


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
    assert (out["ood_score"][200:] > 1).all()  # but the region does not matter to the size
    assert not out["doubtful"].any()


@pytest.mark.parametrize(
    "labels, classes",
    [
        (["yes", "no", "n/a", "NA", "", "#N/A", "?"], ["no", "yes"]),
        (["EU", "NA", "APAC", "n/a"], ["APAC", "EU", "NA"]),
        (["1", "0", "NA", "-"], ["0", "1"]),
        (["none", "mild"], ["mild", "none"]),
    ],
)
def test_a_missing_target_is_no_class(labels, classes, capsys):
    orders(420).assign(y=np.resize(labels, 420)).to_csv("normal.csv", index=False)
    out = run(f"{PREDICT} --target y")
    assert list(out.filter(like="probability")) == [f"probability_{name}" for name in classes]
    assert f"from {420 * len(classes) // len(labels)} training rows" in capsys.readouterr().out


def test_a_target_marked_as_a_category_is_classified():
    train = orders(400).assign(code=lambda t: 100 + 2 * pd.qcut(t["weight"], 25, labels=False))
    train.to_csv("normal.csv", index=False)
    assert run(f"{PREDICT} --target code --category CODE")["prediction"].isin(train["code"]).all()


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
        (f"{DETECT} --accept first", "no group 'first'"),
        (f"{DETECT} --accept 0 --reject 0", "both"),
        (f"{DETECT} --use nope", "'nope' is missing"),
        (f"{DETECT} --ignore nope", "'nope' is missing"),
        (f"{DETECT} --category nope", "'nope' is missing"),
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


@pytest.mark.parametrize("method", ["adaptive", "tcad"])
def test_a_process_ends_quietly_with_its_output_whole(method):
    command = [sys.executable, "-c", "from tcad_tcl.cli import main; main()", *DETECT.split()]
    done = subprocess.run(
        [*command, "--method", method], capture_output=True, text=True, check=True
    )
    assert done.stderr == "" and done.stdout.endswith("Wrote out.csv.\n")
    assert len(pd.read_csv("out.csv")) == 300


@pytest.mark.parametrize("target", ["amount", "express"])
def test_the_summary_reports_the_error_where_the_new_file_has_the_target(batch, target, capsys):
    batch.astype({target: object}).assign(
        **{target: batch[target].where(batch.index >= 50)}
    ).to_csv("batch.csv", index=False)
    out, truth = run(f"{PREDICT} --target {target}")[50:], batch[target][50:]
    if target == "amount":
        expected = f"RMSE {np.sqrt(np.mean((out['prediction'] - truth) ** 2)):.4g}"
        assert 0.8 < truth.between(out["low"], out["high"]).mean() < 1
    else:
        expected = f"{np.mean(out['prediction'] != truth):.1%} wrong"
    assert f"250 new rows that hold the target: {expected}." in capsys.readouterr().out
    for unknown in (batch.drop(columns=target), batch.assign(**{target: None})):
        unknown.to_csv("batch.csv", index=False)
        assert run(f"{PREDICT} --target {target}")[50:].equals(out)
        assert "hold the target" not in capsys.readouterr().out


def test_a_blank_does_not_make_numbered_classes_wrong(batch, capsys):
    batch.assign(quantity=batch["quantity"].where(batch.index >= 50)).to_csv("batch.csv")
    out = run(f"{PREDICT} --target quantity")
    wrong = np.mean(out["prediction"][50:] != batch["quantity"][50:])
    assert wrong < 0.2 and f"hold the target: {wrong:.1%} wrong" in capsys.readouterr().out


def test_the_version_is_the_changelogs_latest_and_the_one_to_cite(capsys):
    with pytest.raises(SystemExit, match="0"):
        main(["--version"])
    root, version = Path(__file__).parents[1], capsys.readouterr().out.strip()
    assert (root / "CHANGELOG.md").read_text().startswith(f"# Changelog\n\n## {version}\n")
    assert f"\nversion: {version}\n" in (root / "CITATION.cff").read_text()
    assert f"version {version}," in (root / "book/reproducibility.md").read_text()
