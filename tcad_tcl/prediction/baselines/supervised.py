"""Trains a supervised baseline network on a table, stopping early on held-out training rows."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np
import torch
from scipy.special import softmax
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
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


class NeuralPredictor(BaseEstimator):
    """`build` is the network's class.

    `steps_times_columns` caps the steps of the attention models, whose cost grows with width.
    """

    version = 2  # of its results

    def __init__(
        self,
        build: Callable[[Problem], SupervisedNetwork],
        *,
        steps: int = 2500,
        batch_size: int = 256,
        learning_rate: float = 0.001,
        steps_times_columns: int = 10**9,
        device: str = "cpu",
        random_state: int = 0,
    ) -> None:
        self.build = build
        self.steps = steps
        self.batch_size = batch_size
        self.learning_rate = learning_rate
        self.steps_times_columns = steps_times_columns
        self.device = device
        self.random_state = random_state

    def _fit_columns(self, X: Table) -> None:
        self.encoder_ = TableEncoder().fit(X)
        matrix = self.encoder_.transform(X)
        n_values = np.array([len(np.unique(column)) for column in matrix[:5000].T])
        self.varied_ = n_values >= min(n_values.max(), 20)  # indicators stay as they are
        self.quantiles_ = QuantileTransformer(
            n_quantiles=min(len(matrix), 300), output_distribution="normal", random_state=0
        ).fit(matrix[:, self.varied_])

    def _rows(self, X: Table) -> Tensor:
        matrix = self.encoder_.transform(X)
        matrix[:, self.varied_] = self.quantiles_.transform(matrix[:, self.varied_])
        return torch.from_numpy(matrix).to(self.device)

    def _train(self, X: Table, y: np.ndarray, d_out: int) -> Self:
        self._fit_columns(X)
        x, target = self._rows(X), torch.tensor(y, device=self.device)
        columns = torch.from_numpy(np.unique(self.encoder_.sources, return_inverse=True)[1])
        steps = min(self.steps, self.steps_times_columns // len(self.encoder_.coders))
        with seeded(self.random_state, self.device):
            n_held = min(len(y) // 8, MAX_VALIDATION_ROWS)
            held, rest = torch.randperm(len(y)).tensor_split([n_held])
            problem = Problem(x[rest], target[rest], d_out, columns)
            network = self.network_ = self.build(problem).to(self.device)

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
        self.cut_short_ = not stopped
        return self

    def _output(self, X: Table) -> np.ndarray:
        return in_chunks(self.network_, self._rows(X)).double().cpu().numpy()


class NeuralClassifier(ClassifierMixin, NeuralPredictor):
    def fit(self, X: Table, y: np.ndarray) -> Self:
        self.classes_, codes = np.unique(y, return_inverse=True)
        return self._train(X, codes, len(self.classes_))

    def predict_proba(self, X: Table) -> np.ndarray:
        return softmax(self._output(X), axis=1)

    def predict(self, X: Table) -> np.ndarray:
        return self.classes_[self._output(X).argmax(axis=1)]


class NeuralRegressor(RegressorMixin, NeuralPredictor):
    def fit(self, X: Table, y: np.ndarray) -> Self:
        self.mean_, self.std_ = float(y.mean()), float(y.std())
        return self._train(X, ((y - self.mean_) / self.std_).astype("float32"), 1)

    def predict(self, X: Table) -> np.ndarray:
        return self._output(X)[:, 0] * self.std_ + self.mean_
