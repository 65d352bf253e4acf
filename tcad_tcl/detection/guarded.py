"""TCAD as the command runs it: with a report on each row."""

from typing import Self

import numpy as np
import pandas as pd

from ..core.reference import USUAL_SHARE
from ..core.table import Table
from .tcad import TCAD


class GuardedTCAD(TCAD):
    def fit(self, X: Table, y: object = None) -> Self:
        self._unadapted = TCAD(**self.get_params()).fit(X)
        return super().fit(X)

    def reject(self, group_id: int) -> Self:
        raise ValueError("TCAD finds no groups to reject; use the adaptive method.")

    def report(self, X: Table) -> pd.DataFrame:
        usual = np.quantile(self._unadapted._normal_scores, USUAL_SHARE)
        novelty, scores = self._unadapted.decision_function(X) / usual, self.decision_function(X)
        flags = scores > self.threshold_
        status = np.select([flags, novelty > 1], ["anomaly", "new pattern"], "normal")
        report = {"score": scores, "flag": flags.astype(int), "status": status, "novelty": novelty}
        return pd.DataFrame(report)
