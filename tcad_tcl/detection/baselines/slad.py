"""SLAD (Xu et al. 2023): from a projection of some of a row's columns, rank how many were used."""

import torch
from torch import Tensor, nn

from ...core.layers import mlp
from .neural import ScoringNetwork


class SLAD(ScoringNetwork):
    def __init__(self, rows: Tensor, n_groups: int = 20, group_size: int = 10, d_common: int = 128):
        super().__init__()
        d = rows.shape[1]
        weights = torch.ones(d)
        if d < 50:  # columns that correlate with the others count for more
            weights = rows.T.corrcoef().nan_to_num().abs().reshape(d, d).mean(0)
        sizes = torch.randint(1, d + 1, (n_groups, group_size, 1))
        chosen = torch.rand(n_groups, group_size, d).argsort(-1) < sizes
        # One fixed random layer for each subspace size, applied to the chosen columns in order.
        layers = torch.empty(d + 1, d, d_common).uniform_(-1, 1)
        projections = layers[sizes, (chosen.cumsum(-1) - 1).clamp_min(0)]
        self.projections = nn.Buffer(projections * (chosen / sizes.sqrt())[..., None])
        self.targets = nn.Buffer((200 * (chosen * weights).sum(-1) / d_common).log_softmax(-1))
        self.ranker = mlp(d_common, 100, 1, bias=True)

    def _divergence(self, x: Tensor, groups: Tensor | slice) -> Tensor:
        """Jensen-Shannon divergence between predicted and true scales, within each group."""
        projected = torch.einsum("bd,gsdh->bgsh", x, self.projections[groups])
        p = self.ranker(projected.flatten(0, 2)).view(projected.shape[:3]).log_softmax(-1)
        q = self.targets[groups]
        middle = ((p.exp() + q.exp()) / 2).clamp_min(1e-30).log()
        return (p.exp() * (p - middle) + q.exp() * (q - middle)).sum(-1).mean(-1) / 2

    def loss(self, *batch: Tensor) -> Tensor:
        return self._divergence(batch[0], torch.randperm(len(self.targets))[:3]).mean()

    def score(self, x: Tensor) -> Tensor:
        return self._divergence(x, slice(None))
