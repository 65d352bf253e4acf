"""The two rules that turn results into a verdict on a claim. `book/verdicts.md` states them."""

import html
from collections.abc import Sequence
from dataclasses import astuple, dataclass

import numpy as np
import pandas as pd

from ..statistics import interval

REPRODUCED, PARTLY, NOT_REPRODUCED = "reproduced", "partly", "not reproduced"
NOT_COMPARABLE, NOT_RUN = "not comparable", "not run"
MOST, HALF = 0.8, 0.5


@dataclass(frozen=True)
class Finding:
    measured: str
    verdict: str


@dataclass(frozen=True)
class Claim:
    where: str
    text: str
    reported: str
    finding: Finding  # on the method as written
    repaired: Finding | None = None


def gain(gains: pd.Series, reported: float = 0.0) -> Finding:
    """For "A beats B": from A's gain on each dataset."""
    mean, (low, high) = gains.mean(skipna=False), interval(gains)
    if np.isnan(mean):
        return Finding("a cell failed", NOT_RUN)
    clear = low > 0 and mean >= reported / 2
    verdict = REPRODUCED if clear else PARTLY if mean > 0 else NOT_REPRODUCED
    return Finding(f"{mean:+.3f} [{low:+.3f}, {high:+.3f}]", verdict)


def count(holds: pd.Series | pd.DataFrame, cases: str) -> Finding:
    """For "this holds in each case"."""
    flags = np.ravel(holds)
    if not len(flags):
        return Finding("no such case", NOT_RUN)
    share = flags.mean()
    verdict = REPRODUCED if share >= MOST else PARTLY if share >= HALF else NOT_REPRODUCED
    return Finding(f"{flags.sum()} of {len(flags)} {cases}", verdict)


def markup(claims: Sequence[Claim], chapter: str, *, comparable: bool) -> str:
    """Off the papers' datasets, every verdict that rests on a run is "not comparable"."""

    def cell(finding: Finding | None) -> str:
        if finding is None:
            return ""
        measured, verdict = astuple(finding)
        verdict = verdict if comparable or verdict == NOT_RUN else NOT_COMPARABLE
        badge = f'<span class="verdict {verdict.replace(" ", "-")}">{verdict}</span>'
        return f"{badge}<br>{html.escape(measured)}"

    titles = ["Claim", "Reported", "Measured, as written"]
    if any(claim.repaired for claim in claims):
        titles.append("Our repaired form")
    body = ""
    for claim in claims:
        link = f'<a href="../notebooks/{chapter}.html">{claim.where}</a>'
        cells = [f"{link}: {html.escape(claim.text)}", html.escape(claim.reported)]
        cells += [cell(claim.finding), cell(claim.repaired)]
        body += "<tr>" + "".join(f"<td>{text}</td>" for text in cells[: len(titles)]) + "</tr>"
    head = "".join(f"<th>{title}</th>" for title in titles)
    table = f'<table class="claims"><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>'
    return f'<div class="scrolls">{table}</div>'
