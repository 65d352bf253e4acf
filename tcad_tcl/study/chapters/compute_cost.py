"""What does TCAD cost?"""

import pandas as pd

from ..book import figures, page
from ..book.chapter import Chapter, beside, reported
from ..book.verdicts import NOT_COMPARABLE, Claim, Finding
from ..statistics import by_dataset, means

METHODS = ["MCM", "DRL", "TCAD"]


def _printed(column: str) -> pd.DataFrame:
    return by_dataset(reported("tcad_table_12").query("dataset != 'printed mean'"), column)[METHODS]


class ComputeCost(Chapter):
    name = experiment = "compute_cost"

    def _each(self, values: pd.Series, unit: str) -> str:
        digits = int(unit == "s")
        return page.listed(f"{name} {values[name]:,.{digits}f} {unit}" for name in METHODS)

    def answer(self) -> str:
        return (
            f"On one core, a dataset averages {self._each(means(self.rows, 'seconds'), 's')}"
            f". Peak memory averages {self._each(means(self.rows, 'peak_mb'), 'MB')}, of which "
            f"{self.rows['start_mb'].mean():,.0f} MB is taken before fitting starts."
        )

    def show_table(self) -> None:
        for ours, theirs, title, digits in [
            ("seconds", "time", "Seconds to fit, adapt and score", 1),
            ("peak_mb", "memory", "Peak memory of the process in MB", 0),
        ]:
            table = beside(by_dataset(self.rows, ours)[METHODS], _printed(theirs))
            table.loc["mean"] = table.mean(skipna=False)
            page.table(
                table.map(f"{{:,.{digits}f}}".format, na_action="ignore"),
                f"{title} on {self.rows['hardware'].iloc[0]}, beside the paper's Table 12",
                folded=digits == 0,
            )

    def show_frontier(self) -> None:
        rows = self.load("main_results", selected=True)
        seconds, auc = means(rows, "seconds"), means(rows, "auc_roc")
        order = auc.sort_values(ascending=False).index
        figure, (left, right) = figures.panels(2, 3.6, sharey=True)
        figures.dots(left, auc[order])
        figures.dots(right, seconds[order])
        left.set_xlabel("Mean AUC-ROC")
        right.set(xlabel="Mean processor seconds a dataset (log scale)", xscale="log")
        right.xaxis.set_major_formatter("{x:g}")
        page.figure(
            figure,
            "Accuracy against time to fit, adapt and score, from the main comparison's runs.",
            "Two aligned dot plots: each detector's AUC-ROC and its running time.",
        )

    def claims(self) -> list[Claim]:
        return [
            Claim(
                "Table 12",
                text,
                self._each(_printed(theirs).mean(), unit),
                Finding(self._each(means(self.rows, ours), unit), NOT_COMPARABLE),
            )
            for text, theirs, ours, unit in [
                ("TCAD is slower than MCM and DRL, on a GPU", "time", "seconds", "s"),
                ("the three need similar memory, on a GPU", "memory", "peak_mb", "MB"),
            ]
        ]
