"""The committed rows come from today's code, and the check on them can fail."""

import inspect
import json
import re

import numpy as np
import pandas as pd
import pytest
from pyod.models.ecod import ECOD
from scipy.stats import gmean

from tcad_tcl import ood_split
from tcad_tcl.detection import tcad
from tcad_tcl.detection.masked_autoencoder import DualTaskAutoencoder
from tcad_tcl.study import checks, published, published_methods, store
from tcad_tcl.study.__main__ import main
from tcad_tcl.study.data import ANOMALY, SET_ASIDE
from tcad_tcl.study.report.statistics import by_dataset, loss, means, merit, ranks
from tcad_tcl.study.report.tables import benchmark, reported


def committed(name, profile="paper"):
    return store.tidy(published.committed(name, profile))


@pytest.mark.parametrize("profile", published.PROFILES)
@pytest.mark.parametrize("name", published.experiments("paper"))
def test_each_row_rebuilds_into_a_current_cell_of_its_own_identity(name, profile):
    rows = published.committed(name, profile)
    cells = published.replayed(rows, [], [])
    assert {store.place(cell.columns) for cell in cells} == store.by_place(rows).keys()
    assert {row["status"] for row in rows} == {"ok"}


def plant_a_flipped_sign(patch):
    patch.setattr(DualTaskAutoencoder, "combine", lambda _, main, auxiliary: main - auxiliary)


def plant_idle_co_teaching(patch):
    patch.setattr(
        tcad, "filter_pseudo_labels", lambda _, normal, abnormal, rate: (normal, abnormal)
    )


def plant_a_baseline_at_chance(patch):
    patch.setattr(ECOD, "decision_function", lambda _, X: np.random.default_rng(0).random(len(X)))


def zeroing(*columns):
    def plant(patch):
        tidy = store.tidy
        patch.setattr(
            store,
            "tidy",
            lambda rows: tidy([r | dict.fromkeys(r.keys() & columns, 0.0) for r in rows]),
        )

    return plant


@pytest.mark.parametrize(
    "experiment, method, plant, noticed",
    [
        ("main_results", "TCAD", plant_a_flipped_sign, "TCAD, auc_roc"),
        ("main_results", "ECOD", plant_a_baseline_at_chance, "ECOD, auc_roc"),
        ("co_teaching", "TCAD", plant_idle_co_teaching, "TCAD, 40%, auc_roc"),
        ("pseudo_label_noise", "TCAD", zeroing("normal_accuracy"), "TCAD, normal_accuracy"),
        ("compute_cost", "DRL", zeroing("seconds"), "DRL, seconds"),
        ("compute_cost", "DRL", zeroing("peak_mb"), "DRL, peak_mb"),
    ],
)
def test_a_planted_fault_fails_the_check(experiment, method, plant, noticed, monkeypatch, capsys):
    monkeypatch.delenv("TCAD_TCL_RUNS")
    command = [experiment, "--profile", "quick", "--methods", method]
    assert main(command) == 0
    plant(monkeypatch)
    assert main(command) == 1
    assert f"DIFFERS {noticed}" in capsys.readouterr().out


@pytest.mark.parametrize("name", published.experiments("quick"))
def test_no_measured_column_escapes_the_check(name):
    rows, table = published.committed(name, "quick"), committed(name, "quick")
    assert not checks.problems(name, table, rows)
    settings = {key for row in rows for key in json.loads(row["protocol"])}  # given, not measured
    for column in table.columns.difference([*store.FIRST[:4], *store.LAST, *settings]):
        zeroed = table[column].map(
            lambda v: re.sub(r"\d", "0", v) + " " * v[0].isalpha() if isinstance(v, str) else 0 * v
        )
        if not zeroed.astype(object).equals(table[column].astype(object)) and table[column].any():
            assert checks.problems(name, table.assign(**{column: zeroed}), rows), column


@pytest.mark.parametrize(
    "hardware, n_cells, change, passes",
    [
        (None, 1, 0.01, False),
        ("other", 1, 0.01, True),
        ("other", 2, 0.01, False),
        ("other", 1, 0.2, False),
    ],
)
def test_only_another_machine_excuses_a_small_jump_in_one_cell(hardware, n_cells, change, passes):
    rows = [row for row in published.committed("main_results", "quick") if row["method"] == "KNN"]
    fresh = store.tidy(rows).assign(hardware=hardware or rows[0]["hardware"])
    fresh.loc[: n_cells - 1, "auc_roc"] -= change
    assert (not checks.problems("main_results", fresh, rows)) == passes


def test_no_tolerance_on_a_score_is_wide_enough_to_pass_chance():
    noise = pd.read_csv(store.RESULTS / "benchmarks/noise.csv")
    assert checks.MARGIN * noise.query("experiment == 'main_results'")["gap"].max() < 0.25


@pytest.mark.parametrize(
    "name, dataset, method",
    [("main_results", "wine", method) for method in published_methods("main_results")]
    + [("prediction_results", "year_sample", m) for m in published_methods("prediction_results")],
)
def test_a_published_cell_recomputes(real_data, name, dataset, method):
    assert main([name, "--datasets", dataset, "--methods", method, "--seeds", "0"]) == 0


def setting(estimator, name):
    found = estimator.get_params()
    return next((value for key, value in found.items() if key.split("__")[-1] == name), None)


def test_each_detector_has_its_best_development_scaling():
    auc = committed("scaling_choice").pivot_table("auc_roc", "method", "variant")
    methods = published_methods("main_results")
    assert {m: setting(methods[m], "scaling") for m in auc.index} == auc.idxmax(axis=1).to_dict()


def test_each_predictor_has_its_best_trial():
    rows, methods = committed("prediction_tuning"), published_methods("prediction_results")
    best = loss(rows).groupby([rows["method"], rows["dataset"]]).transform("min")
    ratios = rows.assign(ratio=loss(rows) / best).pivot_table("ratio", "variant", "method")
    for method, trial in ratios.idxmin().items():
        chosen = [setting(methods[method][0], name) for name in ("scaling", "learning_rate")]
        assert trial == ", ".join(map(str, filter(None, chosen)))


def test_the_literal_tcad_is_the_best_reading_on_the_development_sets():
    best = committed("reading_choice").groupby(["method", "variant"])["auc_roc"].mean().idxmax()
    expected = tcad.TCAD.literal(calibration_share=0.0, random_state=0)
    assert published_methods("reading_choice")[best].get_params() == expected.get_params()


def test_the_default_tail_is_the_nearest_to_table_1():
    figures, rows = ["linear_train", "linear_test"], committed("ood_split")
    ours = rows.query("method == 'Raw numbers'").groupby(["tail", "dataset"])[figures].mean()
    printed = reported("tcl_table_1", rows["dataset"]).set_index("dataset")[figures]
    gaps = ours.sub(printed, level="dataset").abs().div(printed.abs().clip(1), level="dataset")
    best = gaps.sum(axis=1).groupby("tail").sum().idxmin()
    assert inspect.signature(ood_split).parameters["tail_share"].default == best


@pytest.mark.parametrize("table", ["tcad_tables_8_to_10", "tcad_table_11"])
def test_the_transcribed_cells_give_the_printed_means(table):
    rows = reported(table).set_index(["dataset", "method"])[["auc_pr", "f1"]]
    cells = rows.drop(["printed mean", "printed rank"], level=0, errors="ignore")
    assert (cells.groupby("method").mean() - rows.loc["printed mean"]).abs().max(axis=None) < 0.005


def unseen(shift):
    """On the tables set aside: our detector's mean, and the best peer's."""
    rows = committed("beyond_detection").query("batch_anomalies.isna() and shift == @shift")
    auc = means(rows[rows["dataset"].isin(SET_ASIDE)], "auc_roc")
    return auc.pop("AdaptiveDetector"), auc.max()


def test_the_readmes_figures_are_those_of_the_rows():
    auc = means(committed("main_results"), "auc_roc")
    unadapted = means(committed("ablations").query("variant == 'w/o TTCL'"), "auc_roc")["TCAD"]
    no_shift = committed("beyond_detection").query(
        f"shift == 'none' and dataset in {list(ANOMALY)}"
    )
    printed = by_dataset(reported("tcad_tables_8_to_10"), "auc_roc").loc["printed mean", "TCAD"]
    rows, ours = committed("prediction_results"), "TCLClassifier/Regressor"
    merits, timed = by_dataset(rows.assign(merit=merit(rows)), "merit"), benchmark("predictors")
    natural = committed("natural_shift").query("side.isna()")
    losses = by_dataset(natural.assign(loss=loss(natural)), "loss")
    forms, peers = ["TCL", "TCL (authors' code)"], ["AdaptiveDetector", "Pooled forest", "KNN"]
    rivals = merits.columns.difference([ours, *forms, "XGBoost (authors' settings)"])
    readings = committed("readings").groupby(["method", "variant"])["auc_roc"].mean()
    span = readings.min(), readings.max(), len(readings)
    expected = [
        [len(ANOMALY), printed, auc["TCAD (literal)"], *span, unadapted, auc["TCAD"]],
        [
            len(rivals) + 1,
            *(ranks(merits[[*rivals, form]])[form].mean() for form in forms),
            (merits["TCL"] < merits["XGBoost"]).sum(),
            len(merits),
        ],
        list(auc[peers]),
        list(means(no_shift, "auc_roc")[peers]),
        [len(SET_ASIDE), *unseen("cluster"), *unseen("none")],
        [
            len(losses),
            gmean(losses[ours] / losses["CatBoost"]),
            (merits[ours] > merits["CatBoost"]).sum(),
            len(merits),
        ],
        [len(timed), 100 * gmean(timed["seconds"] / timed["peer_seconds"])],
    ]
    section = (store.RESULTS.parent / "README.md").read_text().split("## What we found")[1]
    lines = re.findall(r"^\|.*", section.split("##")[0], re.M)[2:]
    for line, values in zip(lines, expected, strict=True):
        for text, value in zip(re.findall(r"\d+(?:\.\d+)?", line), values, strict=True):
            assert text == f"{value:.{len(text.partition('.')[2])}f}", line
