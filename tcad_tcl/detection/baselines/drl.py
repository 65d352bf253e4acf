"""DRL (Ye et al. 2025): embed normal rows as mixtures of a few fixed orthonormal vectors."""

import torch
from torch import Tensor, nn
from torch.nn.functional import cosine_similarity, normalize

from ...core.layers import mlp
from .neural import ScoringNetwork


class DRL(ScoringNetwork):
    def __init__(self, rows: Tensor, d_hidden: int = 128, n_bases: int = 5):
        super().__init__()
        d = rows.shape[1]
        self.encoder = mlp(d, d_hidden, d_hidden).append(nn.LeakyReLU(0.2))
        self.mixer = mlp(d, d_hidden, n_bases).append(nn.Softmax(-1))
        self.decoder = mlp(d_hidden, d)
        self.bases = nn.Buffer(torch.linalg.qr(torch.randn(d_hidden, n_bases)).Q.T)

    def _residual(self, embedded: Tensor, weights: Tensor) -> Tensor:
        return (embedded - weights @ self.bases).square().sum(-1)

    def score(self, x: Tensor) -> Tensor:
        return self._residual(self.encoder(x), self.mixer(x))

    def loss(self, *batch: Tensor) -> Tensor:
        (x,) = batch
        embedded, weights = self.encoder(x), self.mixer(x)
        alignment = cosine_similarity(self.decoder(embedded), x).mean()
        # The sum of all pairwise cosines is the squared length of the sum of unit vectors.
        n = len(x)
        likeness = (normalize(weights).sum(0).square().sum() - n) / (n * (n - 1))
        return self._residual(embedded, weights).mean() - 0.1 * alignment + 0.06 * likeness
