"""Does TCAD beat its baselines?"""

import pandas as pd

from ..book import figures, page
from ..book.chapter import METRICS, Chapter, beside, reported, summary
from ..book.verdicts import Claim, Finding, count, gain
from ..statistics import (
    ALPHA,
    by_dataset,
    interval,
    means,
    ranks,
    seed_spread,
    signed_rank_tests,
)

FORMS = ("TCAD (literal)", "TCAD")
OURS = "AdaptiveDetector"


def printed_cells() -> pd.DataFrame:
    return reported("tcad_tables_8_to_10").query("not dataset.str.startswith('printed')")


def printed_means() -> pd.DataFrame:
    """Recomputed from the cells of Tables 8 to 10."""
    return printed_cells().groupby("method")[list(METRICS)].mean()


def _headline() -> pd.Series:
    """The mean AUC-ROC that the paper itself prints for each method."""
    return by_dataset(reported("tcad_tables_8_to_10"), "auc_roc").loc["printed mean"]


def baselines() -> list[str]:
    return [method for method in printed_cells()["method"].unique() if method != "TCAD"]


def margin(rows: pd.DataFrame, metric: str, method: str) -> tuple[pd.Series, str]:
    """The gain on each dataset over the paper's baseline with the best mean, and its name."""
    table = by_dataset(rows, metric)
    best = table[baselines()].mean().idxmax()
    return table[method] - table[best], best


class MainResults(Chapter):
    name = experiment = "main_results"

    @property
    def _order(self) -> pd.Index:
        return means(self.rows, "auc_roc").sort_values(ascending=False).index

    def answer(self) -> str:
        auc, (_, best) = means(self.rows, "auc_roc"), margin(self.rows, "auc_roc", "TCAD")
        page.values(
            literal=auc[FORMS[0]],
            repaired=auc["TCAD"],
            baseline=auc[best],
            ours=auc[OURS],
            rival=auc.drop(OURS).max(),
            printed=_headline()["TCAD"],
            where="their own datasets" if self.run.profile == "paper" else "small bundled tables",
        )
        return (
            f"Over {self.n_datasets} datasets, TCAD's equations as printed give a mean AUC-ROC of "
            f"{auc[FORMS[0]]:.3f}, and our repaired form {auc['TCAD']:.3f}. The paper's best "
            f"baseline here is {best}, at {auc[best]:.3f}. An isolation forest fitted on "
            "training and test rows pooled, which the paper omits, gives "
            f"{auc['Pooled forest']:.3f}, and our own {OURS} {auc[OURS]:.3f}."
        )

    def show_overview(self) -> None:
        figure, (axes,) = figures.panels(1, 2.5)
        auc = means(self.rows, "auc_roc")[self._order]
        figures.dots(axes, auc, seed_spread(self.rows, "auc_roc"))
        if self.run.profile == "paper":
            figures.reported_marks(axes, _headline().rename({"TCAD": FORMS[0]}), auc.index)
            axes.legend(loc="center right", frameon=True, framealpha=1)
        axes.set_xlabel(f"Mean AUC-ROC over {self.n_datasets} shifted datasets (higher is better)")
        page.figure(
            figure,
            "Dots are measured, ± the deviation over seeds. TCAD (literal) follows the printed "
            "equations; TCAD is our repaired form.",
            f"Dot plot of mean AUC-ROC for {len(auc)} detectors, led by {auc.index[0]}.",
            name="overview",
        )

    def show_means(self) -> None:
        ours = summary(self.rows).loc[self._order]
        cut = self.rows.groupby("method")["cut_short"].sum().astype(int)
        table = beside(ours, printed_means().rename({"TCAD": FORMS[0]}))
        page.table(
            table.rename(index=lambda method: f"{method} †" if cut.get(method) else method),
            "Means over datasets, ± over seeds, beside the means of the paper's Tables 8 to 10. "
            "† A cap on steps cut its training short on the larger datasets.",
        )

    def show_boxes(self, *, ranked: bool) -> None:
        figure, axes = figures.panels(3, 4.2, sharey=True)
        for panel, (metric, title) in zip(axes, METRICS.items(), strict=True):
            table = by_dataset(self.rows, metric)[self._order]
            figures.boxes(panel, ranks(table) if ranked else table)
            panel.set_xlabel(f"Rank by {title}" if ranked else title)
        what = "ranks (1 is best)" if ranked else "scores"
        page.figure(
            figure,
            f"The {what} over datasets; triangles are means (the paper's Figures 4 and 5).",
            f"Box plots of each detector's {what} on three measures.",
        )

    def show_intervals(self) -> None:
        printed, ours, theirs = reported("tcad_table_7").set_index("method"), {}, {}
        span = "{0[0]:.2f} to {0[1]:.2f}".format
        for metric in METRICS:
            table = by_dataset(self.rows, metric)
            ours[metric] = {method: span(interval(table[method])) for method in self._order}
            theirs[metric] = printed.filter(like=metric).apply(lambda r: span(list(r)), axis=1)
        page.table(
            beside(pd.DataFrame(ours), pd.DataFrame(theirs)),
            "95% bootstrap intervals over datasets, beside the paper's Table 7",
            folded=True,
        )

    def _tests(self, metric: str, form: str) -> pd.DataFrame:
        return signed_rank_tests(by_dataset(self.rows, metric), form, baselines())

    def show_tests(self) -> None:
        for metric, title in reversed(METRICS.items()):
            table = pd.concat({form: self._tests(metric, form) for form in FORMS}, axis=1)
            page.table(
                table.rename(columns={"gain": "Mean gain", "holm": "p after Holm"}),
                f"Wilcoxon tests on {title} against each of the paper's baselines",
                folded=metric != "f1",
            )

    def show_cells(self) -> None:
        for (metric, title), number in zip(METRICS.items(), (9, 8, 10), strict=True):
            ours = by_dataset(self.rows, metric)[self._order]
            theirs = (
                by_dataset(printed_cells(), metric)
                .reindex(ours.index)
                .map(" ({:.3f})".format, na_action="ignore")
            )
            theirs = theirs.reindex(columns=ours.columns).astype("string").fillna("")
            page.table(
                (ours.map("{:.3f}".format).mask(ours.isna(), "failed") + theirs).T,
                f"{title} on each dataset, with the value reported in Table {number} in brackets",
                folded=True,
            )

    def _significant(self, form: str) -> Finding:
        tests = self._tests("f1", form)
        return count((tests["gain"] > 0) & (tests["p"] < ALPHA), "baselines")

    def claims(self) -> list[Claim]:
        claims = [
            Claim(
                where,
                f"TCAD beats the best baseline on {METRICS[metric].replace('Av', 'av')}",
                f"{size:+.3f}",
                *(gain(margin(self.rows, metric, form)[0], size) for form in FORMS),
            )
            for (metric, size), where in zip(
                reported("tcad_margins").to_numpy(),
                ["Figure 4, Table 9", "Figure 4, Table 8", "Figure 5, Table 10"],
                strict=True,
            )
        ]
        printed = reported("tcad_table_7").set_index("method").loc["TCAD"]
        inside = [
            pd.Series(
                printed[f"{m}_low"] <= means(self.rows, m)[form] <= printed[f"{m}_high"]
                for m in METRICS
            )
            for form in FORMS
        ]
        return [
            *claims,
            Claim(
                "Figure 5",
                "TCAD's F1 is significantly higher",
                "in most cases",
                *map(self._significant, FORMS),
            ),
            Claim(
                "Table 7",
                "TCAD's means lie in these intervals",
                "AUC-ROC {auc_roc_low:.3f} to {auc_roc_high:.3f}".format(**printed),
                *(count(flags, "measures") for flags in inside),
            ),
        ]
