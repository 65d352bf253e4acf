"""What every chapter does: load rows, give its answer, and judge the paper's claims."""

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from .. import statistics, store
from ..parameters import Run
from . import figures, page, verdicts

METRICS = {"auc_roc": "AUC-ROC", "auc_pr": "Average precision", "f1": "F1"}
QUICK_NOTICE = (
    "This page was computed live, on small budgets and on tables that ship inside scikit-learn. "
    "They are not the papers' datasets, and their shift and drift are constructed."
)


def reported(name: str) -> pd.DataFrame:
    """One of the papers' printed tables."""
    return pd.read_csv(store.RESULTS / "reported" / f"{name}.csv")


def benchmark(name: str) -> pd.DataFrame:
    """What a script in `benchmarks/` measured."""
    return pd.read_csv(store.RESULTS / "benchmarks" / f"{name}.csv")


def summary(rows: pd.DataFrame, metrics: Mapping[str, str] = METRICS) -> pd.DataFrame:
    """Each method's mean over datasets ± the deviation of that mean over seeds."""
    return pd.DataFrame(
        {
            title: page.with_spread(statistics.means(rows, m), statistics.seed_spread(rows, m))
            for m, title in metrics.items()
        }
    )


def beside(measured: pd.DataFrame, printed: pd.DataFrame) -> pd.DataFrame:
    """Our columns, then the paper's under a heading that says so."""
    parts = {"Measured": measured, "Reported": printed.reindex(measured.index)}
    return pd.concat(parts, axis=1).rename(index=figures.label, columns=METRICS)


class Chapter:
    name: str  # of its notebook
    experiment: str  # whose rows `datasets` and `seeds` select

    def __init__(self, parameters: Mapping[str, Any]) -> None:
        self.run = Run.from_parameters(parameters)
        self._loaded: dict[str, pd.DataFrame] = {}
        self.rows = self.load(self.experiment, selected=True)
        self.n_datasets = self.rows["dataset"].nunique()

    def load(self, experiment: str, *, selected: bool = False) -> pd.DataFrame:
        if experiment not in self._loaded:
            rows = (self.run if selected else self.run.whole).rows(experiment)
            if len(failed := rows[rows["status"] != "ok"]):
                cells = (
                    f"{r.job} on {r.dataset}, seed {r.seed} {r.status}" for r in failed.itertuples()
                )
                page.box("Failed cells", "; ".join(cells), "warning")
            self._loaded[experiment] = rows
        return self._loaded[experiment]

    def answer(self) -> str:
        raise NotImplementedError

    def claims(self) -> Sequence[verdicts.Claim]:
        raise NotImplementedError

    def show_answer(self) -> None:
        if self.run.profile == "quick":
            page.box("Quick profile", QUICK_NOTICE, "warning")
        page.box("Answer", self.answer(), "tip", name="answer")

    def show_files(self) -> None:
        """Links into the built site, which holds the notebook and its rows under `files/`."""
        names = [f"{self.name}.ipynb", *(f"{experiment}.csv" for experiment in self._loaded)]
        links = [f'<a href="../files/{name}" download>{name}</a>' for name in names]
        page.show(f"<p>This chapter's notebook and result rows: {page.listed(links)}.</p>")

    def show_verdicts(self) -> None:
        comparable = self.run.profile == "paper" and not self.run.datasets
        claims = self.claims()
        page.values(verdict=claims[0].finding.verdict if comparable else verdicts.NOT_COMPARABLE)
        page.show(verdicts.markup(claims, self.name, comparable=comparable), "verdicts")
