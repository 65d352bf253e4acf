"""Notebook output. Each item also has a name, by which glue puts it in prose or on another page."""

import html
import os
from collections.abc import Iterable

import matplotlib.pyplot as plt
import pandas as pd
from IPython.display import HTML, display
from myst_nb import glue

from .. import store
from ..cells import LABELS, key_of
from ..parameters import Run
from . import exports
from .theme import OURS

DPI = 130
QUICK_NOTICE = (
    "This page was computed live, on small budgets and on tables that ship inside scikit-learn. "
    "They are not the papers' datasets, and their shift and drift are constructed."
)
FAILURE_NOTICE = "A method with a failed cell has no mean, and is left out of the figures."


def values(**named: object) -> None:
    """Glue values for `{glue:text}`, without showing them."""
    for name, value in named.items():
        glue(name, f"{value:.3f}" if isinstance(value, float) else str(value), display=False)


def show(markup: str, name: str | None = None) -> None:
    if name:
        glue(name, HTML(markup))
    else:
        display(HTML(markup))


def _box(title: str, text: str, kind: str) -> str:
    inner = f'<p class="admonition-title">{html.escape(title)}</p><p>{html.escape(text)}</p>'
    return f'<div class="admonition {kind}">{inner}</div>'


def _failures(*results: pd.DataFrame) -> str:
    lines = [line for rows in results for line in store.failures(rows)]
    return _box("Failed cells", f"{FAILURE_NOTICE} {'; '.join(lines)}", "warning") if lines else ""


def failures(rows: pd.DataFrame) -> None:
    """Name the cells that failed, if any did."""
    if markup := _failures(rows):
        show(markup)


def answer(text: str, run: Run, *results: pd.DataFrame) -> None:
    """The chapter's answer, under any warning about the rows that it rests on."""
    notice = _box("Quick profile", QUICK_NOTICE, "warning") if run.is_quick else ""
    show(notice + _failures(*results) + _box("Answer", text, "tip"), "answer")
    if run.recompute:
        _beside_published(pd.concat(results), run.profile)


def _beside_published(rows: pd.DataFrame, profile: str) -> None:
    """Each method's mean of each measure, over the cells that have a published counterpart."""
    published, pairs = store.finished_cells(store.RESULTS / profile), []
    for cell in store.by_place(store.records(rows.drop_duplicates())).values():
        for ours, theirs in zip(cell, published.get(key_of(cell[0]), []), strict=False):
            method = ", ".join(ours[label] for label in LABELS[1:] if label in ours)
            measures = [c for c in ours if c in theirs and isinstance(ours[c], float)]
            pairs += [(ours["dataset"], method, c, ours[c], theirs[c]) for c in measures]
    both = pd.DataFrame(pairs, columns=["dataset", "method", "measure", "Recomputed", "Published"])
    if both.empty:
        return show("<p>No published row has these settings.</p>")
    both = both[~both["measure"].isin(store.LAST)].groupby(["dataset", "method", "measure"]).mean()
    both["Difference"] = both["Recomputed"] - both["Published"]
    table(both, "Recomputed values beside the published ones; means over seeds", folded=True)


def figure(caption: str, alt: str, name: str | None = None) -> None:
    """Show the figure that was just drawn."""
    source = exports.data_address(exports.drawn_as("png", dpi=DPI), "png")
    image_tag = f'<img src="{source}" alt="{html.escape(alt)}">'
    caption_tag = f"<figcaption>{html.escape(caption)} {exports.of_figure(caption)}</figcaption>"
    plt.close()
    show(f'<figure class="result">{image_tag}{caption_tag}</figure>', name)


def table(
    frame: pd.DataFrame, caption: str, *, folded: bool = False, name: str | None = None
) -> None:
    frame = frame.rename(index=OURS, columns=OURS)
    frame = frame.rename_axis(index=[None] * frame.index.nlevels)
    frame = frame.rename_axis(columns=[None] * frame.columns.nlevels)
    markup = frame.to_html(float_format="{:.3f}".format, na_rep="–", border=0, classes="result")
    body = f'<div class="scrolls tex2jax_ignore">{markup}</div>'
    links = exports.of_table(frame, caption)
    if folded:
        summary = f"<summary>{html.escape(caption)}</summary>"
        show(f'<details class="result">{summary}{links}{body}</details>', name)
    else:
        show(f'<p class="table-caption">{html.escape(caption)} {links}</p>{body}', name)


def files(notebook: str, *experiments: str) -> None:
    """Links into the built site, which holds the notebook and its rows under `files/`."""
    if "TCAD_TCL_RECORD" not in os.environ:  # a reader's own run, which those rows did not make
        return
    names = [f"{notebook}.ipynb", *(f"{name}.csv" for name in experiments or [notebook])]
    links = [f'<a href="../files/{name}" download>{name}</a>' for name in names]
    show(f"<p>This chapter's notebook and result rows: {listed(links)}.</p>")


def listed(names: Iterable[object]) -> str:
    *first, last = [str(name) for name in names] or ["none"]
    return f"{', '.join(first)} and {last}" if first else last
