"""Seeded tables for the tests."""

import numpy as np
import pandas as pd


def cloud(n, seed=0, d=5, centre=0.0):
    """Correlated Gaussian rows."""
    mixing = np.eye(d) + 0.3 * np.random.default_rng(99).normal(size=(d, d))
    rows = np.random.default_rng(seed).normal(size=(n, d)) @ mixing + centre
    return pd.DataFrame(rows, columns=[f"x{i}" for i in range(d)])


def orders(n, seed=0, first=0):
    """A table with every kind of column. `first` moves the ids and the clock on."""
    rng = np.random.default_rng(seed)
    number = np.arange(first, first + n)
    quantity = rng.integers(1, 9, n)
    return pd.DataFrame(
        {
            "order_id": number + 10_000,
            "reference": [f"R-{i:05d}" for i in number],
            "placed": pd.Timestamp("2024-01-13") + pd.to_timedelta(number * 97, unit="min"),
            "region": rng.choice(["north", "south", "east"], n),
            "express": rng.random(n) < 0.3,
            "quantity": quantity,
            "amount": (quantity * 420 + rng.normal(0, 60, n)).round(2),
            "weight": rng.normal(5, 1, n).round(2),
        }
    )
