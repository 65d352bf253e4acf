"""What TCLClassifier and TCLRegressor share: a few kinds of model, weighted on held-out rows."""

from collections.abc import Sequence
from functools import partial
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.model_selection import KFold
from sklearn.preprocessing import TargetEncoder

from ..core.limits import check_count, check_option
from ..core.reference import Reference, representative_rows
from ..core.sampling import RandomState, draw_seed
from ..core.table import Table, TableEncoder, TableEstimator, as_frame
from ..core.threads import by_chunks, side_by_side
from .held_out import MIN_ROWS, HeldOut, best_weights, held_out_sets
from .members import MEMBERS, Workshop, default_members
from .problem import Problem
from .trees import KINDS
from .trust import Coverage, shuffled_changes

MAX_DRIFT = 0.15  # what one deviation past its range gives, in a column with a share of 2%
MIN_REFIT_WEIGHT = 0.25


class Blend(TableEstimator):
    version = 6  # of its results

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
        return self._is_doubtful(X, *self._matrix_and_output(X))

    def report(self, X: Table) -> pd.DataFrame:
        """Each row's prediction, its interval or probabilities, `ood_score` and `doubtful`."""
        matrix, output = self._matrix_and_output(X)
        columns = self._columns(X, matrix, output)
        columns["ood_score"] = self.ood_score(X)
        columns["doubtful"] = self._is_doubtful(X, matrix, output)
        return pd.DataFrame(columns, as_frame(X).index)

    def fit(self, X: Table, y: Any) -> Self:
        """Learn to predict `y`."""
        self._check_settings()
        matrix = self._fit_table(X, TableEncoder(use_columns=self.use_columns))
        check_count("The number of training rows", len(matrix), MIN_ROWS)
        y, d_out = self._encode_target(y, len(matrix))
        rng = np.random.default_rng(seed := draw_seed(self.random_state))

        self._novelty_encoder = TableEncoder(for_detection=True, use_columns=self.use_columns)
        self._novelty_encoder.fit(X)
        self._reference = Reference(representative_rows(self._novelty_encoder.transform(X), rng))
        self._target_encoder = TargetEncoder(
            target_type={1: "continuous", 2: "binary"}.get(d_out, "multiclass"),
            cv=KFold(5, shuffle=True, random_state=seed),
        )
        problem = Problem(self._widened(X, matrix, y), y, d_out, seed)
        self._fit_members(problem, matrix, held_out_sets(matrix, y, rng), rng)
        reliance = self._reliance(problem, matrix.shape[1], rng)
        self._coverage = Coverage(self.encoder_, matrix, reliance)
        return self

    def _encode_target(self, y: Any, n_rows: int) -> tuple[np.ndarray, int]:
        """The target as the members take it, and their number of outputs."""
        raise NotImplementedError

    def _learn_trust(self, problem: Problem, held_out: HeldOut, rng: np.random.Generator) -> None:
        raise NotImplementedError

    def _output(self, widened: np.ndarray) -> np.ndarray:
        """The blend, with its care for rows unlike the training rows."""
        raise NotImplementedError

    def _is_unsure(self, matrix: np.ndarray, output: np.ndarray) -> np.ndarray:
        raise NotImplementedError

    def _columns(self, X: Table, matrix: np.ndarray, output: np.ndarray) -> dict[str, np.ndarray]:
        """The first columns of `report`."""
        raise NotImplementedError

    def _check_settings(self) -> None:
        if self.members is not None:
            check_count("the number of members", len(self.members))
            for member in self.members:
                check_option("Each member", member, MEMBERS)
        check_count("epochs", self.epochs)
        if self.device != "cpu":
            from ..core.runtime import resolve_device  # loads torch

            resolve_device(self.device)

    def _fit_members(
        self,
        problem: Problem,
        matrix: np.ndarray,
        masks: list[np.ndarray],
        rng: np.random.Generator,
    ) -> None:
        members = list(dict.fromkeys(self.members or default_members(problem)))
        network = {"epochs": self.epochs, "pretrain": self.pretrain, "device": self.device}
        workshop = Workshop(problem, network)
        self._models = workshop.fit(members, masks)

        def on_held_out(member: str) -> np.ndarray:
            pairs = zip(self._models[member], masks, strict=True)
            return np.vstack([model.output(problem.matrix[mask]) for model, mask in pairs])

        rows = np.concatenate([np.flatnonzero(mask) for mask in masks])
        jobs = [partial(on_held_out, member) for member in members]
        outputs = np.array(side_by_side(jobs, "Weighing the members"))
        weights = best_weights(outputs, problem.y[rows])
        self.weights_ = dict(zip(members, weights.tolist(), strict=True))
        blended = np.tensordot(weights, outputs, 1)
        self._learn_trust(
            problem, HeldOut(matrix[rows], problem.y[rows], blended, on_held_out("linear")), rng
        )
        if len(masks) == 1:  # then no model has yet learned from the held-out rows
            kinds = [kind for kind in KINDS if self.weights_.get(kind, 0) >= MIN_REFIT_WEIGHT]
            for trees in workshop.on_all_rows(self._models[kind][0] for kind in kinds):
                self._models[trees.kind].append(trees)

    def _reliance(self, problem: Problem, width: int, rng: np.random.Generator) -> np.ndarray:
        """How much the first member leans on each of the encoder's `width` columns."""
        model = self._models[next(iter(self.weights_))][0]
        changes = shuffled_changes(model.output, problem.matrix, rng)
        # What `_widened` added is credited to the large categories' columns, in equal parts.
        is_large = self.encoder_.in_large_category
        return changes[:width] + is_large * changes[width:].sum() / max(is_large.sum(), 1)

    def _widened(self, X: Table, matrix: np.ndarray, y: np.ndarray | None = None) -> np.ndarray:
        """Add each large category's mean target, cross-fitted in training, and its rarity."""
        if not (columns := self.encoder_.large_category_codes(X)):
            return matrix
        codes, encoder = np.column_stack(columns), self._target_encoder
        means = encoder.transform(codes) if y is None else encoder.fit_transform(codes, y)
        ranks = np.where(codes < 0, [len(levels) for levels in encoder.categories_], codes)
        return np.hstack([matrix, means, np.log1p(ranks) / 4], dtype=np.float32)

    def _member(self, name: str, widened: np.ndarray) -> np.ndarray:
        return np.mean([model.output(widened) for model in self._models[name]], axis=0)

    def _blended(self, widened: np.ndarray) -> np.ndarray:
        weighted = [w * self._member(name, widened) for name, w in self.weights_.items() if w]
        return np.sum(weighted, axis=0)

    def _matrix_and_output(self, X: Table) -> tuple[np.ndarray, np.ndarray]:
        matrix = self._matrix(X)
        widened = self._widened(X, matrix)
        (output,) = by_chunks(lambda chunk: [self._output(widened[chunk])], widened, "Predicting")
        return matrix, output

    def _is_doubtful(self, X: Table, matrix: np.ndarray, output: np.ndarray) -> np.ndarray:
        drift = self._coverage.drift(X, matrix, limit=1)  # so that an idle column is safe
        return (drift > MAX_DRIFT) | self._is_unsure(matrix, output)
