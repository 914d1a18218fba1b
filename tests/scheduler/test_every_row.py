"""One row comes out for each row that goes in, and whatever is skipped is warned of."""

from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest

from bdra import ADRSClassifier, ADRSTransformer, ScorecardClassifier
from bdra.reading import read_labelled
from bdra.reading.source import Source
from bdra_scheduler.web import work
from bdra_scheduler.web.folder import PREDICTIONS
from tests.library.large.test_fitting import fit_labelled
from tests.library.reading.forms import FORMS
from tests.library.reading.test_every_form import cut_small, random_table, whole
from tests.tables import students

pytestmark = pytest.mark.filterwarnings("ignore:No cell shows", "ignore:The values of")

HEADER = "hours,activity\n"
GAP = None


def fitted_on(*columns, method="adrs"):
    return fit_labelled(read_labelled(students()[[*columns, "result"]], "result"), method)


@pytest.fixture(scope="module")
def classifier():
    return fitted_on("hours", "activity")


@pytest.fixture
def hours(bdra, classifier):
    """Each output row's hours, and the warnings of skipped rows."""

    def read(content, model=classifier):
        model.save("model.json")
        if isinstance(content, str):
            Path("new.csv").write_bytes(content.encode())
        table = "new.csv" if isinstance(content, str) else content
        done = bdra("transform", "model.json", table)
        found = done.csv["hours"]
        assert len(bdra("classify", "model.json", table).csv) == len(found)
        warned = [line for line in done.err.splitlines() if "no row for" in line]
        return [GAP if np.isnan(each) else each for each in found], " ".join(warned)

    return read


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (f"{HEADER}1,TA\n,\n2,Club\n", [1, GAP, 2]),
        (f"{HEADER}1,TA\n2,Club\n,\n", [1, 2, GAP]),
        (f"{HEADER}1,TA\n,", [1, GAP]),
        (f"{HEADER},\n,\n1,TA\n", [GAP, GAP, 1]),
        (f"{HEADER},\n", [GAP]),
        (f"{HEADER}1,TA\n , \n2,Club\n\n  \n", [1, GAP, 2]),
        (f'{HEADER}1,TA\n"",""\n2,"a\n\nb"\n', [1, GAP, 2]),
        (f"New rows,\n,\n{HEADER},\n1,TA\n", [GAP, 1]),
        ('hours,activity,"a\nnote"\n,,\n1,TA,x\n', [GAP, 1]),
        ("hours,activity,note\n1,TA,x\n,\n2,TA,y\n", [1, GAP, 2]),
        ("hours\tactivity\n1\tTA\n\t\n2\tClub\n\t\n", [1, GAP, 2, GAP]),
        (",\n1,TA\n,\n2,Club\n", [GAP, 1, GAP, 2]),
    ],
)
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r", "\r\r\n"])
@pytest.mark.many_cases
@pytest.mark.libraries
def test_a_row_of_separators_is_a_row(hours, content, expected, line_end):
    assert hours(content.replace("\n", line_end)) == (expected, "")


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("hours\n1\n\n2\n", [1, GAP, 2]),
        ("hours\r\n\r\n1\r\n \r\n2\r\n", [GAP, 1, GAP, 2]),
        ("hours\n1\n2\n\n\n", [1, 2]),
        ('hours\n1\n""\n\n', [1, GAP]),
        ('hours\r\r\n1\r\r\n""\r\r\n2\r\r\n', [1, GAP, 2]),
    ],
)
@pytest.mark.many_cases
@pytest.mark.libraries
def test_in_one_column_a_blank_line_is_a_row_unless_it_ends_the_file(hours, content, expected):
    assert hours(content, fitted_on("hours")) == (expected, "")


@pytest.mark.parametrize(
    ("rows", "expected", "warning"),
    [
        ("1,TA\n\n2,Club\n", [1, 2], "blank lines, the first on line 3"),
        (f"1,TA\n,\n{HEADER}2,Club\n", [1, GAP, 2], "header where it repeats, first on line 4"),
        ("1,TA\n,\n2,Club\n,\n3,Total\n,\n", [1, GAP, 2], "totals on line 6"),
        ("1,TA\n2,Club\n,\nSource: the registry,\n", [1, 2], "notes from line 5"),
        ("unknown,\n1,TA\n2,Club\n", [1, 2], "line 2, as more of the header"),
    ],
)
@pytest.mark.many_cases
def test_what_is_skipped_is_warned_of_in_python_too(hours, classifier, rows, expected, warning):
    found, warned = hours(HEADER + rows)
    assert found == expected
    assert warning in warned
    with pytest.warns(UserWarning, match=warning):
        assert len(classifier.predict("new.csv")) == len(expected)


@pytest.mark.libraries
def test_a_workbook_has_its_empty_rows_but_not_what_is_left_below_the_table(hours):
    book = openpyxl.Workbook()
    for row in [["hours", "activity"], [], [1, "TA"], [], [2, "Club"], [" ", ""]]:
        book.active.append(row)
    book.active["A20"].font = openpyxl.styles.Font(bold=True)
    book.save("new.xlsx")
    assert hours(Path("new.xlsx")) == ([GAP, 1, GAP, 2], "")


@pytest.mark.slow
@pytest.mark.libraries
@pytest.mark.filterwarnings("ignore:Skipped line 4, as more of the header")
@pytest.mark.parametrize("sharded", [False, True], ids=["whole", "by shards"])
def test_empty_rows_keep_their_places_in_every_form(monkeypatch, sharded):
    table = random_table(0)
    model = whole(table, categorical=["code", "flag"])
    table = table.mask(np.tile((table.index % 4 == 0)[:, None], table.shape[1]))
    expected = model.predict_proba(table)
    if sharded:
        cut_small(monkeypatch)
    for name, write in FORMS.items():
        np.testing.assert_allclose(model.predict_proba(write(table)), expected, err_msg=name)


def test_blank_lines_at_the_ends_of_shards_are_rows(monkeypatch, hours):
    model = fitted_on("hours")
    cut_small(monkeypatch)
    found, _ = hours("hours\n" + "1\n\n\n\n\n" * 1500 + "2\n", model)
    assert len(Source("new.csv").shards) > 2
    assert found == [1, GAP, GAP, GAP, GAP] * 1500 + [2]


def test_a_file_of_only_empty_rows_counts_in_a_folder(hours):
    Path("parts").mkdir()
    for name, rows in {"a": "1,TA\n,\n", "b": ",\n", "c": "2,Club\n"}.items():
        Path(f"parts/{name}.csv").write_text(HEADER + rows)
    assert hours(Path("parts")) == ([1, GAP, GAP, 2], "")


def test_the_web_service_predicts_the_empty_rows_of_an_upload(classifier):
    classifier.save("model.json")
    Path("new.csv").write_text(f"{HEADER}1,Club\n,\n9,Club\n,\n")
    assert "Kept empty rows, the first on line 3." in str(work.classify("new.csv", {}, ".")["told"])
    found = pd.read_csv(PREDICTIONS)
    assert found["row"].tolist() == [1, 2, 3, 4]
    assert found["prediction"][[0, 2]].tolist() == ["fail", "pass"]


def test_transform_gives_each_row_though_the_model_keeps_no_column(bdra):
    fitted_on("hours", "activity", method="majority").save("model.json")
    Path("new.csv").write_text(f"{HEADER}1,TA\n,\n2,Club\n")
    assert bdra("transform", "model.json", "new.csv").out == "row\n1\n2\n3\n"


@pytest.mark.parametrize("estimator", [ADRSClassifier, ScorecardClassifier, ADRSTransformer])
def test_an_estimator_answers_for_an_empty_row(estimator):
    table = students()
    fitted = estimator().fit(table[["hours", "activity"]], table["result"])
    new = pd.DataFrame({"hours": [1, None, 9, None], "activity": ["Club", None, "Club", None]})
    apply = getattr(fitted, "predict", None) or fitted.transform
    assert len(apply(new)) == 4
    np.testing.assert_array_equal(apply(new)[::2], apply(new[::2]))


def test_training_still_skips_empty_rows():
    Path("t.csv").write_text("x,y\n,\n1,a\n,\n2,b\n,\n")
    data = read_labelled("t.csv", "y")
    assert data.features["x"].tolist() == [1, 2]
    assert not any("label" in warning for warning in data.warnings)
