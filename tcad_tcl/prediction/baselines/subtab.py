"""SubTab (Ucar et al. 2021): rebuild the whole row from overlapping slices of its columns."""

from itertools import combinations

import torch
from torch import Tensor, nn
from torch.nn.functional import mse_loss, normalize

from ...core.layers import mlp
from ...core.training import Network
from ..contrastive import contrastive_loss
from .pretrained import swap_cells

N_SLICES = 4
OVERLAP = 0.75


class SubTab(Network):
    def __init__(self, d: int, d_embedding: int) -> None:
        super().__init__()
        width = max(1, round(d / N_SLICES * (1 + OVERLAP)))
        starts = torch.linspace(0, d - width, N_SLICES).round().long()
        self.slices = nn.Buffer(starts[:, None] + torch.arange(width))
        self.encoder = mlp(width, 128, d_embedding, bias=True)
        self.decoder = nn.Linear(d_embedding, d)
        self.projector = mlp(d_embedding, d_embedding, d_embedding, bias=True)

    def _embed(self, x: Tensor) -> Tensor:
        return self.encoder(x[:, self.slices].transpose(0, 1).flatten(0, 1))  # (slices * B, h)

    def forward(self, x: Tensor) -> Tensor:
        return self._embed(x).unflatten(0, (N_SLICES, -1)).mean(0)

    def loss(self, *batch: Tensor) -> Tensor:
        (x,) = batch
        embedded = self._embed(swap_cells(x, 0.2))
        views = normalize(self.projector(embedded)).chunk(N_SLICES)
        pairs = [contrastive_loss(a, b, 0.1) + mse_loss(a, b) for a, b in combinations(views, 2)]
        rebuilt = (self.decoder(embedded) - x.repeat(N_SLICES, 1)).square().sum(1).mean()
        return rebuilt + torch.stack(pairs).mean()
