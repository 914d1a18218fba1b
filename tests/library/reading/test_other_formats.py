import datetime

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pyreadstat
import pytest
import xlwt
from odf.opendocument import OpenDocumentSpreadsheet
from odf.table import Table, TableCell, TableRow
from odf.text import P
from pandas.testing import assert_frame_equal

from bdra.errors import InputError
from bdra.reading import read_labelled, read_table
from bdra.reading.cells import Hints
from bdra.reading.source import Source


@pytest.fixture
def workbook(tmp_path):
    book = openpyxl.Workbook()
    book.active.title = "About"
    book.active.append(["Read me"])
    sheet = book.create_sheet("Data")
    day = datetime.date(2024, 1, 31)
    rows = [["Survey"], [], ["x", "seen", "y"], [0.1, day, 1], ["2", day, 2], [None, day, 1]]
    for row in rows:
        sheet.append([None, *row])
    book.save(tmp_path / "book.xlsx")
    return tmp_path / "book.xlsx"


def test_the_largest_sheet_is_read_from_below_its_title(workbook):
    data = read_labelled(workbook, "y")
    expected = {"x": [0.1, 2, np.nan], "seen": np.array(["2024-01-31"] * 3, "datetime64[us]")}
    assert_frame_equal(data.features, pd.DataFrame(expected))
    assert list(data.labels) == ["1", "2", "1"]
    assert data.notes == (
        "Read sheet 'Data' and skipped 'About'; --sheet picks another.",
        "Skipped the title above row 3.",
    )


@pytest.mark.parametrize("sheet", ["data", 2, "2"])
def test_a_sheet_is_found_by_name_or_number(workbook, sheet):
    assert list(read_table(workbook, sheet=sheet)) == ["x", "seen", "y"]


def test_an_unknown_sheet_is_refused_with_the_sheets_names(workbook):
    with pytest.raises(InputError, match=r"no sheet 'Q3'\. It has 'About', 'Data'"):
        read_table(workbook, sheet="Q3")


def test_a_workbook_that_is_cut_short_is_refused(workbook, saved):
    with pytest.raises(InputError, match="cannot be read as a workbook"):
        read_table(saved(workbook.read_bytes()[:900], "cut.xlsx"))


def with_merges(suffix, rows, merges):
    """Write a sheet from B2 on. A merge is its first and last row, then first and last column."""
    rows = [[], *([None, *row] for row in rows)]
    merges = [[at + 1 for at in merge] for merge in merges]
    if suffix == "xlsx":
        book = openpyxl.Workbook()
        for row in rows:
            book.active.append(row)
        for top, bottom, left, right in merges:
            book.active.merge_cells(None, top + 1, left + 1, bottom + 1, right + 1)
    elif suffix == "xls":
        book = xlwt.Workbook()
        sheet = book.add_sheet("Data")
        for number, row in enumerate(rows):
            for at, cell in enumerate(row):
                if cell is not None:
                    sheet.write(number, at, cell)
        sheet.merged_ranges.extend(merges)
    else:
        book = as_ods(rows, merges)
    book.save(f"t.{suffix}")
    return f"t.{suffix}"


def as_ods(rows, merges=(), percentages=()):
    book = OpenDocumentSpreadsheet()
    sheet = Table(name="Data")
    spans = {
        (top, left): {
            "numberrowsspanned": bottom - top + 1,
            "numbercolumnsspanned": right - left + 1,
        }
        for top, bottom, left, right in merges
    }
    for number, row in enumerate(rows):
        written = TableRow()
        for at, value in enumerate(row or [None]):
            options = spans.get((number, at), {})
            if isinstance(value, str):
                options |= {"valuetype": "string"}
            elif value is not None:
                kind = "percentage" if at in percentages else "float"
                options |= {"valuetype": kind, "value": value}
            cell = TableCell(**options)
            if value is not None:
                cell.addElement(P(text=str(value)))
            written.addElement(cell)
        sheet.addElement(written)
    book.spreadsheet.addElement(sheet)
    return book


@pytest.mark.parametrize("suffix", ["xlsx", "xls", "ods"])
def test_merged_cells_all_hold_their_value(suffix):
    rows = [["Depots"], ["site", "Noise", None, "y"], [None, "day", "night"]]
    rows += [["N", 1, 2, "a"], [None, 3], ["S", 4, 5, "b"], [None, 6], [None, None, None, "a"]]
    rows += [["Total", None, 22], [], ["Source: our own"]]
    heading = [(0, 0, 0, 3), (1, 2, 0, 0), (1, 1, 1, 2), (1, 2, 3, 3)]
    body = [(3, 4, 0, 0), (3, 4, 3, 3), (4, 4, 1, 2), (5, 7, 0, 0), (5, 6, 3, 3), (6, 7, 1, 2)]
    path = with_merges(suffix, rows, [*heading, *body, (8, 8, 0, 1), (10, 10, 0, 3)])
    assert read_table(path).to_dict("list") == {
        "site": list("NNSSS"),
        "Noise day": [1, 3, 4, 6, 6],
        "Noise night": [2, 3, 5, 6, 6],
        "y": list("aabba"),
    }


def test_a_merged_last_column_does_not_hide_the_header_below_a_title():
    rows = [["Depots"], ["x", "y"], *([i, {0: "a", 5: "b"}.get(i)] for i in range(10))]
    path = with_merges("xlsx", rows, [(0, 0, 0, 1), (2, 6, 1, 1), (7, 11, 1, 1)])
    assert read_table(path).to_dict("list") == {"x": list(range(10)), "y": list("aaaaabbbbb")}


@pytest.mark.parametrize("suffix", ["xlsx", "ods"])
def test_columns_that_are_shown_as_percentages_are_named_and_keep_their_values(suffix):
    rows = [[], [None, "share", "plain", "late", "literal"]]
    rows += [[None, 0.55, 0.55, 0.125 if i > 50 else None, 55] for i in range(60)]
    if suffix == "ods":
        book = as_ods(rows, percentages=(1, 3))
    else:
        book = openpyxl.Workbook()
        sheet = book.create_sheet("Data")
        for row in rows:
            sheet.append(row)
        for column, code in {"B": "0%", "D": "0.0%;[Red]-0.0%", "E": '0"%"'}.items():
            for cell in sheet[column]:
                cell.number_format = code
    book.save(f"t.{suffix}")
    [cells] = Source(f"t.{suffix}").whole(Hints())
    assert cells.percentages == {"share", "late"}
    assert cells.columns["share"][0].as_py() == 0.55


def test_parquet_keeps_its_types_and_labels(tmp_path):
    columns = {
        "count": pd.array([1, None, 3], "Int64"),
        "flag": pd.array([True, False, None], "boolean"),
        "code": pd.Categorical(["01", "02", "01"]),
        "zone": pd.Categorical([7, 3, 7]),
        "seen": pd.date_range("2024-01-01", periods=3),
        "y": [1.0, 2.0, 1.0],
    }
    pd.DataFrame(columns).to_parquet(tmp_path / "t.parquet")
    data = read_labelled(tmp_path / "t.parquet", "y")
    expected = {
        "count": [1, np.nan, 3],
        "flag": pd.Categorical(["True", "False", None]),
        "code": pd.Categorical(["01", "02", "01"]),
        "zone": pd.Categorical(["7", "3", "7"]),
        "seen": columns["seen"].as_unit("us"),
    }
    assert_frame_equal(data.features, pd.DataFrame(expected))
    assert list(data.labels) == ["1.0", "2.0", "1.0"]


def test_a_nan_in_parquet_is_no_label(tmp_path):

    pq.write_table(pa.table({"x": [5, 3, 4], "y": [1.0, np.nan, 2.0]}), tmp_path / "t.parquet")
    assert list(read_labelled(tmp_path / "t.parquet", "y").labels) == ["1.0", "2.0"]


def test_damaged_parquet_is_refused(saved):
    with pytest.raises(InputError, match="Parquet file is damaged"):
        read_table(saved(b"PAR1 and no more", "t.parquet"))


def test_a_workbooks_numbers_are_safe_from_decimal_commas_in_its_text():
    pd.DataFrame({"x": [1.125, 2.25], "typed": ["1,5", "2,5"]}).to_excel("t.xlsx", index=False)
    assert read_table("t.xlsx").to_dict("list") == {"x": [1.125, 2.25], "typed": [1.5, 2.5]}


@pytest.mark.parametrize("suffix", ["sav", "dta"])
def test_value_labels_are_categories_unless_only_some_values_have_one(suffix):
    frame = pd.DataFrame({"sex": [1, 2, None], "score": [1, 3, 5], "y": [0, 1, 1], "month": 612.0})
    labels = {"sex": {1: "male", 2: "female"}, "score": {1: "worst", 5: "best"}}
    getattr(pyreadstat, f"write_{suffix}")(
        frame.astype(float),
        "survey",
        variable_value_labels=labels,
        variable_format={"month": {"sav": "MOYR8", "dta": "%tm"}[suffix]},
    )
    data = read_labelled("survey", "y")
    expected = {"sex": pd.Categorical(["male", "female", None]), "score": [1.0, 3, 5]}
    assert_frame_equal(data.features, pd.DataFrame(expected))
    assert data.labels.tolist() == ["0", "1", "1"]


def test_sas_takes_value_labels_from_the_catalog_beside_it(saved, monkeypatch):
    """No library writes these two formats, so SPSS's reader stands in for theirs."""
    labels = {"sex": {1: "male", 2: "female"}}
    pyreadstat.write_sav(pd.DataFrame({"sex": [1.0, 2]}), "t.sav", variable_value_labels=labels)
    read = pyreadstat.read_sav("t.sav")
    monkeypatch.setattr(pyreadstat, "read_sas7bdat", lambda *_, **__: read)
    monkeypatch.setattr(pyreadstat, "read_sas7bcat", lambda _: read)
    assert read_table(saved("", "t.sas7bdat"))["sex"].tolist() == [1, 2]
    saved("", "formats.sas7bcat")
    assert read_table("t.sas7bdat")["sex"].tolist() == ["male", "female"]


def test_what_spss_declares_missing_is_missing():
    pyreadstat.write_sav(pd.DataFrame({"age": [30.0, 99]}), "t.sav", missing_ranges={"age": [99]})
    assert read_table("t.sav")["age"].isna().tolist() == [False, True]


@pytest.mark.parametrize("suffix", ["sav", "dta", "sas7bdat", "xpt"])
def test_a_damaged_statistical_file_is_refused(saved, suffix):
    with pytest.raises(InputError, match="cannot be read as SPSS, Stata or SAS"):
        read_table(saved(b"\x00no table", f"t.{suffix}"))


@pytest.mark.parametrize("name", ["heart", "t.txt", "t.libsvm"])
def test_libsvm_is_known_by_its_content(saved, name):
    data = read_labelled(saved("# made up\n+1 1:0.5 3:2 # a\n-1\n\n-1 qid:4 2:-1e1\n", name), 1)
    assert data.labels.tolist() == ["+1", "-1", "-1"]
    expected = {"feature1": [0.5, 0, 0], "feature2": [0, 0, -10], "feature3": [2, 0, 0]}
    assert data.features.to_dict("list") == expected


@pytest.mark.parametrize(
    ("row", "message"),
    [("1,2 1:1", "line 2 is not one label"), ("1 2:1 1:1", "sorted"), ("1 99999999:1", "limit")],
)
def test_broken_libsvm_is_refused(saved, row, message):
    with pytest.raises(InputError, match=message):
        read_table(saved(f"1 1:1\n{row}\n"))


def test_a_frames_columns_may_be_numbered_or_hold_intervals():
    frame = pd.DataFrame({0: ["a", "b"], 1: pd.cut([1, 9], [0, 5, 10]), 2: [3, 4]})
    data = read_labelled(frame, 0, drop=[2])
    assert (data.labels.tolist(), data.features["1"].tolist()) == (
        ["a", "b"],
        ["(0, 5]", "(5, 10]"],
    )
