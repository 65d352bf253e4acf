import numpy as np
import pandas as pd
import pytest
from openpyxl import Workbook

from tcad_tcl import read_table
from tcad_tcl.files.atomic import replacing
from tcad_tcl.workflows import read_pair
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
    "trailing separators below the header": "\n".join(
        [LINES[0], *(f"{line}," for line in LINES[1:])]
    ),
    "a trailing separator in the header": "\n".join([LINES[0] + ",", *LINES[1:]]),
    "unicode text": TABLE.to_csv(index=False, sep="\t").encode("utf-16"),
    "a total": CLEAN + f"Total,,,,,{TABLE['quantity'].sum()},{TABLE['amount'].sum():.2f},\n",
    "an unnamed total": CLEAN + f",,,,,{TABLE['quantity'].sum()},{TABLE['amount'].sum():.2f},\n",
    "a total and a mean": CLEAN + ",Grand total:,,,,1,2,3\n,Average,,,,1,2,3\n",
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
        ("a,b\n1,2\n3,4\n5,6\n7\n", "Expected 2 columns, but line 5"),
        ("a,b\n1.5,x\n2.5,y\noops,z\n", "'a', row 3: 'oops' is not a number"),
        ("a;b\n1.234;1\n2.500;2\n", "decimal mark"),
        ("a,b\n01/02/2024,1\n03/04/2024,2\n", "date order"),
        ("a,b\n1,2\n3,4\n" * 40 + "5,6,7\n", "line 121 has 3"),
        ('a,b\n1,x\n2,"y\n3,z\n', "Line 3 has a quote"),
        ('a,b\n1,x\n2,"y\n3,z\n4,w"\n5,v\n', "Line 3 has a quote"),
        ('a,b\n1,x\n2,"y\n3,"z"\n', "Line 3 has a quote"),
        ('a\nx\n"y\nz"\nw\n', "Line 3 has a quote"),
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


def test_names_with_numbers_are_a_header(tmp_path):
    assert list(read(tmp_path, "PM2.5,PM10\n1,2\n3,4\n")) == ["PM2.5", "PM10"]


def test_a_windows_export_keeps_its_accents(tmp_path):
    table = read(tmp_path, "ort;preis\nKöln;1,5 €\nOrléans;2 €\n".encode("cp1252"))
    assert table.to_dict("list") == {"ort": ["Köln", "Orléans"], "preis": [1.5, 2]}


def test_a_cell_may_span_lines_and_hold_quotes(tmp_path):
    table = read(tmp_path, 'a,b,c\n1,"one,\ntwo",x\n2,5" pipe,y\n3,"a ""b""",z\n')
    assert list(table["b"]) == ["one,\ntwo", '5" pipe', 'a "b"']


def test_a_last_row_that_is_no_total_stays(tmp_path):
    assert len(read(tmp_path, "firm,size\nShell,5\nBP,4\nEni,3\nTotal,6\n")) == 4
    assert len(read(tmp_path, "n\n1\n2\n3\n")) == 3
    assert (
        "last row"
        in read(tmp_path, "firm,size\nShell,5\nBP,4\nEni,3\nTotal,12\n").attrs["notes"][0]
    )


@pytest.mark.parametrize("error", ["#REF!", "#NAME?", "#NUM!", "#DIV/0!", "#WERT!", "#####"])
def test_a_spreadsheets_error_is_a_gap(tmp_path, error):
    assert read(tmp_path, f"a,b\n1.5,1\n{error},2\n3,3\n")["a"].isna().tolist() == [
        False,
        True,
        False,
    ]


def test_a_workbook_with_a_cover_merged_cells_and_a_total(tmp_path):
    book = Workbook()
    for line in [["Monthly export"], ["Author", "Kim"], ["Pages", 2]]:
        book.active.append(line)
    sheet = book.create_sheet("Data")
    rows = [[None, i + 0.125, "#REF!" if i == 1 else "1,5" if i == 2 else 3.957] for i in range(30)]
    for line in [["Sales"], ["region", "a", "b"], *rows, ["Total", sum(r[1] for r in rows)]]:
        sheet.append(line)
    sheet["A3"], sheet["A13"] = "north", "south"
    for cells in ["A1:C1", "A3:A12", "A13:A32"]:
        sheet.merge_cells(cells)
    book.save(path := tmp_path / "t.xlsx")
    table = read_table(path)
    assert list(table["region"]) == ["north"] * 10 + ["south"] * 20 and table["a"][29] == 29.125
    np.testing.assert_array_equal(table["b"][:3], [3.957, np.nan, 1.5])
    assert "'Data'" in table.attrs["notes"][0] and read_table(path, like=table).equals(table)
    assert list(read_table(path, sheet="Sheet")) == ["Author", "Kim"]


def test_a_short_first_sheet_with_the_right_columns_is_the_batch(tmp_path):
    with pd.ExcelWriter(path := tmp_path / "t.xlsx") as book:
        TABLE[:3].to_excel(book, sheet_name="Today", index=False)
        TABLE.to_excel(book, sheet_name="Archive", index=False)
    assert len(read_table(path, like=TABLE)) == 3


@pytest.mark.parametrize(
    "known, new, first, second",
    [
        ("a\tb\n2.983,98\t1\n1,5\t2\n", "a\tb\n3.957\t1\n", 2983.98, 3957),
        ("a\tb\n3.957\t1\n1.200\t2\n", "a\tb\n2.983,98\t1\n", 3957, 2983.98),
        ("a;b\n2,5;1\n1,5;2\n", "a,b\n3.957,1\n", 2.5, 3.957),
        ("a,b\n0.2,1\n0.3,2\n", "a,b\n19.1%,1\n", 0.2, 0.191),
        ("a,b\n20%,1\n30%,2\n", "a,b\n19.1,1\n", 0.2, 0.191),
    ],
)
def test_two_files_settle_each_others_numbers(tmp_path, known, new, first, second):
    paths = tmp_path / "a.csv", tmp_path / "b.csv"
    for path, text in zip(paths, (known, new), strict=True):
        path.write_text(text)
    assert [table["a"][0] for table in read_pair(*paths)] == pytest.approx([first, second])


def test_another_column_or_the_training_file_settles_the_date_order(tmp_path):
    known = read(tmp_path, "a,b\n13/01/2024,01/02/2024\n14/01/2024,01/03/2024\n")
    new = read(tmp_path, "a,b\n03/04/2024,05/06/2024\n", like=known)
    assert [known["b"][0].month, new["a"][0].month, new["b"][0].month] == [2, 4, 6]
