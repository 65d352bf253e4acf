"""TCAD as the command runs it: it may rank a new group low, but only a person can unflag it."""

import copy
from typing import Literal, Self

import numpy as np
import pandas as pd

from ..core.reference import USUAL_SHARE
from ..core.table import Table
from .adaptive import AdaptiveDetector, Members, report_of
from .groups import Group
from .memory import NO_GROUP
from .tcad import TCAD


class GuardedTCAD(TCAD):
    """An `AdaptiveDetector` finds the groups. Adapting moves the scores, but excuses no row."""

    def fit(self, X: Table, y: object = None) -> Self:
        super().fit(X)
        self._unadapted = copy.copy(self)  # adapting replaces the network, and never changes it
        self._guard = AdaptiveDetector(use_columns=self.use_columns, random_state=self._seed).fit(X)
        return self

    def adapt(self, X: Table) -> Self:
        self._guard.adapt(X)
        return super().adapt(X)

    @property
    def groups_(self) -> list[Group]:
        return self._guard.groups_

    def accept(self, group_id: int | Literal["all"]) -> Self:
        self._guard.accept(group_id)
        return self

    def reject(self, group_id: int | Literal["all"]) -> Self:
        self._guard.reject(group_id)
        return self

    def predict(self, X: Table) -> np.ndarray:
        return self.report(X)["flag"].to_numpy()

    def report(self, X: Table) -> pd.DataFrame:
        scores, before = self.decision_function(X), self._unadapted.decision_function(X)
        guard = self._guard.set_params(false_alarm_rate=self.false_alarm_rate).report(X)
        groups = guard["group"].to_numpy(int, na_value=NO_GROUP)
        is_pattern, is_flagged = (
            guard["status"].eq("new pattern").to_numpy(),
            guard["flag"].eq(1).to_numpy(),
        )
        members = Members(
            groups,
            is_held=is_pattern & is_flagged,
            is_accepted=is_pattern & ~is_flagged,
            is_rejected=~is_pattern & (groups != NO_GROUP),
        )
        if self.contamination is None:
            is_high = (before > self._unadapted.threshold_) & ~members.is_accepted
        else:
            is_high = scores > self.threshold_
        novelty = before / np.quantile(self._unadapted._normal_scores, USUAL_SHARE)
        return report_of(X, scores, novelty, is_high, members)
