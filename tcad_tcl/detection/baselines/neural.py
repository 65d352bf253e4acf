"""Trains a baseline network on a matrix and scores rows with it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np
import torch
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


@dataclass
class NeuralDetector:
    build: Callable[[Tensor], ScoringNetwork]
    random_state: int
    epochs: int
    max_steps: int
    batch_size: int
    learning_rate: float
    decay_per_epoch: float = 1.0
    device: str = "cpu"

    def fit(self, matrix: np.ndarray) -> Self:
        rows = torch.from_numpy(matrix)
        steps = self.epochs * steps_per_epoch(len(rows), self.batch_size)
        self.cut_short = steps > self.max_steps
        with seeded(self.random_state, self.device):
            self.network = self.build(rows).to(self.device)
            rows = rows.to(self.device)
            train(
                self.network,
                rows,
                steps=min(steps, self.max_steps),
                batch_size=self.batch_size,
                learning_rate=self.learning_rate,
                weight_decay=1e-5,
                decay_per_epoch=self.decay_per_epoch,
            )
        self.network.finish(rows)
        return self

    def decision_function(self, matrix: np.ndarray) -> np.ndarray:
        rows = torch.from_numpy(matrix).to(self.device)
        return in_chunks(self.network.score, rows, 128).cpu().numpy()
