"""TCL's network and losses (TCL paper, section 4). Shapes: B rows, d columns, h width."""

from typing import Literal

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, mse_loss, normalize

from ..core.layers import Dropout, coins, mlp
from ..core.training import Network

Form = Literal["dot", "released", "released_regression"]


def contrastive_loss(z1: Tensor, z2: Tensor, temperature: float, form: Form = "dot") -> Tensor:
    """Equation 3, which as printed is a constant.

    "dot" is the loss that the prose describes: among the batch's second views, each first view
    should have the largest dot product with its own. The others follow the authors' code.
    """
    if form == "dot":
        return cross_entropy((z1 / temperature) @ z2.T, torch.arange(len(z1), device=z1.device))
    logits = torch.outer(z1.sum(1), z2.sum(0)) / temperature
    if form == "released_regression":
        return logits.square().mean()
    return -logits.log_softmax(1)[:, 0].mean()


def summed_error(a: Tensor, b: Tensor) -> Tensor:
    """The squared error, summed over columns and averaged over rows."""
    return mse_loss(a, b, reduction="sum") / len(a)


class ContrastiveAutoencoder(Network):
    def __init__(
        self,
        d: int,
        *,
        d_embedding: int,
        d_projection: int | None = 16,
        dropout: float = 0.1,
        noise: float = 0.1,
        noise_share: float = 0.3,
        temperature: float = 0.1,
        form: Form = "dot",
        loss_weights: tuple[float, float, float] = (1.0, 1.0, 1.0),
        as_released: bool = False,
    ) -> None:
        super().__init__()
        self.encoder = nn.Sequential(
            nn.Linear(d, d_embedding), nn.BatchNorm1d(d_embedding), nn.LeakyReLU(inplace=True)
        )
        self.decoder = nn.Linear(d_embedding, d)
        self.projector: nn.Module = nn.Identity()
        if d_projection:
            hidden = [2 * d_embedding] * 2 if as_released else []
            self.projector = mlp(d_embedding, *hidden, d_projection, bias=True, slope=0.01)
        self.dropout = Dropout(dropout)
        self.noise = noise
        self.noise_share = noise_share
        self.temperature = temperature
        self.form = form
        self.loss_weights = loss_weights
        self.as_released = as_released

    def terms(self, rows: Tensor, views: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """L_r, L_c and L_d, from the rows twice over and their two views, both (2B, d)."""
        embedded = self.dropout(self.encoder(views))
        projected, rebuilt = self.projector(embedded), self.decoder(embedded)
        z1, z2 = (normalize(projected) if self.as_released else projected).chunk(2)
        contrast = contrastive_loss(z1, z2, self.temperature, self.form)
        if self.as_released:
            return summed_error(rebuilt, views), contrast, summed_error(z1, z2)
        return mse_loss(rebuilt, rows), contrast, mse_loss(z1, z2)

    def loss(self, *batch: Tensor) -> Tensor:
        """Equation 1: L_r + L_c + L_d."""
        rows = torch.cat([batch[0], batch[0]])
        noisy_cells = coins(rows, self.noise_share)
        views = rows.addcmul(torch.randn_like(rows), noisy_cells, value=self.noise)
        terms = torch.stack(self.terms(rows, views))
        return terms @ terms.new_tensor(self.loss_weights)
