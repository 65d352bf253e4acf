"""ICL (Shenkar and Wolf 2022): match each window of columns to the rest of its row."""

import torch
from torch import Tensor, nn
from torch.nn.functional import normalize

from .neural import ScoringNetwork

MAX_WINDOWS = 32  # the loss grows with their square; wider tables use evenly spaced ones


def _encoder(d: int, d_hidden: int, n_windows: int, first: nn.Module) -> nn.Sequential:
    return nn.Sequential(
        nn.Linear(d, d_hidden, bias=False),
        first,
        nn.BatchNorm1d(n_windows),
        nn.Linear(d_hidden, d_hidden // 2, bias=False),
        nn.LeakyReLU(0.2),
        nn.Linear(d_hidden // 2, 64, bias=False),
    )


class ICL(ScoringNetwork):
    def __init__(self, rows: Tensor, temperature: float = 0.01):
        super().__init__()
        d = rows.shape[1]
        width = 2 if d <= 40 else 10 if d <= 160 else d - 150
        starts = torch.linspace(0, d - width, min(d - width + 1, MAX_WINDOWS)).round()[:, None]
        inside = (torch.arange(d) >= starts) & (torch.arange(d) < starts + width)
        self.windows = nn.Buffer(inside.nonzero()[:, 1].view(len(starts), -1))
        self.rests = nn.Buffer((~inside).nonzero()[:, 1].view(len(starts), -1))
        self.rest_encoder = _encoder(d - width, 100, len(starts), nn.Tanh())
        self.window_encoder = _encoder(width, 50, len(starts), nn.LeakyReLU(0.2))
        self.temperature = temperature

    def score(self, x: Tensor) -> Tensor:
        rest, window = (
            normalize(normalize(z, dim=1), dim=2)  # over the windows, then within each
            for z in (self.rest_encoder(x[:, self.rests]), self.window_encoder(x[:, self.windows]))
        )
        log_chances = (rest @ window.mT / self.temperature).log_softmax(-1)
        return -log_chances.diagonal(dim1=1, dim2=2).mean(-1)
