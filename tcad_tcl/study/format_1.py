"""Reads result files of format 1, whose rows named a job where they now describe an estimator.

What each job built is written out here, apart from today's classes, which are free to change.
"""

import json
from typing import Any

from .cells import Row, origin

_PYOD = {
    "IForest": "iforest.IForest",
    "LOF": "lof.LOF",
    "OCSVM": "ocsvm.OCSVM",
    "ECOD": "ecod.ECOD",
    "DIF": "dif.DIF",
    "LUNAR": "lunar.LUNAR",
    "KNN": "knn.KNN",
}
_SCORING = ["GOAD", "NeuTraL AD", "ICL", "SLAD", "DRL"]
_SUPERVISED = {
    "FT-Transformer": "rtdl.FTTransformer",
    "ResNet": "rtdl.ResNet",
    "MLP": "rtdl.MLP",
    "DCN V2": "dcn.DCN",
    "GrowNet": "grownet.GrowNet",
    "AutoInt": "autoint.AutoInt",
    "TabR": "tabr.TabR",
}
_TREES: dict[str, tuple[str, Row]] = {
    "XGBoost": ("xgboost.sklearn.XGB", {"n_jobs": 1}),
    "LightGBM": ("lightgbm.sklearn.LGBM", {"n_jobs": 1, "verbose": -1}),
    "CatBoost": (
        "catboost.core.CatBoost",
        {"thread_count": 1, "verbose": False, "allow_writing_files": False},
    ),
}
_REGRESSIONS = ("california_housing", "year", "yahoo", "microsoft", "diabetes")
_LITERAL = {"push": "negated", "push_weight": 1.0, "unlabelled_share": 0.0}
_STRESSES = {
    "drift size": "drift_size",
    "anomalies in the batch": "batch_anomalies",
    "anomalies in training": "train_anomalies",
}


def _built(path: str, settings: Row, version: int = 1) -> Row:
    return {"class": path, "settings": settings, "version": version}


def _pipeline(*steps: Row) -> Row:
    named = [[step["class"].rpartition(".")[2].lower(), step] for step in steps]
    return _built("sklearn.pipeline.Pipeline", {"steps": named})


def _encoder(scaling: str, for_detection: bool) -> Row:
    settings = {"scaling": scaling, "for_detection": for_detection}
    return _built("tcad_tcl.core.table.TableEncoder", settings)


def _detector(name: str, given: Row, seed: int, version: int) -> Row:
    home = "tcad_tcl.detection"
    seeded: Row = given | {"random_state": seed}
    rates = {"false_alarm_rate": 0.05, "contamination": None}
    if name == "AdaptiveDetector":
        return _built(f"{home}.adaptive.{name}", seeded | rates | {"new_groups": "accept"}, version)
    if name.startswith(("MCM", "TCAD", "w/o aux")):
        path = f"{home}.mcm.MCM" if name.startswith("MCM") else f"{home}.tcad.TCAD"
        unsaid = {} if name.startswith("MCM") else {"replay": False, "averaging": "none"}
        return _built(path, seeded | rates | unsaid | {"device": "cpu"}, version)
    encoder = _encoder(seeded.pop("scaling"), True)
    if name in _PYOD:
        path = f"pyod.models.{_PYOD[name]}"
        if name in ("LOF", "OCSVM", "ECOD", "KNN"):
            del seeded["random_state"]
    elif name in _SCORING:
        kind, path = name.removesuffix(" AD"), f"{home}.baselines.neural.NeuralDetector"
        network = {"class": f"{home}.baselines.{kind.lower()}.{kind}", "version": version}
        seeded = {"build": network, "decay_per_epoch": 1.0, "device": "cpu"} | seeded
    elif name == "DeepSVDD":
        path = f"{home}.baselines.deep_svdd.DeepSVDD"
        seeded |= {"n_features": None, "hidden_neurons": [64, 32]}
        seeded |= {"preprocessing": False, "verbose": 0}
    else:
        path = f"{home}.baselines.pooled_forest.PooledForest"
    return _pipeline(encoder, _built(path, seeded))


def _predictor(name: str, given: Row, seed: int, version: int, classify: bool) -> Row:
    home = "tcad_tcl.prediction"
    seeded: Row = given | {"random_state": seed}
    kind = "Classifier" if classify else "Regressor"
    if "members" in given:
        return _built(f"{home}.{kind.lower()}.TCL{kind}", seeded | {"device": "cpu"}, version)
    if name in _SUPERVISED:
        network = {"class": f"{home}.baselines.{_SUPERVISED[name]}", "version": version}
        unsaid = {"build": network, "steps_times_columns": 10**9, "device": "cpu"}
        return _built(f"{home}.baselines.supervised.Neural{kind}", unsaid | seeded)
    prefix, plumbing = _TREES.get(name, _TREES["XGBoost"])
    trees = seeded if name in _TREES else seeded.pop("trees", {}) | {"random_state": seed}
    if name in _TREES:
        first = _encoder("standard", False)
    elif name in ("SCARF", "SubTab"):
        network = {"class": f"{home}.baselines.{name.lower()}.{name}", "version": version}
        first = _built(f"{home}.baselines.pretrained.Pretrained", seeded | {"build": network})
    else:
        if seeded["form"] == "released" and not classify:
            seeded["form"] = "released_regression"
        first = _built(f"{home}.tcl.TCL", seeded | {"device": "cpu"}, version)
    if name == "LightGBM" and trees.get("n_estimators") == 100:  # its default
        del trees["n_estimators"]
    return _pipeline(first, _built(prefix + kind, plumbing | trees))


def _detection(row: Row, experiment: str, given: Row) -> Row:
    """The protocol of a detector's row. Its variant's settings are moved into `given`."""
    protocol: Row = {"name": "detection", "shift": row.get("shift", "cluster")}
    changes = given.pop("changed", {}).get(row["method"], {})
    given |= {"steps_per_round": 0} if changes is None else changes
    if row["method"] == "TCAD (literal)":
        given |= _LITERAL
    if "forget_rate" in given:  # tcad_development left the departures to its variants
        unsaid = {"push": "log", "push_weight": 0.003, "unlabelled_share": 0.0}
        given |= unsaid | given | {"forget_rate": float(given["forget_rate"])}
    if given.get("selection_rate") == "contamination":
        given["selection_rate"] = 0.1
        return {"name": "told_the_true_rate"}
    if "false_alarms" in row:
        protocol["alarms"] = True
    match experiment:
        case "pseudo_label_noise":
            return {"name": "rounds"}
        case "compute_cost":
            return {"name": "cost"} | ({"timed_epochs": 10} if row["job"] == "MCM" else {})
        case "temporal_shift":
            protocol |= {"shift": "time", "max_train": given.pop("max_rows")}
        case "scaling_choice":
            given["scaling"] = row.get("scaling")
            protocol["max_train"], protocol["max_test"] = given.pop("rows")
        case "baseline_checks":
            given |= {"epochs": 0} if row.get("state") == "untrained" else {}
            protocol["shift"] = "none"
        case "detector_stress" if "stress" in row:
            shift = "drift" if row["stress"] == "drift size" else "cluster"
            protocol |= {"shift": shift, "max_rows": 2500, _STRESSES[row["stress"]]: row["level"]}
        case "detector_parts":  # made by patching constants, so no estimator has these rows
            protocol["patched"] = row["method"]
    return ({"drift_size": 1.0} if protocol["shift"] == "drift" else {}) | protocol


def _prediction(row: Row, experiment: str, given: Row) -> Row:
    if experiment == "prediction_tuning":
        trials = {", ".join(map(str, reversed(t.values()))): t for t in given.pop("trials")}
        given |= trials.get(str(row.get("trial")), {})
        return {"name": "prediction", "shift": "validation", "max_train": 6000}
    if experiment != "beyond_prediction":
        return {"name": "prediction", "shift": "boundary"}
    if row.get("view") == "drift":
        return {"name": "under_drift", "sizes": [0.0, 0.1, 0.25, 0.5, 1.0]}
    if row.get("view") == "member":
        row["member"], row["method"] = row["method"], row["job"]
    return {"name": "inside_the_blend"}


def upgraded(row: Row, experiment: str) -> Row:
    """A row of format 1 in today's format. It keeps every measured value."""
    given, job, seed = json.loads(row["settings"]), row["job"], row["seed"]
    version, classify = int(row["version"]), not row["dataset"].startswith(_REGRESSIONS)
    estimator: Any = None
    if experiment == "shift":
        protocol = {"name": "distances", **given}
    elif experiment == "ood_split":
        protocol = {"name": "ood_difficulty", "shift": "boundary", **given}
        estimator = _predictor("XGBoost", {}, seed, 1, classify)
    elif "prediction" in experiment or experiment == "tcl_controls":
        protocol = _prediction(row, experiment, given)
        estimator = _predictor(job, given, seed, version, classify)
    else:
        protocol = _detection(row, experiment, given)
        estimator = _detector(job, given, seed, version)
    if row["data_checksum"] in ("bundled", "unpinned"):
        row["data_checksum"] += f" {row['dataset']}"
    for label in row.keys() & {"trial", "scaling", "state"}:
        row["variant"] = row.pop(label)
    if "stress" in row:  # the protocol says so now
        del row["stress"], row["level"]
    del row["job"]
    return row | origin(estimator, protocol | {"version": 1})
