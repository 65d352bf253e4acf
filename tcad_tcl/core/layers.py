"""Building blocks shared by the networks."""

from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, mse_loss


def mlp(*widths: int, bias: bool = False, slope: float = 0.2) -> nn.Sequential:
    """Linear layers with LeakyReLU between them."""
    layers: list[nn.Module] = []
    for d_in, d_out in pairwise(widths):
        layers += [nn.Linear(d_in, d_out, bias=bias), nn.LeakyReLU(slope, inplace=True)]
    return nn.Sequential(*layers[:-1])


class ParallelMLPs(nn.Module):
    """Several bias-free ReLU networks run in one batched product: (B, d_in) -> (n, B, d_out)."""

    def __init__(self, n: int, *widths: int) -> None:
        super().__init__()
        self.weights = nn.ParameterList(
            torch.empty(n, d_in, d_out).uniform_(-(d_in**-0.5), d_in**-0.5)
            for d_in, d_out in pairwise(widths)
        )

    def forward(self, x: Tensor) -> Tensor:
        first, *rest = self.weights
        x = torch.bmm(x.expand(len(first), -1, -1), first)
        for weight in rest:
            x = torch.bmm(x.relu_(), weight)
        return x


def coins(like: Tensor, share: float) -> Tensor:
    """Ones with this chance, to the nearest 1/256, and zeros. One random word tosses eight."""
    words = torch.empty(like.numel() // 8 + 1, dtype=torch.int64, device=like.device)
    tosses = words.random_(-(2**63), None).view(torch.uint8)[: like.numel()]
    return tosses.view_as(like).to(like.dtype).lt_(round(256 * share))


class Dropout(nn.Module):
    """As `nn.Dropout`, whose Bernoulli draws are several times slower on a CPU."""

    def __init__(self, share: float) -> None:
        super().__init__()
        self.share = share

    def forward(self, x: Tensor) -> Tensor:
        if not (self.training and self.share):
            return x
        return x * coins(x, 1 - self.share).div_(1 - self.share)


def target_loss(output: Tensor, y: Tensor) -> Tensor:
    """Squared error for one output, cross-entropy for several."""
    return mse_loss(output[:, 0], y) if output.shape[1] == 1 else cross_entropy(output, y)
