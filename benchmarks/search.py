"""What the rough neighbour search costs in accuracy, on the large tables that choices may use."""

from collections.abc import Iterator
from unittest.mock import patch

import numpy as np
from sklearn.metrics import roc_auc_score

from tcad_tcl import AdaptiveDetector
from tcad_tcl.core import reference
from tcad_tcl.core.search import MAX_ROUGH_TREE_COLUMNS
from tcad_tcl.study import data
from tcad_tcl.study.cells import Row

MIN_TRAINING_ROWS, N_NORMAL, N_ANOMALIES = 5_000, 2_000, 200  # the last two make the batch


def rough_beside_exact() -> Iterator[Row]:
    for name in data.DESIGN:
        dataset, rng = data.load(name), np.random.default_rng(0)
        normal, anomalous = (rng.permutation(np.flatnonzero(dataset.y == y)) for y in (0, 1))
        train, batch = normal[N_NORMAL:], np.append(normal[:N_NORMAL], anomalous[:N_ANOMALIES])
        if len(train) < MIN_TRAINING_ROWS:
            continue
        row: Row = {"dataset": name}
        for prefix, limit in {"": reference.MAX_EXACT_ROWS, "exact_": np.inf}.items():
            with patch.object(reference, "MAX_EXACT_ROWS", limit):
                detector = AdaptiveDetector(random_state=0).fit(dataset.take(train))
                scores = detector.adapt(dataset.take(batch)).decision_function(dataset.take(batch))
            row[f"{prefix}auc_roc"] = roc_auc_score(dataset.y[batch], scores)
        is_narrow = len(detector.encoder_.sources) <= MAX_ROUGH_TREE_COLUMNS
        yield row | {"search": "tree" if is_narrow else "cells"}
