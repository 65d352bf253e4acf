"""Random draws that leave NumPy's global generator alone."""

import numpy as np

RandomState = int | np.random.RandomState | None


def draw_seed(random_state: RandomState) -> int:
    if isinstance(random_state, np.random.RandomState):
        return int(random_state.randint(2**31))
    return int(np.random.default_rng(random_state).integers(2**31))


def at_most(rows: np.ndarray, limit: int, rng: np.random.Generator) -> np.ndarray:
    """The rows, or a random sample of them in their order if there are too many."""
    if len(rows) <= limit:
        return rows
    return rows[np.sort(rng.choice(len(rows), limit, replace=False))]
