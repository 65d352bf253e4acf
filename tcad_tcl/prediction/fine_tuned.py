"""The network inside TCLClassifier and TCLRegressor: TCL's encoder, fine-tuned under a head."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import torch
from scipy.special import softmax
from torch import Tensor, nn

from ..core.layers import Dropout, target_loss
from ..core.runtime import seeded
from ..core.training import Network, apply, in_chunks, steps_per_epoch, train
from .contrastive import ContrastiveAutoencoder
from .problem import Problem

D_HIDDEN = 192
BATCH_SIZE = 256
MIN_STEPS_PER_EPOCH, MAX_STEPS_PER_EPOCH = 10, 100
PRETRAINING_SHARE = 0.15


class _Predictor(Network):
    def __init__(self, encoder: nn.Module, d_out: int) -> None:
        super().__init__()
        hidden = nn.Linear(D_HIDDEN, D_HIDDEN // 2)
        self.layers = nn.Sequential(
            encoder, Dropout(0.2), hidden, nn.SiLU(), nn.Linear(D_HIDDEN // 2, d_out)
        )

    def loss(self, *batch: Tensor) -> Tensor:
        return target_loss(self.layers(batch[0]), batch[1])


@dataclass
class FineTuned:
    seed: int
    epochs: int
    pretrain: bool
    device: str

    def fit(self, problem: Problem, rows: np.ndarray, held_out: np.ndarray) -> Self:
        """Train on `rows`, and keep the weights that do best on `held_out`."""
        self.range = problem.matrix.min(axis=0), problem.matrix.max(axis=0)
        x, y = self._tensors(problem, rows)
        x_held, y_held = self._tensors(problem, held_out)
        epoch_length = steps_per_epoch(len(rows), BATCH_SIZE)
        steps = self.epochs * int(np.clip(epoch_length, MIN_STEPS_PER_EPOCH, MAX_STEPS_PER_EPOCH))
        n_pretraining = int(PRETRAINING_SHARE * steps) if self.pretrain else 0
        with seeded(self.seed, self.device):
            tcl = ContrastiveAutoencoder(x.shape[1], d_embedding=D_HIDDEN).to(self.device)
            network = _Predictor(tcl.encoder, problem.d_out).to(self.device)
            train(tcl, x, steps=n_pretraining, batch_size=BATCH_SIZE, learning_rate=0.003)
            train(
                network,
                x,
                y,
                steps=steps,
                batch_size=BATCH_SIZE,
                learning_rate=0.01,
                weight_decay=0.2,
                decoupled=True,
                decay_per_epoch=0.04 ** (epoch_length / steps),
                validate=lambda: target_loss(in_chunks(network.layers, x_held), y_held).item(),
                validate_every=max(1, steps // 20),
                patience=7,
            )
        self.layers = network.layers.cpu()
        return self

    def _tensors(self, problem: Problem, rows: np.ndarray) -> tuple[Tensor, Tensor]:
        x = torch.tensor(self._inputs(problem.matrix[rows]), device=self.device)
        return x, torch.tensor(problem.y[rows], device=self.device)

    def _inputs(self, matrix: np.ndarray) -> np.ndarray:
        """Like the trees, the network does not extrapolate past the training values."""
        return np.arcsinh(matrix.clip(*self.range))

    def output(self, matrix: np.ndarray) -> np.ndarray:
        found = apply(self.layers, "forward", self._inputs(matrix), self.device)
        return found if found.shape[1] == 1 else softmax(found, axis=1)
