"""How wrong are the pseudo-labels, and what does that do to the model?"""

import numpy as np
import pandas as pd

from ..book import figures, page
from ..book.chapter import Chapter, beside, reported
from ..book.verdicts import Claim, count, gain
from ..packing import unpack
from .main_results import FORMS

KINDS = {"normal_accuracy": "Pseudo-normal", "abnormal_accuracy": "Pseudo-abnormal"}
CLASSES = {"normal": figures.SKY, "anomaly": figures.BLACK}
N_PRINTED_ROUNDS = 4


class PseudoLabelNoise(Chapter):
    name = experiment = "pseudo_label_noise"

    def _form(self, form: str) -> pd.DataFrame:
        return self.rows[self.rows["method"] == form]

    def _early(self, form: str) -> pd.api.typing.DataFrameGroupBy:
        rows = self._form(form).query(f"1 <= round <= {N_PRINTED_ROUNDS}")
        return rows.groupby(["dataset", "round"])[list(KINDS)]

    def _change(self, form: str) -> pd.Series:
        auc = self._form(form).sort_values("round").groupby(["dataset", "seed"])["auc_roc"]
        return (auc.last() - auc.first()).groupby("dataset").mean()

    def answer(self) -> str:
        normal, abnormal = self._early(FORMS[0]).mean().mean()
        literal, repaired = (self._change(form).mean() for form in FORMS)
        return (
            f"In the first {N_PRINTED_ROUNDS} rounds of TCAD as printed, {normal:.0%} of the "
            f"pseudo-normal labels are right, and {abnormal:.0%} of the pseudo-abnormal ones. From "
            f"before the first round to after the last, mean AUC-ROC changes by {literal:+.3f} as "
            f"printed and by {repaired:+.3f} in the repaired form."
        )

    def show_accuracy(self) -> None:
        columns = {}
        for form in FORMS:
            mean, spread = self._early(form).mean(), self._early(form).std()
            for kind, title in KINDS.items():
                columns[f"{title}, {form}"] = page.with_spread(mean[kind], spread[kind], 2)
        printed = reported("tcad_table_2").set_index(["dataset", "round"]).map("{:.2f}".format)
        page.table(
            beside(pd.DataFrame(columns), printed.rename(columns=KINDS)),
            "The share of right pseudo-labels by round, ± over seeds, beside the paper's Table 2.",
        )

    def show_rounds(self) -> None:
        n, measures = self.n_datasets, KINDS | {"auc_roc": "AUC-ROC"}
        figure, axes = figures.panels(3 * n, 1.5, n, sharex=True, sharey=True)
        for i, (dataset, rows) in enumerate(self.rows.groupby("dataset")):
            axes[i].set_title(dataset)
            for panel, metric in zip(axes[i::n], measures, strict=True):
                figures.lines(panel, rows.pivot_table(metric, "round", "method"))
            axes[2 * n + i].set_xlabel("Round")
        for panel, title in zip(axes[::n], measures.values(), strict=True):
            panel.set_ylabel(title)
        figures.legend(figure, axes[0])
        page.figure(
            figure,
            "The share of right labels of each kind, and AUC-ROC, over every round.",
            "Line plots by round for the literal and repaired forms on each dataset.",
        )

    def show_movement(self) -> None:
        drawn = self.rows.dropna(subset="normal_xy")
        dataset, seed = drawn.iloc[-1][["dataset", "seed"]]
        drawn = drawn[(drawn["dataset"] == dataset) & (drawn["seed"] == seed)]
        figure, axes = figures.panels(8, 1.9)
        for form, (scores, *planes) in zip(FORMS, (axes[:4], axes[4:]), strict=True):
            rows = drawn[drawn["method"] == form].sort_values("round")
            for kind, shade in CLASSES.items():
                low, median, high = np.log10([unpack(cell) for cell in rows[f"{kind}_quartiles"]]).T
                scores.plot(rows["round"], median, color=shade, label=f"{kind} rows")
                scores.fill_between(rows["round"], low, high, color=shade, alpha=0.25, linewidth=0)
                for plane, (_, row) in zip(planes, rows.iloc[[0, 1, -1]].iterrows(), strict=True):
                    x, y = unpack(row[f"{kind}_xy"]).reshape(-1, 2).T
                    plane.scatter(x, y, s=6, color=shade)
                    plane.set(title=f"Round {row['round']:.0f}", xlabel="PC 1", ylabel="PC 2")
            scores.set(title=form, xlabel="Round", ylabel="log10 of score")
        figures.legend(figure, axes[0])
        page.figure(
            figure,
            f"On {dataset}: the scores' quartiles by round, and the embeddings on the trained "
            "model's first two principal axes. Each panel has its own scale.",
            "Score bands and embedding scatter plots over the rounds, for both forms of TCAD.",
        )

    def claims(self) -> list[Claim]:
        printed = reported("tcad_table_2").set_index(["dataset", "round"])
        gaps = [(self._early(form).mean() - printed).dropna().abs() for form in FORMS]
        return [
            Claim(
                "Table 2",
                "the pseudo-labels' accuracy",
                "see chapter",
                *(count(gap <= 0.1, "cells within 0.1") for gap in gaps),
            ),
            Claim(
                "Table 2",
                "the rounds gain more AUC-ROC than their noise costs",
                "in words",
                *(gain(self._change(form)) for form in FORMS),
            ),
        ]
