"""Prediction tasks whose shift nobody constructed. Each reader marks the test rows in `SHIFTED`."""

import zipfile
from pathlib import Path

import numpy as np
import pandas as pd

from . import bundled, readers
from .readers import PERIOD, Loaded

SHIFTED = "is_shifted"  # never shown to a predictor


def _marked(X: pd.DataFrame, y: pd.Series | np.ndarray, is_shifted: object) -> Loaded:
    return X.assign(**{SHIFTED: is_shifted}), np.asarray(y)


def _unzipped(path: Path, name: str, separator: str = ",") -> pd.DataFrame:
    with zipfile.ZipFile(path) as archive:
        return pd.read_csv(archive.open(name), sep=separator)


def bike(path: Path) -> Loaded:
    table = pd.read_csv(path, parse_dates=["dteday"], date_format="%d/%m/%Y")
    X = table.drop(columns=["instant", "yr", "cnt"])
    return _marked(X, table["cnt"].astype(float), X["dteday"] >= "2012-05-01")


def _houses(path: Path, column: str, share: float) -> Loaded:
    """The test rows are the top `share` by one column."""
    table = pd.read_csv(path)
    X = table.drop(columns=["id", "date", "price"])
    return _marked(X, np.log(table["price"]), X[column] > X[column].quantile(1 - share))


def large_houses(path: Path) -> Loaded:
    return _houses(path, "sqft_living", 0.2)


def northern_houses(path: Path) -> Loaded:
    return _houses(path, "lat", 0.25)


def hotels(path: Path) -> Loaded:
    table = _unzipped(path, "hotel_bookings.csv")
    leaks = ["reservation_status", "reservation_status_date"]
    X = table.drop(columns=["is_canceled", "arrival_date_year", *leaks])
    return _marked(X, table["is_canceled"], table["arrival_date_year"] == 2017)


def bank(path: Path) -> Loaded:
    """The rows are in order of time. A call's duration is known only once its outcome is."""
    table = _unzipped(path, "bank-additional/bank-additional-full.csv", ";")
    X = table.drop(columns=["y", "duration"])
    return _marked(X, table["y"], X.index >= 0.8 * len(X))


def heart(*paths: Path) -> Loaded:
    """Cleveland and Hungary, then Switzerland and the VA."""
    sites = [pd.read_csv(path, na_values=[-9, "?"]) for path in paths]
    table = pd.concat(sites, ignore_index=True)
    is_shifted = table.index >= len(sites[0]) + len(sites[1])
    return _marked(table.drop(columns="X14"), table["X14"] > 0, is_shifted)


def gases(*paths: Path) -> Loaded:
    X, y = readers.gas_drift(*paths)
    return _marked(X.drop(columns=PERIOD).add_prefix("sensor "), y, X[PERIOD] > 3)


def top_of_bundled(name: str, column: int) -> Loaded:
    """For the `quick` profile: the test rows are the top quarter by one column."""
    values, y = bundled.table(name)
    X = pd.DataFrame(values).add_prefix("x")
    return _marked(X, y, values[:, column] > np.quantile(values[:, column], 0.75))
