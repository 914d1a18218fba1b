"""A schema reads later files as it read the training table."""

import pandas as pd
import pytest

from bdra.errors import InputError
from bdra.reading import read_labelled
from bdra.reading.cells import Hints
from bdra.reading.schema import Schema
from bdra.reading.source import Source

FEATURES = {"hours": True, "zip": False}
COLUMNS = ["id", "hours", "zip", "y"]


def read(path, features=FEATURES, keep=(), columns=COLUMNS):
    kinds = {name: "numbers" if numeric else "categories" for name, numeric in features.items()}
    [rows] = Source(path).rows(Schema.plain(columns, "y", kinds), Hints(), keep)
    return rows


@pytest.fixture
def later(saved):
    """The first feature of a later table, read by the schema of an earlier one."""

    def read_by(training, table, **chosen):
        data = read_labelled(saved(training, "training.csv"), "y", **chosen)
        name, column = next(data.features.items())
        schema = data.schema.knowing({name: getattr(column.dtype, "categories", [])})
        source = Source(saved(table) if isinstance(table, str) else table)
        return source.all_rows(schema, Hints()).features[name].tolist()

    return read_by


@pytest.mark.parametrize(
    ("trained", "written", "expected"),
    [
        (["3", "4"], ["3.0", "4.00", "5.0"], ["3", "4", "5.0"]),
        (["3.0", "4.0"], ["3", "4"], ["3.0", "4.0"]),
        (["TRUE", "FALSE"], ["true", "False", "1"], ["TRUE", "FALSE", "TRUE"]),
        (["01", "02"], ["1", "2.0"], ["01", "02"]),
        (["01", "1"], ["1.0", "01", "001"], ["1", "01", "001"]),
        (["2.5", "1.10"], ["2,50", "1.1"], ["2.5", "1.10"]),
        (["Aa", "AA"], ["aa", "Aa"], ["aa", "Aa"]),
        (["2024-01-31", "x"], ["2024-01-31 00:00:00"], ["2024-01-31"]),
    ],
)
def test_one_value_in_two_spellings_is_one_value(later, trained, written, expected):
    training = f"x,y\n{trained[0]},a\n{trained[1]},b\n"
    assert later(training, pd.DataFrame({"x": written}), categorical=["x"]) == expected


@pytest.mark.parametrize(
    ("training", "table", "expected"),
    [
        ("x;y\n1,5;a\n2;b\n", "x;z\n1.250;a\n", [1250]),
        ("x;y\n1,5;a\n2;b\n", "x,z\n1.250,a\n", [1.25]),
        ('x,y\n"1,5",a\n2,b\n', 'x,z\n"1,250",a\n', [1.25]),
        ("x,y\n1.5,a\n2,b\n", "x;z\n1,250;a\n", [1.25]),
        ("x;z;w;y\n1.5;1,5;1,5;a\n2;2;2;b\n", "x;z\n1.250;2,5\n", [1.25]),
        ("x,y\n0,a\n1,b\n", "x,z\nTRUE,a\nfalse,b\n", [1, 0]),
        ("x,y\n1 kg,a\n2 kg,b\n", "x\n3kg\n4\n", [3, 4]),
        ("x,y\nkg,\n1,a\n2,b\n", "x,z\nkg,text\n3,a\n", [3]),
        ("x,y\n1,a\n2,b\n", "x,z\n(kg),\n3,a\n", [3]),
    ],
)
@pytest.mark.filterwarnings("ignore:No cell shows")
def test_numbers_are_read_as_in_training_unless_the_file_shows_otherwise(
    later, training, table, expected
):
    assert later(training, table) == expected


@pytest.mark.parametrize("training", ["x,y\n1 kg,a\n2 kg,b\n", "x,y\nkg,\n1,a\n2,b\n"])
@pytest.mark.parametrize("table", ["x\n11 lb\n3 lb\n", "x,z\n[lb],\n11,a\n"])
def test_another_unit_is_refused_with_both_named(later, training, table):
    with pytest.raises(InputError, match=r"lb'.*'kg'"):
        later(training, table)


@pytest.mark.parametrize(("trained", "written"), [("55%", "0.55"), ("0.55", "55%")])
def test_a_percent_sign_on_one_side_only_is_warned_of(saved, trained, written):
    schema = read_labelled(saved(f"x,y\n{trained},a\n{trained},b\n"), "y").schema
    [warning] = Source(saved(f"x\n{written}\n")).all_rows(schema, Hints()).warnings
    assert "has a % sign only" in warning


def test_a_row_of_questions_is_known_again_above_a_single_row(later):
    training = "x,y\nYour colour?,Happy?\n" + "red,a\nblue,b\n" * 6
    assert later(training, "x,y\nYour colour?,Happy?\nred,a\n") == ["red"]


@pytest.mark.parametrize(
    ("content", "labels"),
    [
        ("id,hours,zip,y\n7,2.5,01,a\n", ["a"]),
        ("ZIP,other,more,most,Hours\n01,x,x,x,2.5\n", None),
        ("New cases\nhours;zip\n2,5;01\n", None),
        ("7,2.5,01,a\n", ["a"]),
        ("7,2.5,01\n", None),
        ("7 2.5 01\n", None),
    ],
)
def test_one_row_is_matched_by_name_or_position(saved, content, labels):
    rows = read(saved(content))
    assert rows.features.to_dict("list") == {"hours": [2.5], "zip": ["01"]}
    assert list(rows.features.dtypes) == ["float64", "category"]
    assert (rows.labels if labels is None else list(rows.labels)) == labels


def test_one_column_is_not_cut_at_its_spaces_or_commas(saved):
    assert list(read(saved("zip\nN1 9GU\nE1 6AN\n"), {"zip": False}).features["zip"]) == [
        "N1 9GU",
        "E1 6AN",
    ]
    assert list(read(saved("hours\n1,5\n2,5\n"), {"hours": True}).features["hours"]) == [1.5, 2.5]


def test_a_row_of_words_that_names_no_column_is_data(saved):
    rows = read(saved("red,big\n"), {"size": False}, columns=["colour", "size"])
    assert list(rows.features["size"]) == ["big"]


def test_kept_text_is_as_written_and_unlabelled_rows_stay(saved):
    rows = read(saved("id,hours,zip,y\n007,1.50,01,a\nNA,?,,\n"), keep=["id", "hours"])
    assert rows.kept.to_dict("list") == {"id": ["007", "NA"], "hours": ["1.50", "?"]}
    assert list(rows.labels.isna()) == [False, True]
    assert rows.features.iloc[1].isna().all()


def test_a_classifier_with_no_feature_still_gets_every_row(saved):
    assert read(saved("id,hours\n1,2\n3,4\n"), {}).features.shape == (2, 0)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("hours,zip\nlots,01\n", "line 2 has 'lots' in column 'hours'"),
        ("id,hours\n1,2\n", "needs 'zip'"),
        ("1,2\n", "2 columns where that had 4"),
    ],
)
def test_rows_that_do_not_match_are_refused(saved, content, message):
    with pytest.raises(InputError, match=message):
        read(saved(content))


def test_a_first_row_that_is_all_but_empty_is_no_title(saved):
    assert len(read(saved("a,,\nb,2.5,01\nc,3,02\n")).features) == 3
