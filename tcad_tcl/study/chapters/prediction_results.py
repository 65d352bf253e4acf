"""Does TCL predict out-of-distribution rows better than its rivals?"""

from collections.abc import Iterable

import pandas as pd

from ..book import figures, page
from ..book.chapter import Chapter, reported
from ..book.verdicts import NOT_RUN, Claim, Finding, count
from ..experiments.prediction import CONTROLS
from ..predictors import OURS, PREDICTORS
from ..statistics import by_dataset, ranks

TREES = ["XGBoost", "LightGBM", "CatBoost"]
NEURAL = [name for name in PREDICTORS if name not in [*TREES, "TCL", OURS]]


def printed_for(table: str, datasets: Iterable[str]) -> pd.DataFrame:
    """A printed table's rows for these datasets; a sample takes the full dataset's."""
    names = {name.removesuffix("_sample"): name for name in datasets}
    rows = reported(table)
    return rows.assign(dataset=rows["dataset"].map(names)).dropna(subset="dataset")


def with_merit(rows: pd.DataFrame, prefix: str = "") -> pd.DataFrame:
    """Add `value`, the macro F1 or RMSE, and `merit`, which is higher when that is better."""
    f1, rmse = (rows.reindex(columns=[prefix + m]).iloc[:, 0] for m in ("macro_f1", "rmse"))
    return rows.assign(value=f1.fillna(rmse), merit=f1.fillna(-rmse))


def value_table(rows: pd.DataFrame) -> pd.DataFrame:
    """Methods down and datasets across, with an arrow for which way is better."""
    cells = rows.groupby(["method", "dataset"])["value"]
    text = page.with_spread(cells.mean(skipna=False), cells.std())
    cut = rows.groupby(["method", "dataset"])["cut_short"].sum() > 0
    table = text.mask(cut, text + " †").unstack()
    return with_arrows(table, rows)


def with_arrows(table: pd.DataFrame, rows: pd.DataFrame) -> pd.DataFrame:
    lower = rows.groupby("dataset")["merit"].mean() < 0
    names = {name: f"{name} {'↓' if lower[name] else '↑'}" for name in lower.sort_values().index}
    return table.reindex(columns=list(names)).rename(columns=names, index=figures.label)


class PredictionResults(Chapter):
    name = experiment = "prediction_results"

    @property
    def _merit(self) -> pd.DataFrame:
        return by_dataset(with_merit(self.rows), "merit")

    @property
    def _order(self) -> pd.Index:
        return ranks(self._merit).mean().sort_values().index

    def answer(self) -> str:
        merit = self._merit
        rank = ranks(merit.drop(columns=OURS)).mean()
        wins = f"{(merit['TCL'] > merit['XGBoost']).sum()} of {self.n_datasets}"
        page.values(tcl_rank=f"{rank['TCL']:.1f}", n_methods=len(rank), tcl_wins=wins)
        return (
            f"Among the paper's {len(rank)} methods, TCL followed by XGBoost has a mean rank of "
            f"{rank['TCL']:.1f} on the OOD rows; {rank.idxmin()} leads with {rank.min():.1f}. "
            f"TCL's features beat the raw columns, under the same XGBoost, on {wins} datasets."
        )

    def show_ranks(self) -> None:
        figure, (axes,) = figures.panels(1, 3.2)
        figures.boxes(axes, ranks(self._merit)[self._order])
        axes.set_xlabel("Rank on a dataset's OOD rows (1 is best)")
        page.figure(
            figure,
            "Ranks over datasets; triangles are means.",
            f"Box plots of the predictors' ranks, led by {self._order[0]}.",
        )

    def show_table(self) -> None:
        rows = with_merit(self.rows)
        page.table(
            value_table(rows).loc[self._order.map(figures.label)],
            "Macro F1 (↑) or RMSE (↓) on the OOD rows, ± over seeds where there are several. "
            "† The budget ended training before early stopping did.",
        )
        printed = pd.concat(printed_for(f"tcl_table_{n}", rows["dataset"]) for n in (2, 3))
        if len(printed):
            table = by_dataset(printed, "value").T.reindex(self._order).dropna(how="all")
            page.table(
                with_arrows(table, rows).rename(columns=lambda name: name.replace("_sample", "")),
                "As reported in the paper's Tables 2 and 3, on the full datasets.",
            )

    def show_controls(self) -> None:
        main = self.rows[self.rows["method"].isin(["XGBoost", "TCL"])]
        rows = with_merit(pd.concat([main, self.load("tcl_controls", selected=True)]))
        names = {"XGBoost": "Raw columns", "TCL": "TCL"} | {name: name for name in CONTROLS}
        table = value_table(rows).loc[list(names)].rename(index=names)
        table["Mean rank"] = (
            ranks(by_dataset(rows, "merit")).mean().rename(names).map("{:.1f}".format)
        )
        page.table(table, "The same XGBoost on different features.")

    def show_tuning(self) -> None:
        rows = self.load("prediction_tuning")
        loss = rows.reindex(columns=["log_loss", "rmse"]).bfill(axis=1)["log_loss"]
        ratio = loss / loss.groupby([rows["method"], rows["dataset"]]).transform("min")
        table = ratio.groupby([rows["method"], rows["trial"]]).mean().rename("Loss / best loss")
        page.table(
            table.to_frame(), "Every trial's validation loss; the lowest is used", folded=True
        )

    def claims(self) -> list[Claim]:
        merit = self._merit
        classes = merit[merit["TCL"] > 0]

        def beats(table: pd.DataFrame, rivals: list[str]) -> Finding:
            return count(table[rivals].lt(table["TCL"], axis=0), "pairs of rival and dataset")

        return [
            Claim(
                "Table 2", "TCL beats the neural models", "on most datasets", beats(merit, NEURAL)
            ),
            Claim(
                "Table 3", "TCL beats the boosted trees", "on most datasets", beats(merit, TREES)
            ),
            Claim(
                "Abstract",
                "TCL exceeds all of them on classification",
                "in words",
                beats(classes, NEURAL + TREES),
            ),
            Claim(
                "Tables 1 to 6",
                "the results on Helena, ALOI and Epsilon",
                "see the paper",
                Finding("no published run", NOT_RUN),
            ),
        ]
