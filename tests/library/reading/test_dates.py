"""However dates are spelled, they are the same dates, or the message says why not."""

import numpy as np
import pandas as pd
import pytest

from bdra import InputError
from bdra.reading import read_labelled
from bdra.reading.cells import Hints
from bdra.reading.source import Source

TIMES = pd.date_range("2022-12-25 09:10", periods=200, freq="31h").as_unit("us")


def table_of(cells, name="seen"):
    return pd.DataFrame({name: cells, "x": 0.5, "y": np.resize(["a", "b"], len(cells))})


@pytest.fixture
def read(saved):
    return lambda cells, name="seen", **chosen: read_labelled(
        saved(table_of(cells, name).to_csv(index=False)), "y", **chosen
    )


@pytest.fixture
def later(read):
    def read_by(training, cells):
        return Source(table_of(cells)).all_rows(read(training).schema, Hints())

    return read_by


@pytest.mark.parametrize(
    ("spelling", "exact_to"),
    [
        ("%Y-%m-%d", "D"),
        ("%d/%m/%Y", "D"),
        ("%m/%d/%y", "D"),
        ("%y-%m-%d", "D"),
        ("%d.%m.%Y %H:%M", "min"),
        ("%m/%d/%Y %I:%M %p", "min"),
        ("%A, %B %d, %Y at %I:%M%p", "min"),
        ("%d%b%Y:%H:%M:%S", "min"),
        ("%Y-%m-%dT%H:%M:%S.%fZ", "min"),
        ("%Y年%m月%d日", "D"),
        ("%Y%m%d", "D"),
        ("%Y%m%d%H%M%S", "min"),
    ],
)
def test_every_spelling_gives_the_same_times(read, spelling, exact_to):
    found = read(TIMES.strftime(spelling))
    assert found.features["seen"].tolist() == TIMES.floor(exact_to).tolist()
    assert found.warnings == ()


@pytest.mark.parametrize(
    ("name", "numbers"),
    [
        ("start_date", (TIMES - pd.Timestamp("1899-12-30")) / pd.Timedelta(days=1)),
        ("created_at", TIMES.asi8 // 10**6),
        ("timestamp", TIMES.asi8 // 10**3),
    ],
)
def test_numbers_are_dates_under_such_a_name(read, name, numbers):
    assert read(numbers, name).features[name].tolist() == TIMES.tolist()


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["Dec-16", "Jan-17"], ["2016-12-01", "2017-01-01"]),
        (["01/12/2016", "01/01/2017"], ["2016-12-01", "2017-01-01"]),
        (["3/20/55", "3/21/05"], ["1955-03-20", "2005-03-21"]),
        (["3/4/2023 09:10", "13/4/2023 9:10:20"], ["2023-04-03 09:10", "2023-04-13 09:10:20"]),
        (["31/01/2024", "2 Feb 2024", "2024-03-03"], ["2024-01-31", "2024-02-02", "2024-03-03"]),
        (["2024-01-31", "never", "0000-00-00"], ["2024-01-31", None, None]),
        (
            ["2024-01-31 10:00+01:00", "2024-01-31 23:30Z", "2024-02-01 00:15+0100"],
            ["2024-01-31 10:00", "2024-02-01 00:30", "2024-02-01 00:15"],
        ),
    ],
)
def test_the_column_decides_what_a_cell_leaves_open(read, cells, expected):
    found = read(cells * 3).features["seen"][: len(cells)]
    np.testing.assert_array_equal(found, np.array(expected, "datetime64[us]"))


@pytest.mark.parametrize(
    ("cells", "cause"),
    [
        (["01/02/2024", "03/04/2024"], "whether the day or the month comes first"),
        ([*TIMES.strftime("%Y-%m-%d"), "2023-02-30"], "line 202 has '2023-02-30'"),
        ([*TIMES.strftime("%d/%m/%Y"), "12/31/2023"], "day and month in another order"),
    ],
)
def test_dates_that_are_not_sure_are_left_out_with_the_cause(read, cells, cause):
    found = read(cells)
    assert list(found.features) == ["x"]
    assert cause in found.warnings[0]


@pytest.mark.parametrize("cells", [["1.2.10", "2.3.11"], ["10-Oct", "5-May"], ["1:10", "1:20"]])
def test_versions_ranges_and_ratios_are_categories(read, cells):
    assert read(cells * 3).features["seen"].dtype == "category"


def test_a_later_file_has_trainings_order_unless_it_shows_another(later):
    training = TIMES.strftime("%m/%d/%Y")
    assert later(training, ["03/04/2025"]).features["seen"][0] == pd.Timestamp("2025-03-04")
    assert later(training, TIMES).features["seen"].tolist() == TIMES.tolist()
    assert later(training, [45_720]).features["seen"][0] == pd.Timestamp("2025-03-04")
    other = later(training, ["03/04/2025", "23/04/2025"])
    assert other.features["seen"][0] == pd.Timestamp("2025-04-03")
    assert "the day is first" in other.warnings[0]


@pytest.mark.parametrize(
    ("cell", "cause"),
    [("03/04/2025", "day or the month"), ("week 12", "is no date"), ("10:30", "only times of day")],
)
def test_a_later_cell_that_is_not_sure_is_refused(later, cell, cause):
    with pytest.raises(InputError, match=cause):
        later(TIMES, [cell])
