"""Summaries of result rows. A failed cell makes its mean NaN; it is never dropped."""

from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import bootstrap, wilcoxon

N_RESAMPLES = 1_000


def by_dataset(rows: pd.DataFrame, metric: str, columns: str = "method") -> pd.DataFrame:
    """Datasets down and methods across, averaged over seeds."""
    return rows.groupby(["dataset", columns])[metric].mean(skipna=False).unstack()


def means(rows: pd.DataFrame, metric: str, columns: str = "method") -> pd.Series:
    return by_dataset(rows, metric, columns).mean(skipna=False)


def seed_spread(rows: pd.DataFrame, metric: str, columns: str = "method") -> pd.Series:
    """The standard deviation, over seeds, of the mean over datasets."""
    cells = rows.groupby([columns, "seed", "dataset"])[metric].mean(skipna=False)
    return cells.groupby([columns, "seed"]).mean(skipna=False).groupby(columns).std()


def per_seed(rows: pd.DataFrame, metrics: list[str], by: list[str]) -> pd.DataFrame:
    """Means over datasets, in long form: a `value` for each `metric`, seed and group."""
    cells = rows.groupby([*by, "seed", "dataset"], sort=False)[metrics].mean(skipna=False)
    seeds = cells.groupby([*by, "seed"], sort=False).mean(skipna=False)
    return seeds.reset_index().melt([*by, "seed"], var_name="metric")


def merit(rows: pd.DataFrame, prefix: str = "") -> pd.Series:
    """A predictor's macro F1, or minus its RMSE, so that higher is better on every dataset."""
    f1, rmse = (
        rows.get(prefix + name, pd.Series(np.nan, rows.index)) for name in ("macro_f1", "rmse")
    )
    return f1.fillna(-rmse)


def loss(rows: pd.DataFrame, prefix: str = "") -> pd.Series:
    """The log-loss of a classification, or the RMSE of a regression."""
    losses = rows.reindex(columns=[prefix + "log_loss", prefix + "rmse"])
    return losses.bfill(axis=1).iloc[:, 0]


def margin(table: pd.DataFrame, method: str, rivals: list[str]) -> tuple[pd.Series, str]:
    """The gain on each dataset over the rival with the best mean, and that rival's name."""
    best = table[rivals].mean(skipna=False).idxmax()
    return table[method] - table[best], best


def ranks(table: pd.DataFrame) -> pd.DataFrame:
    """1 is the highest on a dataset; a failure ranks last."""
    return table.rank(axis=1, ascending=False, na_option="bottom")


def interval(values: pd.Series) -> tuple[float, float]:
    """The 95% bootstrap interval of a mean over datasets (TCAD paper, appendix A.4)."""
    if len(values) < 2:
        return float(values.mean()), float(values.mean())
    settings: Any = {"n_resamples": N_RESAMPLES, "method": "percentile", "rng": 0}
    low, high = bootstrap([values.to_numpy()], np.mean, **settings).confidence_interval
    return float(low), float(high)


def holm(p_values: pd.Series) -> pd.Series:
    ordered = p_values.sort_values()
    return (ordered * np.arange(len(ordered), 0, -1)).cummax().clip(upper=1)[p_values.index]


def signed_rank_tests(table: pd.DataFrame, method: str, rivals: list[str]) -> pd.DataFrame:
    """Two-sided Wilcoxon tests over datasets: the mean `gain`, `p`, and p after `holm`."""
    gains = table[rivals].rsub(table[method], axis=0)
    p = gains.apply(lambda gain: float(wilcoxon(gain).pvalue) if gain.any() else 1.0)
    return pd.DataFrame({"gain": gains.mean(skipna=False), "p": p, "holm": holm(p)})
