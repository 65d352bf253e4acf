"""SCARF (Bahri et al. 2022): match each row to a copy with some cells swapped."""

import torch
from torch import Tensor
from torch.nn.functional import normalize

from ...core.layers import mlp
from ...core.training import Network
from ..contrastive import contrastive_loss
from .pretrained import swap_cells


class SCARF(Network):
    def __init__(self, d: int, d_embedding: int) -> None:
        super().__init__()
        self.encoder = mlp(d, 128, 128, d_embedding, bias=True, slope=0.0)
        self.projector = mlp(d_embedding, d_embedding, d_embedding, bias=True, slope=0.0)

    def forward(self, x: Tensor) -> Tensor:
        return self.encoder(x)

    def loss(self, *batch: Tensor) -> Tensor:
        views = torch.cat([batch[0], swap_cells(batch[0], 0.6)])
        clean, corrupted = normalize(self.projector(self(views))).chunk(2)
        return contrastive_loss(clean, corrupted, temperature=1.0)
