"""A value means the same in every file that holds it, and to an estimator before it is saved."""

from decimal import Decimal

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pytest

from bdra import ADRSClassifier, ScorecardClassifier, ScorecardRegressor, load_model
from bdra.reading import read_labelled
from bdra_scheduler import evaluate, train

pytestmark = [pytest.mark.usefixtures("inline"), pytest.mark.filterwarnings("ignore")]

SIZES = np.arange(200) * 37 % 100
LABELS = np.where(SIZES >= 57, "large", "small")


def column_of(saved, cells):
    rows = "".join(f"{cell},{row % 2}\n" for row, cell in enumerate(cells * 4))
    return read_labelled(saved("x,y\n" + rows), "y").features["x"]


@pytest.mark.parametrize(
    ("cells", "categories"),
    [
        (["Yes", "Yes", "yes", "NO", "No", "No"], ["No", "Yes"]),
        (["M", "M", "m", "F"], ["F", "M"]),
        (["Köln", "Köln", "KÖLN", "NY", "ny"], ["Köln", "NY"]),
        (["AA", "Aa", "aa", "unknown"], ["AA", "Aa", "aa", "unknown"]),
        (["mW", "MW"], ["MW", "mW"]),
        (["a", "A", "y", "Y"], ["A", "Y", "a", "y"]),
        (["04290", "11420"], ["04290", "11420"]),
    ],
)
def test_letter_case_parts_only_codes_and_padded_digits_are_codes(saved, cells, categories):
    assert column_of(saved, cells).cat.categories.tolist() == categories


@pytest.mark.parametrize(
    ("cells", "numbers"),
    [
        (["5.1", "#######"], [5.1, np.nan]),
        (["01", "12"], [1, 12]),
        (["4290", "1142"], [4290, 1142]),
    ],
)
def test_these_are_numbers(saved, cells, numbers):
    np.testing.assert_array_equal(column_of(saved, cells)[:2], numbers)


def test_labels_are_one_in_any_case_and_with_a_full_stop():
    table = pd.DataFrame({"x": SIZES, "y": LABELS})
    mixed = table.assign(y=table["y"].where(table.index % 5 > 0, table["y"].str.upper()))
    assert train(mixed, "y").classes == ("large", "small")
    assert evaluate(table, "y", test_path=table.assign(y=table["y"].str.title() + ".")).error == 0


def test_a_later_category_is_found_in_any_case():
    table = pd.DataFrame({"owner": np.where(SIZES >= 57, "Yes", "No"), "y": LABELS})
    model = train(table, "y")
    assert model.predict(table.assign(owner=table["owner"].str.lower())).tolist() == [*LABELS]


def percentages(form):
    if form == "workbook":
        book = openpyxl.Workbook()
        book.active.append(["x", "y"])
        for size, label in zip(SIZES.tolist(), LABELS.tolist(), strict=True):
            book.active.append([size / 100, label])
            book.active.cell(book.active.max_row, 1).number_format = "0%"
        book.save("t.xlsx")
        return "t.xlsx"
    cells = {"signed": [f"{size}%" for size in SIZES], "shares": SIZES / 100, "bare": SIZES}[form]
    return pd.DataFrame({"x": cells, "y": LABELS})


@pytest.mark.parametrize("with_sign", ["workbook", "signed"])
@pytest.mark.parametrize("other", ["workbook", "signed", "shares", "bare"])
def test_a_percentage_is_the_same_in_any_two_forms(with_sign, other):
    for first, second in ((with_sign, other), (other, with_sign)):
        train(percentages(first), "y").save("m.json")
        assert load_model("m.json").predict(percentages(second)).tolist() == [*LABELS]


def test_a_duration_is_the_same_at_any_resolution_and_as_text():
    waits = pd.to_timedelta(SIZES, "D") + pd.Timedelta(hours=3)
    forms = [waits.as_unit(unit) for unit in ("s", "us", "ns")] + [waits.astype(str)]
    for first in forms:
        model = train(pd.DataFrame({"wait": first, "y": LABELS}), "y")
        assert model.inputs[0].spread.cuts[0] == min(SIZES) + 3 / 24
        for second in forms:
            assert model.predict(pd.DataFrame({"wait": second})).tolist() == [*LABELS]


def either(large, small, kind=None):
    cells = [large if label == "large" else small for label in LABELS]
    return pd.Series(cells, dtype=pd.ArrowDtype(kind) if kind else object)


TYPED = {
    "bytes": either(b"own", b"rent"),
    "Arrow's bytes": either(b"own", b"rent", pa.binary()),
    "empty text and null": either("", None),
    "NA and null": either("NA", None),
    "padded text": either(" a", "b "),
    "decimals": pd.Series(
        [Decimal(int(n)) / 100 for n in SIZES], dtype=pd.ArrowDtype(pa.decimal128(9, 2))
    ),
    "numbers as text": pd.Series([f"{n},5 kg" for n in SIZES]),
    "float32": pd.Series(SIZES / 10, dtype="float32"),
    "zoned dates": either("2024-03-02 23:30", "2024-03-04 00:30").astype(
        "datetime64[ns, Asia/Tokyo]"
    ),
}


@pytest.mark.parametrize("kind", TYPED)
@pytest.mark.parametrize("estimator", [ScorecardClassifier, ADRSClassifier, ScorecardRegressor])
@pytest.mark.many_cases
def test_an_estimator_reads_as_train_does_and_saving_changes_nothing(estimator, kind):
    x = pd.DataFrame({"the  column ": TYPED[kind]})
    y = 1.0 * (LABELS == "large")
    fitted = estimator(**({"bins": 100} if estimator is ADRSClassifier else {})).fit(x, y)
    fitted.save("m.json")
    x.to_parquet("x.parquet")

    np.testing.assert_allclose(fitted.predict(x), y, atol=0.1)
    for rows in (x, "x.parquet"):
        np.testing.assert_array_equal(load_model("m.json").predict(rows), fitted.predict(x))
    assert train(x.assign(y=LABELS), "y", use=[1]).predict("x.parquet").tolist() == [*LABELS]
