"""Finds a dataset's files: in $TCAD_TCL_DATA, then the user's cache, then at the public source."""

import os
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import pooch


class DatasetUnavailable(OSError):
    pass


@dataclass(frozen=True)
class Source:
    path: str
    sha256: str | None  # None where the publisher's file could not be fetched to pin it
    url: str


@cache
def registry() -> dict[str, Source]:
    lines = Path(__file__).with_name("registry.txt").read_text().splitlines()
    return {line.split()[0]: Source(*line.split()) for line in lines}


def cache_folder() -> Path:
    return Path(pooch.os_cache("tcad_tcl"))


def locate(source: Source, *, download: bool = True) -> Path:
    own = os.environ.get("TCAD_TCL_DATA")
    if own and (path := Path(own) / source.path).exists():
        if source.sha256 and pooch.file_hash(str(path)) != source.sha256:
            raise DatasetUnavailable(
                f"{path} does not have the pinned checksum. Replace it with {source.url}."
            )
        return path
    path = cache_folder() / source.path
    advice = f"Get {source.url} and save it as {Path(own or cache_folder()) / source.path}."
    if not download and not path.exists():
        raise DatasetUnavailable(f"{source.path} is not here. {advice}")
    try:
        pooch.retrieve(source.url, source.sha256, path.name, path.parent, progressbar=True)
    except (OSError, ValueError) as error:
        reason = "its checksum is wrong" if isinstance(error, ValueError) else type(error).__name__
        raise DatasetUnavailable(
            f"Could not download {source.path} ({reason}). {advice}"
        ) from error
    return path
