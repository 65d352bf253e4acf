"""GrowNet (Badirli et al. 2020): gradient boosting with shallow networks as the weak learners."""

from collections.abc import Iterator

import torch
from torch import Tensor, nn
from torch.nn.functional import one_hot

from ...core.layers import mlp
from ...core.training import Network
from .supervised import Problem, SupervisedNetwork


class GrowNet(SupervisedNetwork):
    def __init__(self, problem: Problem, n_learners: int = 8, d_hidden: int = 48) -> None:
        super().__init__(problem)
        self.d_hidden = d_hidden
        self.bodies = nn.ModuleList(
            mlp(problem.x.shape[1] + d_hidden, d_hidden, d_hidden, bias=True).append(nn.ReLU())
            for _ in range(n_learners)
        )
        self.heads = nn.ModuleList(nn.Linear(d_hidden, self.d_out) for _ in range(n_learners))
        self.boost_rates = nn.Parameter(torch.ones(n_learners))
        self.n_grown = 0

    def learner(self, i: int, x: Tensor, hidden: Tensor) -> tuple[Tensor, Tensor]:
        hidden = self.bodies[i](torch.cat([x, hidden], 1))  # each sees the last one's features
        return self.heads[i](hidden), hidden

    def ensemble(self, x: Tensor) -> tuple[Tensor, Tensor]:
        total, hidden = x.new_zeros(len(x), self.d_out), x.new_zeros(len(x), self.d_hidden)
        for i in range(self.n_grown):
            output, hidden = self.learner(i, x, hidden)
            total = total + self.boost_rates[i] * output
        return total, hidden

    def forward(self, x: Tensor) -> Tensor:
        return self.ensemble(x)[0]

    def stages(self) -> Iterator[tuple[Network, float]]:
        for _ in self.bodies:
            yield _NextLearner(self), 0.5 / len(self.bodies)
            self.n_grown += 1
            yield self, 0.5 / len(self.bodies)  # the corrective step


class _NextLearner(Network):
    """Minimises the second-order expansion of the loss around the ensemble's output."""

    def __init__(self, grown: GrowNet) -> None:
        super().__init__()
        self.grown = grown

    def loss(self, *batch: Tensor) -> Tensor:
        x, y, _ = batch
        with torch.no_grad():
            total, hidden = self.grown.ensemble(x)
        if self.grown.d_out == 1:
            gradient, curvature = total - y[:, None], torch.ones_like(total)
        else:
            p = total.softmax(1)
            gradient, curvature = p - one_hot(y, self.grown.d_out), 2 * p * (1 - p) + 1e-3
        step = self.grown.learner(self.grown.n_grown, x, hidden)[0]
        return (gradient * step + curvature * step.square() / 2).sum(1).mean()
