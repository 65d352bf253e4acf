"""Do TCAD's settings matter?"""

import pandas as pd

from ..book import figures, page
from ..book.chapter import METRICS, Chapter, summary
from ..book.verdicts import Claim, count
from ..statistics import means, seed_spread
from .co_teaching import PREFIXES

SWEEPS = {
    "k": {"k = 1": "1", "default": "3", "k = 10": "10"},
    "the selection rate": {
        "rate = 0.05": "5%",
        "default": "10%",
        "rate = 0.15": "15%",
        "rate = 0.2": "20%",
        "rate = true": "true",
    },
    "the loss weights": {
        "δ = 0.1": "1 : 0.1",
        "δ = 0.5": "1 : 0.5",
        "default": "1 : 1",
        "adapt = 0.1": "0.1 : 1",
    },
}
STABLE = 0.02


class Sensitivity(Chapter):
    name = experiment = "sensitivity"

    def _moves(self, prefix: str, sweep: str) -> pd.DataFrame:
        """How far each other value of a setting moves each mean from the default's."""
        table = pd.DataFrame({metric: means(self.rows, metric) for metric in METRICS})
        others = [prefix + name for name in SWEEPS[sweep] if name != "default"]
        return (table.loc[others] - table.loc[f"{prefix}default"]).abs()

    def answer(self) -> str:
        literal, repaired = (
            page.listed(f"{self._moves(p, sweep)['auc_roc'].max():.3f}" for sweep in SWEEPS)
            for p in PREFIXES.values()
        )
        return (
            f"Changing {page.listed(SWEEPS)} moves mean AUC-ROC by at most {literal} for TCAD as "
            f"printed, and by at most {repaired} for the repaired form."
        )

    def show_sweeps(self) -> None:
        figure, axes = figures.panels(9, 1.5, 3, sharex="col", sharey="row")
        for row, (metric, title) in enumerate(METRICS.items()):
            mean, spread = means(self.rows, metric), seed_spread(self.rows, metric).fillna(0)
            axes[3 * row].set_ylabel(title)
            for panel, ticks in zip(axes[3 * row :], SWEEPS.values(), strict=False):
                for form, prefix in PREFIXES.items():
                    names, shade = [prefix + name for name in ticks], figures.colour(form)
                    x = list(ticks.values())
                    panel.errorbar(x, mean[names], spread[names], fmt="o-", color=shade, label=form)
        titles = ["Neighbours, k", "Selection rate", "Adaptation : contrastive weight"]
        for panel, title in zip(axes[6:], titles, strict=True):
            panel.set_xlabel(title)
        figures.legend(figure, axes[0])
        page.figure(
            figure,
            "Means over datasets, ± over seeds (the paper's Figure 6).",
            "Nine line plots: three measures against three settings, for both forms of TCAD.",
        )
        page.table(summary(self.rows), "The values in the figure", folded=True)

    def claims(self) -> list[Claim]:
        return [
            Claim(
                "Figure 6",
                f"results are stable in {sweep}",
                "no value survives in the text",
                *(
                    count(self._moves(prefix, sweep) <= STABLE, f"means move by {STABLE} or less")
                    for prefix in PREFIXES.values()
                ),
            )
            for sweep in SWEEPS
        ]
