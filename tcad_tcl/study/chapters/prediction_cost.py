"""Is TCL cheap on a CPU?"""

import pandas as pd

from ..book import figures, page
from ..book.chapter import Chapter, beside, reported
from ..book.verdicts import Claim, count
from ..statistics import by_dataset, ranks
from .prediction_results import printed_for, with_merit

DEEP = ["FT-Transformer", "ResNet", "TCL"]


class PredictionCost(Chapter):
    name, experiment = "prediction_cost", "prediction_results"

    @property
    def _seconds(self) -> pd.DataFrame:
        return by_dataset(self.rows, "seconds")

    @property
    def _trade_off(self) -> pd.DataFrame:
        """The paper's T: F1, or 1 / RMSE, over seconds."""
        merit = by_dataset(with_merit(self.rows), "merit")
        return merit.where(merit >= 0, -1 / merit) / self._seconds

    def _printed(self, number: int, column: str) -> pd.DataFrame:
        rows = printed_for(f"tcl_table_{number}", self.rows["dataset"])
        return rows.pivot(index="dataset", columns="method", values=column)

    def answer(self) -> str:
        total, encoder = self._seconds.sum(), by_dataset(self.rows, "encoder_seconds").sum()
        return (
            f"Over {self.n_datasets} datasets on one core, TCL and its XGBoost take "
            f"{total['TCL']:.1f} s, with the encoder at {encoder['TCL']:.1f} s. ResNet takes "
            f"{total['ResNet']:.1f} s, FT-Transformer {total['FT-Transformer']:.1f} s, SubTab and "
            f"its XGBoost {total['SubTab']:.1f} s, and XGBoost alone {total['XGBoost']:.1f} s."
        )

    def show_frontier(self) -> None:
        rank = ranks(by_dataset(with_merit(self.rows), "merit")).mean().sort_values()
        figure, (left, right) = figures.panels(2, 3.0, sharey=True)
        figures.dots(left, rank)
        figures.dots(right, self._seconds.sum(skipna=False)[rank.index])
        left.set_xlabel("Mean rank on the OOD rows (1 is best)")
        right.set(xlabel="Processor seconds to fit all (log scale)", xscale="log")
        right.xaxis.set_major_formatter("{x:g}")
        page.figure(
            figure,
            f"Accuracy against fitting time, on one core of {self.rows['hardware'].iloc[0]}.",
            "Two aligned dot plots: each predictor's mean rank and its total fitting time.",
        )

    def _show(self, ours: pd.DataFrame, printed: pd.DataFrame, caption: str) -> None:
        table = beside(ours, printed).map(
            lambda v: f"{float(f'{v:.3g}'):,.10g}", na_action="ignore"
        )
        page.table(table, caption)

    def show_times(self) -> None:
        ours, printed = self._seconds[[*DEEP, "XGBoost"]], self._printed(4, "seconds")
        self._show(ours, printed, "Seconds to fit, beside the paper's Table 4.")

    def show_trade_off(self) -> None:
        ours, printed = self._trade_off[[*DEEP, "XGBoost"]], self._printed(5, "trade_off")
        self._show(ours, printed, "The trade-off score, beside the paper's Table 5.")

    def show_subtab(self) -> None:
        pair = ["TCL", "SubTab"]
        encoders = by_dataset(self.rows, "encoder_seconds")[pair]
        ours = encoders.join(self._seconds[pair].add_suffix(" + XGBoost"))
        self._show(ours, self._printed(6, "seconds"), "Seconds to fit, beside the paper's Table 6.")

    def claims(self) -> list[Claim]:
        seconds, trade_off, rivals = self._seconds, self._trade_off, DEEP[:2]
        encoders, pairs = by_dataset(self.rows, "encoder_seconds"), "pairs of rival and dataset"
        ratio = (encoders["SubTab"] / encoders["TCL"]).median()
        printed = by_dataset(reported("tcl_table_6"), "seconds")
        return [
            Claim(
                "Table 4",
                "TCL trains faster than FT-Transformer and ResNet",
                "a CPU against a GPU",
                count(seconds[rivals].gt(seconds["TCL"], axis=0), pairs),
            ),
            Claim(
                "Table 5",
                "TCL has a better trade-off than those two",
                "on most datasets",
                count(trade_off[rivals].lt(trade_off["TCL"], axis=0), pairs),
            ),
            Claim(
                "Table 6",
                "TCL trains faster than SubTab",
                f"a median {(printed['SubTab'] / printed['TCL']).median():.0f} times",
                count(
                    encoders["SubTab"] > encoders["TCL"], f"datasets; a median {ratio:.1f} times"
                ),
            ),
        ]
