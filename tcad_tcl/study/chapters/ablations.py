"""What does each part of TCAD earn, and each of our departures?"""

import pandas as pd

from ..book import figures, page
from ..book.chapter import METRICS, Chapter, beside, reported, summary
from ..book.verdicts import Claim, gain
from ..experiments.variants import DEFAULT, DEPARTURES
from ..statistics import by_dataset, means, seed_spread
from .main_results import FORMS

PARTS = {
    "w/o aux": "the auxiliary task",
    "w/o contra": "the contrastive term",
    "w/o adapt": "the adaptation term",
    "w/o TTCL": "the whole test-time stage",
}


def _variant(form: str, part: str) -> str:
    return f"literal {part}" if form == FORMS[0] and part != "w/o TTCL" else part


def _printed() -> pd.DataFrame:
    return reported("tcad_table_11").query("dataset != 'printed mean'")


class Ablations(Chapter):
    name = experiment = "ablations"

    def _gains(self, form: str, part: str) -> pd.Series:
        table = by_dataset(self.rows, "auc_roc")
        return table[form] - table[_variant(form, part)]

    def answer(self) -> str:
        literal, repaired = (self._gains(form, "w/o TTCL") for form in FORMS)
        return (
            f"Against no test-time stage, the printed one changes mean AUC-ROC by "
            f"{literal.mean():+.3f} and helps on {(literal > 0).sum()} of {self.n_datasets} "
            f"datasets. The repaired one changes it by {repaired.mean():+.3f} and helps on "
            f"{(repaired > 0).sum()}."
        )

    def show_parts(self) -> None:
        figure, axes = figures.panels(2, 2.0, sharex=True, sharey=True)
        for panel, form in zip(axes, FORMS, strict=True):
            figures.boxes(panel, pd.DataFrame({t: self._gains(form, p) for p, t in PARTS.items()}))
            panel.axvline(0, color=figures.BLACK, linewidth=0.8)
            panel.set(title=form, xlabel="AUC-ROC gained by keeping the part")
        page.figure(
            figure,
            "What each part earns, over datasets. Left of the line, removing it helps.",
            "Box plots of the gain from four parts of TCAD, in its literal and repaired forms.",
        )

    def show_table(self) -> None:
        ours = summary(self.rows)
        printed = _printed().groupby("method")[list(METRICS)].mean()
        for form in FORMS:
            table = ours.loc[[form, *(_variant(form, part) for part in PARTS)]]
            page.table(
                beside(table.set_axis(["TCAD", *PARTS]), printed),
                f"{form}: means ± over seeds, beside the means of the paper's Table 11.",
            )
        names = [FORMS[0], *(_variant(FORMS[0], part) for part in PARTS)]
        for metric, title in METRICS.items():
            cells = by_dataset(self.rows, metric)[names]
            theirs = by_dataset(_printed(), metric)[["TCAD", *PARTS]]
            page.table(beside(cells, theirs), f"{title} on each dataset", folded=True)

    def show_departures(self) -> None:
        columns = {}
        here = self.rows.replace({"method": {"TCAD": DEFAULT}})
        chosen_on = self.load("tcad_development")
        for title, rows in {"Development sets": chosen_on, "This chapter's datasets": here}.items():
            columns[title] = page.with_spread(means(rows, "auc_roc"), seed_spread(rows, "auc_roc"))
        table = pd.DataFrame(columns).loc[list(DEPARTURES)]
        page.table(
            table.rename(index={DEFAULT: f"{DEFAULT} (our default)"}),
            "Mean AUC-ROC with each departure from the printed equations, ± over seeds.",
        )
        auc = means(chosen_on, "auc_roc")
        page.values(development_gain=f"{auc[DEFAULT] - auc['w/o TTCL']:+.3f}")

    def claims(self) -> list[Claim]:
        printed = means(_printed(), "auc_roc")
        return [
            Claim(
                "Tables 4 and 11",
                f"{title} raises AUC-ROC",
                f"{printed['TCAD'] - printed[part]:+.3f}",
                *(gain(self._gains(form, part), printed["TCAD"] - printed[part]) for form in FORMS),
            )
            for part, title in PARTS.items()
        ]
