"""Test-time contrastive learning (TCAD paper, section 3.4): one round's selection and loss."""

from typing import Literal

import numpy as np
import torch
from scipy.stats import mannwhitneyu
from torch import Tensor

from ..core.training import Network, in_chunks
from .masked_autoencoder import DualTaskAutoencoder

Push = Literal["log", "negated"]
NORMALS_PER_ANOMALY = 5
# The chance that a batch row outscores a normal one. A tenth of clear anomalies alone gives the
# first. The second takes three fifths of the batch, and so can hardly be anomalies.
UNSHIFTED, SHIFTED = 0.55, 0.8


def trust_in_adapting(normal_scores: np.ndarray, batch_scores: np.ndarray) -> float:
    """From 0 to 1, as far as the batch has shifted. Without shift it can only teach anomalies."""
    n_higher = mannwhitneyu(batch_scores, normal_scores, method="asymptotic").statistic
    chance = n_higher / (len(batch_scores) * len(normal_scores))
    return float(np.interp(chance, [UNSHIFTED, SHIFTED], [0, 1]))


def select_confident(scores: Tensor, n_selected: int) -> tuple[Tensor, Tensor]:
    """Positions of the lowest and the highest scores, five to one."""
    n_abnormal = max(1, round(n_selected / (NORMALS_PER_ANOMALY + 1)))
    order = scores.argsort(stable=True)
    return order[: n_selected - n_abnormal], order[-n_abnormal:]


def nearest_embeddings(network: DualTaskAutoencoder, rows: Tensor, pool: Tensor, k: int) -> Tensor:
    """KNN(h, O, k): the embeddings of each row's nearest known normal rows, (B, k, h)."""
    known = in_chunks(network.encoder, pool, 4096)

    def look_up(x: Tensor) -> Tensor:
        distances = torch.cdist(network.encoder(x), known)
        return known[distances.topk(min(k, len(known)), largest=False).indices]

    return in_chunks(look_up, rows)


class Update(Network):
    """L_Update = L_adapt + δ L_contra on pseudo-labelled rows."""

    def __init__(
        self,
        network: DualTaskAutoencoder,
        *,
        adaptation_weight: float,
        contrastive_weight: float,
        push: Push,
        push_weight: float,
    ) -> None:
        super().__init__()
        self.network = network
        self.adaptation_weight = adaptation_weight
        self.contrastive_weight = contrastive_weight
        self.push = push
        self.push_weight = push_weight

    def _signed(self, losses: Tensor, abnormal: bool) -> Tensor:
        """σ_s times the mean. The logarithm's pull fades once a row's loss is already large."""
        if not abnormal:
            return losses.mean()
        return -self.push_weight * ((losses + 1e-8).log() if self.push == "log" else losses).mean()

    def adaptation_loss(
        self, main: Tensor, aux: Tensor, diversity: Tensor, abnormal: bool
    ) -> Tensor:
        """Equation 1, for the rows of one pseudo-label."""
        tasks = self.network.combine(main, aux)
        diversity = self.network.diversity_weight * diversity
        if abnormal and self.push == "log":  # L_div can be negative, and has no logarithm
            return self._signed(tasks, abnormal)
        return self._signed(tasks + diversity, abnormal)

    def contrastive_loss(self, embedded: Tensor, neighbours: Tensor, abnormal: bool) -> Tensor:
        """Equation 2, for the rows of one pseudo-label: (B, h) against (B, k, h)."""
        return self._signed((embedded[:, None] - neighbours).square().sum(-1).mean(-1), abnormal)

    def loss(self, *batch: Tensor) -> Tensor:
        x, is_abnormal, neighbours = batch
        main, aux, diversity, embedded = self.network.terms(x)
        total = x.new_zeros(())
        for abnormal in is_abnormal.unique().tolist():
            s = (is_abnormal == abnormal).nonzero()[:, 0]
            adaptation = self.adaptation_loss(main[s], aux[s], diversity[s], abnormal)
            contrast = self.contrastive_loss(embedded[s], neighbours[s], abnormal)
            total = total + self.adaptation_weight * adaptation + self.contrastive_weight * contrast
        return total
