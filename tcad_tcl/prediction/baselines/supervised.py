"""Trains a supervised baseline network on a table, stopping early on held-out training rows."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np
import torch
from scipy.special import softmax
from sklearn.preprocessing import QuantileTransformer
from torch import Tensor, nn

from ...core.layers import target_loss
from ...core.runtime import seeded
from ...core.table import Table, TableEncoder
from ...core.training import Network, in_chunks, train

MAX_VALIDATION_ROWS = 1_500


@dataclass(frozen=True)
class Problem:
    x: Tensor
    y: Tensor
    d_out: int  # 1 for regression
    columns: Tensor  # for each matrix column, the table column it came from


class SupervisedNetwork(Network):
    def __init__(self, problem: Problem) -> None:
        super().__init__()
        self.d_out = problem.d_out

    def loss(self, *batch: Tensor) -> Tensor:
        x, y, _ = batch
        return target_loss(self(x), y)

    def stages(self) -> Iterator[tuple[Network, float]]:
        """What to train, in turn, and its share of the steps."""
        yield self, 1.0


class Tokenizer(nn.Module):
    """One vector for each table column: (B, d) -> (B, columns, d_token)."""

    def __init__(self, columns: Tensor, d_token: int) -> None:
        super().__init__()
        self.columns = nn.Buffer(columns)
        self.n_tokens = int(columns.max()) + 1
        self.weight = nn.Parameter(torch.randn(len(columns), d_token) / d_token**0.5)
        self.bias = nn.Parameter(torch.randn(self.n_tokens, d_token) / d_token**0.5)

    def forward(self, x: Tensor) -> Tensor:
        return self.bias.expand(len(x), -1, -1).index_add(
            1, self.columns, x[..., None] * self.weight
        )


@dataclass
class NeuralPredictor:
    """`steps_times_columns` caps the steps of the attention models, whose cost grows with width."""

    build: Callable[[Problem], SupervisedNetwork]
    classify: bool
    random_state: int
    steps: int
    batch_size: int
    learning_rate: float
    steps_times_columns: int = 10**9
    device: str = "cpu"

    def _rows(self, X: Table) -> Tensor:
        matrix = self.encoder.transform(X)
        matrix[:, self.varied] = self.quantiles.transform(matrix[:, self.varied])
        return torch.from_numpy(matrix).to(self.device)

    def fit(self, X: Table, y: np.ndarray) -> Self:
        self.encoder = TableEncoder().fit(X)
        matrix = self.encoder.transform(X)
        n_values = np.array([len(np.unique(column)) for column in matrix[:5000].T])
        self.varied = n_values >= min(n_values.max(), 20)  # indicators stay as they are
        self.quantiles = QuantileTransformer(
            n_quantiles=min(len(y), 300), output_distribution="normal", random_state=0
        ).fit(matrix[:, self.varied])
        self.mean, self.std = map(float, (0, 1) if self.classify else (y.mean(), y.std()))
        target = torch.tensor(
            y if self.classify else ((y - self.mean) / self.std).astype("float32")
        )
        columns = torch.from_numpy(np.unique(self.encoder.sources, return_inverse=True)[1])
        steps = min(self.steps, self.steps_times_columns // len(self.encoder.coders))
        with seeded(self.random_state, self.device):
            n_held = min(len(y) // 8, MAX_VALIDATION_ROWS)
            held, rest = torch.randperm(len(y)).tensor_split([n_held])
            x, target = self._rows(X), target.to(self.device)
            problem = Problem(x[rest], target[rest], y.max() + 1 if self.classify else 1, columns)
            network = self.network = self.build(problem).to(self.device)

            def validate() -> float:
                return target_loss(in_chunks(network, x[held]), target[held]).item()

            for stage, share in network.stages():
                stopped = train(
                    stage,
                    problem.x,
                    problem.y,
                    torch.arange(len(rest), device=self.device),
                    steps=max(1, int(share * steps)),
                    batch_size=self.batch_size,
                    learning_rate=self.learning_rate,
                    weight_decay=1e-4,
                    decoupled=True,
                    validate=validate if stage is network else None,
                    validate_every=max(20, min(steps // 6, 2 * len(rest) // self.batch_size)),
                    patience=4,
                )
        self.cut_short = not stopped
        return self

    def _output(self, X: Table) -> np.ndarray:
        return in_chunks(self.network, self._rows(X)).double().cpu().numpy()

    def predict_proba(self, X: Table) -> np.ndarray:
        return softmax(self._output(X), axis=1)

    def predict(self, X: Table) -> np.ndarray:
        output = self._output(X)
        return output.argmax(axis=1) if self.classify else output[:, 0] * self.std + self.mean
