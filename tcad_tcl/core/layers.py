"""Building blocks shared by the networks."""

from itertools import pairwise

import torch
from torch import Tensor, nn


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
