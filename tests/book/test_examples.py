"""Every command and snippet in the README and the book, as pasted, and the tutorial on files."""

import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import nbformat
import pandas as pd
import papermill
import pytest

from tcad_tcl.cli import main
from tcad_tcl.study.report.__main__ import write_report
from tests.tables import orders

ROOT = Path(__file__).parents[2]
NOT_PASTED = {
    "--publish": "rewrites the committed rows",
    "benchmarks noise": "rewrites the committed rows",
    "helena": "needs datasets that we do not have",
    "anoshift": "needs datasets that we do not have",
}


def prose(path):
    if path.suffix == ".md":
        return path.read_text()
    cells = nbformat.read(path, 4).cells
    return "\n".join(cell.source for cell in cells if cell.cell_type == "markdown")


def blocks(language):
    pages = [ROOT / "README.md", *ROOT.glob("book/*.md"), *ROOT.glob("notebooks/*.ipynb")]
    for page in sorted(pages):
        for number, block in enumerate(re.findall(rf"```{language}\n(.*?)```", prose(page), re.S)):
            is_slow = re.search("papermill|python -m", block)
            marks = [pytest.mark.install] if is_slow else []
            yield pytest.param(block, id=f"{page.stem}-{number}", marks=marks)


@pytest.fixture(autouse=True)
def _files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    Path("notebooks").symlink_to(ROOT / "notebooks")
    known, new = orders(200), orders(100, 1, first=200)
    new.loc[60:, "weight"] += 20
    for name, table in {"normal": known, "train": known, "batch": new, "new": new}.items():
        table.rename(columns={"weight": "<b>$w_{$"}).to_csv(f"{name}.csv", index=False)
    known.assign(is_fraud=(known["weight"] > 6.5).astype(int)).to_csv("orders.csv", index=False)


def files_named(words):
    return [word for word in words if re.fullmatch(r"\w+\.(csv|ipynb|html)", word)]


@pytest.mark.parametrize("block", list(blocks("bash")))
def test_a_command_works_as_pasted(block):
    for line in block.splitlines():
        words = shlex.split(line, comments=True)
        if reasons := [reason for word, reason in NOT_PASTED.items() if word in line]:
            pytest.skip(reasons[0])
        if "glass" in line and not os.environ.get("TCAD_TCL_DATA"):
            continue  # it would download the dataset
        if words[0] == "tcad-tcl":
            assert main(words[1:]) == 0
            assert len(pd.read_csv(words[words.index("-o") + 1])) == 100
        elif "make" in words:  # `.ci/run` runs these for real
            subprocess.run(f"MAKEFLAGS=n {line}", shell=True, check=True, cwd=ROOT)
        else:
            subprocess.run(line, shell=True, check=True)
        assert all(Path(name).stat().st_size for name in files_named(words))


@pytest.mark.parametrize("block", list(blocks("python")))
def test_a_snippet_works_alone(block):
    exec(block, namespace := {})
    outputs = namespace.keys() & {"report", "probabilities", "bounds"}
    assert all(len(namespace[name]) == 100 for name in outputs)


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

    nbformat.write(done, "out.ipynb")
    write_report(Path("out.ipynb"), Path("report.html"))
    report = Path("report.html").read_text()
    assert "<h2>The summary</h2>" in report and "&lt;b&gt;" in report and "<b>" not in report
    assert set(re.findall(r'(?:src|href)="(\w+)', report)) == {"data"}  # it needs no other file
