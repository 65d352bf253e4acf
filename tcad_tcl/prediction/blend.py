"""What TCLClassifier and TCLRegressor share: three kinds of model, weighted on held-out rows."""

from collections.abc import Sequence
from itertools import product
from typing import Any, Self

import numpy as np
from scipy.optimize import minimize
from scipy.special import softmax
from sklearn.model_selection import KFold
from sklearn.preprocessing import TargetEncoder

from ..core.limits import check_count, check_option
from ..core.progress import track
from ..core.reference import Reference, representative_rows
from ..core.runtime import resolve_device
from ..core.sampling import RandomState, draw_seed
from ..core.table import Table, TableEncoder, TableEstimator, distinct_rows
from .fine_tuned import FineTuned
from .kernel import Kernel
from .problem import Problem
from .trees import KINDS, SMALL_TABLE, Trees
from .trust import Coverage, shuffled_changes

MEMBERS = (*KINDS, "kernel", "network")
MIN_ROWS = 5
MAX_HELD_OUT = 20_000
MAX_DRIFT = 0.15  # what one deviation past its range gives, in a column with a share of 2%
MIN_WEIGHT, MIN_REFIT_WEIGHT = 0.05, 0.25


def held_out_sets(matrix: np.ndarray, y: np.ndarray, rng: np.random.Generator) -> list[np.ndarray]:
    """Disjoint masks, each spread evenly over the target. Copies of a row stay together."""
    first, identity = distinct_rows(np.column_stack([matrix, y.astype(np.float32)]))
    if len(first) < 10 * MIN_ROWS:  # too few to spare whole ones
        first = identity = np.arange(len(y))
    place = np.lexsort([rng.random(len(first)), y[first]]).argsort()[identity]
    if len(first) < SMALL_TABLE:  # one set would be too noisy
        return [place % 5 == fold for fold in range(1, 5)]
    return [place % max(10, len(first) // MAX_HELD_OUT) == 1]


def best_weights(outputs: np.ndarray, y: np.ndarray) -> np.ndarray:
    """The mix of (members, rows, d_out) with the least loss, drawn towards equal on few rows."""
    is_regression = outputs.shape[2] == 1
    truth = outputs[:, np.arange(len(y)), 0 if is_regression else y]

    def objective(logits: np.ndarray) -> float:
        mixed = softmax(logits) @ truth
        if is_regression:  # the Gaussian log-likelihood, so that the prior weighs the same
            return (len(y) * np.log(np.mean((mixed - y) ** 2) + 1e-12) + logits @ logits) / 2
        return -np.log(mixed + 1e-12).sum() + logits @ logits / 2

    weights = softmax(minimize(objective, np.zeros(len(outputs))).x)
    weights[weights < MIN_WEIGHT] = 0
    return weights / weights.sum()


class Blend(TableEstimator):
    version = 4  # of its results

    def __init__(
        self,
        *,
        members: Sequence[str] | None = None,
        pretrain: bool = True,
        epochs: int = 20,
        device: str = "cpu",
        use_columns: Sequence[Any] = (),
        random_state: RandomState = None,
    ) -> None:
        self.members = members
        self.pretrain = pretrain
        self.epochs = epochs
        self.device = device
        self.use_columns = use_columns
        self.random_state = random_state

    def ood_score(self, X: Table) -> np.ndarray:
        """How unlike the training rows each row is. About 95% of those score 1 or less."""
        self._matrix(X)
        return self._reference.match(self._novelty_encoder.transform(X)).scores

    def doubtful(self, X: Table) -> np.ndarray:
        """True where a prediction should not be trusted.

        The model is unsure, or the row lies outside the training data in columns that it leans on.
        """
        drift = self._coverage.drift(X, self._matrix(X), limit=1)  # so that an idle column is safe
        return (drift > MAX_DRIFT) | self._is_unsure(X)

    def fit(self, X: Table, y: Any) -> Self:
        """Learn to predict `y`."""
        self._check_settings()
        matrix = self._fit_table(X, TableEncoder(use_columns=self.use_columns))
        check_count("The number of training rows", len(matrix), MIN_ROWS)
        y, d_out = self._encode_target(y, len(matrix))
        rng = np.random.default_rng(seed := draw_seed(self.random_state))

        self._novelty_encoder = TableEncoder(for_detection=True, use_columns=self.use_columns).fit(
            X
        )
        self._reference = Reference(representative_rows(self._novelty_encoder.transform(X), rng))
        masks = held_out_sets(matrix, y, rng)
        self._target_encoder = TargetEncoder(
            target_type={1: "continuous", 2: "binary"}.get(d_out, "multiclass"),
            cv=KFold(5, shuffle=True, random_state=seed),
        )
        problem = Problem(self._widened(X, matrix, y), y, d_out, seed)
        self._models = self._fit_members(problem, masks, rng)
        held_out = np.concatenate([np.flatnonzero(mask) for mask in masks])
        outputs = self._held_out_outputs(problem, masks)
        weights = best_weights(outputs, y[held_out])
        self.weights_ = dict(zip(self._models, weights.tolist(), strict=True))
        reliance = self._reliance(problem, matrix.shape[1], rng)
        self._coverage = Coverage(self.encoder_, matrix, reliance)
        self._learn_errors(matrix[held_out], np.tensordot(weights, outputs, 1), y[held_out], rng)
        if len(masks) == 1:  # then no model has yet learned from the held-out rows
            self._add_trees_on_all_rows(problem)
        return self

    def _encode_target(self, y: Any, n_rows: int) -> tuple[np.ndarray, int]:
        """The target as the members take it, and their number of outputs."""
        raise NotImplementedError

    def _is_unsure(self, X: Table) -> np.ndarray:
        raise NotImplementedError

    def _learn_errors(
        self, matrix: np.ndarray, output: np.ndarray, y: np.ndarray, rng: np.random.Generator
    ) -> None:
        """From held-out rows. A classifier need not, since its probabilities say it all."""

    def _check_settings(self) -> None:
        if self.members is not None:
            check_count("the number of members", len(self.members))
            for member in self.members:
                check_option("Each member", member, MEMBERS)
        check_count("epochs", self.epochs)
        resolve_device(self.device)

    def _fit_members(
        self, problem: Problem, masks: list[np.ndarray], rng: np.random.Generator
    ) -> dict[str, list[Any]]:
        """A model of each member for each held-out set."""
        members = self.members or (*KINDS, "kernel" if len(problem.y) < SMALL_TABLE else "network")
        models: dict[str, list[Any]] = {member: [] for member in members}
        for member, (fold, mask) in track(list(product(models, enumerate(masks))), "Fitting"):
            seed, parts = int(rng.integers(2**31)), (np.flatnonzero(~mask), np.flatnonzero(mask))
            if member in KINDS:
                model: Any = Trees(member, seed)
            elif member == "network":
                model = FineTuned(seed, self.epochs, self.pretrain, self.device)
            else:
                if models.get("trees"):
                    trees = models["trees"][fold]
                else:
                    trees = Trees("trees", int(rng.integers(2**31))).fit(problem, *parts)
                model = Kernel(seed, trees.booster.feature_importance("gain"))
            models[member].append(model.fit(problem, *parts))
        return models

    def _held_out_outputs(self, problem: Problem, masks: list[np.ndarray]) -> np.ndarray:
        held_out = [problem.matrix[mask] for mask in masks]
        outputs = [
            np.vstack([model.output(rows) for model, rows in zip(fits, held_out, strict=True)])
            for fits in self._models.values()
        ]
        return np.array(outputs)

    def _reliance(self, problem: Problem, width: int, rng: np.random.Generator) -> np.ndarray:
        """How much the first member leans on each of the encoder's `width` columns."""
        model = next(iter(self._models.values()))[0]
        changes = shuffled_changes(model.output, problem.matrix, rng)
        # What `_widened` added is credited to the large categories' columns, in equal parts.
        is_large = self.encoder_.in_large_category
        return changes[:width] + is_large * changes[width:].sum() / max(is_large.sum(), 1)

    def _add_trees_on_all_rows(self, problem: Problem) -> None:
        for kind in KINDS:
            if self.weights_.get(kind, 0) >= MIN_REFIT_WEIGHT:
                best = self._models[kind][0].booster.best_iteration
                n_rounds = int(1.1 * best) + 1  # a tenth more rows bear a tenth more trees
                self._models[kind].append(Trees(kind, problem.seed).fit_all(problem, n_rounds))

    def _widened(self, X: Table, matrix: np.ndarray, y: np.ndarray | None = None) -> np.ndarray:
        """Add each large category's mean target, cross-fitted in training, and its rarity."""
        if not (columns := self.encoder_.large_category_codes(X)):
            return matrix
        codes, encoder = np.column_stack(columns), self._target_encoder
        means = encoder.transform(codes) if y is None else encoder.fit_transform(codes, y)
        ranks = np.where(codes < 0, [len(levels) for levels in encoder.categories_], codes)
        return np.hstack([matrix, means, np.log1p(ranks) / 4], dtype=np.float32)

    def _output(self, X: Table) -> np.ndarray:
        matrix = self._widened(X, self._matrix(X))
        outputs = [
            weight * np.mean([model.output(matrix) for model in self._models[member]], axis=0)
            for member, weight in self.weights_.items()
            if weight
        ]
        return np.sum(outputs, axis=0)
