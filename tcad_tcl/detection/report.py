"""From scores, groups and answers to each row's flag and status."""

import numpy as np
import pandas as pd

from ..core.table import Table
from .answers import Verdicts
from .memory import Members


def report_of(
    X: Table,
    scores: np.ndarray,
    novelty: np.ndarray,
    is_high: np.ndarray,
    members: Members,
    verdicts: Verdicts,
) -> pd.DataFrame:
    """`is_high` marks the rows past the threshold.

    Answers on nearby rows overrule that, a group's state both, and a row's own answer all three.
    """
    is_anomaly = (is_high & ~verdicts.is_vouched & ~members.is_held) | verdicts.is_accused
    is_anomaly = (is_anomaly | members.is_rejected | (verdicts.given == 1)) & (verdicts.given != 0)
    is_pattern = (members.is_held | members.is_accepted) & ~is_anomaly
    report = {
        "score": scores,
        "flag": (is_anomaly | (members.is_held & (verdicts.given != 0))).astype(int),
        "status": np.select([is_anomaly, is_pattern], ["anomaly", "new pattern"], "normal"),
        "group": pd.arrays.IntegerArray(members.groups, ~(is_pattern | members.is_rejected)),
        "novelty": novelty,
    }
    return pd.DataFrame(report, index=X.index if isinstance(X, pd.DataFrame) else None)
