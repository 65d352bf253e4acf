"""The one protocol in which test labels reach a detector: as answers on a few rows."""

from typing import Any

import numpy as np
from sklearn.base import clone

from ...core.table import TableEncoder
from ...detection.adaptive import AdaptiveDetector
from ..cells import Row, versioned
from ..data import Dataset
from ..metrics import detection_metrics
from ..splits import Split, batches, take


def _supervised(classifier: Any, parts: Split, asked: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """From the training rows as normal, and the answers. Without an anomaly it knows nothing."""
    if not labels.any():
        return np.zeros(len(parts.y))
    encoder = TableEncoder(for_detection=True).fit(parts.train)
    train, batch = encoder.transform(parts.train), encoder.transform(parts.test)
    X, y = np.vstack([train, batch[asked]]), np.append(np.zeros(len(train)), labels)
    # The normal answers together count as much as the training rows, and so do the anomalies.
    kinds = np.append(np.full(len(train), 2), labels)
    weights = len(train) / np.bincount(kinds)[kinds]
    return clone(classifier).fit(X, y, sample_weight=weights).predict_proba(batch)[:, 1]


@versioned(1)
def answered(
    dataset: Dataset,
    seed: int,
    learner: Any,
    *,
    n_rounds: int,
    n_questions: int = 10,
    at_random: bool = False,
    n_wrong: int = 0,
    **options: Any,
) -> list[Row]:
    """After each round of answers, the accuracy on the rows that were not asked about.

    `learner` is a detector that can `ask`; or a classifier, which is given the answers to the
    questions of an `AdaptiveDetector`. `n_wrong` answers of each round are flipped.
    """
    ((_, parts),) = batches(dataset, seed, **options)
    can_ask, rng = hasattr(learner, "ask"), np.random.default_rng(seed)
    detector = clone(learner) if can_ask else AdaptiveDetector(random_state=seed)
    detector.fit(parts.train).adapt(parts.test)
    asked, labels, rows = np.empty(0, dtype=int), np.empty(0, dtype=int), []
    for number in range(n_rounds + 1):
        if number:
            left = rng.permutation(np.setdiff1d(np.arange(len(parts.y)), asked))
            chosen = left[:n_questions] if at_random else detector.ask(parts.test, n_questions)
            answers = parts.y[chosen] ^ (rng.permutation(len(chosen)) < n_wrong)
            detector.tell(take(parts.test, chosen), answers)
            asked, labels = np.append(asked, chosen), np.append(labels, answers)
        if can_ask:
            scores = detector.decision_function(parts.test)
        else:
            scores = _supervised(learner, parts, asked, labels)
        y, scores = np.delete(parts.y, asked), np.delete(scores, asked)
        graded = (
            detection_metrics(y, scores) if y.any() else {}
        )  # every anomaly may have been asked
        rows.append({"n_answers": number * n_questions, "n_anomalies_left": int(y.sum())} | graded)
    return rows
