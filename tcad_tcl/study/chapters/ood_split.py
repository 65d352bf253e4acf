"""Are the out-of-distribution rows really harder?"""

import numpy as np
import pandas as pd

from ..book import figures, page
from ..book.chapter import Chapter, beside
from ..book.verdicts import NOT_COMPARABLE, Claim, Finding, count
from ..packing import unpack
from .prediction_results import printed_for

SPLIT, CONTROL = "OOD split", "Random split"
N_DEVIATIONS = 2


class OODSplit(Chapter):
    name = experiment = "ood_split"

    @property
    def _drawn(self) -> pd.DataFrame:
        return self.rows.dropna(subset="tsne_x").drop_duplicates("dataset")

    def _cells(self, values: pd.Series) -> pd.api.typing.SeriesGroupBy:
        return values.groupby([self.rows["method"], self.rows["dataset"]])

    @property
    def _trees(self) -> pd.Series:
        """XGBoost's macro F1, or minus its RMSE."""
        rows = self.rows.reindex(columns=["macro_f1", "rmse"])
        return rows["macro_f1"].fillna(-rows["rmse"])

    def _difficulty(self, values: pd.Series) -> pd.Series:
        cells = self._cells(values)
        drop = cells.mean()[CONTROL] - cells.mean()[SPLIT]
        noise = N_DEVIATIONS * np.hypot(cells.std()[CONTROL], cells.std()[SPLIT]).fillna(0)
        words = np.select([drop > noise, drop < -noise], ["harder", "easier"], "no clear change")
        return pd.Series(words, drop.index)

    def answer(self) -> str:
        found = self._difficulty(self._trees)
        return (
            f"For XGBoost, the OOD rows are harder than a random set of the same size on "
            f"{(found == 'harder').sum()} of {self.n_datasets} datasets, and easier on "
            f"{(found == 'easier').sum()}."
        )

    def show_histograms(self) -> None:
        figure, axes = figures.panels(len(self._drawn), 1.6)
        for panel, row in zip(axes, self._drawn.itertuples(), strict=True):
            panel.stairs(unpack(row.counts), unpack(row.edges), fill=True, color=figures.BLUE)
            panel.axvline(row.threshold, color=figures.RED, label="threshold")
            panel.set(title=row.dataset, xlabel=f"{row.detector} score")
        figure.supylabel("Rows", fontsize=9)
        figures.legend(figure, axes[0])
        page.figure(
            figure,
            "OOD scores. Rows to the right of the line are marked (the paper's Figure 2).",
            "A histogram of OOD scores for each dataset, with a line at the threshold.",
        )

    def show_tsne(self) -> None:
        page.figure(
            figures.tsne_panels(self._drawn, ("in distribution", "out of distribution"), 4),
            "Samples of both sides (the paper's Figure 3).",
            "One t-SNE scatter plot a dataset, with OOD rows in a second colour.",
        )

    def _compared(self, values: pd.Series, shown: pd.Series) -> pd.DataFrame:
        cells = self._cells(shown)
        text = page.with_spread(cells.mean(skipna=False), cells.std())
        columns = {"Random rows": text[CONTROL], "OOD rows": text[SPLIT]}
        return pd.DataFrame(columns | {"The OOD rows are": self._difficulty(values)})

    def show_difficulty(self) -> None:
        ours = self._compared(self.rows["linear_test"], self.rows["linear_test"])
        names = {"random_test": "Random rows", "linear_test": "OOD rows"}
        printed = printed_for("tcl_table_1", ours.index).set_index("dataset")[list(names)]
        page.table(
            beside(ours, printed.rename(columns=names)),
            "A linear model's test accuracy or R², ± over seeds, beside the paper's Table 1.",
        )
        page.table(
            self._compared(self._trees, self._trees.abs()),
            "XGBoost's macro F1 (classification) or RMSE (regression), ± over seeds.",
        )

    def claims(self) -> list[Claim]:
        harder = self._difficulty(self.rows["linear_test"]) == "harder"
        return [
            Claim(
                "Table 1",
                "a linear model does worse on the OOD rows",
                "on all but Epsilon",
                count(harder, "datasets"),
            ),
            Claim(
                "Figures 2 and 3",
                "the scores have a tail, and the OOD rows fill gaps between the others",
                "judged by eye",
                Finding("redrawn, with a fixed tail share", NOT_COMPARABLE),
            ),
        ]
