import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pandas as pd
import pytest
from distributed import LocalCluster
from pyod.models.knn import KNN

from tcad_tcl import TCAD
from tcad_tcl.detection import tcad
from tcad_tcl.study import data, evaluate_detectors, measure, published_methods, runner, store
from tcad_tcl.study.cells import versioned
from tcad_tcl.study.report import statistics
from tests.tables import cloud

WINE = ["wine_rare"]


@pytest.fixture
def jobs(monkeypatch):
    """The size of each job that ran."""
    sizes, execute = [], runner.execute
    monkeypatch.setattr(runner, "execute", lambda job, d: sizes.append(len(job)) or execute(job, d))
    return sizes


def test_a_cell_is_its_estimator_protocol_data_and_seed_but_not_its_label(jobs, monkeypatch):
    X, y = cloud(100).to_numpy(), [0] * 90 + [1] * 10

    def is_computed(methods=None, X=X, seed=0, **options):
        before = len(jobs)
        evaluate_detectors(methods or {"a": KNN()}, {"t": (X, y)}, [seed], **options)
        return len(jobs) > before

    assert is_computed() and not is_computed()
    assert not is_computed({"b": KNN(n_neighbors=5)}, save_as="another")
    assert is_computed({"a": KNN(n_neighbors=4)}) and is_computed(shift="none")
    assert is_computed(X=X[::-1]) and is_computed(seed=1) and is_computed(max_train=20)
    monkeypatch.setattr(KNN, "version", 2, raising=False)
    assert is_computed()


def test_a_readers_own_code_is_never_served_from_a_store(tmp_path):
    class Mine(KNN):
        pass

    def auc(detector):
        return evaluate_detectors({"mine": detector}, WINE, [0])["auc_roc"].item()

    before = auc(Mine())
    Mine.decision_function = lambda self, X: -KNN.decision_function(self, X)
    assert auc(Mine()) == pytest.approx(1 - before) != before
    assert auc(KNN(metric=lambda a, b: abs(a - b).max())) != auc(
        KNN(metric=lambda a, b: abs(a - b)[0])
    )
    assert not list(tmp_path.rglob("*.csv"))


def test_variants_that_differ_only_after_fitting_share_a_fit(jobs):
    changes = {"n_neighbors": 1, "selection_rate": 0.3, "adaptation_weight": 0.0, "push": "negated"}
    changes |= {"contrastive_weight": 0.0, "push_weight": 1.0, "unlabelled_share": 0.5}
    changes |= {"forget_rate": 0.4, "steps_per_round": 1, "adaptation_rate": 0.01}
    changes |= {"replay": False, "averaging": "all", "score_both_tasks": True}
    assert set(changes) == set(TCAD.used_after_fit)
    methods = {"a": TCAD(epochs=3, steps_per_round=2), "b": TCAD(epochs=3, **changes)}
    together = evaluate_detectors(methods | {"c": TCAD(epochs=2, **changes)}, WINE, [0])
    assert jobs == [2, 1]
    os.environ["TCAD_TCL_RUNS"] += "/apart"
    assert (
        evaluate_detectors({"b": methods["b"]}, WINE, [0])["auc_pr"].item() == together["auc_pr"][1]
    )


def test_a_failure_is_a_row_for_each_label_spoils_the_mean_and_is_retried(monkeypatch):
    methods = {f"{rate}": TCAD(epochs=1, steps_per_round=1, forget_rate=rate) for rate in (0, 0.2)}
    with monkeypatch.context() as patch, pytest.warns(match="1 of 2 cells failed. wine_rare, 0.2"):
        patch.setattr(tcad, "filter_pseudo_labels", None)
        rows = evaluate_detectors(methods, WINE, [0])
    assert list(rows["status"].str[:17]) == ["ok", "failed: TypeError"]
    with monkeypatch.context() as patch, pytest.warns(match="2 of 2 cells failed"):
        patch.setattr(TCAD, "fit", None)
        assert evaluate_detectors(methods, WINE, [1])["f1"].isna().all()
    rows = pd.concat([rows, evaluate_detectors(methods, WINE, [1])])
    assert list(statistics.means(rows, "f1").isna()) == [False, True]
    assert set(evaluate_detectors(methods, WINE, [0, 1])["status"]) == {"ok"}


def test_published_rows_need_no_data_whatever_their_label(monkeypatch):
    monkeypatch.delattr(data.Listing, "fetch")
    rows = evaluate_detectors({"mine": TCAD.literal(calibration_share=0, forget_rate=0)}, ["wine"])
    published = pd.read_csv(store.RESULTS / "paper/main_results.csv")
    expected = published.query("dataset == 'wine' and method == 'TCAD (literal)'")
    assert list(rows["f1"]) == pytest.approx(list(expected["f1"])) and set(rows["method"]) == {
        "mine"
    }


def test_recomputing_leaves_the_published_rows_alone(real_data, jobs, tmp_path):
    before = (published := store.RESULTS / "paper/main_results.csv").read_bytes()
    methods = {"KNN": published_methods("main_results")["KNN"]}
    evaluate_detectors(methods, ["wine"], [0], recompute=True, save_as="main_results")
    assert jobs == [1] and len(store.read(tmp_path / "runs/paper/main_results.csv")) == 1
    assert published.read_bytes() == before


def test_a_label_stays_text_in_the_result_file(tmp_path):
    assert evaluate_detectors({"=1+1": KNN()}, WINE, [0])["method"].item() == "=1+1"
    assert pd.read_csv(tmp_path / "runs/quick/detection.csv")["method"].item() == "'=1+1"


KILLED = """
import os
from tcad_tcl.study import measure
from tcad_tcl.study.cells import versioned
@versioned(1)
def constant(dataset, seed, _):
    return os.kill(os.getpid(), 9) if seed == 3 else [{"f1": 1}]
measure(constant, {"m": None}, ["wine_rare"], range(5))
"""


@versioned(1)
def constant(dataset, seed, _, **settings):
    return [{"f1": 2}]


def test_a_killed_run_loses_no_finished_cell():
    assert subprocess.run([sys.executable, "-c", KILLED]).returncode == -signal.SIGKILL
    assert list(measure(constant, {"m": None}, WINE, range(5))["f1"]) == [1, 1, 1, 2, 2]


def test_two_runs_can_share_a_file(tmp_path):
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(lambda name: measure(constant, {name: None}, WINE, range(15), n=name), "ab"))
    rows = pd.read_csv(tmp_path / "runs/quick/constant.csv")
    assert rows["method"].value_counts().to_dict() == {"a": 15, "b": 15}


@pytest.mark.filterwarnings("ignore")
def test_a_dask_cluster_gives_the_local_rows_though_a_worker_is_killed(tmp_path, monkeypatch):
    monkeypatch.delenv("TCAD_TCL_RUNS")
    methods = published_methods("main_results", "quick")
    methods = {name: methods[name] for name in ("IForest", "TCAD", "AdaptiveDetector")}
    local, mark = evaluate_detectors(methods, WINE, [0, 1]), tmp_path / "died"

    class DiesOnce(KNN):
        def fit(self, X):
            if not mark.exists():
                mark.touch()
                time.sleep(0.2)
                os.kill(os.getpid(), signal.SIGKILL)
            return super().fit(X)

    options = {"threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    with LocalCluster(n_workers=2, **options) as cluster:
        monkeypatch.setenv("TCAD_TCL_SCHEDULER", cluster.scheduler_address)
        rows = evaluate_detectors(methods | {"survivor": DiesOnce()}, WINE, [0, 1])
    assert mark.exists() and set(rows["status"]) == {"ok"}
    columns = ["dataset", "method", "seed", "auc_roc", "auc_pr", "f1"]
    pd.testing.assert_frame_equal(rows[:6][columns], local[columns])
