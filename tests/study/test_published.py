"""The committed rows come from today's code, and the check on them can fail."""

import pytest

from tcad_tcl.detection.masked_autoencoder import DualTaskAutoencoder
from tcad_tcl.study import runner, store
from tcad_tcl.study.__main__ import main
from tcad_tcl.study.book.chapter import reported
from tcad_tcl.study.detectors import DETECTORS
from tcad_tcl.study.experiments import EXPERIMENTS, PROFILES
from tcad_tcl.study.predictors import PREDICTORS


@pytest.fixture(autouse=True)
def _in_this_process(monkeypatch):
    monkeypatch.setenv("TCAD_TCL_JOBS", "1")


def committed(name, profile="paper"):
    return store.read(store.published_folder(profile) / f"{name}.csv")


@pytest.mark.parametrize("profile", PROFILES)
@pytest.mark.parametrize("name", EXPERIMENTS)
def test_every_job_has_current_rows_and_no_row_is_stale(name, profile):
    jobs = EXPERIMENTS[name].jobs(profile, seeds=[0, 1, 2] if profile == "quick" else None)
    rows = committed(name, profile)
    assert not runner.without(jobs, rows)
    assert store.keys(rows).isin([job.key for job in jobs]).all()
    assert set(rows["status"]) == {"ok"}


def test_a_flipped_sign_in_a_loss_fails_the_check(monkeypatch, tmp_path, capsys):
    command = ["main_results", "--profile", "quick", "--methods", "TCAD"]
    assert main(command) == 0
    monkeypatch.setenv("TCAD_TCL_RUNS", str(tmp_path / "planted"))
    monkeypatch.setattr(DualTaskAutoencoder, "combine", lambda _, main, auxiliary: main - auxiliary)
    assert main(command) == 1
    assert "DIFFERS TCAD, auc_roc" in capsys.readouterr().out


@pytest.mark.parametrize(
    "name, dataset, method",
    [("main_results", "wine", method) for method in DETECTORS]
    + [("prediction_results", "year_sample", method) for method in PREDICTORS],
)
def test_a_published_cell_recomputes(real_data, name, dataset, method):
    assert main([name, "--datasets", dataset, "--methods", method, "--seeds", "0"]) == 0


def test_each_detector_has_its_best_development_scaling():
    auc = committed("scaling_choice").pivot_table("auc_roc", "method", "scaling")
    assert {m: DETECTORS[m].settings["scaling"] for m in auc.index} == auc.idxmax(axis=1).to_dict()


def test_each_predictor_has_its_best_trial():
    rows = committed("prediction_tuning")
    loss = rows["log_loss"].fillna(rows["rmse"])
    rows["ratio"] = loss / loss.groupby([rows["method"], rows["dataset"]]).transform("min")
    for method, trial in rows.pivot_table("ratio", "trial", "method").idxmin().items():
        settings = PREDICTORS[method].settings
        assert trial == ", ".join(
            str(settings[k]) for k in ("scaling", "learning_rate") if k in settings
        )


@pytest.mark.parametrize("table", ["tcad_tables_8_to_10", "tcad_table_11"])
def test_the_transcribed_cells_give_the_printed_means(table):
    rows = reported(table).set_index(["dataset", "method"])[["auc_pr", "f1"]]
    cells = rows.drop(["printed mean", "printed rank"], level=0, errors="ignore")
    assert (cells.groupby("method").mean() - rows.loc["printed mean"]).abs().max(axis=None) < 0.005
