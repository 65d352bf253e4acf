"""How fast is the package? It shows what `benchmarks/` stored."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from ...core.limits import check_option
from ..book import page
from ..book.chapter import benchmark
from ..experiments import PROFILES
from ..parameters import check_names

TITLES = {
    "n_rows": "Rows",
    "seconds": "Seconds",
    "peer_seconds": "Peer's seconds",
    "ratio": "Times faster",
    "auc_roc": "AUC-ROC",
    "peer_auc_roc": "Peer's AUC-ROC",
    "peak_mb": "Peak MB",
    "peer_peak_mb": "Peer's peak MB",
    "gflops": "GFLOP/s",
    "product_gflops": "Product's GFLOP/s",
    "share": "Share",
}
FORMATS = {"Rows": "{:,.0f}", "MB": "{:,.0f}", "AUC": "{:.3f}", "Share": "{:.0%}", "": "{:,.2f}"}


def _show(rows: pd.DataFrame, caption: str, *, folded: bool = False) -> None:
    table = rows.filter(TITLES).rename(columns=TITLES)
    text = table.apply(lambda c: c.map(next(f for k, f in FORMATS.items() if k in c.name).format))
    page.table(text, caption, folded=folded)


def _against_peer(name: str) -> pd.DataFrame:
    rows = benchmark(name).set_index("dataset")
    return rows.assign(ratio=rows["peer_seconds"] / rows["seconds"])


class Speed:
    def __init__(self, given: Mapping[str, Any]) -> None:
        check_names(given, ["profile"])
        check_option("profile", given["profile"], PROFILES)
        self.mcm = benchmark("mcm").set_index("dataset").eval("share = gflops / product_gflops")
        self.tcad, self.tcl, self.adaptive = map(_against_peer, ("tcad", "tcl", "adaptive"))
        self.scaling = benchmark("scaling")

    def show_summary(self) -> None:
        def span(values: pd.Series, form: str = "{:.1f}×") -> str:
            return " to ".join(dict.fromkeys(map(form.format, (values.min(), values.max()))))

        tcad = self.tcad["peer_seconds"].sum() / self.tcad["seconds"].sum()
        large = self.adaptive.query("n_rows == n_rows.max()")
        seconds = self.scaling.groupby("method")["seconds"]
        growth = self.scaling["seconds"] / seconds.shift()
        rows = {
            "MCM: share of the matrix-product rate": span(self.mcm["share"], "{:.0%}"),
            "TCAD: faster than training plain MCM": f"{tcad:.1f}×",
            "TCL: faster than a plain transcription": span(self.tcl["ratio"]),
            "AdaptiveDetector: faster than PyOD's KNN, on large tables": span(large["ratio"]),
            "Any estimator: time at ten times the rows": f"at most {growth.max():.1f}×",
            "Any estimator: peak memory": f"at most {self.scaling['peak_mb'].max() / 1000:.1f} GB",
        }
        caption = f"Measured on two cores of {self.mcm['hardware'].iloc[0]}."
        page.table(pd.DataFrame({"Measured": rows}), caption)

    def show_training(self) -> None:
        _show(self.mcm, "MCM at its authors' size.")
        _show(self.tcl, "TCL.")
        _show(self.tcad, "TCAD on each dataset", folded=True)

    def show_detector(self) -> None:
        _show(self.adaptive, "AdaptiveDetector and PyOD's KNN; this many rows on each side.")

    def show_scaling(self) -> None:
        table = self.scaling.pivot(index="method", columns="n_rows", values=["seconds", "peak_mb"])
        table = table.rename(columns=TITLES, level=0).rename(columns="{:,}".format, level=1)
        text = {"Seconds": table["Seconds"].map("{:.1f}".format)}
        text["Peak MB"] = table["Peak MB"].map("{:,.0f}".format)
        page.table(pd.concat(text, axis=1), "Fit, adapt and apply, by the number of rows.")

    def show_commands(self) -> None:
        table = benchmark("interfaces").pivot(index="command", columns="n_rows", values="seconds")
        table = table.rename(columns="{:,} rows".format).map("{:.1f}".format)
        page.table(table, "Seconds on rows of adult, as CSV files.")
        _show(benchmark("book").set_index("command"), "Building this book, after the install.")
