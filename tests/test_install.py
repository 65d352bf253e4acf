"""Once installed, the commands work without the book's libraries, and a notebook with them."""

import os
import shutil
import subprocess
import sys
import sysconfig
from importlib.metadata import distribution
from pathlib import Path

import pandas as pd
import pytest
from packaging.requirements import Requirement

from tests.tables import orders

ROOT = Path(__file__).parents[1]
pytestmark = pytest.mark.install
RUN_NOTEBOOK = """
import sys, nbformat, tcad_tcl.study.runner
del tcad_tcl.study.runner.execute, tcad_tcl.study.data.Listing.fetch  # it must only read rows
for cell in nbformat.read(sys.argv[1], 4).cells:
    exec(cell.source if cell.cell_type == "code" else "")
print(tcad_tcl.__file__)
"""


def run(*command, **options):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True, **options).stdout


def link_requirements(name, site, seen):
    """Lend the new environment what the package requires, and no more, without a download."""
    for requirement in map(Requirement, distribution(name).requires or []):
        needed = not requirement.marker or requirement.marker.evaluate({"extra": ""})
        if needed and (found := distribution(requirement.name)).name not in seen:
            seen.add(found.name)
            for top in {file.parts[0] for file in found.files} - {"..", "__pycache__"}:
                if not (site / top).exists():
                    (site / top).symlink_to(found.locate_file(top))
            link_requirements(requirement.name, site, seen)


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_the_commands_work_when_installed(tmp_path, source):
    clone, environment = tmp_path / "clone", tmp_path / "environment"
    for name in ("tcad_tcl", "results"):
        shutil.copytree(ROOT / name, clone / name, ignore=shutil.ignore_patterns("*.pyc"))
    (clone / "results/local").mkdir(exist_ok=True)
    (clone / "results/local/mine.csv").write_text("private")
    for name in ("pyproject.toml", "README.md"):
        shutil.copy(ROOT / name, clone)
    if source == "wheel":
        run(sys.executable, "-m", "pip", "wheel", "--no-deps", "-w", tmp_path, clone)
        (package,) = tmp_path.glob("*.whl")
    else:
        author = ["-c", "user.name=test", "-c", "user.email=test@example.org"]
        for command in (["init"], ["add", "."], [*author, "commit", "-m", "Package"]):
            run("git", *command, cwd=clone)
        package = f"git+{clone.as_uri()}"
    run(sys.executable, "-m", "venv", environment)
    run(environment / "bin/pip", "install", "--no-deps", package)
    shutil.rmtree(clone)
    (site,) = environment.glob("lib/python*/site-packages")
    link_requirements("tcad-tcl", site, set())
    assert not (site / "matplotlib").exists() and not (site / "pyod").exists()

    orders(100).to_excel(tmp_path / "a.xlsx", index=False)
    orders(50, 1).to_csv(tmp_path / "b.csv", index=False)
    options = {"cwd": tmp_path, "env": {k: v for k, v in os.environ.items() if k != "PYTHONPATH"}}
    for command in (["detect"], ["detect", "--method", "tcad"], ["predict", "--target", "region"]):
        run(environment / "bin/tcad-tcl", *command, "a.xlsx", "b.csv", "-o", "c.parquet", **options)
        assert len(pd.read_parquet(tmp_path / "c.parquet")) == 50

    assert not list(site.rglob("mine.csv"))
    (site / "book.pth").write_text(sysconfig.get_path("purelib"))  # lend it the book's libraries
    options["env"] |= {"TCAD_TCL_DATA": str(tmp_path), "TCAD_TCL_RUNS": str(tmp_path / "runs")}
    notebook = ROOT / "notebooks/co_teaching.ipynb"
    printed = run(environment / "bin/python", "-c", RUN_NOTEBOOK, notebook, **options)
    assert str(site) in printed and not (tmp_path / "runs").exists()
