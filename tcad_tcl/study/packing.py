"""What a figure needs (coordinates, counts), kept short enough for one cell of a result file."""

import numpy as np
import pandas as pd
from sklearn.manifold import TSNE


def pack(values: np.ndarray) -> str:
    return "[" + " ".join(f"{value:.4g}" for value in np.ravel(values)) + "]"


def unpack(cell: str) -> np.ndarray:
    return np.array(cell[1:-1].split(), dtype=float)


def tsne(first: np.ndarray, second: np.ndarray, seed: int) -> dict[str, object]:
    """Coordinates for two sets of rows, and how many belong to the first."""
    rows = np.vstack([first, second])
    perplexity = min(30, (len(rows) - 1) / 3)
    x, y = TSNE(perplexity=perplexity, max_iter=500, random_state=seed).fit_transform(rows).T
    return {"tsne_x": pack(x.round(1)), "tsne_y": pack(y.round(1)), "n_train_shown": len(first)}


def tsne_points(rows: pd.DataFrame, sides: tuple[str, str]) -> pd.DataFrame:
    """Each dataset's stored coordinates, one point a row, with the name of its side."""
    frames = []
    for row in rows.dropna(subset="tsne_x").drop_duplicates("dataset").itertuples():
        x, y = unpack(row.tsne_x), unpack(row.tsne_y)
        side = np.where(np.arange(len(x)) < row.n_train_shown, *sides)
        frames.append(pd.DataFrame({"dataset": row.dataset, "x": x, "y": y, "rows": side}))
    return pd.concat(frames)
