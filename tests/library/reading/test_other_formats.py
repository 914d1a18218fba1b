import datetime

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from pandas.testing import assert_frame_equal

from bdra.errors import InputError
from bdra.reading import read_labelled, read_table

ARFF = """% a comment
@RELATION\tmy weather
@attribute 'wind speed' integer
@attribute grade{1,2}
@attribute day date "yyyy-MM-dd"
@data
"""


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
    assert_frame_equal(data.features, pd.DataFrame({"x": [0.1, 2, np.nan]}))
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


def test_parquet_keeps_its_types_and_labels(tmp_path):
    columns = {
        "count": pd.array([1, None, 3], "Int64"),
        "flag": pd.array([True, False, None], "boolean"),
        "code": pd.Categorical(["01", "02", "01"]),
        "seen": pd.date_range("2024-01-01", periods=3),
        "y": [1.0, 2.0, 1.0],
    }
    pd.DataFrame(columns).to_parquet(tmp_path / "t.parquet")
    data = read_labelled(tmp_path / "t.parquet", "y")
    expected = {
        "count": [1, np.nan, 3],
        "flag": pd.Categorical(["True", "False", None]),
        "code": pd.Categorical(["01", "02", "01"]),
    }
    assert_frame_equal(data.features, pd.DataFrame(expected))
    assert list(data.labels) == ["1.0", "2.0", "1.0"]


def test_a_nan_in_parquet_is_no_label(tmp_path):

    pq.write_table(pa.table({"x": [5, 3, 4], "y": [1.0, np.nan, 2.0]}), tmp_path / "t.parquet")
    assert list(read_labelled(tmp_path / "t.parquet", "y").labels) == ["1.0", "2.0"]


def test_damaged_parquet_is_refused(saved):
    with pytest.raises(InputError, match="Parquet file is damaged"):
        read_table(saved(b"PAR1 and no more", "t.parquet"))


@pytest.mark.parametrize(
    "rows", ["2.5,2,2024-01-31\n0,1,?\n?,1,?\n", "{0 2.5,1 2,2 2024-01-31}\n{2 ?}\n{0 ?,2 ?}\n"]
)
def test_dense_and_sparse_arff_give_the_declared_types(saved, rows):
    expected = {
        "wind speed": [2.5, 0, np.nan],
        "grade": pd.Categorical(["2", "1", "1"]),
        "day": pd.Categorical(["2024-01-31", None, None]),
    }
    assert_frame_equal(read_table(saved(ARFF + rows, "t.arff")), pd.DataFrame(expected))


@pytest.mark.parametrize(
    ("row", "message"),
    [("1,3,?", "value that its attribute does not list"), ("1,2", "one value"), ("a,1,?", "word")],
)
def test_broken_arff_is_refused_with_the_line(saved, row, message):
    with pytest.raises(InputError, match=f"line 8 .*{message}"):
        read_table(saved(f"{ARFF}1,1,?\n{row}\n", "t.arff"))
