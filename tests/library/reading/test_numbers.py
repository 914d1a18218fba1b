"""Decimal marks, units, and numbers that a float cannot hold."""

import warnings
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest

from bdra import InputError, read_table
from bdra.reading import read_labelled
from bdra.reading.formats import float32


@pytest.mark.parametrize("rows_before", [0, 5, 3000])
@pytest.mark.parametrize(
    ("separator", "last", "expected"),
    [
        (";", "1,250;7", 1.25),
        (";", "1,250;2.5", 1250),
        (";", "1.250;2,5", 1250),
        (",", '"1,250",7', 1250),
        (",", '"1,250","2,5"', 1.25),
        (",", "1.250,7", 1.25),
        (",", '1.250,"1,2"', 1.25),
    ],
)
@pytest.mark.filterwarnings("ignore:.*does not show its decimal mark")
def test_no_cells_meaning_depends_on_its_place(saved, rows_before, separator, last, expected):
    text = f"x{separator}z\n" + f"1{separator}2\n" * rows_before + last
    assert read_table(saved(text))["x"].iloc[-1] == expected


@pytest.mark.parametrize("text", ["x\tz\n1,250\t3\n", "x;z\n1.250;3\n"])
def test_a_mark_that_nothing_shows_is_told_with_the_flag_that_settles_it(saved, text):
    with pytest.warns(UserWarning, match=r"'1.250' was read as .*--decimal"):
        read_table(saved(text))
    with warnings.catch_warnings(action="error"):
        found = {read_table(saved(text), decimal=mark)["x"][0] for mark in ("point", ",")}
    assert found == {1.25, 1250}


def test_codes_with_a_unit_are_categories_without_a_warning(saved):
    data = read_labelled(saved("contract,left\n" + "monthly,yes\n1yr,no\n2yr,no\n" * 10), "left")
    assert list(data.features["contract"].cat.categories) == ["1yr", "2yr", "monthly"]
    assert data.warnings == ()


def test_one_unit_may_be_spelled_in_several_ways(saved):
    table = read_table(saved("wait,z\n1 day,a\n2 days,a\n3 Days,b\n4,b\n"))
    assert table["wait"].tolist() == [1, 2, 3, 4]


def test_a_float32_is_the_shortest_number_that_gives_it():
    random = np.random.default_rng(0)
    typed = random.integers(-99_999, 99_999, 5000) * 10.0 ** random.integers(-8, 12, 5000)
    numbers = np.float32([*typed, *random.normal(size=5000), 0, np.inf, np.nan])
    np.testing.assert_array_equal(float32.as_typed(numbers), numbers.astype(str).astype(float))


LONG = [2**53 + 1, 2**53, 2**53 + 3]


@pytest.mark.parametrize("suffix", ["csv", "parquet"])
@pytest.mark.parametrize("gap", [[], [None]])
def test_long_integers_keep_their_digits(suffix, gap):
    codes = pd.array((LONG + gap) * 2, "Int64")
    frame = pd.DataFrame({"code": codes, "y": ["a", "b"] * (len(codes) // 2)})
    getattr(frame, f"to_{suffix}")(path := f"t.{suffix}", index=False)
    assert read_table(path)["code"].dropna().tolist() == LONG * 2
    found = read_labelled(path, "y").features["code"]
    assert list(found.cat.categories) == sorted(map(str, LONG))


def test_integers_past_64_bits_are_text_and_large_measurements_are_numbers(saved):
    table = read_table(saved(f"code,size\n{10**20 + 1},1e20\n{10**20},2e20\n"))
    assert table.to_dict("list") == {"code": [str(10**20 + 1), str(10**20)], "size": [1e20, 2e20]}


def test_files_of_one_table_in_two_units_are_refused(saved):
    saved("x,y\nkg,\n1,a\n2,b\n", "0.csv")
    folder = saved("x,y\nlb,\n1,a\n2,b\n", "1.csv").parent
    with pytest.raises(InputError, match="'x' in 'kg', 'lb'"):
        read_table(folder)


def test_a_comma_that_only_another_column_explains_is_warned_of(saved):
    with pytest.warns(UserWarning, match=r"'45,000' was read as 45\. .*--decimal"):
        read_table(saved('pay,ticked\n"45,000","1,2"\n'))


def test_typed_numbers_are_safe_from_decimal_commas_in_text():
    pd.DataFrame({"x": [Decimal("1.250")], "z": ["1,5"]}).to_parquet("t.parquet")
    pd.DataFrame({"x": [1.234, "n/a"], "z": ["1,5", "2"]}).to_excel("t.xlsx", index=False)
    assert (read_table("t.parquet")["x"][0], read_table("t.xlsx")["x"][0]) == (1.25, 1.234)


@pytest.mark.parametrize(("one", "other"), [(" mW", " MW"), (" Mb", " MB"), ("%", "e-2")])
def test_units_that_look_alike_are_two(saved, one, other):
    rows = "".join(f"{n}{one},a\n" for n in range(1, 20))
    with pytest.raises(InputError, match=f"line 21 has '5{other}'"):
        read_table(saved(f"x,y\n{rows}5{other},b\n"))


def test_an_accounting_dash_is_missing(saved):
    assert read_table(saved("x,y\n $5 ,a\n $-   ,b\n"))["x"].isna().tolist() == [False, True]
