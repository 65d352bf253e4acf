"""ICL (Shenkar and Wolf 2022): match each window of columns to the rest of its row."""

from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn.functional import normalize

from .neural import ScoringNetwork


class ICL(ScoringNetwork):
    max_windows = 32  # the loss grows with their square; wider tables use evenly spaced ones

    def __init__(self, rows: Tensor, temperature: float = 0.01):
        super().__init__()
        d = rows.shape[1]
        width = 2 if d <= 40 else 10 if d <= 160 else d - 150
        n_windows = min(d - width + 1, self.max_windows)
        starts = torch.linspace(0, d - width, n_windows).round()[:, None]
        inside = (torch.arange(d) >= starts) & (torch.arange(d) < starts + width)
        self.windows = nn.Buffer(inside.nonzero()[:, 1].view(n_windows, -1))
        self.rests = nn.Buffer((~inside).nonzero()[:, 1].view(n_windows, -1))
        self.rest_encoder = self._encoder(d - width, 100, nn.Tanh())
        self.window_encoder = self._encoder(width, 50, nn.LeakyReLU(0.2))
        self.temperature = temperature

    def _encoder(self, d: int, d_hidden: int, first: nn.Module) -> nn.Sequential:
        return nn.Sequential(
            nn.Linear(d, d_hidden, bias=False),
            first,
            nn.BatchNorm1d(len(self.windows)),
            nn.Linear(d_hidden, d_hidden // 2, bias=False),
            nn.LeakyReLU(0.2),
            nn.Linear(d_hidden // 2, 64, bias=False),
        )

    def _normalised(self, z: Tensor) -> Tensor:
        return normalize(normalize(z, dim=1), dim=2)  # over the windows, then within each

    def score(self, x: Tensor) -> Tensor:
        rest = self._normalised(self.rest_encoder(x[:, self.rests]))
        window = self._normalised(self.window_encoder(x[:, self.windows]))
        log_chances = (rest @ window.mT / self.temperature).log_softmax(-1)
        return -log_chances.diagonal(dim1=1, dim2=2).mean(-1)


class DeepODICL(ICL):
    """As the DeepOD library has it: every window, each layer batch-normalised, one `normalize`."""

    max_windows = 1000

    def _encoder(self, d: int, d_hidden: int, first: nn.Module) -> nn.Sequential:
        layers, widths = nn.Sequential(), pairwise([d, d_hidden, d_hidden // 2, 128])
        for sizes, activation in zip(widths, [first, nn.LeakyReLU(), nn.LeakyReLU()], strict=True):
            balance = nn.BatchNorm1d(len(self.windows), affine=False)
            layers.extend([nn.Linear(*sizes, bias=False), activation, balance])
        return layers

    def _normalised(self, z: Tensor) -> Tensor:
        return normalize(z, dim=1)
