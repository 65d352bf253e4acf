"""Finds the large groups of novel rows in a batch, which may be new kinds of normal."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse.csgraph import connected_components
from sklearn.metrics.pairwise import euclidean_distances

from ..core.sampling import at_most

# The values were chosen on the development sets; the comments say what each one guards.
MIN_CORE_ROWS = 8  # more than a row's five neighbours, so that a core can stand by itself
MIN_CORE_SHARE = 0.05  # a smaller cluster is likelier to be one kind of anomaly
# Neighbourhoods, as shares of the rows searched: too wide for a cluster of anomalies to fill.
POOLED_REACH, OWN_REACH = 0.12, 0.15
COMMON_SHARE = 0.4  # anomalies seldom lie among the densest two fifths of all rows
MIN_SEPARATION = 2.0  # nearer than twice its own radius, a cloud is the known rows' edge
MAX_LOOSENESS = 1.3  # scattered anomalies are looser than the known rows
SCATTERED = 3.0  # where most of a batch is garbage, its densest part is this much looser, or more
MAX_SPREAD = 20  # times training's, in most columns; compressing would make such garbage look tight
CORE_SHARE = 0.6  # only a cloud's inner rows are kept, since anomalies lie at its edge
FRINGE_REACH = 0.03  # a fringe is thin, so its neighbourhoods are small
FRINGE_SEPARATION = 1.15  # without shift, a row is about as near to the known rows as to the batch
FRINGE_MAX_NOVELTY = 3.0  # a farther row is not mildly novel
MIN_FRINGE_SHARE = 0.12  # well above the 5% of rows that are novel without any shift
MIN_TILT = 0.08  # a huge batch makes any move significant; a smaller one adds few alarms
FENCE = 1.5  # the novelty up to which a row can still be ordinary


@dataclass(frozen=True)
class Group:
    """A new pattern in a batch. Its rows are flagged until it is `accepted`.

    `rows` are positions in the batch that it came from, which is number `batch`, from 0.
    `columns` maps the columns that set it apart to their share of its novelty.
    """

    id: int
    batch: int
    rows: np.ndarray
    columns: dict[object, float]
    accepted: bool = False

    @property
    def size(self) -> int:
        return len(self.rows)


@dataclass(frozen=True, eq=False)
class Core:
    """Rows that stand for a group. Only `dense` ones become known rows, once accepted."""

    rows: np.ndarray
    dense: bool


def _radius(distances: np.ndarray, share: float, n_zeros: int = 0) -> np.ndarray:
    """Each row's mean distance to the nearest `share` of the columns, not counting itself."""
    k = min(max(3, int(share * distances.shape[1])), distances.shape[1])
    return np.partition(distances, k - 1, axis=1)[:, :k].sum(axis=1) / (k - n_zeros)


def looseness(own: np.ndarray, grouped: np.ndarray) -> float:
    """How much higher the upper quartile of some groups' distances is than the training rows'."""
    if len(grouped) < MIN_CORE_ROWS:
        return 1.0
    return max(1.0, np.quantile(grouped, 0.75) / max(np.quantile(own, 0.75), 0.1))


def is_garbage(rows: np.ndarray) -> bool:
    """Whether some standardised rows are spread far too widely to be one kind of thing."""
    low, high = np.quantile(rows, [0.25, 0.75], axis=0)
    return bool(np.median(high - low) > MAX_SPREAD)


def find_drift(novelty: np.ndarray, expected: np.ndarray) -> list[Core]:
    """If the batch's ordinary rows have moved as a whole, their mildly novel edge is a group.

    Clear anomalies, however many, are past the fence and tilt nothing.
    """
    ordinary, expected = novelty[novelty < FENCE], expected[expected < FENCE]
    edge = np.flatnonzero((novelty > 1) & (novelty < FENCE))
    if len(edge) < MIN_CORE_ROWS:
        return []
    tilt = np.mean(ordinary > np.median(expected)) - np.mean(expected > np.median(expected))
    by_chance = 3 * np.sqrt(0.25 / len(ordinary) + 0.25 / len(expected))
    return [Core(edge, dense=False)] if tilt > max(MIN_TILT, by_chance) else []


def find_cores(
    known: np.ndarray,
    batch: np.ndarray,
    novelty: np.ndarray,
    rng: np.random.Generator,
) -> list[Core]:
    """The positions of each new group's most typical rows, largest group first.

    A novel row qualifies in one of two ways. It is *common* if it lies in one of the densest parts
    of known and batch rows pooled. It is *distinct* if it lies in a cloud of batch rows that is
    well apart from the known rows and about as compact. Failing both, many mildly novel rows that
    are closer to each other than to the known rows are a *fringe*. Scattered anomalies are none.
    """
    novel = novelty > 1
    least = max(MIN_CORE_ROWS, MIN_CORE_SHARE * len(batch))
    if novel.sum() < least:
        return []
    centre = np.median(batch, axis=0)
    known = (at_most(known, len(batch), rng) - centre).astype(np.float32)
    batch = (batch - centre).astype(np.float32)
    within, across = euclidean_distances(batch), euclidean_distances(batch, known)

    pooled = _radius(np.hstack([within, across]), POOLED_REACH)
    common = novel & (pooled <= np.quantile(pooled, COMMON_SHARE))

    radius = _radius(within, OWN_REACH)
    among_known, gap = euclidean_distances(known[:500], known), _radius(across, OWN_REACH)
    usual_radius = np.median(_radius(among_known, OWN_REACH))
    distinct = novel & (radius <= MAX_LOOSENESS * usual_radius) & (gap > MIN_SEPARATION * radius)
    if distinct.any():
        distinct &= radius <= np.quantile(radius[distinct], CORE_SHARE)

    core = np.flatnonzero(common | distinct)
    # Categories break a cloud into pieces. Far from the known rows, a usual step joins them.
    step = np.minimum(gap[core] / MIN_SEPARATION, np.median(among_known))
    reach = np.maximum(np.maximum(radius[core], usual_radius), step)
    linked = within[np.ix_(core, core)] <= np.minimum.outer(reach, reach)
    n_parts, part = connected_components(linked, directed=False)
    parts = sorted((core[part == number] for number in range(n_parts)), key=len, reverse=True)
    loosest = SCATTERED * usual_radius or np.inf
    parts = [rows for rows in parts if len(rows) >= least and np.median(radius[rows]) <= loosest]
    if cores := [Core(rows, dense=True) for rows in parts]:
        return cores

    fringe = novel & (novelty < FRINGE_MAX_NOVELTY)
    fringe &= _radius(across, FRINGE_REACH) > FRINGE_SEPARATION * _radius(within, FRINGE_REACH, 1)
    is_large = fringe.sum() >= max(2 * MIN_CORE_ROWS, MIN_FRINGE_SHARE * len(batch))
    return [Core(np.flatnonzero(fringe), dense=False)] if is_large else []
