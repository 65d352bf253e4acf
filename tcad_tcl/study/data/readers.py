"""One reader for each file layout. Each returns the columns and the target; none unpickles."""

import tarfile
import warnings
import zipfile
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy.io import loadmat
from sklearn.datasets import load_svmlight_files

Loaded = tuple[Any, np.ndarray]  # a DataFrame, or an array if all columns are unnamed numbers
PERIOD = "period"  # in drift datasets: when a row was recorded; never shown to a detector
GAS_BATCHES = (1, 2, 3, 4, 5, 6, 8, 9)
ANOSHIFT_YEARS = range(2006, 2016)


def odds(path: Path) -> Loaded:
    arrays = loadmat(path) if path.suffix == ".mat" else np.load(path)
    return arrays["X"].astype(float), arrays["y"].ravel().astype(int)


def oddbench(path: Path) -> Loaded:
    """Its makers' two parts, stacked, since the experiments make their own splits."""
    arrays = np.load(path)
    X, y = (
        np.concatenate([arrays[f"train{end}"], arrays[f"test{end}"]]) for end in ("", "_labels")
    )
    return X.astype(float), y.astype(int)


def svmlight(*paths: Path) -> Loaded:
    parts = load_svmlight_files(paths, dtype=np.float32, zero_based=False)
    return np.vstack([X.toarray() for X in parts[::2]]), np.concatenate(parts[1::2])


def gas_drift(*paths: Path) -> Loaded:
    batches = [svmlight(path) for path in paths]
    frames = [
        pd.DataFrame(X).assign(**{PERIOD: n})
        for n, (X, _) in zip(GAS_BATCHES, batches, strict=True)
    ]
    return pd.concat(frames, ignore_index=True), np.concatenate([y for _, y in batches]).astype(int)


def nsl_kdd(test: Path, train: Path) -> Loaded:
    parts = [pd.read_csv(p, header=None).assign(**{PERIOD: n}) for n, p in enumerate([train, test])]
    table = pd.concat(parts, ignore_index=True)
    return table.drop(columns=[41, 42]), table[41].to_numpy(dtype=str)


def water(path: Path) -> Loaded:
    """A reading a minute; a period is a month."""
    import rdata

    with warnings.catch_warnings(action="ignore"):  # that R's times are left as seconds
        table = rdata.read_rds(path).reset_index(drop=True).rename(columns=str)
    months = pd.to_datetime(table.pop("Time"), unit="s").dt.month
    events = table.pop("EVENT").to_numpy(dtype=int)
    return table.astype(float).assign(**{PERIOD: months}), events


def creditcard(path: Path) -> Loaded:
    table = pd.read_csv(path)
    days = pd.to_timedelta(table.pop("Time"), unit="s").dt.days + 1
    return table.drop(columns="Class").assign(**{PERIOD: days}), table["Class"].to_numpy(dtype=int)


def ozone(path: Path) -> Loaded:
    table = pd.read_csv(path, header=None, na_values="?")
    years = pd.to_datetime(table.pop(0), format="%m/%d/%Y").dt.year
    return table.iloc[:, :-1].assign(**{PERIOD: years}), table.iloc[:, -1].to_numpy(dtype=int)


def anoshift(path: Path) -> Loaded:
    """The yearly validation subsets, from the publisher's tar."""
    years = []
    with tarfile.open(path) as archive:
        members = {member.name.split("/")[-1]: member for member in archive}
        for year in ANOSHIFT_YEARS:
            name = f"{year}_subset_valid.parquet"
            if name not in members:
                raise ValueError(f"{path} lacks subset/{name}.")
            years.append(
                pd.read_parquet(archive.extractfile(members[name])).assign(**{PERIOD: year})
            )
    table = pd.concat(years, ignore_index=True)
    kinds = {str(n): "category" if n in (0, 1, 2, 3, 13) else float for n in range(14)}
    return table[[*kinds, PERIOD]].astype(kinds), (table["18"].astype(int) != 1).to_numpy(dtype=int)


def parquet(path: Path, *, target: str) -> Loaded:
    table = pd.read_parquet(path).replace("?", np.nan)
    return table.drop(columns=target), table[target].to_numpy()


def covtype_sample(path: Path) -> Loaded:
    import rdata

    (matrix,) = rdata.read_rda(path).values()
    rows = np.asarray(matrix).T
    return rows[:, :-1], rows[:, -1].astype(int)


def stacked_arrays(*paths: Path) -> Loaded:
    """Two files of columns, then their two files of targets."""
    arrays = [np.load(path) for path in paths]
    return np.vstack(arrays[:2]), np.concatenate(arrays[2:])


def target_first(path: Path) -> Loaded:
    table = pd.read_csv(path, header=None)
    return table.drop(columns=0).to_numpy(), table[0].to_numpy(dtype=float)


def rtdl_archive(path: Path) -> Loaded:
    """`{N,C,y}_{train,val,test}.npy` in a zip: numeric columns, categories and targets."""
    with zipfile.ZipFile(path) as archive:
        members = {name.split("/")[-1]: name for name in archive.namelist()}

        def stacked(kind: str) -> np.ndarray:
            names = [members[f"{kind}_{part}.npy"] for part in ("train", "val", "test")]
            return np.concatenate([np.load(archive.open(name)) for name in names])

        blocks = [
            pd.DataFrame(stacked(kind)).add_prefix(kind).astype(dtype)
            for kind, dtype in [("N", "float32"), ("C", "category")]
            if f"{kind}_train.npy" in members
        ]
        return pd.concat(blocks, axis=1), stacked("y")
