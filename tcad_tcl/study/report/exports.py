"""Figures and tables to take away. Each link holds its file, so it works wherever it is shown."""

import base64
import io
import mimetypes
import os
import re
from pathlib import Path

import matplotlib.pyplot as plt
import pandas as pd

from ...files.writing import escaped

MAX_NAME_WORDS = 10


def data_address(content: bytes, suffix: str) -> str:
    kind = mimetypes.types_map.get(f".{suffix}", "text/plain")
    return f"data:{kind};base64,{base64.b64encode(content).decode()}"


def drawn_as(suffix: str, **options: object) -> bytes:
    """The current figure, in the format of this file ending."""
    plt.savefig(image := io.BytesIO(), format=suffix, bbox_inches="tight", **options)
    return image.getvalue()


def _links(caption: str, contents: dict[str, bytes]) -> str:
    """The files are also written to the folder `TCAD_TCL_EXPORT`, if that is set."""
    stem = "-".join(re.findall(r"[a-z0-9]+", caption.lower())[:MAX_NAME_WORDS])
    if folder := os.environ.get("TCAD_TCL_EXPORT"):
        Path(folder).mkdir(parents=True, exist_ok=True)
        for suffix, content in contents.items():
            Path(folder, f"{stem}.{suffix}").write_bytes(content)
    links = [
        f'<a href="{data_address(content, suffix)}" download="{stem}.{suffix}">{suffix.upper()}</a>'
        for suffix, content in contents.items()
    ]
    return f'<span class="downloads">{" ".join(links)}</span>'


def of_figure(caption: str) -> str:
    return _links(caption, {"pdf": drawn_as("pdf", metadata={"CreationDate": None})})


def of_table(frame: pd.DataFrame, caption: str) -> str:
    """The CSV keeps every digit of a number, and the LaTeX three decimals, as the page does."""
    titles = [": ".join(map(str, c)) if isinstance(c, tuple) else str(c) for c in frame.columns]
    row_names = frame.index.to_frame(index=False).rename(columns=lambda level: " " * level)
    cells = frame.set_axis(titles, axis=1).reset_index(drop=True)
    csv = escaped(pd.concat([row_names, cells], axis=1)).to_csv(index=False)
    latex = frame.to_latex(escape=True, float_format="{:.3f}".format, na_rep="--")
    return _links(caption, {"csv": csv.encode(), "tex": latex.encode()})
