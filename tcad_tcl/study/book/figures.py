"""One theme, one colour a method, and the kinds of plot that several chapters use."""

import math
from collections.abc import Sequence
from typing import Any

import matplotlib as mpl
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ..packing import unpack
from ..predictors import OURS

# Okabe and Ito's palette, which colour-blind readers can tell apart.
BLUE, SKY, GREEN, ORANGE, RED, PINK = "#0072B2 #56B4E9 #009E73 #E69F00 #D55E00 #CC79A7".split()
GREY, BLACK = "#8C8C8C", "#222222"
COLOURS = {
    **dict.fromkeys(["AdaptiveDetector", OURS], GREEN),
    **dict.fromkeys(["TCAD", "TCL"], BLUE),
    **dict.fromkeys(["KNN", "CatBoost"], ORANGE),
    **dict.fromkeys(["Pooled forest", "LightGBM"], PINK),
    **dict.fromkeys(["ECOD", "XGBoost"], SKY),
    "TCAD (literal)": RED,
}
THEME: Any = {
    "font.size": 9,
    "axes.titlesize": 9.5,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.axisbelow": True,
    "grid.color": "#E8E8E8",
    "legend.frameon": False,
    "lines.markersize": 4.5,
    "text.parse_math": False,  # a column's name is never TeX
}
WIDTH = 7.6


def colour(method: str) -> str:
    return COLOURS.get(method, GREY)


def label(method: str) -> str:
    return f"{method} (ours)" if method in ("AdaptiveDetector", OURS) else method


def panels(n: int, height: float, per_row: int = 4, **shared: Any) -> tuple[Figure, list[Axes]]:
    """A figure of `n` panels, each row `height` inches high."""
    mpl.rcParams.update(THEME)
    n_rows = math.ceil(n / per_row)
    figure = Figure(figsize=(WIDTH, height * n_rows + 0.4), layout="constrained")
    axes = list(figure.subplots(n_rows, min(n, per_row), squeeze=False, **shared).flat)
    for unused in axes[n:]:
        unused.remove()
    return figure, axes[:n]


def legend(figure: Figure, axes: Axes) -> None:
    figure.legend(*axes.get_legend_handles_labels(), loc="outside upper center", ncols=4)


def name_rows(axes: Axes, names: Sequence[str] | pd.Index) -> None:
    axes.set_yticks(range(len(names)), [label(name) for name in names])
    axes.set_ylim(len(names) - 0.4, -0.6)


def boxes(axes: Axes, table: pd.DataFrame) -> None:
    """A box over the rows for each column, with a triangle at the mean."""
    for position, method in enumerate(table):
        values = table[method].dropna()
        axes.boxplot(
            values,
            positions=[position],
            widths=0.62,
            orientation="horizontal",
            patch_artist=True,
            boxprops={"facecolor": (colour(method), 0.55), "linewidth": 0.6},
            medianprops={"color": BLACK},
            flierprops={"markersize": 2.5},
            manage_ticks=False,
        )
        axes.plot(table[method].mean(skipna=False), position, "^", color=BLACK)
    name_rows(axes, table.columns)


def dots(axes: Axes, means: pd.Series, spreads: pd.Series | None = None) -> None:
    for position, (method, mean) in enumerate(means.items()):
        spread = None if spreads is None else np.nan_to_num(spreads[method])
        axes.errorbar(mean, position, xerr=spread, fmt="o", color=colour(method), markersize=6)
    name_rows(axes, means.index)


def reported_marks(axes: Axes, printed: pd.Series, order: pd.Index) -> None:
    style: Any = {"color": BLACK, "markersize": 5, "label": "reported in the paper"}
    axes.plot(printed.reindex(order), range(len(order)), "x", **style)


def lines(axes: Axes, table: pd.DataFrame) -> None:
    """A line for each column, over the index."""
    for method, marker in zip(table, "os^Dv<>p", strict=False):
        axes.plot(
            table.index, table[method], marker=marker, color=colour(method), label=label(method)
        )


def tsne_panels(rows: pd.DataFrame, names: tuple[str, str], per_row: int) -> Figure:
    """Each row's stored t-SNE coordinates: the training rows first, then the others."""
    figure, axes = panels(len(rows), 1.55, per_row)
    for panel, row in zip(axes, rows.itertuples(), strict=True):
        sides = np.split(
            np.array([unpack(row.tsne_x), unpack(row.tsne_y)]), [int(row.n_train_shown)], 1
        )
        for (x, y), name, shade in zip(sides, names, (BLUE, ORANGE), strict=True):
            panel.scatter(x, y, s=4, color=shade, linewidths=0, label=name)
        panel.set(title=row.dataset, xticks=[], yticks=[])
    figure.supxlabel("t-SNE 1", fontsize=9)
    figure.supylabel("t-SNE 2", fontsize=9)
    figure.legend(
        *axes[0].get_legend_handles_labels(), loc="outside upper center", ncols=2, markerscale=3
    )
    return figure
