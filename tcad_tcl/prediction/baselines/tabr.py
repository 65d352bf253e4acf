"""TabR-S (Gorishniy et al. 2024): an MLP that also attends to its nearest training rows."""

import torch
from torch import Tensor, nn

from ...core.layers import mlp, target_loss
from .supervised import Problem, SupervisedNetwork

N_CONTEXT = 32
TRAINING_CANDIDATES = 4_096  # drawn afresh for each step
MAX_CANDIDATES = 20_000


class TabR(SupervisedNetwork):
    def __init__(self, problem: Problem, d: int = 64) -> None:
        super().__init__(problem)
        self.rows, self.labels = nn.Buffer(problem.x), nn.Buffer(problem.y)
        self.encoder = nn.Linear(problem.x.shape[1], d)
        self.key = nn.Linear(d, d)
        self.label = nn.Linear(1, d) if self.d_out == 1 else nn.Embedding(self.d_out, d)
        self.correction = mlp(d, d, d, bias=True, slope=0.0)
        self.block = nn.Sequential(nn.LayerNorm(d), mlp(d, 2 * d, d, bias=True, slope=0.0))
        self.head = nn.Sequential(nn.LayerNorm(d), nn.ReLU(), nn.Linear(d, self.d_out))

    def forward(self, x: Tensor, positions: Tensor | None = None) -> Tensor:
        candidates = torch.arange(len(self.rows), device=x.device)[:MAX_CANDIDATES]
        if positions is not None:
            candidates = torch.randperm(len(self.rows), device=x.device)[:TRAINING_CANDIDATES]
        x = self.encoder(x)
        key, keys = self.key(x), self.key(self.encoder(self.rows[candidates]))
        with torch.no_grad():
            distances = torch.addmm(keys.square().sum(1), key, keys.T, alpha=-2)
            if positions is not None:  # a row must not read its own label
                distances.masked_fill_(positions[:, None] == candidates, torch.inf)
            nearest = distances.topk(min(N_CONTEXT, len(keys) - 1), largest=False).indices
        gaps = key[:, None] - keys[nearest]  # (B, context, d)
        labels = self.labels[candidates[nearest]]
        values = self.label(labels[..., None] if self.d_out == 1 else labels)
        values = values + self.correction(gaps.flatten(0, 1)).view_as(gaps)
        x = x + ((-gaps.square().sum(-1)).softmax(-1)[:, None] @ values)[:, 0]
        return self.head(x + self.block(x))

    def loss(self, *batch: Tensor) -> Tensor:
        x, y, positions = batch
        return target_loss(self(x, positions), y)
