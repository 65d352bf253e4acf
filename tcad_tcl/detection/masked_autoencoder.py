"""The networks of MCM and TCAD (TCAD paper, section 3.3).

Shapes: T masks, B rows, d columns, h embedding width.
"""

import math

import torch
from torch import Tensor

from ..core.layers import ParallelMLPs, mlp
from ..core.training import Network

TEMPERATURE = 0.1


def diversity_loss(mask_logits: Tensor) -> Tensor:
    """L_div for each row: how alike its T masks are. (T, B, d) -> (B,)."""
    n_masks = len(mask_logits)
    length = torch.linalg.vector_norm(mask_logits, dim=-1, keepdim=True).clamp_min(1e-12)
    unit = (mask_logits / length).transpose(0, 1).contiguous()
    others = 1 - torch.eye(n_masks, device=unit.device, dtype=unit.dtype)
    similarity = (torch.bmm(unit, unit.mT) / TEMPERATURE).exp() * others  # (B, T, T)
    return similarity.sum(-1).log().sum(-1) / ((n_masks - 1) * math.log(n_masks - 1))


class MaskedAutoencoder(Network):
    """MCM: rebuild a row from each of T learned soft maskings of it."""

    def __init__(
        self, d: int, *, n_masks: int, d_hidden: int, d_embedding: int, diversity_weight: float
    ) -> None:
        super().__init__()
        self.mask_generator = ParallelMLPs(n_masks, d, d, d, d)  # g1
        self.encoder = mlp(d, d_hidden, d_hidden, d_embedding)  # g2
        self.decoder = mlp(d_embedding, d_hidden, d_hidden, d)
        self.diversity_weight = diversity_weight

    def forward(self, x: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """Mask logits (T, B, d), masked embeddings (T, B, h) and residuals (T, B, d)."""
        logits = self.mask_generator(x)
        # Flat, because in-place activations on a reshaped product are copied on the way back.
        embedded = self.encoder((logits.sigmoid() * x).flatten(0, 1))
        residuals = self.decoder(embedded).view_as(logits) - x
        return logits, embedded.unflatten(0, logits.shape[:2]), residuals

    def score(self, x: Tensor) -> Tensor:
        return torch.linalg.vector_norm(self(x)[2], dim=-1).mean(0)

    def column_errors(self, x: Tensor) -> Tensor:
        return self(x)[2].square().mean(0)

    def loss(self, *batch: Tensor) -> Tensor:
        logits, _, residuals = self(batch[0])
        error = torch.linalg.vector_norm(residuals, dim=-1).mean()
        return error + self.diversity_weight * diversity_loss(logits).mean()


class DualTaskAutoencoder(MaskedAutoencoder):
    """TCAD: also predict the unmasked row's embedding from each masked one."""

    def __init__(self, d: int, *, d_embedding: int, auxiliary: bool, **sizes: float) -> None:
        super().__init__(d, d_embedding=d_embedding, **sizes)  # type: ignore[arg-type]
        self.predictor = mlp(d_embedding, d_embedding, d_embedding) if auxiliary else None

    def terms(self, x: Tensor) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        """For each row: L_m, L_a and L_div, each (B,), and the unmasked embedding (B, h)."""
        logits, embedded, residuals = self(x)
        main = residuals.square().sum(-1).mean(0)
        target = self.encoder(x)
        auxiliary = torch.zeros_like(main)
        if self.predictor is not None:
            predicted = self.predictor(embedded.flatten(0, 1)).view_as(embedded)
            auxiliary = (predicted - target).square().sum(-1).mean(0)
        return main, auxiliary, diversity_loss(logits), target

    def combine(self, main: Tensor, auxiliary: Tensor) -> Tensor:
        """L_m + λ L_a for each row, with the adaptive λ = min(1, 1 / L_m) of these rows."""
        return main + auxiliary / main.detach().mean().clamp_min(1.0)

    def score(self, x: Tensor) -> Tensor:
        return self.column_errors(x).sum(-1)

    def both_tasks(self, x: Tensor) -> Tensor:
        """Another score: L_m + λ L_a, with each row's own λ."""
        main, auxiliary, _, _ = self.terms(x)
        return main + auxiliary / main.clamp_min(1.0)

    def loss(self, *batch: Tensor) -> Tensor:
        """L_Train = L_m + λ L_a + γ L_div."""
        main, auxiliary, diversity, _ = self.terms(batch[0])
        return (self.combine(main, auxiliary) + self.diversity_weight * diversity).mean()
