"""Does the cluster split shift the data?"""

import numpy as np
import pandas as pd

from ..book import figures, page
from ..book.chapter import Chapter, beside, reported
from ..book.verdicts import Claim, count
from ..packing import unpack
from ..statistics import by_dataset

SPLIT, CONTROL = "Cluster split", "Random split"
SIZES = {"n_rows": "Rows", "n_columns": "Columns", "n_anomalies": "Anomalies"}
DISTANCES = {"jd": "JD", "otdd": "OTDD"}


class Shift(Chapter):
    name = experiment = "shift"

    @property
    def _split(self) -> pd.DataFrame:
        return self.rows[self.rows["method"] == SPLIT]

    @property
    def _drawn(self) -> pd.DataFrame:
        return self._split.dropna(subset="tsne_x").drop_duplicates("dataset")

    def _ratio(self, metric: str) -> pd.Series:
        table = by_dataset(self.rows, metric)
        return table[SPLIT] / table[CONTROL]

    def answer(self) -> str:
        jd, otdd = self._ratio("jd"), self._ratio("otdd")
        return (
            "By both measures, the training and test normals are farther apart than two random "
            f"halves on {((jd > 1) & (otdd > 1)).sum()} of {self.n_datasets} datasets. The median "
            f"ratio is {jd.median():.1f} for Jeffreys divergence and {otdd.median():.1f} for OTDD."
        )

    def show_sizes(self) -> None:
        ours = self._split.groupby("dataset")[[*SIZES, "n_train"]].first().astype(int)
        printed = reported("tcad_table_5").set_index("dataset").astype(str)
        table = beside(ours, printed).rename(columns=SIZES | {"n_train": "Training rows"})
        page.table(table, "The datasets, beside the paper's Table 5.")

    def show_tsne(self) -> None:
        page.figure(
            figures.tsne_panels(self._drawn, ("training rows", "normal test rows"), 5),
            "Normal rows on each side of the split, up to 200 of each (the paper's Figure 3).",
            "One t-SNE scatter plot a dataset, with training and test normals in two colours.",
        )

    def show_columns(self) -> None:
        figure, axes = figures.panels(len(self._drawn), 1.5, 5)
        for panel, row in zip(axes, self._drawn.itertuples(), strict=True):
            for cell, name, shade in [
                (row.train_counts, "training rows", figures.BLUE),
                (row.test_counts, "normal test rows", figures.ORANGE),
            ]:
                shares = unpack(cell) / unpack(cell).sum()
                panel.stairs(
                    shares, unpack(row.edges), fill=True, alpha=0.6, color=shade, label=name
                )
            panel.set(title=row.dataset, xlabel=f"column {row.column:.0f}", yticks=[])
        figure.supylabel("Share of rows", fontsize=9)
        figures.legend(figure, axes[0])
        page.figure(
            figure,
            "The column that differs most between the two sides (the paper's Figure 7).",
            "Two overlaid histograms for each dataset.",
        )

    def show_distances(self) -> None:
        columns: dict[str, pd.Series] = {}
        for metric, title in DISTANCES.items():
            cells = self.rows.groupby(["method", "dataset"])[metric]
            text = page.with_spread(cells.mean(skipna=False), cells.std(), 2)
            columns |= {title: text[SPLIT], f"{title}, random split": text[CONTROL]}
        printed = reported("tcad_table_6").set_index("dataset").map("{:.2f}".format)
        page.table(
            beside(pd.DataFrame(columns), printed.rename(columns=DISTANCES)),
            "Distance between training and test normals, ± over seeds, beside the paper's Table 6.",
        )

    def claims(self) -> list[Claim]:
        ours = self._split.groupby("dataset")[[*SIZES, *DISTANCES]].mean()
        sizes = reported("tcad_table_5").set_index("dataset").reindex(ours.index)
        distances = reported("tcad_table_6").set_index("dataset").reindex(ours.index)
        close = np.abs(ours[list(DISTANCES)] / distances - 1) <= 0.25
        shifted = (self._ratio("jd") > 1) & (self._ratio("otdd") > 1)
        same = (ours[list(SIZES)] == sizes).all(axis=1)
        return [
            Claim("Table 5", "the datasets' sizes", "see chapter", count(same, "datasets match")),
            Claim(
                "Figures 3 and 7",
                "the split shifts the normal rows",
                "on every dataset",
                count(shifted, "datasets, against a random split"),
            ),
            Claim(
                "Table 6", "the values of JD and OTDD", "see chapter", count(close, "within 25%")
            ),
        ]
