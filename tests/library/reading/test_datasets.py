import numpy as np
import pandas as pd
import pytest

from bdra.errors import InputError
from bdra.reading import read_labelled

ROWS = range(60)


@pytest.fixture
def with_column(saved):
    def save(name, values):
        columns = {name: values, "x": np.sin(ROWS), "y": ["a", "b"] * 30}
        return saved(pd.DataFrame(columns).to_csv(index=False))

    return save


@pytest.fixture
def with_labels(saved):
    return lambda labels: saved("x,y\n" + "".join(f"{i}.5,{y}\n" for i, y in enumerate(labels)))


@pytest.mark.parametrize(
    ("name", "values", "reason"),
    [
        ("", list(ROWS), "row numbers"),
        ("", [3 * i for i in ROWS], "row numbers"),
        ("", [i % 30 for i in ROWS], "row numbers"),
        ("n", [i + 1 + (i > 20) + (i > 40) for i in ROWS], "row numbers"),
        ("n", [i * 7 % 60 for i in ROWS], "row numbers"),
        ("CustomerID", [7 * i + 500 for i in ROWS], "identifiers"),
        ("Ticket", [9000 + i // 2 * 3 for i in ROWS], "identifiers"),
        ("InvoiceNo", ["C17", *range(100, 159)], "identifiers"),
        ("booking", [f"PC {i % 45}" for i in ROWS], "identifiers"),
    ],
)
def test_a_column_that_describes_no_row_is_left_out_unless_used(with_column, name, values, reason):
    path, name = with_column(name, values), name or "column1"
    data = read_labelled(path, "y")
    assert list(data.features) == ["x"]
    assert data.warnings == (
        f"Left out {name!r} ({reason}). To keep a column, name it with --use.",
    )
    assert data.columns == (name, "x", "y")
    assert list(read_labelled(path, "y", use=[name]).features) == [name, "x"]


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("income", [1000 + i * i for i in ROWS]),
        ("year", [1960 + i for i in ROWS]),
        ("body mass index", [15 + i * 7 % 60 for i in ROWS]),
        ("number of visits", [i * 3 for i in ROWS]),
        ("NO", [i / 7 for i in ROWS]),
        ("store_id", [1, 2, 3] * 20),
        ("peak", [np.inf, *range(59)]),
        ("votes_candidate", [30_000 + i**2 for i in ROWS]),
        ("salary_updated", [30_000 + i**2 for i in ROWS]),
        ("sales_to_date", [60_000 + i**2 for i in ROWS]),
        ("price", [20240131, 20245501] * 30),
        ("response time", [30_000 + i**2 for i in ROWS]),
        ("", [i / 7 for i in ROWS]),
        ("constant", [4] * 60),
        ("unasked", [np.nan] * 60),
    ],
)
def test_a_measurement_is_kept(with_column, name, values):
    feature = read_labelled(with_column(name, values), "y").features[name or "column1"]
    assert feature.dtype == "float64"
    np.testing.assert_array_equal(feature, values)


def test_numbers_in_the_range_of_a_spreadsheets_days_are_dates_under_a_name_of_time(with_column):
    days = [45_292 + i % 28 for i in ROWS]
    assert read_labelled(with_column("seen", days), "y").features["seen"][0] == 45_292
    seen_on = read_labelled(with_column("seen_on", days), "y").features["seen_on"]
    assert seen_on[0] == pd.Timestamp("2024-01-01")
    assert not read_labelled(with_column("pay", [45_000 + 99 * i for i in ROWS]), "y").warnings


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        (["01", "1", "02"], ["01", "1", "02"]),
        (["None", "NA", "mild"], ["None", "NA", "mild"]),
        (["1.0", "2.0"], ["1.0", "2.0"]),
        (["1", "1.0", "2"], ["1", "1", "2"]),
        (["TRUE", "True", "NA", "FALSE"], ["TRUE", "TRUE", "FALSE"]),
        (["0", "NA", "1"], ["0", "1"]),
        (["True", "?", "", "False"], ["True", "False"]),
    ],
)
def test_labels_come_back_as_written(with_labels, written, expected):
    data = read_labelled(with_labels(written), "y")
    assert list(data.labels) == expected
    assert list(data.labels.cat.categories) == sorted(set(expected))
    assert (data.labels.name, len(data.features)) == ("y", len(expected))


def test_rows_with_no_label_are_dropped_and_counted(with_labels):
    data = read_labelled(with_labels(["a", "", "b", "?"]), "y")
    assert data.features["x"].to_dict() == {0: 0.5, 1: 2.5}
    assert data.warnings == ("Dropped 2 rows with no label, the first on line 3.",)


def test_codes_that_differ_only_in_case_stay_apart_with_a_warning(with_labels):
    (warning,) = read_labelled(with_labels(["Aa", "AA", "aa"]), "y").warnings
    assert "'AA', 'Aa', 'aa'" in warning


@pytest.mark.parametrize(
    ("labels", "message"),
    [
        ([f"n{i}" for i in ROWS], "too many to be classes"),
        (["a", "a"], "only the value 'a'"),
        (["", "?"], "no labels"),
    ],
)
def test_a_target_without_classes_is_refused(with_labels, labels, message):
    with pytest.raises(InputError, match=message):
        read_labelled(with_labels(labels), "y")


@pytest.mark.parametrize("target", ["Has Left", "has left", " hasleft", 3, "3"])
def test_a_column_is_found_by_name_or_number(saved, target):
    path = saved("x,z,Has Left\n1,5,a\n2,3,b\n")
    assert read_labelled(path, target).labels.name == "Has Left"


def test_a_name_wins_over_a_number(saved):
    assert read_labelled(saved("x,1\n5,a\n3,b\n"), "1").labels.name == "1"


def test_a_dropped_column_is_not_checked_and_a_categorical_one_keeps_its_zeros(saved):
    path = saved("dirty,zip,y\n1,01,a\n2,NA,b\noops,02,a\n")
    features = read_labelled(path, "y", drop=["dirty"], categorical=[2]).features
    assert list(features) == ["zip"]
    assert list(features["zip"].cat.categories) == ["01", "02"]


def test_a_table_with_no_feature_left_is_refused(saved):
    with pytest.raises(InputError, match=r"no feature left.*'id'.*--use"):
        read_labelled(saved("id,y\n5,a\n9,b\n7,a\n"), "y")
