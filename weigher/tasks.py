"""Detection tasks from the design tables: many shifts, sizes and kinds of anomaly."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import product

import numpy as np

from tcad_tcl.study import data
from tcad_tcl.study.splits import Split, split

# These two share their columns with a table that is set aside.
TWINS = {"CodeSmellSeverity", "ProtestEvents"}
TABLES = [*data.DEVELOPMENT, *sorted(set(data.DESIGN) - TWINS)]
MAX_TRAIN, MAX_TEST = 1000, 1500
MIN_ROWS = 25
SIZES = {"varied": (100, 2000), "small": (30, 150)}  # the range of training rows
# (size, shift, anomalies). The plain tasks are the book's own protocols.
PLAN = [
    *product(["plain", "varied", "small"], ["cluster", "none"], ["real"]),
    *product(["varied"], ["column", "drift"], ["real"]),
    *product(["varied"], ["cluster", "none"], ["moved", "scattered"]),
    *product(["small"], ["cluster", "none"], ["moved"]),
]
# The development sets are few, but unlike the corpus they were made for benchmarking detectors.
DEVELOPMENT_REPEATS = 3


def _planted(parts: Split, kind: str, rng: np.random.Generator) -> Split:
    """Some normal rows become anomalies: "moved" as one loose group, or "scattered" one by one."""
    batch = parts.test[parts.y == 0]
    share = np.exp(rng.uniform(np.log(0.02), np.log(0.4)))
    count, width = max(3, int(share * len(batch))), batch.shape[1]
    shape = (1, width) if kind == "moved" else (count, width)
    is_changed = rng.random(shape) < rng.uniform(0.1, 1)
    is_changed[np.arange(shape[0]), rng.integers(width, size=shape[0])] = True
    steps = rng.uniform(1, 4) * rng.normal(size=shape)
    steps = steps + rng.uniform(0.5, 1.5) * rng.normal(size=(count, width))
    # A count stays a count, or the model would learn to look for values off the grid.
    grid = np.array([np.diff(np.unique(column)).min(initial=1.0) for column in batch.T])
    batch[:count] += np.round(is_changed * steps * batch.std(axis=0) / grid) * grid
    return replace(parts, test=batch, y=(np.arange(len(batch)) < count).astype(int))


def _varied(dataset: data.Dataset, size: str, shift: str, kind: str, seed: int) -> Split:
    rng = np.random.default_rng([seed, len(dataset.y)])
    n_train, n_test = np.exp(rng.uniform(*np.log(SIZES[size]), 2)).astype(int)
    parts = split(dataset, seed, shift, rng.uniform(0.1, 1)).head(n_train, n_train + n_test)
    if kind != "real":
        return _planted(parts, kind, rng) if np.sum(parts.y == 0) >= MIN_ROWS else parts
    share = np.exp(rng.uniform(np.log(max(0.01, 3 / len(parts.y))), np.log(0.5)))
    return parts.with_batch_anomalies(share) if share < parts.y.mean() else parts


def tasks(name: str) -> Iterator[tuple[dict[str, object], Split]]:
    dataset = data.load(name)
    repeats = DEVELOPMENT_REPEATS if name in data.DEVELOPMENT else 1
    for seed, (size, shift, kind) in enumerate(PLAN * repeats):
        if size == "plain":
            parts = split(dataset, seed, shift).head(MAX_TRAIN, MAX_TEST)
        else:
            parts = _varied(dataset, size, shift, kind, seed)
        if min(len(parts.train), len(parts.y)) >= MIN_ROWS and 0 < parts.y.mean() < 1:
            yield {"table": name, "size": size, "shift": shift, "kind": kind}, parts
