"""Summaries of result rows. A failed cell makes its mean NaN; it is never dropped."""

import numpy as np
import pandas as pd
from scipy.stats import wilcoxon

N_RESAMPLES = 1_000
ALPHA = 0.05


def by_dataset(rows: pd.DataFrame, metric: str, columns: str = "method") -> pd.DataFrame:
    """Datasets down and methods across, averaged over seeds."""
    return rows.groupby(["dataset", columns])[metric].mean(skipna=False).unstack()


def means(rows: pd.DataFrame, metric: str, columns: str = "method") -> pd.Series:
    return by_dataset(rows, metric, columns).mean(skipna=False)


def seed_spread(rows: pd.DataFrame, metric: str, columns: str = "method") -> pd.Series:
    """The standard deviation, over seeds, of the mean over datasets."""
    cells = rows.groupby([columns, "seed", "dataset"])[metric].mean(skipna=False)
    return cells.groupby([columns, "seed"]).mean(skipna=False).groupby(columns).std()


def ranks(table: pd.DataFrame) -> pd.DataFrame:
    """1 is the highest on a dataset; a failure ranks last."""
    return table.rank(axis=1, ascending=False, na_option="bottom")


def interval(values: pd.Series) -> tuple[float, float]:
    """The 95% bootstrap interval of a mean over datasets (TCAD paper, appendix A.4)."""
    resamples = np.random.default_rng(0).choice(values, (N_RESAMPLES, len(values)))
    low, high = np.quantile(resamples.mean(axis=1), [0.025, 0.975])
    return float(low), float(high)


def holm(p_values: pd.Series) -> pd.Series:
    ordered = p_values.sort_values()
    return (ordered * np.arange(len(ordered), 0, -1)).cummax().clip(upper=1)[p_values.index]


def signed_rank_tests(table: pd.DataFrame, method: str, rivals: list[str]) -> pd.DataFrame:
    """Two-sided Wilcoxon tests over datasets: the mean `gain`, `p`, and p after `holm`."""
    gains = table[rivals].rsub(table[method], axis=0)
    p = gains.apply(lambda gain: float(wilcoxon(gain).pvalue) if gain.any() else 1.0)
    return pd.DataFrame({"gain": gains.mean(skipna=False), "p": p, "holm": holm(p)})
