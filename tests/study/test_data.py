import bz2
import hashlib
import http.server
import io
import tarfile
import threading
import zipfile

import numpy as np
import pandas as pd
import pytest

from tcad_tcl.study import data
from tcad_tcl.study.data import files
from tcad_tcl.study.splits import batches

CONTENT = b"1,2,3\n" * 1000
SHA256 = hashlib.sha256(CONTENT).hexdigest()


class Handler(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append(self.path)
        self.send_response(404 if self.path == "/absent" else 200)
        self.send_header("Content-Length", str(len(CONTENT)))
        self.end_headers()
        self.wfile.write(
            {"/truncated": CONTENT[:99], "/wrong": CONTENT[::-1]}.get(self.path, CONTENT)
        )


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("TCAD_TCL_DATA", str(tmp_path))
    monkeypatch.setattr(files, "cache_folder", lambda: tmp_path / "cache")
    for name in ("drift", "prediction"):
        (tmp_path / name).mkdir()
    return tmp_path


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with http.server.HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests = []
        url = f"http://127.0.0.1:{server.server_port}"
        server.source = lambda path: files.Source("drift/x.csv", SHA256, url + path)
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


def test_a_download_shows_progress_and_is_cached(folder, server, capsys):
    for _ in range(2):
        assert files.locate(server.source("/good")).read_bytes() == CONTENT
    assert server.requests == ["/good"] and "100%" in capsys.readouterr().err


@pytest.mark.parametrize("path", ["/truncated", "/wrong", "/absent"])
def test_a_bad_download_is_not_kept_and_the_error_says_what_to_do(folder, server, path):
    with pytest.raises(files.DatasetUnavailable) as error:
        files.locate(server.source(path))
    assert server.source(path).url in str(error.value) and str(folder / "drift") in str(error.value)
    assert not [found for found in (folder / "cache").rglob("*") if found.is_file()]


def test_the_users_folder_comes_first_and_is_checked(folder, server):
    (own := folder / "drift/x.csv").write_bytes(CONTENT)
    assert files.locate(server.source("/good")) == own and not server.requests
    own.write_bytes(CONTENT[:-1])
    with pytest.raises(files.DatasetUnavailable, match="checksum"):
        files.locate(server.source("/good"))


@pytest.mark.parametrize("name", ["helena", "aloi"])
def test_an_rtdl_archive(folder, name):
    arrays = {"N": np.arange(400.0).reshape(200, 2), "y": np.arange(200) % 100 + 1}
    with zipfile.ZipFile(folder / f"prediction/{name}.zip", "w") as archive:
        for kind, array in arrays.items():
            for part, rows in zip(
                ["train", "val", "test"], np.split(array, [120, 150]), strict=True
            ):
                with archive.open(f"{name}/{kind}_{part}.npy", "w") as file:
                    np.save(file, rows)
    dataset = data.load(name)
    assert np.array_equal(dataset.X, arrays["N"]) and np.array_equal(dataset.y, arrays["y"] - 1)


def test_epsilon(folder):
    text = b"-1 1:0.5 2:0.25\n1 1:-1 2:2\n"
    (folder / "prediction/epsilon_normalized.bz2").write_bytes(bz2.compress(text))
    dataset = data.load("epsilon")
    assert dataset.X.to_numpy().tolist() == [[0.5, 0.25], [-1, 2]] and list(dataset.y) == [0, 1]


def test_anoshift_trains_on_early_normal_rows_and_tests_each_later_year(folder):
    with pytest.raises(files.DatasetUnavailable, match="Kyoto-2016_AnoShift.tar"):
        data.load("anoshift")
    with tarfile.open(folder / "drift/Kyoto-2016_AnoShift.tar", "w") as archive:
        for year in range(2006, 2016):
            labels = ["1", "1", "-1", "-2"]
            table = pd.DataFrame({str(n): [str(year)] * 4 for n in range(18)} | {"18": labels})
            content = table.assign(**{"4": labels}).to_parquet()
            member = tarfile.TarInfo(f"Kyoto-2016_AnoShift/subset/{year}_subset_valid.parquet")
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
    found = {where["period"]: parts for where, parts in batches(data.load("anoshift"), 0, "time")}
    train = found[2011].train
    assert list(train) == [str(n) for n in range(14)] and train["13"].dtype == "category"
    assert sorted(train["5"]) == sorted([*range(2006, 2011)] * 2) and all(train["4"] == 1)
    assert list(found) == list(range(2011, 2016))
    assert all(np.array_equal(parts.y, parts.test["4"] < 0) for parts in found.values())
