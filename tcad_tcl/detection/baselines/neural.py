"""Trains a baseline network on a matrix and scores rows with it."""

from collections.abc import Callable
from typing import Self

import numpy as np
import torch
from sklearn.base import BaseEstimator
from torch import Tensor

from ...core.runtime import seeded
from ...core.training import Network, in_chunks, steps_per_epoch, train


class ScoringNetwork(Network):
    """Built from the training rows. Unless it says otherwise, its loss is its mean score."""

    def score(self, x: Tensor) -> Tensor:
        raise NotImplementedError

    def loss(self, *batch: Tensor) -> Tensor:
        return self.score(batch[0]).mean()

    def finish(self, rows: Tensor) -> None:
        """Store whatever scoring needs from the training rows."""


class NeuralDetector(BaseEstimator):
    """`build` is the network's class. It trains for `epochs`, but no longer than `max_steps`."""

    def __init__(
        self,
        build: Callable[[Tensor], ScoringNetwork],
        *,
        epochs: int = 100,
        max_steps: int = 1000,
        batch_size: int = 64,
        learning_rate: float = 0.001,
        decay_per_epoch: float = 1.0,
        device: str = "cpu",
        random_state: int = 0,
    ) -> None:
        self.build = build
        self.epochs = epochs
        self.max_steps = max_steps
        self.batch_size = batch_size
        self.learning_rate = learning_rate
        self.decay_per_epoch = decay_per_epoch
        self.device = device
        self.random_state = random_state

    def fit(self, matrix: np.ndarray, y: object = None) -> Self:
        rows = torch.tensor(matrix, dtype=torch.float32)
        steps = self.epochs * steps_per_epoch(len(rows), self.batch_size)
        self.cut_short_ = steps > self.max_steps
        with seeded(self.random_state, self.device):
            self.network_ = self.build(rows).to(self.device)
            rows = rows.to(self.device)
            train(
                self.network_,
                rows,
                steps=min(steps, self.max_steps),
                batch_size=self.batch_size,
                learning_rate=self.learning_rate,
                weight_decay=1e-5,
                decay_per_epoch=self.decay_per_epoch,
            )
        self.network_.finish(rows)
        return self

    def decision_function(self, matrix: np.ndarray) -> np.ndarray:
        rows = torch.tensor(matrix, dtype=torch.float32, device=self.device)
        return in_chunks(self.network_.score, rows, 128).cpu().numpy()
