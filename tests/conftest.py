import os

os.environ.setdefault("OMP_NUM_THREADS", "1")  # the tests run side by side, one to a core

import pytest  # noqa: E402

from tcad_tcl.study import data  # noqa: E402


@pytest.fixture
def real_data():
    if not os.environ.get("TCAD_TCL_DATA"):
        pytest.skip("needs the papers' datasets in $TCAD_TCL_DATA")
    return data


@pytest.fixture(autouse=True)
def _own_runs_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("TCAD_TCL_RUNS", str(tmp_path / "runs"))
    monkeypatch.setenv("TCAD_TCL_JOBS", "1")  # in this process, where a planted fault takes effect
