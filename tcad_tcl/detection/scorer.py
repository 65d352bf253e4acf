"""A row's score before any answers: the weighed evidence, over a floor for clearly far rows."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import expit

from ..core.reference import USUAL_SHARE
from ..core.threads import by_chunks
from .batch import Batch
from .evidence.pool import Pool
from .evidence.weigher import log_odds, shipped_trees
from .novelty import Novelty

# At the second novelty a row scores as high as 95% of the known rows, whatever the trees say. At
# the third it outranks every row that is not far itself.
FLOOR_NOVELTIES, FLOOR_SCORES = (2.0, 3.0, 10.0), (0.0, 1.0, 2.2)
# Where little of the batch is novel, less is needed to stand out. The first two steps then come
# down to these multiples of the batch's upper quartile, or of 1.
STANDING_OUT = (1.0, 1.3, np.inf)
TIE_BREAK = 0.1  # keeps the trees' order among the rows on the floor


@dataclass(frozen=True)
class Scored:
    scores: np.ndarray  # (n,)
    if_held: np.ndarray  # (n,): being far counts for less in a group, so lone anomalies rank first
    signs: np.ndarray  # (n, k): why, for comparing one row with another


def floor_steps(batch_novelty: np.ndarray) -> np.ndarray:
    usual = max(1.0, float(np.quantile(batch_novelty, 0.75)))
    return np.minimum(FLOOR_NOVELTIES, usual * np.array(STANDING_OUT))


def floored(odds: np.ndarray, novelty: np.ndarray, steps: np.ndarray) -> np.ndarray:
    """`odds` are log odds, at 0 for the known rows' 95th percentile."""
    farness = 1 + np.log(np.maximum(novelty / steps[-1], 1))
    learned = 2 * expit(odds) * farness
    floor = np.interp(novelty, steps, FLOOR_SCORES)
    return np.maximum(learned, floor) + TIE_BREAK * np.minimum(learned, floor)


def _weighed(evidence: pd.DataFrame) -> Sequence[np.ndarray]:
    """Each row's log odds, and its signs."""
    signs = evidence.filter(like="_by_batch").to_numpy(copy=True)
    return log_odds(evidence, shipped_trees()), signs


class Scorer:
    """Without a batch, the score is the novelty."""

    def __init__(self, known: Novelty, batch: Batch | None, rng: np.random.Generator) -> None:
        self.known = known
        self._pool: Pool | None = None
        if batch is not None:
            self._pool = Pool(known, batch, rng)
            self._own = _weighed(self._pool.own)
            self._usual_odds = float(np.quantile(self._own[0], USUAL_SHARE))
            self._steps = floor_steps(batch.judged_by(known).scores)

    def judge(self, batch: Batch) -> Scored:
        found, pool = batch.judged_by(self.known), self._pool
        if pool is None:
            return Scored(found.scores, found.scores, np.c_[found.distances, found.worst])

        def weigh(chunk: slice) -> Sequence[np.ndarray]:
            return _weighed(pool.evidence(batch.matrix[chunk], found.take(chunk)))

        is_own = batch is self.known.own
        odds, signs = self._own if is_own else by_chunks(weigh, batch.matrix, "Weighing evidence")
        odds = odds - self._usual_odds
        if_held = floored(odds, found.scores.clip(max=self._steps[1]), self._steps)
        return Scored(floored(odds, found.scores, self._steps), if_held, signs)
