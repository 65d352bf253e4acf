"""The papers' printed tables, the stored benchmarks, and ways to set ours beside them."""

from collections.abc import Iterable

import pandas as pd

from .. import store
from .statistics import means, seed_spread

METRICS = {"auc_roc": "AUC-ROC", "auc_pr": "Average precision", "f1": "F1"}


def reported(name: str, datasets: Iterable[str] | None = None) -> pd.DataFrame:
    """One of the papers' printed tables, or its rows for these datasets.

    A sample takes the rows of its full dataset.
    """
    rows = pd.read_csv(store.RESULTS / "reported" / f"{name}.csv")
    if datasets is None:
        return rows
    names = {dataset.removesuffix("_sample"): dataset for dataset in datasets}
    return rows.assign(dataset=rows["dataset"].map(names)).dropna(subset="dataset")


def benchmark(name: str) -> pd.DataFrame:
    """What a script in `benchmarks/` measured."""
    return pd.read_csv(store.RESULTS / "benchmarks" / f"{name}.csv")


def with_spread(means: pd.Series, spreads: pd.Series, digits: int = 3) -> pd.Series:
    """Text such as "0.812 ± 0.004". One seed has no spread, and a failed cell no mean."""
    spread = spreads.reindex(means.index).map(f" ± {{:.{digits}f}}".format, na_action="ignore")
    text = means.map(f"{{:.{digits}f}}".format) + spread.astype("string").fillna("")
    return text.mask(means.isna(), "failed")


def over_seeds(cells: pd.api.typing.SeriesGroupBy, digits: int = 3) -> pd.Series:
    """Each group's mean ± its deviation."""
    return with_spread(cells.mean(skipna=False), cells.std(), digits)


def summary(rows: pd.DataFrame, by: str = "method") -> pd.DataFrame:
    """Each method's mean over datasets ± the deviation of that mean over seeds."""
    texts = {m: with_spread(means(rows, m, by), seed_spread(rows, m, by)) for m in METRICS}
    return pd.DataFrame(texts).rename(columns=METRICS)


def beside(measured: pd.DataFrame, printed: pd.DataFrame) -> pd.DataFrame:
    """Our columns, then the paper's under a heading that says so."""
    parts = {"Measured": measured, "Reported": printed.reindex(measured.index)}
    return pd.concat(parts, axis=1).rename(columns=METRICS)
