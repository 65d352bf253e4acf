"""What should one use to detect anomalies under shift?"""

import pandas as pd

from .. import data
from ..book import figures, page
from ..book.chapter import METRICS, Chapter, summary
from ..experiments.adaptive import OURS, STRESSES, WITHOUT
from ..experiments.comparison import RIVALS
from ..statistics import by_dataset, means

SHIFTS = {
    "cluster": "Cluster split",
    "column": "Column split",
    "drift": "Drift",
    "none": "No shift",
}


class BeyondDetection(Chapter):
    name = experiment = "beyond_detection"

    @property
    def _suites(self) -> pd.api.typing.DataFrameGroupBy:
        names = dict.fromkeys(data.DEVELOPMENT, "development sets")
        names |= dict.fromkeys(data.ANOMALY, "paper's datasets")
        return self.rows.groupby(self.rows["dataset"].map(names).fillna("bundled tables"))

    def answer(self) -> str:
        sentences = []
        for suite, rows in self._suites:
            parts = []
            for shift, words in {
                "cluster": "under the cluster split",
                "none": "without shift",
            }.items():
                auc = means(rows[rows["shift"] == shift], "auc_roc")
                peer = auc[RIVALS].idxmax()
                parts.append(f"{auc[OURS]:.3f} {words} (best peer: {peer}, {auc[peer]:.3f})")
            sentences.append(f"On the {suite}, {OURS}'s mean AUC-ROC is {page.listed(parts)}.")
        return " ".join(sentences)

    def _by_shift(self) -> dict[tuple[str, str], pd.DataFrame]:
        return {
            (suite.capitalize(), title): rows[rows["shift"] == shift]
            for suite, rows in self._suites
            for shift, title in SHIFTS.items()
            if shift in set(rows["shift"])
        }

    def show_shifts(self) -> None:
        for metric, title in METRICS.items():
            table = {key: summary(rows)[title] for key, rows in self._by_shift().items()}
            page.table(
                pd.DataFrame(table).loc[[OURS, *RIVALS]].rename(index=figures.label).T,
                f"Mean {title}, ± over seeds",
                folded=metric != "auc_roc",
            )

    def show_alarms(self) -> None:
        table = {}
        for key, rows in self._by_shift().items():
            alarms = by_dataset(rows, "false_alarms")[OURS]
            table[key] = {
                "False alarms, mean": f"{alarms.mean(skipna=False):.1%}",
                "Worst dataset": f"{alarms.max():.1%} ({alarms.idxmax()})",
                "Anomalies flagged": f"{means(rows, 'recall')[OURS]:.0%}",
            }
        page.table(
            pd.DataFrame(table).T, "What predict does at the default false-alarm rate of 5%."
        )

    def show_parts(self) -> None:
        rows = self.load("detector_parts")
        tables = {
            title: rows.pivot_table(metric, "method", "shift").rename(columns=SHIFTS)
            for metric, title in {"auc_roc": "AUC-ROC", "false_alarms": "False alarms"}.items()
        }
        page.table(
            pd.concat(tables, axis=1).loc[list(WITHOUT)],
            "The detector with one part switched off, on development samples; one seed.",
        )

    def show_stress(self) -> None:
        rows = self.load("detector_stress")
        figure, axes = figures.panels(len(STRESSES), 2.4, sharey=True)
        for panel, stress in zip(axes, STRESSES, strict=True):
            table = rows[rows["stress"] == stress].pivot_table("auc_roc", "level", "method")
            figures.lines(panel, table)
            unit = "standard deviations" if stress == "drift size" else "share"
            panel.set_xlabel(f"{stress.capitalize()} ({unit})")
        axes[0].set_ylabel("Mean AUC-ROC")
        figures.legend(figure, axes[0])
        page.figure(
            figure,
            "Harder batches, on samples of the development sets; one seed. The two panels on the "
            "right use the cluster split.",
            "AUC-ROC of four detectors as drift, batch anomalies and training anomalies grow.",
        )

    def show_failures(self) -> None:
        auc = by_dataset(self.rows[self.rows["shift"] == "cluster"], "auc_roc")[[OURS, *RIVALS]]
        auc["Against the best peer"] = auc[OURS] - auc[RIVALS].max(axis=1)
        auc = auc.sort_values("Against the best peer").rename(columns=figures.label)
        page.table(auc[:6], "AUC-ROC under the cluster split, on the datasets where it does worst.")
        page.table(auc, "Every dataset", folded=True)
