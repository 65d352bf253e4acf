import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pandas as pd
import pytest
from distributed import LocalCluster

from tcad_tcl.study import runner, statistics, store
from tcad_tcl.study.experiments import EXPERIMENTS
from tcad_tcl.study.jobs import Job, Method


def jobs(run, seeds, name="m", **method):
    return [Job("wine_rare", name, seed, Method(run, **method)) for seed in seeds]


def test_rows_are_reused_only_for_the_same_settings_and_version(tmp_path):
    calls = []

    def run(dataset, seed, **settings):
        calls.append(seed)
        return [{"f1": len(calls)}]

    def f1(seeds, **method):
        return list(runner.run(jobs(run, seeds, **method), tmp_path / "x.csv", n_jobs=1)["f1"])

    assert f1([0]) == [1] and f1([0, 1]) == [1, 2]
    assert f1([0], settings={"k": 2}) == [3] and f1([0], settings={"k": 2}, version=2) == [4]
    stored = pd.read_csv(tmp_path / "x.csv")
    assert list(stored)[:4] == ["dataset", "method", "seed", "f1"] and len(stored) == 2


def test_a_failure_is_recorded_spoils_its_mean_and_is_retried(tmp_path):
    def divide(dataset, seed):
        return [{"f1": 1 / seed}]

    rows = runner.run(jobs(divide, [0, 1]), tmp_path / "x.csv", n_jobs=1)
    assert list(rows["status"]) == ["failed: ZeroDivisionError: division by zero", "ok"]
    assert statistics.means(rows, "f1").isna().all()
    rows = runner.run(jobs(lambda *_: [{"f1": 0.5}], [0, 1]), tmp_path / "x.csv", n_jobs=1)
    assert list(rows["f1"]) == [0.5, 1.0]


KILLED = """
import os, sys, pathlib
from tcad_tcl.study import runner
from tcad_tcl.study.jobs import Job, Method
method = Method(lambda _, seed: os.kill(os.getpid(), 9) if seed == 3 else [{"f1": 1}])
jobs = [Job("wine_rare", "m", seed, method) for seed in range(5)]
runner.run(jobs, pathlib.Path(sys.argv[1]), n_jobs=1)
"""


def test_a_killed_run_loses_no_finished_cell(tmp_path):
    path = tmp_path / "x.csv"
    assert subprocess.run([sys.executable, "-c", KILLED, path]).returncode == -signal.SIGKILL
    rows = runner.run(jobs(lambda *_: [{"f1": 2}], range(5)), path, n_jobs=1)
    assert list(rows["f1"]) == [1, 1, 1, 2, 2]


def test_two_runs_can_share_a_file(tmp_path):
    def run(name):
        runner.run(jobs(lambda *_: [{"f1": 1}], range(15), name), tmp_path / "x.csv", n_jobs=1)

    with ThreadPoolExecutor(2) as pool:
        list(pool.map(run, "ab"))
    assert store.read(tmp_path / "x.csv")["method"].value_counts().to_dict() == {"a": 15, "b": 15}


@pytest.mark.filterwarnings("ignore")
def test_a_dask_cluster_gives_the_local_rows_though_a_worker_is_killed(tmp_path):
    grid = EXPERIMENTS["main_results"].jobs("quick", ["wine_rare"], [0, 1])
    grid = [job for job in grid if job.name in ("IForest", "TCAD", "AdaptiveDetector")]
    local = runner.run(grid, tmp_path / "local.csv", n_jobs=1)

    def die_once(dataset, seed, mark):
        if not Path(mark).exists():
            Path(mark).touch()
            time.sleep(0.2)
            os.kill(os.getpid(), signal.SIGKILL)
        return [{"method": "survivor"}]

    grid[3:3] = jobs(die_once, [0], settings={"mark": str(tmp_path / "died")})
    options = {"threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    with LocalCluster(n_workers=2, **options) as cluster:
        rows = runner.run(grid, tmp_path / "dask.csv", scheduler=cluster.scheduler_address)
    assert (tmp_path / "died").exists() and (rows["method"] == "survivor").sum() == 1
    columns = ["dataset", "method", "seed", "auc_roc", "auc_pr", "f1", "status"]
    pd.testing.assert_frame_equal(rows.query("job != 'm'")[columns], local[columns])
