"""The two rules that turn results into a verdict on a claim. `book/verdicts.md` states them."""

import html
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..parameters import Run
from . import exports, page
from .statistics import interval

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
    other: Finding | None = None  # on another form of it


FAILED = Finding("a cell failed", NOT_RUN)
NOT_IN_GRID = Finding("not in this grid", NOT_RUN)


def gain(gains: pd.Series, reported: float = 0.0) -> Finding:
    """For "A beats B": from A's gain on each dataset."""
    if gains.isna().any():
        return FAILED
    mean, low, high = np.round([gains.mean(), *interval(gains)], 3)  # judged as they are shown
    clear = low > 0 and mean >= reported / 2
    verdict = REPRODUCED if clear else PARTLY if mean > 0 else NOT_REPRODUCED
    return Finding(f"{mean:+z.3f} [{low:+z.3f}, {high:+z.3f}]", verdict)


def count(holds: pd.Series | pd.DataFrame, cases: str) -> Finding:
    """For "this holds in each case"."""
    flags = np.ravel(holds)
    if not len(flags):
        return Finding("no such case", NOT_RUN)
    share = flags.mean()
    verdict = REPRODUCED if share >= MOST else PARTLY if share >= HALF else NOT_REPRODUCED
    return Finding(f"{flags.sum()} of {len(flags)} {cases}", verdict)


def _judged(finding: Finding, run: Run, rows: pd.DataFrame) -> Finding:
    """No verdict rests on a run with a failed cell, or on other datasets than the paper's."""
    if finding.verdict == NOT_RUN:
        return finding
    if (rows["status"] != "ok").any():
        return FAILED
    return finding if run.is_comparable else Finding(finding.measured, NOT_COMPARABLE)


def _markup(finding: Finding) -> str:
    badge = f'<span class="verdict {finding.verdict.replace(" ", "-")}">{finding.verdict}</span>'
    return f"{badge}<br>{html.escape(finding.measured)}"


def show(
    claims: Sequence[Claim],
    chapter: str,
    run: Run,
    rows: pd.DataFrame,
    other: str = "Our repaired form",
) -> None:
    """The table of verdicts that rest on `rows`, which the verdict page repeats."""
    titles = ["Claim", "Reported", "Measured, as written"]
    if any(claim.other for claim in claims):
        titles.append(other)
    body, plain = "", {}
    for claim in claims:
        findings = (claim.finding, claim.other)[: len(titles) - 2]
        judged = [finding and _judged(finding, run, rows) for finding in findings]
        link = f'<a href="../notebooks/{chapter}.html#verdicts">{claim.where}</a>'
        cells = [f"{link}: {html.escape(claim.text)}", html.escape(claim.reported)]
        cells += [_markup(f) if f else "" for f in judged]
        body += "<tr>" + "".join(f"<td>{text}</td>" for text in cells) + "</tr>"
        words = [f"{f.verdict}: {f.measured}" if f else "" for f in judged]
        plain[f"{claim.where}: {claim.text}"] = [claim.reported, *words]
    links = exports.of_table(pd.DataFrame(plain, titles[1:]).T, f"{chapter} verdicts")
    head = "".join(f"<th>{html.escape(title)}</th>" for title in titles)
    table = f'<table class="claims"><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>'
    page.values(verdict=_judged(claims[0].finding, run, rows).verdict)
    page.show(f'<div class="scrolls">{table}{links}</div>', "verdicts")
