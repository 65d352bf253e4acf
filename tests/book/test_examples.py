"""The README's and the guide's examples, and the tutorial, on a user's files."""

import re
import shlex
from pathlib import Path

import pandas as pd
import papermill
import pytest

from tcad_tcl.cli import main
from tests.tables import orders

ROOT = Path(__file__).parents[2]


@pytest.fixture(autouse=True)
def _files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    known, new = orders(200), orders(100, 1, first=200)
    new.loc[60:, "weight"] += 20
    for name, table in {"normal": known, "train": known, "batch": new, "new": new}.items():
        table.rename(columns={"weight": "<b>$w_{$"}).to_csv(f"{name}.csv", index=False)


@pytest.mark.parametrize("page", ["README.md", "book/guide.md"])
def test_the_examples_run(page):
    text, namespace = (ROOT / page).read_text(), {}
    commands = re.findall(r"^tcad-tcl (.*)", text, re.M)
    assert [main(shlex.split(command)) for command in commands] == [0] * max(2, len(commands))
    assert len(pd.read_csv("scores.csv")) == len(pd.read_csv("predictions.csv")) == 100
    for block in re.findall(r"```python\n(.*?)```", text, re.S):
        exec(block, namespace)
    assert len(namespace["report"]) == len(namespace["probabilities"]) == 100


@pytest.mark.parametrize("extra", [{"reject": "0"}, {"target": "region"}])
def test_the_tutorial_runs_on_files_and_their_text_stays_text(extra):
    given = {
        "known": "normal.csv",
        "new": "batch.csv",
        "output": "out.csv",
        "id_column": "order_id",
    }
    done = papermill.execute_notebook(ROOT / "notebooks/your_data.ipynb", None, given | extra)
    out = pd.read_csv("out.csv")
    assert (
        out["order_id"][0] == 10_200 and out["flag" if "reject" in extra else "doubtful"][60:].all()
    )
    outputs = [output for cell in done.cells for output in cell.get("outputs", [])]
    markup = "".join(output.get("data", {}).get("text/html", "") for output in outputs)
    assert "<img" in markup and "<b>" not in markup
