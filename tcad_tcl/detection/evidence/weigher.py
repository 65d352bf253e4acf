"""The trees that weigh the evidence. They were trained once, on many tables: `make weigher`."""

from functools import cache
from pathlib import Path

import lightgbm
import numpy as np
import pandas as pd

MODEL_FILE = Path(__file__).with_name("weigher.txt")
# The pooled distance is a fair guess on any table. The trees are trained to correct the first
# multiple of it; the second is added afterwards, against tables unlike those that they saw.
PRIOR_WEIGHT, HEDGE = 0.7, 0.5


def prior(evidence: pd.DataFrame) -> np.ndarray:
    return np.arcsinh(evidence["pooled_by_batch"].to_numpy(dtype=float))


@cache
def shipped_trees() -> lightgbm.Booster:
    return lightgbm.Booster(model_str=MODEL_FILE.read_text())


def log_odds(evidence: pd.DataFrame, trees: lightgbm.Booster) -> np.ndarray:
    """That each row is an anomaly, up to a constant for the batch."""
    columns = evidence[trees.feature_name()].to_numpy()
    # A large batch comes in chunks, a thread each. A small one takes longer to wake more threads.
    learned = trees.predict(columns, raw_score=True, num_threads=1)
    return learned + (PRIOR_WEIGHT + HEDGE) * prior(evidence)
