"""Does filtering the pseudo-labels help?"""

from ..book import figures, page
from ..book.chapter import METRICS, Chapter, beside, reported, summary
from ..book.verdicts import Claim, gain
from ..statistics import by_dataset, means, seed_spread

PREFIXES = {"TCAD (literal)": "literal ", "TCAD": ""}
RATES = ["0%", "10%", "20%", "30%", "40%"]


class CoTeaching(Chapter):
    name = experiment = "co_teaching"

    def answer(self) -> str:
        f1 = means(self.rows, "f1")
        return (
            f"Dropping 40% of the pseudo-labels moves mean F1 from {f1['literal 0%']:.3f} to "
            f"{f1['literal 40%']:.3f} for TCAD as printed, and from {f1['0%']:.3f} to "
            f"{f1['40%']:.3f} for the repaired form, whose best rate is {f1[RATES].idxmax()}."
        )

    def show_rates(self) -> None:
        figure, axes = figures.panels(3, 2.2)
        printed = reported("tcad_table_3").set_index("method")
        for panel, (metric, title) in zip(axes, METRICS.items(), strict=True):
            mean, spread = means(self.rows, metric), seed_spread(self.rows, metric).fillna(0)
            for form, prefix in PREFIXES.items():
                names, shade = [prefix + rate for rate in RATES], figures.colour(form)
                panel.errorbar(RATES, mean[names], spread[names], fmt="o-", color=shade, label=form)
            if self.run.profile == "paper":
                panel.plot(RATES, printed[metric], "x:", color=figures.BLACK, label="reported")
            panel.set(xlabel="Forget rate", ylabel=title)
        figures.legend(figure, axes[0])
        page.figure(
            figure,
            "Means over datasets at each forget rate, ± over seeds.",
            "Three line plots of detection accuracy against forget rate.",
        )

    def show_table(self) -> None:
        printed = reported("tcad_table_3").set_index("method").add_prefix("literal ", axis=0)
        table = beside(summary(self.rows), printed).rename({r: f"repaired {r}" for r in RATES})
        page.table(table, "The same, beside the paper's Table 3.")

    def claims(self) -> list[Claim]:
        f1, printed = by_dataset(self.rows, "f1"), reported("tcad_table_3")["f1"]
        size = printed.iloc[-1] - printed.iloc[0]
        gains = (gain(f1[f"{p}40%"] - f1[f"{p}0%"], size) for p in PREFIXES.values())
        return [Claim("Table 3", "a 40% forget rate raises F1", f"{size:+.3f}", *gains)]
