"""MCM, the masked autoencoder that TCAD builds on."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
import pandas as pd
import torch

from ..core.limits import MAX_MASKED_COLUMNS, check_count, check_limit, check_share
from ..core.runtime import seeded
from ..core.sampling import RandomState, at_most, draw_seed
from ..core.strays import bulk_ranges
from ..core.table import Scaling, Table, TableEncoder, distinct_rows
from ..core.targets import marked_anomalies
from ..core.training import Network, apply, steps_per_epoch, train
from .base import Detector
from .masked_autoencoder import MaskedAutoencoder

MAX_CALIBRATION_ROWS = 5_000
CACHED_ACTIVATIONS = 2**19  # floats a layer that still fit the processor's cache


class MCM(Detector):
    """Masked cell modelling (Yin et al. 2024), at its authors' size.

    The score is the error in rebuilding a row from learned maskings of it. It does not adapt.

    Parameters
    ----------
    n_masks, d_hidden, d_embedding
        The network's size.
    diversity_weight
        γ, the weight of the loss that keeps the masks different.
    scaling
        "standard", "common", "minmax" or "none"; see the guide.
    epochs, batch_size, learning_rate
        Adam's schedule. The rate decays by 0.98 an epoch.
    false_alarm_rate
        The share of normal rows that `predict` flags.
    contamination
        If set, `predict` flags this share of the latest rows seen instead.
    calibration_share
        The share of distinct training rows held out to set the threshold. At 0 the network
        trains on every row, and false alarms exceed their setting as far as it overfits.
    device
        "cpu" or "cuda".
    use_columns
        Columns to use as they are, though they look like identifiers or clocks.
    random_state
        Fixes the result.
    """

    version = 2  # of its results

    def __init__(
        self,
        *,
        n_masks: int = 15,
        d_hidden: int = 256,
        d_embedding: int = 128,
        diversity_weight: float = 5.0,
        scaling: Scaling = "standard",
        epochs: int = 200,
        batch_size: int = 512,
        learning_rate: float = 0.005,
        false_alarm_rate: float = 0.05,
        contamination: float | None = None,
        calibration_share: float = 0.2,
        device: str = "cpu",
        use_columns: Sequence[Any] = (),
        random_state: RandomState = None,
    ) -> None:
        self.n_masks = n_masks
        self.d_hidden = d_hidden
        self.d_embedding = d_embedding
        self.diversity_weight = diversity_weight
        self.scaling = scaling
        self.epochs = epochs
        self.batch_size = batch_size
        self.learning_rate = learning_rate
        self.false_alarm_rate = false_alarm_rate
        self.contamination = contamination
        self.calibration_share = calibration_share
        self.device = device
        self.use_columns = use_columns
        self.random_state = random_state

    def fit(self, X: Table, y: object = None) -> Self:
        """Learn from normal rows. Those that `y` marks with 1 are anomalies, and are left out."""
        self._check_settings()
        encoder = TableEncoder(self.scaling, for_detection=True, use_columns=self.use_columns)
        matrix = self._fit_table(marked_anomalies(X, y)[0], encoder)
        check_limit(matrix.shape[1], MAX_MASKED_COLUMNS, "encoded columns")
        self._seed = draw_seed(self.random_state)
        rows = self._hold_out(matrix, np.random.default_rng(self._seed))
        with seeded(self._seed, self.device):
            network = self._network(
                matrix.shape[1],
                n_masks=self.n_masks,
                d_hidden=self.d_hidden,
                d_embedding=self.d_embedding,
                diversity_weight=self.diversity_weight,
            ).to(self.device)
            train(
                network,
                torch.from_numpy(rows).to(self.device),
                steps=self.epochs * steps_per_epoch(len(rows), self.batch_size),
                batch_size=self.batch_size,
                learning_rate=self.learning_rate,
                weight_decay=1e-5,
                decay_per_epoch=0.98,
                chunk_size=self._chunk_size(),
            )
        self.network_ = network.cpu()
        self._judges: dict[Network, float] = {self.network_: 1.0}  # with their say in the score
        self._latest_scores = self._normal_scores = self._score(self._calibration_rows)
        return self

    def explain(self, X: Table) -> pd.DataFrame:
        """Each column's share of each row's squared reconstruction error."""
        matrix = self._matrix(X)
        return sum(
            weight * self.encoder_.shares(apply(judge, "column_errors", matrix, self.device))
            for judge, weight in self._judges.items()
        )

    def _check_settings(self) -> None:
        self._check_rates()
        check_share("calibration_share", self.calibration_share, zero=True)
        check_count("n_masks", self.n_masks, 3)  # the diversity loss divides by ln(T - 1)
        check_count("epochs", self.epochs, 0)
        check_count("batch_size", self.batch_size)

    def _hold_out(self, matrix: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """Set the calibration rows aside, with all their repeats; return the rest."""
        first, identity = distinct_rows(matrix)
        n_held = min(int(self.calibration_share * len(first)), MAX_CALIBRATION_ROWS)
        held = np.isin(identity, rng.choice(len(first), n_held, replace=False))
        calibration = matrix[held] if n_held else matrix
        # The network cannot rebuild a stray 99999, so such rows would lift the threshold past all.
        is_plain = (calibration == calibration.clip(*bulk_ranges(calibration))).all(axis=1)
        calibration = calibration[is_plain] if is_plain.mean() > 0.5 else calibration
        self._calibration_rows = at_most(calibration, 4 * MAX_CALIBRATION_ROWS, rng)
        return matrix[~held]

    def _network(self, d: int, **sizes: Any) -> MaskedAutoencoder:
        return MaskedAutoencoder(d, **sizes)

    def _chunk_size(self) -> int | None:
        on_cpu = self.device == "cpu"
        return max(32, CACHED_ACTIVATIONS // (self.n_masks * self.d_hidden)) if on_cpu else None

    def _score_method(self) -> str:
        return "score"

    def _score(self, matrix: np.ndarray) -> np.ndarray:
        scores = np.ones(len(matrix))
        for judge, weight in self._judges.items():  # a geometric mean
            scores *= apply(judge, self._score_method(), matrix, self.device) ** weight
        if not np.isfinite(scores).all():
            raise FloatingPointError("Training diverged. Lower the learning rate.")
        return scores
