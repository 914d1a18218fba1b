import pytest

from bdra.errors import InputError
from bdra.reading import read_cases

FEATURES = {"hours": True, "zip": False}
COLUMNS = ["id", "hours", "zip", "y"]


def read(path, features=FEATURES, **options):
    return read_cases(path, features, columns=COLUMNS, target="y", **options)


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
    cases = read(saved(content))
    assert cases.features.to_dict("list") == {"hours": [2.5], "zip": ["01"]}
    assert list(cases.features.dtypes) == ["float64", "category"]
    assert (cases.labels if labels is None else list(cases.labels)) == labels


def test_one_column_is_not_cut_at_its_spaces_or_commas(saved):
    assert list(read(saved("zip\nN1 9GU\nE1 6AN\n"), {"zip": False}).features["zip"]) == [
        "N1 9GU",
        "E1 6AN",
    ]
    assert list(read(saved("hours\n1,5\n2,5\n"), {"hours": True}).features["hours"]) == [1.5, 2.5]


def test_a_row_of_words_that_names_no_column_is_a_case(saved):
    cases = read_cases(saved("red,big\n"), {"size": False}, columns=["colour", "size"])
    assert list(cases.features["size"]) == ["big"]


def test_kept_text_is_as_written_and_unlabelled_rows_stay(saved):
    cases = read(saved("id,hours,zip,y\n007,1.50,01,a\nNA,?,,\n"), text=["id", "hours"])
    assert cases.text.to_dict("list") == {"id": ["007", "NA"], "hours": ["1.50", "?"]}
    assert list(cases.labels.isna()) == [False, True]
    assert cases.features.iloc[1].isna().all()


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
def test_cases_that_do_not_match_are_refused(saved, content, message):
    with pytest.raises(InputError, match=message):
        read(saved(content))
