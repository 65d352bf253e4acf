"""NeuTraL AD (Qiu et al. 2021): learn views that resemble their row but not each other."""

import torch
from torch import Tensor
from torch.nn.functional import normalize

from ...core.layers import ParallelMLPs, mlp
from .neural import ScoringNetwork


class NeuTraL(ScoringNetwork):
    def __init__(self, rows: Tensor, n_views: int = 11, temperature: float = 0.1):
        super().__init__()
        d = rows.shape[1]
        self.transformations = ParallelMLPs(n_views, d, 50, d)
        self.encoder = mlp(d, 100, 50, 128)
        self.temperature = temperature

    def score(self, x: Tensor) -> Tensor:
        views = torch.cat([x[None], x + self.transformations(x)]).transpose(0, 1)
        z = normalize(self.encoder(views.flatten(0, 1)), dim=-1).unflatten(0, views.shape[:2])
        itself = torch.eye(z.shape[1], device=x.device, dtype=torch.bool)
        logits = (z @ z.mT / self.temperature).masked_fill(itself, -torch.inf)
        return -logits[:, 1:].log_softmax(-1)[..., 0].mean(-1)  # each view should pick the row
