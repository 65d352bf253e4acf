"""TCL: features learned without labels, for any estimator to follow."""

from collections.abc import Sequence
from typing import Any, Self, get_args

import numpy as np
import torch
from sklearn.base import ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils import Tags

from ..core.limits import check_count, check_option, check_share
from ..core.runtime import seeded
from ..core.sampling import RandomState, draw_seed
from ..core.table import Scaling, Table, TableEncoder, TableEstimator
from ..core.training import apply, steps_per_epoch, train
from .contrastive import ContrastiveAutoencoder, Form


class TCL(ClassNamePrefixFeaturesOutMixin, TransformerMixin, TableEstimator):
    """Tabular contrastive learning (TCL paper, Algorithm 2), as a transformer.

    An encoder learns from two noisy views of whole rows; `transform` returns its output.

    Parameters
    ----------
    d_embedding
        The number of output features.
    d_projection
        The width of a linear head before the contrastive and distance losses, or None for no
        head, as in the paper.
    dropout
        On the encoder's output, in training.
    noise, noise_share
        Gaussian noise of this deviation is added to this share of the scaled cells.
    temperature
        τ in equation 3.
    form
        Equation 3 as the prose describes it ("dot"), or as the authors' code has it for
        classification ("released") and regression ("released_regression").
    loss_weights
        Of the reconstruction, contrastive and distance losses.
    as_released
        As in the authors' code, the head has three layers and a normalised output, squared errors
        are summed over columns, and the decoder rebuilds the noisy view.
    scaling
        "standard", "common", "minmax" or "none"; see the guide.
    epochs, batch_size, learning_rate
        AdamW's schedule.
    device
        "cpu" or "cuda".
    use_columns
        Columns to use as they are, though they look like identifiers or clocks.
    random_state
        Fixes the result.
    """

    version = 3  # of its results

    def __init__(
        self,
        *,
        d_embedding: int = 64,
        d_projection: int | None = 16,
        dropout: float = 0.1,
        noise: float = 0.1,
        noise_share: float = 0.3,
        temperature: float = 0.1,
        form: Form = "dot",
        loss_weights: tuple[float, float, float] = (1.0, 1.0, 1.0),
        as_released: bool = False,
        scaling: Scaling = "standard",
        epochs: int = 15,
        batch_size: int = 256,
        learning_rate: float = 0.01,
        device: str = "cpu",
        use_columns: Sequence[Any] = (),
        random_state: RandomState = None,
    ) -> None:
        self.d_embedding = d_embedding
        self.d_projection = d_projection
        self.dropout = dropout
        self.noise = noise
        self.noise_share = noise_share
        self.temperature = temperature
        self.form = form
        self.loss_weights = loss_weights
        self.as_released = as_released
        self.scaling = scaling
        self.epochs = epochs
        self.batch_size = batch_size
        self.learning_rate = learning_rate
        self.device = device
        self.use_columns = use_columns
        self.random_state = random_state

    def fit(self, X: Table, y: object = None) -> Self:
        """Train the encoder. `y` is ignored."""
        check_option("form", self.form, get_args(Form))
        check_share("dropout", self.dropout, zero=True)
        check_count("d_embedding", self.d_embedding)
        check_count("epochs", self.epochs, 0)
        check_count("batch_size", self.batch_size)
        matrix = self._fit_table(X, TableEncoder(self.scaling, use_columns=self.use_columns))
        with seeded(draw_seed(self.random_state), self.device):
            network = ContrastiveAutoencoder(
                matrix.shape[1],
                d_embedding=self.d_embedding,
                d_projection=self.d_projection,
                dropout=self.dropout,
                noise=self.noise,
                noise_share=self.noise_share,
                temperature=self.temperature,
                form=self.form,
                loss_weights=self.loss_weights,
                as_released=self.as_released,
            ).to(self.device)
            train(
                network,
                torch.from_numpy(matrix).to(self.device),
                steps=self.epochs * steps_per_epoch(len(matrix), self.batch_size),
                batch_size=self.batch_size,
                learning_rate=self.learning_rate,
                weight_decay=0.01,
                decoupled=True,
            )
        self.network_ = network.cpu()
        self._n_features_out = self.d_embedding
        return self

    def transform(self, X: Table) -> np.ndarray:
        """Each row's embedding."""
        matrix = self._matrix(X)
        return apply(self.network_.encoder, "forward", matrix, self.device)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.transformer_tags.preserves_dtype = ["float64"]
        return tags
