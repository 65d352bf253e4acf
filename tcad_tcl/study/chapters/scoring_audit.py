"""Were the paper's baselines scored as TCAD was, and are ours sound?"""

import pandas as pd

from ..book import figures, page
from ..book.chapter import METRICS, Chapter, benchmark, reported
from ..book.verdicts import Claim, count
from ..detectors import DETECTORS
from ..experiments.comparison import SCORED_ON_LABELS
from ..statistics import by_dataset, means
from .main_results import FORMS, baselines, margin, printed_cells, printed_means

WAYS = {"": "From scores", "labels_": "From 0/1 predictions"}
CLOSE = 0.1


class ScoringAudit(Chapter):
    name, experiment = "scoring_audit", "main_results"

    @property
    def _six(self) -> pd.DataFrame:
        return self.rows[self.rows["method"].isin(SCORED_ON_LABELS)]

    def _gaps(self, metric: str, way: str) -> pd.DataFrame:
        """Each cell's distance from the print, on the datasets that the paper has."""
        ours = by_dataset(self._six, way + metric)
        return (ours - by_dataset(printed_cells(), metric)[ours.columns]).dropna().abs()

    def _mean_gaps(self) -> pd.DataFrame:
        gaps = {
            (m, title): self._gaps(m, way).mean() for m in METRICS for way, title in WAYS.items()
        }
        return pd.DataFrame(gaps)

    def answer(self) -> str:
        auc, pr = (
            [means(self._six, way + m).mean() for way in WAYS] for m in ("auc_roc", "auc_pr")
        )
        text = (
            f"Scoring the six PyOD baselines on 0/1 predictions moves their mean AUC-ROC from "
            f"{auc[0]:.3f} to {auc[1]:.3f}, and their PR area from {pr[0]:.3f} to {pr[1]:.3f}."
        )
        if (gaps := self._mean_gaps()).isna().all(axis=None):
            return text
        closer = gaps.xs(WAYS["labels_"], axis=1, level=1) < gaps.xs(WAYS[""], axis=1, level=1)
        return (
            f"{text} Of their {closer.size} printed columns, {closer.sum(axis=None)} are closer to "
            "our 0/1 scoring than to our scoring from scores."
        )

    def show_both_ways(self) -> None:
        figure, axes = figures.panels(3, 2.1, sharey=True)
        order = pd.Index(SCORED_ON_LABELS)
        for panel, (metric, title) in zip(axes, METRICS.items(), strict=True):
            for (way, name), shade, marker in zip(
                WAYS.items(), (figures.BLUE, figures.ORANGE), "os", strict=True
            ):
                values = means(self._six, way + metric)[order]
                panel.plot(values, range(len(order)), marker, color=shade, label=name, markersize=6)
            if self.run.profile == "paper":
                figures.reported_marks(panel, printed_means()[metric], order)
            figures.name_rows(panel, order)
            panel.set_xlabel(title.replace("Average precision", "PR area"))
        figures.legend(figure, axes[0])
        page.figure(
            figure,
            "The same fitted models, scored both ways; means over datasets.",
            "Dot plots of six baselines scored from scores and from 0/1 predictions.",
        )
        page.table(
            self._mean_gaps().rename(columns=METRICS | {"auc_pr": "PR area"}),
            "Mean distance of our cells from the reported cells. The smaller is the match.",
        )

    def show_margins(self) -> None:
        rescored = printed_means()
        for metric in METRICS:
            rescored.loc[SCORED_ON_LABELS, metric] = means(self._six, metric)
        table = {}
        for metric, size in reported("tcad_margins").to_numpy():
            rivals = rescored.loc[baselines(), metric]
            left = rescored.loc["TCAD", metric] - rivals.max()
            column = {"Reported": f"{100 * size:+.2f}"}
            if self.run.profile == "paper":
                column["Reported, with those six rescored"] = (
                    f"{100 * left:+.2f} ({rivals.idxmax()})"
                )
            for form in FORMS:
                gains, best = margin(self.rows, metric, form)
                column[f"All measured: {form}"] = f"{100 * gains.mean(skipna=False):+.2f} ({best})"
            table[METRICS[metric]] = column
        page.table(pd.DataFrame(table), "TCAD's margin in points over the best baseline (named).")

    def show_upper_bound(self) -> None:
        rows = self.load("sensitivity", selected=True).query("job == 'TCAD'")
        table = {}
        for metric, title in METRICS.items():
            cells = by_dataset(rows, metric)
            best = rows.groupby(["dataset", "seed"])[metric].max().groupby("dataset").mean()
            table[title] = {
                "One default for all datasets": cells["default"].mean(),
                "Upper bound: the best setting for each dataset": cells.max(axis=1).mean(),
                "Upper bound: the best for each dataset and seed": best.mean(),
                "Reported": printed_means().loc["TCAD", metric],
            }
        page.table(
            pd.DataFrame(table),
            f"The repaired TCAD, picking among {rows['method'].nunique()} settings by test labels.",
        )

    def show_learning(self) -> None:
        rows = self.load("baseline_checks")
        table = rows.pivot_table("auc_roc", "method", ["dataset", "state"])
        table = table.reindex(columns=["untrained", "trained"], level=1)
        page.table(table, "AUC-ROC without shift, before and after training; one seed.")

    def show_deepod(self) -> None:
        rows = benchmark("deepod")
        table = rows.pivot_table("auc_roc", "method", ["dataset", "implementation"])
        page.table(
            table, "AUC-ROC of our implementations and deepod's on the same unshifted splits."
        )

    def show_scalings(self) -> None:
        table = self.load("scaling_choice").pivot_table("auc_roc", "method", "scaling")
        table["In use"] = [DETECTORS[method].settings["scaling"] for method in table.index]
        page.table(table, "Mean AUC-ROC of each input scaling, on samples of the development sets.")

    def claims(self) -> list[Claim]:
        def agreement(way: str) -> pd.DataFrame:
            return pd.concat([self._gaps(metric, way) for metric in METRICS]) <= CLOSE

        return [
            Claim(
                "Tables 8 to 10",
                f"the six PyOD baselines' values, if computed {title.lower()}",
                "see chapter",
                count(agreement(way), f"cells within {CLOSE}"),
            )
            for way, title in WAYS.items()
        ]
