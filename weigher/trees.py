"""Trains the trees, and compares designs on design tables that the trees did not see."""

import re

import lightgbm
import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score

from tcad_tcl.core.reference import USUAL_SHARE, representative_rows
from tcad_tcl.core.table import TableEncoder
from tcad_tcl.detection.batch import Batch
from tcad_tcl.detection.evidence import weigher
from tcad_tcl.detection.evidence.pool import Pool
from tcad_tcl.detection.novelty import Novelty
from tcad_tcl.detection.scorer import FLOOR_NOVELTIES, floor_steps, floored
from tcad_tcl.study import data

from .tasks import TABLES, tasks

SETTINGS = {
    "objective": "binary",
    "num_iterations": 80,
    "learning_rate": 0.18,
    "num_leaves": 15,
    "min_data_in_leaf": 400,  # the rows of several tasks, so that no leaf learns one table
    "feature_fraction": 0.5,
    "max_bin": 63,
    "deterministic": True,
    "force_col_wise": True,
    "verbose": -1,
}
DISTANCES = ("novelty", "worst", "pooled")  # the score may only rise with these
N_SAMPLED = {0: 80, 1: 40}  # normal rows and anomalies of each task
FULL_WEIGHT_ANOMALIES = 15  # a task with fewer says less
UNSHIFTED_WEIGHT = 1.5  # fewer tasks have no shift, yet most real batches have little
LEFT_OUT = {
    "whole": "^$",
    "no counts": "^(grid|column|sparseness|tail)",
}


def measured(name: str) -> list[dict]:
    """Each of a table's tasks, with the evidence that the detector would have."""
    found = []
    for where, parts in tasks(name):
        encoder, rng = TableEncoder(for_detection=True).fit(parts.train), np.random.default_rng(0)
        known = Novelty(representative_rows(encoder.transform(parts.train), rng))
        batch = Batch(encoder.transform(parts.test))
        pool, novelties = Pool(known, batch, rng), batch.judged_by(known)
        evidence = pool.evidence(batch.matrix, novelties)
        seen = {"evidence": evidence, "own": pool.own, "novelty": novelties.scores, "y": parts.y}
        found.append(where | seen)
    return found


def sampled(task: dict, rng: np.random.Generator) -> pd.DataFrame:
    """The two classes weigh the same in each task."""
    weight = min(task["y"].sum(), FULL_WEIGHT_ANOMALIES)
    weight *= UNSHIFTED_WEIGHT if task["shift"] == "none" else 1
    sides = []
    for label, count in N_SAMPLED.items():
        rows = rng.permutation(np.flatnonzero(task["y"] == label))[:count]
        sides.append(task["evidence"].iloc[rows].assign(y=label, weight=weight / len(rows)))
    return pd.concat(sides)


def trained(chosen: list[dict], left_out: str = "^$") -> lightgbm.Booster:
    rng = np.random.default_rng(0)
    rows = pd.concat(sampled(task, rng) for task in chosen)
    y, weight = rows.pop("y"), rows.pop("weight")
    columns = [name for name in rows if not re.search(left_out, name)]
    start = weigher.PRIOR_WEIGHT * weigher.prior(rows)
    table = lightgbm.Dataset(rows[columns], y, weight=weight / weight.mean(), init_score=start)
    rising = [int(name.startswith(DISTANCES)) for name in columns]
    return lightgbm.train(SETTINGS | {"monotone_constraints": rising}, table)


def designs(task: dict, models: dict[str, lightgbm.Booster]) -> dict[str, np.ndarray]:
    """The task's scores under each design."""
    evidence, scores = task["evidence"], {}
    steps = floor_steps(task["novelty"])
    for name, trees in models.items():
        usual = np.quantile(weigher.log_odds(task["own"], trees), USUAL_SHARE)
        scores[name] = floored(weigher.log_odds(evidence, trees) - usual, task["novelty"], steps)
    odds = weigher.log_odds(evidence, models["whole"])
    usual = np.quantile(weigher.log_odds(task["own"], models["whole"]), USUAL_SHARE)
    return scores | {
        "a floor for very far rows only": floored(
            odds - usual, task["novelty"], np.array(FLOOR_NOVELTIES)
        ),
        "no floor": odds,
        "no floor and no hedge": odds - weigher.HEDGE * weigher.prior(evidence),
        "pooled distance alone": weigher.prior(evidence),
        "novelty alone": task["novelty"],
    }


def compared(everything: list[dict]) -> pd.DataFrame:
    """Each half of the tables is scored by trees that were trained on the other."""
    rows = []
    for half in (set(TABLES[::2]), set(TABLES[1::2])):
        others = [task for task in everything if task["table"] not in half]
        models = {name: trained(others, pattern) for name, pattern in LEFT_OUT.items()}
        for task in (t for t in everything if t["table"] in half and t["size"] == "plain"):
            suite = "Development sets" if task["table"] in data.DEVELOPMENT else "Design tables"
            for design, scores in designs(task, models).items():
                rows.append((design, suite, task["shift"], roc_auc_score(task["y"], scores)))
    table = pd.DataFrame(rows, columns=["design", "suite", "shift", "auc_roc"])
    groups = table.groupby(["design", "suite", "shift"], sort=False, as_index=False)
    return groups.agg(auc_roc=("auc_roc", "mean"), n_tasks=("auc_roc", "size"))
