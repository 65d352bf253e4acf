"""PyOD's deep isolation forest (Xu et al. 2023), without the scaler that PyOD puts in front."""

from pyod.models import dif
from sklearn.preprocessing import FunctionTransformer


class DIF(dif.DIF):
    """The authors' library, DeepOD, hands its input to the random networks as it is."""

    @property
    def minmax_scaler(self) -> FunctionTransformer:
        return FunctionTransformer()

    @minmax_scaler.setter
    def minmax_scaler(self, _: object) -> None:
        """PyOD has no option for this, and sets a new scaler in each `fit`."""
