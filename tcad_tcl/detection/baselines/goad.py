"""GOAD (Bergman and Hoshen 2020): tell which random linear map was applied to a row."""

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, leaky_relu

from ...core.layers import mlp
from ...core.training import in_chunks
from .neural import ScoringNetwork


class GOAD(ScoringNetwork):
    def __init__(self, rows: Tensor, n_maps: int = 64, d_mapped: int = 32, d_hidden: int = 32):
        super().__init__()
        self.maps = nn.Buffer(torch.randn(n_maps, rows.shape[1], d_mapped))
        self.encoder = mlp(d_mapped, d_hidden, d_hidden)
        self.classifier = nn.Linear(d_hidden, n_maps)
        self.centres = nn.Buffer(torch.zeros(n_maps, d_hidden))

    def embed(self, x: Tensor) -> Tensor:
        return self.encoder(torch.einsum("bd,mdr->bmr", x, self.maps))  # (B, M, h)

    @staticmethod
    def _distances(z: Tensor, centres: Tensor) -> Tensor:
        return z.square().sum(-1, keepdim=True) - 2 * z @ centres.T + centres.square().sum(-1)

    def loss(self, *batch: Tensor) -> Tensor:
        z = self.embed(batch[0])
        which = torch.arange(z.shape[1], device=z.device)
        distances = self._distances(z, z.mean(0))  # (B, M, M)
        nearest_other = (distances + 1e9 * (which[:, None] == which)).min(-1).values
        triplet = (distances.diagonal(dim1=1, dim2=2) + 1 - nearest_other).relu().mean()
        logits = self.classifier(leaky_relu(z, 0.2)).flatten(0, 1)
        return cross_entropy(logits, which.repeat(len(z))) + 0.1 * triplet

    def finish(self, rows: Tensor) -> None:
        self.centres.copy_(in_chunks(self.embed, rows).mean(0))

    def score(self, x: Tensor) -> Tensor:
        log_chances = (-self._distances(self.embed(x), self.centres)).log_softmax(-1)
        return -log_chances.diagonal(dim1=1, dim2=2).sum(-1)
