"""PyOD's deep isolation forest (Xu et al. 2023), without the scaler that PyOD puts in front."""

import numpy as np
from pyod.models import dif
from sklearn.ensemble import IsolationForest
from sklearn.preprocessing import FunctionTransformer
from sklearn.tree import ExtraTreeRegressor
from sklearn.utils.validation import check_array, check_is_fitted


def _deviations(points: np.ndarray, tree: ExtraTreeRegressor) -> np.ndarray:
    """How far each point lies from the cuts on its path, on average."""
    paths = tree.decision_path(points)
    rows = np.repeat(np.arange(len(points)), np.diff(paths.indptr))
    columns, cuts = tree.tree_.feature[paths.indices], tree.tree_.threshold[paths.indices]
    gaps = np.where(columns < 0, 0, np.abs(points[rows, columns.clip(0)] - cuts))  # a leaf has none
    return np.bincount(rows, gaps) / (np.bincount(rows, gaps > 0) + 1e-6)


def _scores(points: np.ndarray, forest: IsolationForest) -> np.ndarray:
    deviations = [_deviations(points, tree) for tree in forest.estimators_]
    return -forest.score_samples(points) * np.mean(deviations, axis=0)


class DIF(dif.DIF):
    """The authors' library, DeepOD, hands its input to the random networks as it is."""

    @property
    def minmax_scaler(self) -> FunctionTransformer:
        return FunctionTransformer()

    @minmax_scaler.setter
    def minmax_scaler(self, _: object) -> None:
        """PyOD has no option for this, and sets a new scaler in each `fit`."""

    def decision_function(self, X: np.ndarray) -> np.ndarray:
        """The same scores as PyOD's, which takes longer by comparing each row with every node."""
        check_is_fitted(self, "net_lst")
        X, members = check_array(X), zip(self.net_lst, self.iForest_lst, strict=True)
        scores = [_scores(self._deep_representation(net, X), forest) for net, forest in members]
        return np.mean(scores, axis=0)
