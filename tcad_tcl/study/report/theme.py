"""One seaborn theme, and one colour a method."""

from collections.abc import Iterable
from typing import Any

import pandas as pd
import seaborn as sns

# Okabe and Ito's palette, which colour-blind readers can tell apart.
BLUE, SKY, GREEN, ORANGE, RED, PINK = "#0072B2 #56B4E9 #009E73 #E69F00 #D55E00 #CC79A7".split()
GREY, BLACK = "#8C8C8C", "#222222"
OURS = {name: f"{name} (ours)" for name in ("AdaptiveDetector", "TCLClassifier/Regressor")}
COLOURS = {
    **dict.fromkeys([*OURS, *OURS.values()], GREEN),
    **dict.fromkeys(["TCAD", "TCL"], BLUE),
    **dict.fromkeys(["KNN", "CatBoost"], ORANGE),
    **dict.fromkeys(["Pooled forest", "LightGBM"], PINK),
    **dict.fromkeys(["ECOD", "XGBoost"], SKY),
    "TCAD (literal)": RED,
    "reported": BLACK,
}
BOXES: dict[str, Any] = {
    "showmeans": True,
    "meanprops": {"markerfacecolor": BLACK, "markeredgecolor": BLACK},
    "boxprops": {"alpha": 0.7},
    "fliersize": 2,
}
DOTS: dict[str, Any] = {"errorbar": "sd", "linestyle": "none", "markersize": 4}
REPORTED: dict[str, Any] = {"marker": "x", "color": BLACK, "linewidth": 1.2, "label": "reported"}


def use() -> None:
    plain = {
        "axes.spines.top": False,
        "axes.spines.right": False,
        "legend.frameon": False,
        "text.parse_math": False,  # a column's name is never TeX
        "figure.figsize": (6.5, 3),
        "grid.color": "#E8E8E8",
    }
    colours = [BLUE, ORANGE, GREEN, RED, PINK, SKY, GREY]
    sns.set_theme("paper", "whitegrid", colours, font_scale=1.1, rc=plain)


def by_method(methods: Iterable[str]) -> dict[str, Any]:
    """The arguments that give each method its colour in a seaborn plot."""
    return {"hue": "method", "palette": {name: COLOURS.get(name, GREY) for name in methods}}


def drawable(rows: pd.DataFrame) -> pd.DataFrame:
    """The variants with no failed cell, since seaborn would average over what is left of one."""
    labels = list(rows.filter(["method", "variant"]))
    is_whole = (
        rows["status"].eq("ok").groupby([rows[name].to_numpy() for name in labels], dropna=False)
    )
    return rows[is_whole.transform("all")].replace({"method": OURS})


def legend_above(grid: sns.FacetGrid) -> None:
    """Off the data, and without making the figure wider."""
    sns.move_legend(grid, "lower center", bbox_to_anchor=(0.45, 1), ncols=4, title=None)
    grid.figure.tight_layout()
