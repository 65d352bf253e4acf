"""Co-teaching (Han et al. 2018) as a filter on pseudo-labels (TCAD paper, Table 3)."""

import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from ..core.layers import ParallelMLPs
from ..core.training import Network, train


class CoTeachers(Network):
    """Two small classifiers; each learns from the rows on which the other has a low loss."""

    def __init__(self, d: int, forget_rate: float) -> None:
        super().__init__()
        self.pair = ParallelMLPs(2, d + 1, 32, 1)
        self.forget_rate = forget_rate

    def row_losses(self, x: Tensor, y: Tensor) -> Tensor:
        logits = self.pair(torch.cat([x, torch.ones_like(x[:, :1])], 1)).squeeze(-1)  # (2, B)
        return binary_cross_entropy_with_logits(logits, y.expand(2, -1), reduction="none")

    def trusted(self, losses: Tensor, y: Tensor) -> Tensor:
        """The low-loss rows of each label; taken together, the rare label would be all dropped."""
        kept = []
        for label in (0, 1):
            rows = (y == label).nonzero()[:, 0]
            n_kept = len(rows) - int(self.forget_rate * len(rows))
            kept.append(rows[losses[..., rows].argsort(-1)[..., :n_kept]])
        return torch.cat(kept, -1)

    def loss(self, *batch: Tensor) -> Tensor:
        losses = self.row_losses(*batch)
        return losses.gather(1, self.trusted(losses.detach(), batch[1]).flip(0)).mean()


def filter_pseudo_labels(
    rows: Tensor, normal: Tensor, abnormal: Tensor, forget_rate: float
) -> tuple[Tensor, Tensor]:
    """The positions among `normal` and `abnormal` that the two classifiers trust."""
    selected = torch.cat([normal, abnormal])
    x = rows[selected]
    y = (torch.arange(len(x), device=x.device) >= len(normal)).to(x.dtype)
    teachers = CoTeachers(x.shape[1], forget_rate).to(x.device)
    train(teachers, x, y, steps=30, batch_size=512, learning_rate=0.01)
    kept = teachers.trusted(teachers.row_losses(x, y).detach().mean(0), y)
    return selected[kept[y[kept] == 0]], selected[kept[y[kept] == 1]]
