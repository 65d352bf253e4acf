"""Compares priors for learning from answers, on some design tables under the cluster split."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score

from tcad_tcl.core.table import TableEncoder
from tcad_tcl.detection.answers import Answers
from tcad_tcl.detection.batch import Batch
from tcad_tcl.detection.belief import Belief, Prior
from tcad_tcl.detection.novelty import Novelty
from tcad_tcl.detection.scorer import Scorer
from tcad_tcl.study import data
from tcad_tcl.study.splits import Split, split

from .tasks import MAX_TRAIN, TABLES

N_QUESTIONS, N_ROWS = 10, 600
PRIORS = {
    "in use": Prior(),
    "more trust in the score": Prior(slope=0.9),
    "less trust in the score": Prior(slope=0.35),
    "no spread by signs": Prior(like_signs=0),
    "no spread by values": Prior(like_values=0),
    "more trust in answers": Prior(noise=0.2),
}


def graded(parts: Split) -> Iterator[tuple[str, int, float]]:
    """AUC-ROC on the other rows after one round, for each prior and number of wrong answers."""
    encoder, rng = TableEncoder(for_detection=True).fit(parts.train), np.random.default_rng(0)
    batch = Batch(encoder.transform(parts.test))
    scorer = Scorer(Novelty(encoder.transform(parts.train)), batch, rng)
    nothing = Answers(Batch(batch.matrix[:0]), np.empty(0, dtype=int))
    for name, prior in PRIORS.items():
        belief = Belief(scorer, batch, nothing, rng, prior)
        asked = belief.questions(batch, np.arange(len(parts.y)), N_QUESTIONS)
        for n_wrong in (0, 1):
            labels = parts.y[asked] ^ (np.arange(N_QUESTIONS)[::-1] < n_wrong)
            answers = nothing.extended(batch.matrix[asked], labels)
            scores = Belief(scorer, batch, answers, rng, prior).judge(batch)
            yield name, n_wrong, roc_auc_score(np.delete(parts.y, asked), np.delete(scores, asked))


def compared() -> pd.DataFrame:
    rows = []
    for name in dict.fromkeys([*data.DEVELOPMENT, *TABLES[::3]]):
        parts = split(data.load(name), 0).head(MAX_TRAIN, N_ROWS)
        if parts.y.sum() > N_QUESTIONS:
            rows += graded(parts)
    table = pd.DataFrame(rows, columns=["prior", "n_wrong", "auc_roc"])
    groups = table.groupby(["prior", "n_wrong"], sort=False, as_index=False)
    return groups.agg(auc_roc=("auc_roc", "mean"), n_tables=("auc_roc", "size"))
