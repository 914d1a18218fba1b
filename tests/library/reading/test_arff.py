import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from bdra import InputError, read_table
from bdra.reading import read_labelled

ARFF = """% a comment
@RELATION\tmy weather
@attribute 'wind speed' integer [0,9]
@attribute grade{1,2} % as judged
@attribute day date "yyyy"
@data
"""


@pytest.mark.filterwarnings("ignore:.*weights are not used")
@pytest.mark.parametrize(
    "rows",
    [
        "2.5,2,2024\n0,1,?\n?,1,?\n",
        "{0 2.5,1 2,2 2024}\n{2 ?}\n{0 ?,2 ?}\n",
        "2.5,2,2024,\n,0,,1,?\n?, 1 ,?,\n",
        "2.5\t'2'\t\"2024\" % checked\n% between\n\n0 1 ?\r\n?,1,?",
        "2.5,2,2024,{2}\n{}, {0.5}\n?,1,? {1}\n",
    ],
)
def test_every_spelling_of_the_rows_gives_the_declared_types(saved, rows):
    expected = {
        "wind speed": [2.5, 0, np.nan],
        "grade": pd.Categorical(["2", "1", "1"]),
        "day": pd.Categorical(["2024", None, None]),
    }
    assert_frame_equal(read_table(saved(ARFF + rows, "no suffix")), pd.DataFrame(expected))


def test_dates_that_cannot_be_read_are_left_out_and_weights_are_read(saved):
    data = read_labelled(saved(ARFF + "1,1,2023,{2}\n2,2,2024\n", "t.arff"), "grade")
    assert list(data.features) == ["wind speed"]
    assert "has '2023' in column 'day', which is no date" in data.warnings[0]
    assert data.weights[-2:].tolist() == [2, 1]
    with pytest.raises(InputError, match="has a weight that is no number of 0 or more"):
        read_labelled(saved(ARFF + "1,1,2023,{-2}\n", "t.arff"), "grade")


def test_quotes_escapes_and_other_bytes_are_read_as_weka_does(saved):
    text = r"""@relation r
@attribute 'owner\'s age' numeric
@attribute "owner's age " numeric
@attribute coat {'?', NA, 'a, {b} %', "Köln"}
@data
1,2,'?'
1,2,?
1,2,NA
1,2,'a, {b} %'
1,2,Köln
"""
    table = read_table(saved(b"% \x81\n" + text.encode("latin-1"), "t.arff"))
    assert list(table) == ["owner's age", "owner's age.1", "coat"]
    assert table["coat"].astype(object).fillna(0).tolist() == ["?", 0, "NA", "a, {b} %", "Köln"]


@pytest.mark.slow
def test_a_sparse_file_may_have_17_000_attributes(saved):
    header = "".join(f"@attribute w{i} numeric\n" for i in range(16_999))
    text = f"@relation r\n{header}@attribute y {{a,b}}\n@data\n{{5 2}}\n{{16998 1,16999 b}}\n"
    data = read_labelled(saved(text, "t.arff"), "y")
    assert (data.features.shape, data.labels.tolist()) == ((2, 16_999), ["a", "b"])
    assert data.features[["w5", "w16998"]].to_numpy().tolist() == [[2, 0], [0, 1]]


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("1,3,?", "not listed for 'grade'"),
        ("1,2", "one value for each"),
        ("1,2,?,4", "one value for each"),
        ("a,1,?", "word in the numeric attribute 'wind speed'"),
        ("{3 1}", "indexes from 0 to 2"),
        ("{0 1,0 2}", "indexes from 0 to 2"),
        ("{x 1}", "no index"),
    ],
)
def test_a_broken_row_is_refused_with_its_line(saved, row, message):
    with pytest.raises(InputError, match=f"line 8 .*{message}"):
        read_table(saved(f"{ARFF}1,1,?\n{row}\n", "t.arff"))


@pytest.mark.parametrize(
    ("header", "message"),
    [
        ("@attribute bag relational\n@data", "line 2 declares a type"),
        ("@attribute x {a,b\n@data", "line 2 has a list"),
        ("@attribute x numeric", "no line @data"),
    ],
)
def test_a_broken_header_is_refused(saved, header, message):
    with pytest.raises(InputError, match=message):
        read_table(saved(f"@relation r\n{header}\n", "t.arff"))
