"""The tutorial: a user's own files, or a bundled example."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ... import workflows
from ...core.limits import check_option
from ...files.writing import check_output, write_table
from .. import data
from ..book import figures, page
from ..experiments import PROFILES
from ..parameters import as_list, check_names

NAMES = (
    *("profile", "known", "new", "target", "output", "id_column", "categories", "decimal"),
    *("date_order", "method", "false_alarm_rate", "contamination", "reject", "task", "seed"),
)
STATUSES = {"normal": figures.SKY, "new pattern": figures.ORANGE, "anomaly": figures.BLACK}


def _example() -> tuple[pd.DataFrame, pd.DataFrame]:
    """Known rows of one cultivar; a batch with a second one, and three slipped decimal points."""
    wines, cultivar = data.bundled.table("wine")
    first, second = wines[cultivar == 1].sample(frac=1, random_state=0), wines[cultivar == 0]
    batch = pd.concat([first[50:], second], ignore_index=True)
    for row, column in [(3, "alcohol"), (30, "magnesium"), (60, "ash")]:
        batch.loc[row, column] *= 10
    return first[:50], batch


class YourData:
    def __init__(self, given: Mapping[str, Any]) -> None:
        check_names(given, NAMES)
        check_option("profile", given["profile"], PROFILES)
        paths = [Path(given[name]) for name in ("known", "new") if given[name]]
        if len(paths) == 1:
            raise ValueError("Give both known and new, or neither for the bundled example.")
        if given["output"]:
            check_output(Path(given["output"]), paths)
        target, id_column = (given[name] and str(given[name]) for name in ("target", "id_column"))
        text = given["categories"] or []
        text = (
            [name.strip(" '\"") for name in text.strip("[]").split(",")]
            if isinstance(text, str)
            else text
        )
        known, new = (
            workflows.read_pair(
                *paths,
                text=[*text, *filter(None, [id_column, target])],
                decimal=given["decimal"],
                date_order=given["date_order"],
            )
            if paths
            else _example()
        )
        shared = {"id_column": id_column, "random_state": given["seed"]}
        if target:
            self.outcome = workflows.predict(known, new, target, task=given["task"], **shared)
        else:
            shared |= {
                name: given[name] for name in ("method", "false_alarm_rate", "contamination")
            }
            reject = [int(group) for group in as_list(given["reject"])]
            self.outcome = workflows.detect(known, new, reject=reject, **shared)
        self.table, self.detecting = self.outcome.table, not target
        if given["output"]:
            write_table(self.table, Path(given["output"]))

    def show_summary(self) -> None:
        print(self.outcome.summary)

    def show_shift(self) -> None:
        novelty = np.log10(self.table["novelty" if self.detecting else "ood_score"].clip(0.01))
        figure, (axes,) = figures.panels(1, 1.9)
        axes.hist(novelty, 40, color=figures.BLUE)
        axes.axvline(0, color=figures.BLACK, label="95% of the known rows lie to the left")
        axes.set(xlabel="log10 of the distance from the known rows", ylabel="New rows")
        axes.legend()
        page.figure(figure, "How far the new rows have shifted.", "A histogram of rows' novelty.")

    def show_scores(self) -> None:
        figure, (axes,) = figures.panels(1, 2.3)
        if self.detecting:
            for status, shade in STATUSES.items():
                scores = self.table.loc[self.table["status"] == status, "score"].clip(0.01)
                axes.plot(scores.index + 1, np.log10(scores), ".", color=shade, label=status, ms=7)
            axes.set(xlabel="Row", ylabel="log10 of score")
        else:
            axes.plot(self.table.index + 1, self.table["ood_score"], ".", label="new rows")
            axes.set(xlabel="Row", ylabel="OOD score")
        figures.legend(figure, axes)
        page.figure(figure, "Each new row's score.", "A scatter plot of score against row number.")

    def show_reasons(self) -> None:
        top = self.table.nlargest(8, "score" if self.detecting else "ood_score")
        shown = top.astype(object).where(top.notna(), "")
        page.table(shown.set_axis(top.index + 1), "The highest-scoring rows.")
        if self.outcome.shares is None:
            return
        shares = self.outcome.shares.iloc[top.index]
        shares = shares[shares.sum().nlargest(8).index]
        figure, (axes,) = figures.panels(1, 2.6)
        image = axes.imshow(shares.T, cmap="Blues", vmin=0, vmax=1, aspect="auto")
        axes.set_yticks(range(shares.shape[1]), [str(name)[:30] for name in shares])
        axes.set_xticks(range(len(top)), top.index + 1)
        axes.set_xlabel("Row, highest score first")
        axes.grid(False)
        figure.colorbar(image, label="Share of the score")
        page.figure(figure, "The columns behind those scores.", "A heat map of columns by rows.")
