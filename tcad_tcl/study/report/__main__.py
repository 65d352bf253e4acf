"""`python -m tcad_tcl.study.report out.ipynb report.html`: an executed notebook as one web page."""

import argparse
import html
import re
from collections.abc import Iterator
from pathlib import Path

import nbformat

from ...files.atomic import replacing

HEAD = """<!doctype html><html lang="en"><meta charset="utf-8"><title>Report</title>
<meta name="viewport" content="width=device-width, initial-scale=1"><style>
body { font: 16px/1.5 sans-serif; max-width: 50rem; margin: auto; padding: 1rem; }
pre { white-space: pre-wrap; } img { max-width: 100%; } figure { margin: 1rem 0; }
.scrolls { overflow-x: auto; } table { border-collapse: collapse; font-size: 0.85rem; }
td, th { padding: 0.2rem 0.5rem; border-bottom: 1px solid #ddd; text-align: right; }
</style><h1>Report</h1>
"""


def _results(notebook: nbformat.NotebookNode) -> Iterator[str]:
    """What the cells showed, under their section's heading. Code and lessons are left out."""
    heading = ""
    for cell in notebook.cells:
        if cell.cell_type == "markdown" and (title := re.search(r"^## (.*)", cell.source, re.M)):
            heading = f"<h2>{html.escape(title[1])}</h2>"
        for output in cell.get("outputs", []):
            if output.output_type == "error":
                raise ValueError(f"The run failed: {output.evalue}")
            if output.get("name") == "stdout":
                yield f"{heading}<pre>{html.escape(output.text)}</pre>"
            elif "text/html" in output.get("data", {}):
                yield heading + output.data["text/html"]
            else:
                continue
            heading = ""


def write_report(notebook: Path, page: Path) -> None:
    if page.suffix.lower() != ".html":
        raise ValueError(f"The report's name must end in .html; got {page}.")
    if not (results := list(_results(nbformat.read(notebook, as_version=4)))):
        raise ValueError(f"{notebook} has no results. Run it with papermill first.")
    with replacing(page) as draft:
        draft.write_text(HEAD + "\n".join(results), encoding="utf-8")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m tcad_tcl.study.report", description=__doc__)
    parser.add_argument("notebook", type=Path)
    parser.add_argument("page", type=Path)
    try:
        write_report(**vars(parser.parse_args()))
    except (ValueError, OSError) as error:
        parser.exit(1, f"{error}\n")
