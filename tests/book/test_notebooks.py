"""Notebooks run as a reader runs them: on a subset, on another grid, and on her own file."""

import re
from pathlib import Path

import nbformat
import pandas as pd
import papermill
import pytest

from tests.tables import orders

NOTEBOOKS = Path(__file__).parents[2] / "notebooks"


def shown(name, **parameters):
    """The text of a notebook's answer, tables and verdicts."""
    done = papermill.execute_notebook(NOTEBOOKS / f"{name}.ipynb", None, parameters)
    outputs = [output for cell in done.cells for output in cell.get("outputs", [])]
    markup = "".join(output.get("data", {}).get("text/html", "") for output in outputs)
    return re.sub(r"(\s|<[^>]*>)+", " ", markup)


def test_a_subset_stands_beside_the_papers_values_for_that_subset():
    text = shown("main_results", datasets="wine glass")
    rows, printed = (
        pd.read_csv(NOTEBOOKS.parent / "results" / name).query("dataset in ['wine', 'glass']")
        for name in ("paper/main_results.csv", "reported/tcad_tables_8_to_10.csv")
    )
    ours = rows.groupby("method")["auc_roc"].mean()["TCAD (literal)"]
    theirs = printed.groupby("method")["auc_roc"].mean()["TCAD"]
    assert re.search(rf"TCAD \(literal\) {ours:.3f} (\S+ ){{8}}{theirs:.3f}", text)
    assert "not comparable" in text and "reproduced" not in text


def test_another_grid_is_run_and_a_failed_cell_is_told(tmp_path):
    text = shown("co_teaching", profile="quick", datasets="wine_rare", forget_rates="0 0.25 0.4 7")
    rows = pd.read_csv(tmp_path / "runs/quick/co_teaching.csv").query("method == 'TCAD'")
    assert list(rows["variant"]) == ["0%", "25%", "40%", "700%"]
    assert f"25% {rows['auc_roc'].iloc[1]:.3f}" in text and "700% failed" in text
    assert "forget_rate must be a share" in text and "not run a cell failed" in text


def test_a_recomputed_run_stands_beside_the_published_one_and_can_be_taken_away(
    tmp_path, monkeypatch
):
    monkeypatch.setenv("TCAD_TCL_EXPORT", str(tmp_path / "exports"))
    shown("asking", profile="quick", datasets="wine_rare", recompute=True)
    published = pd.read_csv(NOTEBOOKS.parent / "results/quick/asking.csv")
    expected = published.query("dataset == 'wine_rare'").groupby("method")["auc_roc"].mean()
    (path,) = tmp_path.glob("exports/recomputed*.csv")
    table = pd.read_csv(path, index_col=[0, 1, 2]).loc["wine_rare", :, "auc_roc"]
    assert table["Published"].to_dict() == pytest.approx(expected.to_dict())
    assert table["Recomputed"].to_dict() == pytest.approx(expected.to_dict(), abs=0.1)
    assert "\\begin{tabular}" in path.with_suffix(".tex").read_text()
    assert next(tmp_path.glob("exports/*.pdf")).read_bytes().startswith(b"%PDF")


def test_a_misspelt_parameter_stops_the_run():
    with pytest.raises(papermill.PapermillExecutionError, match="'forget_rates'"):
        shown("co_teaching", forget_rate=0.2)


@pytest.mark.parametrize(
    "given, row",
    [
        ({"target": "Fraud"}, r"AdaptiveDetector \(ours\) (1\.000|0\.9)"),
        ({"target": "amount", "task": "regression"}, r"Histogram boosting \d"),
    ],
)
def test_the_comparison_runs_on_a_readers_file(tmp_path, given, row):
    table = orders(300).assign(fraud=lambda t: (t.index % 20 == 0).astype(int))
    table.loc[table["fraud"] == 1, "weight"] += 30
    table.to_csv(path := tmp_path / "orders.csv", index=False, sep=";")
    text = shown("your_method", datasets="wine", seeds=0, file=str(path), **given)
    assert re.search(row, text) and "Gaussian mixture is number" in text and "Failed" not in text


@pytest.mark.parametrize("path", sorted(NOTEBOOKS.glob("*.ipynb")), ids=lambda path: path.stem)
def test_a_notebook_is_committed_clean_and_is_in_the_book(path):
    cells = nbformat.read(path, 4).cells
    assert not any(cell.get("outputs") for cell in cells)
    assert sum("parameters" in cell.metadata.get("tags", []) for cell in cells) == 1
    assert f"notebooks/{path.stem}\n" in (NOTEBOOKS.parent / "_toc.yml").read_text()
