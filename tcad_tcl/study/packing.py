"""What a figure needs (coordinates, counts), kept short enough for one cell of a result file."""

import numpy as np
from sklearn.manifold import TSNE


def pack(values: np.ndarray) -> str:
    return "[" + " ".join(f"{value:.4g}" for value in np.ravel(values)) + "]"


def unpack(cell: str) -> np.ndarray:
    return np.array(cell[1:-1].split(), dtype=float)


def tsne(rows: np.ndarray, seed: int) -> dict[str, str]:
    perplexity = min(30, (len(rows) - 1) / 3)
    x, y = TSNE(perplexity=perplexity, max_iter=500, random_state=seed).fit_transform(rows).T
    return {"tsne_x": pack(x.round(1)), "tsne_y": pack(y.round(1))}
