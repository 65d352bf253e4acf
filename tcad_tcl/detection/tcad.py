"""TCAD: a masked autoencoder that goes on learning from the unlabelled rows it is to score."""

import copy
from collections.abc import Iterator, Sequence
from typing import Any, Literal, Self, get_args

import numpy as np
import torch
from torch import Tensor

from ..core.limits import check_count, check_option, check_share
from ..core.runtime import seeded
from ..core.sampling import RandomState, at_most
from ..core.table import Scaling, Table
from ..core.training import Network, apply, in_chunks, train
from .co_teaching import filter_pseudo_labels
from .masked_autoencoder import DualTaskAutoencoder
from .mcm import MCM
from .test_time import Push, Update, nearest_embeddings, select_confident, trust_in_adapting

MIN_BATCH_ROWS = 20
MAX_BATCH_ROWS = 20_000  # a larger batch is adapted to through a sample
MAX_POOL_ROWS = 20_000
# The printed equations. What the paper leaves open is as the development sets chose it.
LITERAL: dict[str, Any] = {
    "push": "negated",
    "push_weight": 1.0,
    "replay": False,
    "averaging": "none",
    "steps_per_round": 1,
    "adaptation_rate": 0.00001,
}
Averaging = Literal["weighted", "all", "none"]


class TCAD(MCM):
    """Test-time contrastive anomaly detection.

    `fit` is the paper's dual-task training and `adapt` its test-time stage. The defaults depart
    from the printed equations where the method page says so; `TCAD.literal()` follows them.
    Parameters not listed here are those of `MCM`.

    Parameters
    ----------
    auxiliary
        Whether to train the auxiliary task.
    n_neighbors
        k in equation 2.
    selection_rate
        The share of the batch given a pseudo-label in each round.
    adaptation_weight, contrastive_weight
        The weights of equations 1 and 2; the second is δ.
    push, push_weight
        The loss on pseudo-anomalies: minus its logarithm ("log") or minus itself ("negated"),
        times this weight.
    replay
        Each round also trains on as many known normal rows as it has pseudo-normal ones.
    averaging
        The score is a geometric mean of a row's errors. "weighted" takes the later half of the
        rounds as far as the batch has shifted, and the trained network for the rest. "all" takes
        that network and every round alike, and "none" the last round alone.
    score_both_tasks
        Add the auxiliary loss to the reconstruction error, in scoring and in selecting.
    unlabelled_share
        The rounds stop when this share of the batch is left; the paper goes on to 0.
    forget_rate
        The share of pseudo-labels that co-teaching drops; 0 turns it off.
    steps_per_round, adaptation_rate
        Adam's steps in each round, and its learning rate. With no steps, it does not adapt.
    """

    version = 3  # of its results
    used_after_fit = (  # so estimators that differ only in these can share a fit
        "n_neighbors",
        "selection_rate",
        "adaptation_weight",
        "contrastive_weight",
        "push",
        "push_weight",
        "replay",
        "averaging",
        "score_both_tasks",
        "unlabelled_share",
        "forget_rate",
        "steps_per_round",
        "adaptation_rate",
    )
    _training_rows: np.ndarray

    def __init__(
        self,
        *,
        n_masks: int = 4,
        d_hidden: int = 64,
        d_embedding: int = 32,
        diversity_weight: float = 5.0,
        auxiliary: bool = True,
        scaling: Scaling = "standard",
        epochs: int = 200,
        batch_size: int = 512,
        learning_rate: float = 0.01,
        n_neighbors: int = 3,
        selection_rate: float = 0.1,
        adaptation_weight: float = 1.0,
        contrastive_weight: float = 1.0,
        push: Push = "log",
        push_weight: float = 0.003,
        replay: bool = True,
        averaging: Averaging = "weighted",
        score_both_tasks: bool = False,
        unlabelled_share: float = 0.0,
        forget_rate: float = 0.0,
        steps_per_round: int = 20,
        adaptation_rate: float = 0.003,
        false_alarm_rate: float = 0.05,
        contamination: float | None = None,
        calibration_share: float = 0.2,
        device: str = "cpu",
        use_columns: Sequence[Any] = (),
        random_state: RandomState = None,
    ) -> None:
        super().__init__(
            n_masks=n_masks,
            d_hidden=d_hidden,
            d_embedding=d_embedding,
            diversity_weight=diversity_weight,
            scaling=scaling,
            epochs=epochs,
            batch_size=batch_size,
            learning_rate=learning_rate,
            false_alarm_rate=false_alarm_rate,
            contamination=contamination,
            calibration_share=calibration_share,
            device=device,
            use_columns=use_columns,
            random_state=random_state,
        )
        self.auxiliary = auxiliary
        self.n_neighbors = n_neighbors
        self.selection_rate = selection_rate
        self.adaptation_weight = adaptation_weight
        self.contrastive_weight = contrastive_weight
        self.push = push
        self.push_weight = push_weight
        self.replay = replay
        self.averaging = averaging
        self.score_both_tasks = score_both_tasks
        self.unlabelled_share = unlabelled_share
        self.forget_rate = forget_rate
        self.steps_per_round = steps_per_round
        self.adaptation_rate = adaptation_rate

    @classmethod
    def literal(cls, **settings: Any) -> Self:
        """TCAD with equations 1 and 2 as printed, on the gentle schedule that suits them best."""
        return cls(**LITERAL | settings)

    def fit(self, X: Table, y: object = None) -> Self:
        """Learn from normal rows. Those that `y` marks with 1 are anomalies, and are left out."""
        self._trained = super().fit(X, y).network_
        return self

    def adapt(self, X: Table) -> Self:
        """Learn from an unlabelled batch, in place of any earlier one.

        A batch of fewer than 20 rows changes nothing.
        """
        for _ in self.adapt_rounds(X):
            pass
        return self

    def adapt_rounds(self, X: Table) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """`adapt`, pausing after each round to give its pseudo-normal and -abnormal positions."""
        matrix = self._matrix(X)
        self._check_settings()
        if len(matrix) < MIN_BATCH_ROWS:
            return
        rng = np.random.default_rng(self._seed)
        # Shuffled, so that tied scores do not favour a row for its position.
        positions = rng.permutation(len(matrix))[:MAX_BATCH_ROWS]
        rows = torch.from_numpy(matrix[positions]).to(self.device)
        remaining = torch.arange(len(rows), device=self.device)
        n_selected = max(2, int(self.selection_rate * len(rows)))
        pool = self._training_rows  # the known normal rows, whose embeddings are O in equation 2
        self.network_, self._judges = self._trained, {self._trained: 1.0}
        trust = trust_in_adapting(
            self._score(self._calibration_rows), self._score(matrix[positions])
        )
        adapted: list[Network] = []
        while len(remaining) - n_selected >= int(self.unlabelled_share * len(rows)):
            with seeded(int(rng.integers(2**31)), self.device):
                network = copy.deepcopy(self.network_).to(self.device)
                scores = in_chunks(getattr(network, self._score_method()), rows[remaining])
                normal, abnormal = (remaining[i] for i in select_confident(scores, n_selected))
                remaining = remaining[~torch.isin(remaining, torch.cat([normal, abnormal]))]
                if self.forget_rate:
                    normal, abnormal = filter_pseudo_labels(
                        rows, normal, abnormal, self.forget_rate
                    )
                self._update(network, rows[normal], rows[abnormal], pool)
            self.network_ = network.cpu()
            adapted.append(self.network_)
            self._judges = self._weigh(adapted, trust)
            pool = at_most(np.vstack([pool, rows[normal].cpu().numpy()]), MAX_POOL_ROWS, rng)
            yield positions[normal.cpu().numpy()], positions[abnormal.cpu().numpy()]
        self._normal_scores = self._score(self._calibration_rows)
        self._latest_scores = self._score(matrix)

    def embed(self, X: Table) -> np.ndarray:
        """Each row's embedding, in which equation 2 measures distance."""
        matrix = self._matrix(X)
        return apply(self.network_.encoder, "forward", matrix, self.device)

    def _weigh(self, adapted: list[Network], trust: float) -> dict[Network, float]:
        if self.averaging == "none":
            return {adapted[-1]: 1.0}
        if self.averaging == "all":
            return dict.fromkeys([self._trained, *adapted], 1 / (1 + len(adapted)))
        later = adapted[len(adapted) // 2 :]
        weights = dict.fromkeys(later, trust / len(later)) | {self._trained: 1 - trust}
        return {network: weight for network, weight in weights.items() if weight}

    def _update(self, network: Any, normal: Tensor, abnormal: Tensor, known: np.ndarray) -> None:
        pool = torch.from_numpy(known).to(self.device)
        if self.replay:
            normal = torch.cat([normal, pool[torch.randperm(len(pool))[: len(normal)]]])
        x = torch.cat([normal, abnormal])
        update = Update(
            network,
            adaptation_weight=self.adaptation_weight,
            contrastive_weight=self.contrastive_weight,
            push=self.push,
            push_weight=self.push_weight,
        )
        train(
            update,
            x,
            torch.arange(len(x), device=self.device) >= len(normal),
            nearest_embeddings(network, x, pool, self.n_neighbors),
            steps=self.steps_per_round,
            batch_size=self.batch_size,
            learning_rate=self.adaptation_rate,
            weight_decay=1e-5,
        )

    def _check_settings(self) -> None:
        super()._check_settings()
        check_option("push", self.push, get_args(Push))
        check_option("averaging", self.averaging, get_args(Averaging))
        check_count("n_neighbors", self.n_neighbors)
        check_share("selection_rate", self.selection_rate)
        check_share("unlabelled_share", self.unlabelled_share, zero=True)
        check_share("forget_rate", self.forget_rate, zero=True)

    def _hold_out(self, matrix: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        rows = super()._hold_out(matrix, rng)
        self._training_rows = at_most(rows, MAX_POOL_ROWS, rng)
        return rows

    def _network(self, d: int, **sizes: Any) -> DualTaskAutoencoder:
        return DualTaskAutoencoder(d, auxiliary=self.auxiliary, **sizes)

    def _score_method(self) -> str:
        return "both_tasks" if self.score_both_tasks else "score"

    def _chunk_size(self) -> None:
        return None  # λ is computed over the whole batch
