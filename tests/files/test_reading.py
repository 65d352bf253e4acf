import numpy as np
import pandas as pd
import pytest

from tcad_tcl import read_table
from tcad_tcl.files.atomic import replacing
from tests.tables import orders

TABLE = orders(40)
CLEAN = TABLE.to_csv(index=False)
LINES = CLEAN.splitlines()
SAVED = {
    "semicolons and decimal commas": TABLE.to_csv(index=False, sep=";", decimal=","),
    "quoted decimal commas": TABLE.to_csv(index=False, decimal=","),
    "tabs": TABLE.to_csv(index=False, sep="\t"),
    "byte-order mark": "\ufeff" + CLEAN,
    "windows line ends": CLEAN.replace("\n", "\r\n"),
    "title": "Orders, January\n\n" + CLEAN,
    "padded title": "Orders,,,,,,,\n,,,,,,,\n" + CLEAN,
    "empty rows": "\n".join([*LINES[:5], "", ",,,,,,,", *LINES[5:], "", ",,,,,,,"]),
    "trailing separators": "".join(line + ",\n" for line in LINES),
    "day first": TABLE.to_csv(index=False, date_format="%d/%m/%Y %H:%M"),
    "month first": TABLE.to_csv(index=False, date_format="%m/%d/%Y %I:%M %p"),
    "month names": TABLE.to_csv(index=False, date_format="%d %b %Y %H:%M"),
}


def read(tmp_path, text, /, **options):
    (path := tmp_path / "table.csv").write_bytes(text.encode() if isinstance(text, str) else text)
    return read_table(path, **options)


def assert_is_the_table(found):
    assert list(found) == list(TABLE)
    for name in ("order_id", "quantity", "amount", "weight"):
        np.testing.assert_allclose(found[name], TABLE[name])
    assert list(found["placed"].dt.tz_localize(None)) == list(TABLE["placed"])
    assert list(found["region"]) == list(TABLE["region"])


@pytest.mark.parametrize("form", SAVED)
def test_files_as_people_save_them(tmp_path, form):
    assert_is_the_table(read(tmp_path, SAVED[form]))


def test_parquet_and_a_worksheet_with_a_title(tmp_path):
    TABLE.to_parquet(tmp_path / "t.parquet")
    with pd.ExcelWriter(tmp_path / "t.XLSX", engine="openpyxl") as book:
        pd.DataFrame([["Orders"]]).to_excel(book, index=False, header=False)
        TABLE.to_excel(book, index=False, startrow=2, startcol=1)
    assert_is_the_table(read_table(tmp_path / "t.parquet"))
    assert_is_the_table(read_table(tmp_path / "t.XLSX"))


@pytest.mark.parametrize(
    "text, cause",
    [
        ("", "empty"),
        ("a,b\n", "no rows"),
        ("1.5,2.5\n3,4\n", "row of column names"),
        ("a,a\n1,2\n", "'a' appears twice"),
        ("a,b\n1,2\n3,4\n5,6\n7\n", "Expected 2 columns"),
        ("a,b\n1.5,x\n2.5,y\noops,z\n", "'a', row 3: 'oops' is not a number"),
        ("a;b\n1.234;1\n2.500;2\n", "decimal mark"),
        ("a,b\n01/02/2024,1\n03/04/2024,2\n", "date order"),
        ("a,b\nété,1\n".encode("cp1252"), "not UTF-8"),
        ("a,b\nx\0y,1\nz,2\n", "NULL byte"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(tmp_path, text, cause):
    with pytest.raises(ValueError, match=f"table.csv: .*{cause}"):
        read(tmp_path, text)


def test_text_columns_keep_their_spelling(tmp_path):
    assert list(read(tmp_path, "id,b\n007,1\n1e3,2\nNA,3\n", text=["ID"])["id"]) == [
        "007",
        "1e3",
        "NA",
    ]


def test_a_failed_write_leaves_the_old_file(tmp_path):
    (path := tmp_path / "out.csv").write_text("old")
    with pytest.raises(OSError), replacing(path) as draft:
        draft.write_text("half")
        raise OSError
    assert list(tmp_path.iterdir()) == [path] and path.read_text() == "old"
