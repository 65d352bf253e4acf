"""What should one use to predict on shifted rows?"""

import numpy as np
import pandas as pd

from ...prediction.blend import MEMBERS
from ...prediction.trees import KINDS
from ..book import figures, page
from ..book.chapter import Chapter
from ..predictors import OURS
from ..statistics import by_dataset
from .prediction_results import with_merit

PEER = "CatBoost"


def _with_loss(rows: pd.DataFrame, prefix: str = "") -> pd.DataFrame:
    """Add `loss`: the log-loss of a classification, or the RMSE of a regression."""
    losses = rows.reindex(columns=[prefix + "log_loss", prefix + "rmse"])
    return rows.assign(loss=losses.bfill(axis=1).iloc[:, 0])


class BeyondPrediction(Chapter):
    name, experiment = "beyond_prediction", "prediction_results"

    def _gains(self, prefix: str = "") -> pd.DataFrame:
        """Relative to the peer; above zero, ours is better."""
        merit = by_dataset(with_merit(self.rows, prefix), "merit")
        loss = by_dataset(_with_loss(self.rows, prefix), "loss")
        return pd.DataFrame(
            {
                "F1 or RMSE": (merit[OURS] - merit[PEER]) / merit[PEER].abs(),
                "Log-loss or RMSE": 1 - loss[OURS] / loss[PEER],
            }
        )

    def answer(self) -> str:
        (merit, loss), inside = self._gains().T.to_numpy(), self._gains("id_").iloc[:, 0]
        seconds = by_dataset(self.rows, "seconds").sum(skipna=False)
        wins, share = f"{(merit > 0).sum()} of {self.n_datasets}", seconds[OURS] / seconds[PEER]
        page.values(wins=wins, gain=f"{merit.mean():+.1%}", time_share=f"{share:.0%}")
        return (
            f"On the OOD rows, TCLClassifier and TCLRegressor beat default {PEER} on {wins} "
            f"datasets by macro F1 or RMSE (mean gain {merit.mean():+.1%}), and on "
            f"{(loss > 0).sum()} by log-loss or RMSE ({loss.mean():+.1%}). In distribution the "
            f"mean gain is {inside.mean():+.1%}. Fitting takes {share:.0%} of {PEER}'s time."
        )

    def show_comparison(self) -> None:
        gains = pd.concat(
            {"OOD rows": self._gains(), "In distribution": self._gains("id_")}, axis=1
        )
        gains.loc["mean"] = gains.mean(skipna=False)
        seconds = by_dataset(self.rows, "seconds")[[OURS, PEER]].rename(columns={OURS: "Ours"})
        seconds.loc["mean"] = seconds.mean(skipna=False)
        times = pd.concat({"Seconds to fit": seconds.map("{:.1f}".format)}, axis=1)
        page.table(
            gains.map("{:+.1%}".format).join(times),
            f"Relative gain over {PEER}; above zero, ours is better. Means over seeds; "
            "the times are on one core.",
        )

    def _view(self, view: str) -> pd.DataFrame:
        rows = _with_loss(self.load("beyond_prediction", selected=True))
        return rows[rows["view"] == view]

    def show_members(self) -> None:
        members, whole = self._view("member"), self._view("drift").query("level == 0")
        loss = by_dataset(pd.concat([members[members["method"].isin(KINDS)], whole]), "loss")
        names = [*MEMBERS, "network, not pre-trained", PEER]
        excess = loss[names].div(loss[OURS], axis=0) - 1
        excess.loc["mean"] = excess.mean(skipna=False)
        page.table(
            excess.map("{:+.1%}".format),
            "Held-out loss of each member alone, and of default CatBoost, above the whole blend's.",
        )
        page.table(
            members.pivot_table("weight", "dataset", "method"), "The members' weights", folded=True
        )

    def show_drift_and_doubt(self) -> None:
        figure, (left, right) = figures.panels(2, 2.5)
        drift = self._view("drift").pivot_table("loss", ["dataset", "level"], "method")
        ratio = drift[[OURS, PEER]].div(drift[OURS].xs(0.0, level=1), axis=0, level=0)
        figures.lines(left, np.exp(np.log(ratio).groupby("level").mean()))
        left.set(xlabel="Drift (standard deviations a column)", ylabel="Loss / ours without drift")
        left.legend()
        doubt = self._view("doubt").pivot_table("loss", "level", "dataset")
        doubt /= doubt.mean()
        right.plot(doubt.index, doubt, color=figures.GREY, linewidth=0.7)
        right.plot(doubt.index, doubt.mean(axis=1), "o-", color=figures.GREEN)
        right.set(xlabel="Quarter of the OOD score (4 is highest)", ylabel="Loss / mean loss")
        right.set_xticks(doubt.index)
        page.figure(
            figure,
            "Left: every numeric column is offset, as by a miscalibrated sensor; geometric means "
            "over datasets. Right: held-out rows by OOD score; grey lines are datasets.",
            "Loss against growing drift, and loss against the OOD score.",
        )
        page.values(doubt_holds=f"{(doubt.iloc[-1] > doubt.iloc[0]).sum()} of {doubt.shape[1]}")
