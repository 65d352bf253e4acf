"""Compares fresh result rows with committed ones."""

import numpy as np
import pandas as pd

SHARES = ["auc_roc", "auc_pr", "f1", "macro_f1", "false_alarms", "otdd"]
RATIOS = ["rmse", "jd"]  # compared as logarithms, since their scale is the dataset's
N_DEVIATIONS = 3
FLOOR = 0.01


def _cells(rows: pd.DataFrame) -> pd.Series:
    values = rows.set_index(["method", "dataset", "seed"]).filter(SHARES + RATIOS).astype(float)
    values = values.apply(lambda column: np.log(column) if column.name in RATIOS else column)
    cells = values.rename_axis(columns="metric").stack().dropna()
    return cells.groupby(["method", "metric", "dataset", "seed"]).mean()


def compare(fresh: pd.DataFrame, committed: pd.DataFrame) -> pd.DataFrame:
    """Each method's mean of each metric in both, and whether they agree.

    The tolerance is three times the deviation of that mean over the committed seeds, plus a floor.
    A method committed with one seed takes the median deviation of the others.
    """
    known = _cells(committed)
    variance = known.groupby(["method", "metric", "dataset"]).var()
    variance = variance.fillna(variance.groupby(["metric", "dataset"]).transform("median"))
    cells = _cells(fresh).rename("fresh").to_frame().join(known.rename("committed"))
    by_dataset = cells.groupby(["method", "metric", "dataset"]).mean(skipna=False)
    groups = by_dataset.assign(variance=variance.fillna(0.0)).groupby(["method", "metric"])
    table = groups[["fresh", "committed"]].mean(skipna=False)
    deviation = np.sqrt(groups["variance"].sum()) / groups.size()
    table["tolerance"] = N_DEVIATIONS * deviation + FLOOR
    table["agrees"] = (table["fresh"] - table["committed"]).abs() <= table["tolerance"]
    return table


def problems(fresh: pd.DataFrame, committed: pd.DataFrame) -> list[str]:
    failed = fresh[fresh["status"] != "ok"]
    lines = [f"{r.method} on {r.dataset}, seed {r.seed}: {r.status}" for r in failed.itertuples()]
    jobs = ["dataset", "job", "seed"]
    expected = committed.merge(fresh[jobs].drop_duplicates())
    lines += [f"{name}: no rows" for name in sorted(set(expected["method"]) - set(fresh["method"]))]
    for r in compare(fresh, committed).query("not agrees").reset_index().itertuples():
        lines.append(
            f"{r.method}, {r.metric}: {r.fresh:.4f}, expected {r.committed:.4f} ± {r.tolerance:.4f}"
        )
    return lines
