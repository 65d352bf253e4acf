"""Trains a self-supervised baseline as a transformer, on the same schedule as TCL."""

from collections.abc import Callable
from typing import Self

import numpy as np
import torch
from sklearn.base import TransformerMixin
from torch import Tensor

from ...core.runtime import seeded
from ...core.table import Scaling, Table, TableEncoder, TableEstimator
from ...core.training import Network, apply, steps_per_epoch, train


def swap_cells(x: Tensor, share: float) -> Tensor:
    """Replace a share of the cells with the same column's value in other rows."""
    donors = torch.randint(len(x), x.shape, device=x.device)
    return torch.where(torch.rand_like(x) < share, x.gather(0, donors), x)


class Pretrained(TransformerMixin, TableEstimator):
    version = 2  # of its results

    def __init__(
        self,
        build: Callable[[int, int], Network],
        *,
        d_embedding: int = 64,
        scaling: Scaling = "minmax",
        epochs: int = 15,
        batch_size: int = 256,
        learning_rate: float = 0.001,
        random_state: int = 0,
    ) -> None:
        self.build = build
        self.d_embedding = d_embedding
        self.scaling = scaling
        self.epochs = epochs
        self.batch_size = batch_size
        self.learning_rate = learning_rate
        self.random_state = random_state

    def fit(self, X: Table, y: object = None) -> Self:
        rows = torch.from_numpy(self._fit_table(X, TableEncoder(self.scaling)))
        steps = self.epochs * steps_per_epoch(len(rows), self.batch_size)
        with seeded(self.random_state):
            self.network_ = self.build(rows.shape[1], self.d_embedding)
            rate = self.learning_rate
            train(self.network_, rows, steps=steps, batch_size=self.batch_size, learning_rate=rate)
        return self

    def transform(self, X: Table) -> np.ndarray:
        return apply(self.network_, "forward", self._matrix(X), "cpu")
