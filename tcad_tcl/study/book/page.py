"""Notebook output. Each item also has a name, by which glue puts it in prose or on another page."""

import base64
import html
import io
from collections.abc import Iterable

import pandas as pd
from IPython.display import HTML, display
from matplotlib.figure import Figure
from myst_nb import glue

DPI = 130


def values(**named: object) -> None:
    """Glue values for `{glue:text}`, without showing them."""
    for name, value in named.items():
        glue(name, f"{value:.3f}" if isinstance(value, float) else str(value), display=False)


def show(markup: str, name: str | None = None) -> None:
    if name:
        glue(name, HTML(markup))
    else:
        display(HTML(markup))


def box(title: str, text: str, kind: str = "note", name: str | None = None) -> None:
    inner = f'<p class="admonition-title">{html.escape(title)}</p><p>{html.escape(text)}</p>'
    show(f'<div class="admonition {kind}">{inner}</div>', name)


def figure(drawn: Figure, caption: str, alt: str, name: str | None = None) -> None:
    drawn.savefig(image := io.BytesIO(), format="png", dpi=DPI)
    source = "data:image/png;base64," + base64.b64encode(image.getvalue()).decode()
    image_tag = f'<div class="scrolls"><img src="{source}" alt="{html.escape(alt)}"></div>'
    caption_tag = f"<figcaption>{html.escape(caption)}</figcaption>"
    show(f'<figure class="result">{image_tag}{caption_tag}</figure>', name)


def table(
    frame: pd.DataFrame, caption: str, *, folded: bool = False, name: str | None = None
) -> None:
    frame = frame.rename_axis(index=[None] * frame.index.nlevels)
    frame = frame.rename_axis(columns=[None] * frame.columns.nlevels)
    markup = frame.to_html(float_format="{:.3f}".format, na_rep="–", border=0, classes="result")
    body, caption = f'<div class="scrolls tex2jax_ignore">{markup}</div>', html.escape(caption)
    if folded:
        show(f'<details class="result"><summary>{caption}</summary>{body}</details>', name)
    else:
        show(f'<p class="table-caption">{caption}</p>{body}', name)


def with_spread(means: pd.Series, spreads: pd.Series, digits: int = 3) -> pd.Series:
    """Text such as "0.812 ± 0.004". One seed has no spread, and a failed cell no mean."""
    spread = spreads.reindex(means.index).map(f" ± {{:.{digits}f}}".format, na_action="ignore")
    text = means.map(f"{{:.{digits}f}}".format) + spread.astype("string").fillna("")
    return text.mask(means.isna(), "failed")


def listed(names: Iterable[object]) -> str:
    *first, last = [str(name) for name in names] or ["none"]
    return f"{', '.join(first)} and {last}" if first else last
