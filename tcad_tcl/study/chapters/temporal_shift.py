"""Does adapting help under drift that nobody constructed?"""

import pandas as pd

from ..book import figures, page
from ..book.chapter import Chapter, reported
from ..book.verdicts import NOT_COMPARABLE, NOT_RUN, Claim, Finding, gain
from ..statistics import by_dataset
from .main_results import FORMS

BACKBONE = "MCM (small)"


class TemporalShift(Chapter):
    name = experiment = "temporal_shift"

    def answer(self) -> str:
        sentences = [
            f"On {dataset}, mean AUC-ROC is {auc[BACKBONE]:.3f} for MCM at TCAD's size, "
            f"{auc[FORMS[0]]:.3f} for TCAD as printed and {auc['TCAD']:.3f} for its repaired form; "
            f"{auc.idxmax()} leads with {auc.max():.3f}."
            for dataset, auc in by_dataset(self.rows, "auc_roc").iterrows()
        ]
        if "anoshift" not in self.run.datasets:
            sentences.append("The paper's own benchmark, AnoShift, was not run.")
        return " ".join(sentences)

    def show_means(self) -> None:
        seeds = self.rows.groupby(["method", "dataset", "seed"])["auc_roc"].mean(skipna=False)
        cells = seeds.groupby(["method", "dataset"])
        table = page.with_spread(cells.mean(skipna=False), cells.std()).unstack()
        page.table(table.rename(index=figures.label), "AUC-ROC over later periods, ± over seeds.")

    def show_periods(self) -> None:
        figure, axes = figures.panels(self.n_datasets, 2.7)
        for panel, (dataset, rows) in zip(axes, self.rows.groupby("dataset"), strict=True):
            table = rows.pivot_table("auc_roc", "period", "method")
            if len(table) > 1:
                figures.lines(panel, table)
                panel.set(xlabel="Period", ylabel="AUC-ROC", xticks=table.index)
                figures.legend(figure, panel)
            else:
                figures.dots(panel, table.iloc[0].sort_values(ascending=False))
                panel.set_xlabel("AUC-ROC")
            panel.set_title(dataset)
        page.figure(
            figure,
            "Each later period, scored by a model that was trained on the early ones.",
            "AUC-ROC of each detector in each test period.",
        )

    def show_reported(self) -> None:
        table = reported("tcad_table_1").pivot(index="method", columns="year", values="auc_roc")
        page.table(table, "AUC-ROC on AnoShift as reported in the paper's Table 1.")

    def claims(self) -> list[Claim]:
        table = self.rows.pivot_table("auc_roc", ["dataset", "case", "period"], "method")
        elsewhere = [gain(table[form] - table[BACKBONE]).measured for form in FORMS]
        printed: pd.Series = reported("tcad_table_1").groupby("method")["auc_roc"].mean()
        size = f"{printed['TCAD'] - printed['MCM']:+.3f} AUC-ROC"
        return [
            Claim(
                "Table 1", "TCAD beats MCM on AnoShift", size, Finding("no published run", NOT_RUN)
            ),
            Claim(
                "Table 1",
                "the same protocol on other drifting data",
                "",
                *(Finding(measured, NOT_COMPARABLE) for measured in elsewhere),
            ),
        ]
