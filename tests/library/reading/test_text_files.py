import gzip

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from bdra.errors import InputError
from bdra.reading import limits, read_labelled, read_table, source
from bdra.reading.cells import Hints
from bdra.reading.formats import delimited
from bdra.reading.formats import text as text_format
from bdra.reading.formats.dialect import TextDialect, split_rows
from bdra.reading.numerals import OTHER_MARK

CLEAN = "hours,pay,city\n1.5,1200,Köln\n-2.25,900,Paris\n3,15000,Köln\n,40,Paris\n"
EXPECTED = pd.DataFrame(
    {
        "hours": [1.5, -2.25, 3, np.nan],
        "pay": [1200, 900, 15000, 40],
        "city": pd.Categorical(["Köln", "Paris", "Köln", "Paris"]),
    }
)
EUROPEAN = CLEAN.replace(",", ";").replace(".", ",")
SPELLINGS = {
    "clean": CLEAN,
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "runs of spaces": CLEAN.replace("\n,", "\n?,").replace(",", " \t "),
    "stray spaces": CLEAN.replace(",", " , "),
    "decimal commas": EUROPEAN,
    "thousands points": EUROPEAN.replace("1200", "1.200").replace("15000", "15.000"),
    "thousands commas": CLEAN.replace("1200", '"1,200"').replace("15000", '"15,000"'),
    "thousands spaces": CLEAN.replace("1200", "1 200").replace("15000", "15\N{NO-BREAK SPACE}000"),
    "a spreadsheet's error": CLEAN.replace("\n,", "\n#DIV/0!,"),
    "None among numbers": CLEAN.replace("\n,", "\nNone,"),
    "currency": CLEAN.replace("1200", "$1200").replace("900", "$900"),
    "minus sign": CLEAN.replace("-", "\N{MINUS SIGN}"),
    "trailing minus": CLEAN.replace("-2.25", "2.25-"),
    "brackets": CLEAN.replace("-2.25", "(2.25)"),
    "NA": CLEAN.replace("\n,", "\nNA,"),
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "empty rows": "\n" + CLEAN.replace("\n", "\n\n,,\n  \n"),
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "trailing separators below the header": CLEAN.replace("\n", ",\n").replace("city,", "city"),
    "title": "Staff survey\n\n" + CLEAN,
    "padded title": "Staff survey,,\n" + CLEAN,
    "title with a year": "2024 survey\n" + CLEAN,
    "title with a comma": "Staff survey, 2024\n" + CLEAN,
    "comments": "# pay, hours, city\n# by Kim\n" + CLEAN,
    "metadata": "Author:,Kim,\nYear:,2024,\n\n" + CLEAN,
    "separator line": "sep=;\n" + EUROPEAN,
    "totals": CLEAN + "Total,17140,\n",
    "short totals": CLEAN + "Total,17140\n",
    "notes below": CLEAN + "\nCounted by hand in May\n",
    "source below": CLEAN + "Source: payroll,,\n",
    "units": CLEAN.replace("city\n", "city\nh,EUR,\n"),
    "joined files": CLEAN.replace("\n3,", "\nhours,pay,city\n3,"),
    "wide title, set apart": "Staff,survey,May\n\n" + CLEAN,
    "every cell quoted": "".join(f'"{line}"\n' for line in CLEAN.replace(",", '","').split()),
    "spaces around quotes": CLEAN.replace(",Paris", ', "Paris" '),
    "decomposed accents": CLEAN.replace("ö", "o\N{COMBINING DIAERESIS}"),
    "no last line end": CLEAN.strip(),
    "BOM": CLEAN.encode("utf-8-sig"),
    "cp1252": CLEAN.encode("cp1252"),
    "UTF-16": CLEAN.encode("utf-16"),
    "UTF-16 with no byte-order mark": CLEAN.encode("utf-16-be"),
    "cp1252 with CR": CLEAN.replace("\n", "\r").encode("cp1252"),
    "gzip": gzip.compress(CLEAN.encode()),
}


@pytest.mark.parametrize("spelling", SPELLINGS)
@pytest.mark.parametrize("block", [20, 10_000])
def test_a_file_as_people_save_it_gives_the_clean_table(saved, monkeypatch, spelling, block):
    monkeypatch.setattr(text_format, "PIECE_BYTES", block)
    assert_frame_equal(read_table(saved(SPELLINGS[spelling])), EXPECTED)


def test_notes_say_what_was_understood(saved):
    notes = read_labelled(saved(("Survey\n" + EUROPEAN).encode("cp1252")), "city").notes
    assert notes == (
        "Read the text as cp1252.",
        "Skipped the title above line 2.",
        "Read numbers with decimal commas: 1,250 is one and a quarter.",
    )


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252", "utf-16"])
@pytest.mark.parametrize("piece", [64, 1 << 21])
def test_an_accent_late_in_a_long_file_is_read(saved, monkeypatch, encoding, piece):
    monkeypatch.setattr(text_format, "PIECE_BYTES", piece)
    monkeypatch.setattr(delimited, "HEAD_BYTES", 64)
    n_rows = 100 if piece == 64 else 100_000  # Past all that chardet looks at by default.
    path = saved(("x,city\n" + "1,Rome\n" * n_rows + "2,Köln\n").encode(encoding))
    assert read_table(path)["city"].iloc[-1] == "Köln"


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_an_accent_in_a_late_shard_is_read(saved, monkeypatch, encoding):
    monkeypatch.setattr(text_format, "PIECE_BYTES", 64)
    monkeypatch.setattr(delimited, "HEAD_BYTES", 64)
    monkeypatch.setattr(source, "SHARD_BYTES", 200)
    path = saved(("x,city\n" + ("1,Rome\n" * 100 + "2,Tromsø\n") * 2).encode(encoding))
    shards = [shard.read(Hints()).text("city").to_pylist() for shard in source.Source(path).shards]
    assert len(shards) > 2
    assert [city for shard in shards for city in shard] == (["Rome"] * 100 + ["Tromsø"]) * 2


@pytest.mark.parametrize("word", ["Tromsø", "Größe", "España", "Århus", "Città", "½", "“€”", "à"])
def test_a_few_western_letters_are_never_taken_for_another_code_page(saved, word):
    path = saved(("x,word\n" + f"1,{word}\n" * 20).encode("cp1252"))
    assert set(read_table(path)["word"]) == {word}


@pytest.mark.parametrize("by_shards", [False, True])
@pytest.mark.parametrize("stray", [1, 2, 60, 150, 300])
@pytest.mark.parametrize("every", [1, 100])
def test_one_cp1252_byte_in_utf8_is_refused_with_its_line(
    saved, monkeypatch, by_shards, stray, every
):
    monkeypatch.setattr(text_format, "PIECE_BYTES", 64)
    monkeypatch.setattr(delimited, "HEAD_BYTES", 64)
    monkeypatch.setattr(source, "SHARD_BYTES", 200 if by_shards else 1 << 20)
    lines = [b"x,shop", *(("1,Bar" if n % every else "1,Café").encode() for n in range(2, 301))]
    lines[stray - 1] += "é".encode("cp1252")
    shards = source.Source(saved(b"\n".join(lines))).shards
    assert (len(shards) > 2) == by_shards
    sent = [source.Shard.model_validate_json(shard.model_dump_json()) for shard in shards]
    with pytest.raises(InputError, match=rf"line {stray} is not utf-8 text.*--encoding"):
        [shard.read(Hints()) for shard in sent]


def test_cp1252_is_read_though_two_of_its_bytes_spell_a_utf8_letter(saved):
    assert read_table(saved("x,word\n1,„groß“\n".encode("cp1252")))["word"][0] == "„groß“"


def test_a_named_encoding_overrules_the_one_that_shards_carry(saved, monkeypatch):
    monkeypatch.setattr(text_format, "PIECE_BYTES", 64)
    monkeypatch.setattr(source, "SHARD_BYTES", 200)
    last = source.Source(saved(("x,city\n" + "1,Київ\n" * 100).encode("cp1251"))).shards[-1]
    assert set(last.read(Hints(encoding="cp1251")).text("city").to_pylist()) == {"Київ"}


def test_another_encoding_can_be_named(saved):
    path = saved("x,city\n1,Київ\n".encode("cp1251"))
    assert list(read_table(path, encoding="cp1251")["city"]) == ["Київ"]


@pytest.mark.parametrize(
    ("content", "names", "rows"),
    [
        ("1.5,2,a\n2.5,3,b\n", ["column1", "column2", "column3"], 2),
        ("x,o,win\no,x,loss\nx,x,win\n", ["column1", "column2", "column3"], 3),
        ("red,,\nred,1,a\nblue,2,b\nred,3,a\n", ["column1", "column2", "column3"], 4),
        ("left,result\nx,win\no,loss\nx,win\n", ["left", "result"], 3),
        ("2019,2020,kind\n5,3,a\n7,1,a\n2,2,b\n1,8,b\n", ["2019", "2020", "kind"], 4),
        ("0,1,2,3\n.5,.1,.2,1\n.3,.2,.9,0\n", ["0", "1", "2", "3"], 2),
        ("Games, 2024\na,b,c\nx,o,win\no,x,win\nx,o,loss\no,x,loss\n", ["a", "b", "c"], 4),
        ("rank\n1st\n2nd\n1st\n", ["rank"], 3),
        (",x\n0,1.5\n1,2.5\n", ["column1", "x"], 2),
        ('"x" "y"\n"1" 2.5 "a"\n"2" 3.5 "b"\n', ["column1", "x", "y"], 2),
        ("x\n1\n2\n", ["x"], 2),
        ("# a b\n1.5 2\n2.5 3\n", ["a", "b"], 2),
        ("weight\n11 lb\n12 lb\n", ["weight"], 2),
        ("a,a,,a.1,a\n1,2,3,4,5\n", ["a", "a.2", "column3", "a.1", "a.3"], 1),
        ("2019 sales,2020 sales\n5,3\n7,1\n", ["2019 sales", "2020 sales"], 2),
    ],
)
def test_a_header_is_told_from_a_row(saved, content, names, rows):
    table = read_table(saved(content))
    assert (list(table), len(table)) == (names, rows)


def test_the_header_setting_overrides_the_judgement(saved):
    assert list(read_table(saved("7,3\n1,2\n"), header=True)) == ["7", "3"]
    assert len(read_table(saved("a,b\nc,d\n"), header=False)) == 2


def test_floats_come_back_exactly(saved):
    numbers = np.random.default_rng(0).normal(size=300) * 10.0 ** np.arange(-150, 150)
    path = saved("x\n" + "\n".join(map(repr, numbers.tolist())))
    assert read_table(path)["x"].tolist() == numbers.tolist()


def test_late_fractions_and_words_decide_a_columns_type(saved, monkeypatch):
    monkeypatch.setattr(text_format, "PIECE_BYTES", 50)
    table = read_table(saved("x,code\n" + "1,01\n" * 50 + "2.6,a\n" * 60))
    assert table["x"].iloc[-1] == 2.6
    assert list(table["code"].cat.categories) == ["01", "a"]


def test_numbered_codes_with_a_repeated_word_are_categories_with_a_warning(saved):
    with pytest.warns(UserWarning, match=r"line 5 has '3\+' in column 'children'"):
        table = read_table(saved("children\n" + "0\n1\n2\n3+\n" * 3))
    assert list(table["children"].cat.categories) == ["0", "1", "2", "3+"]


def test_words_that_may_be_labels_stay_in_a_table(saved):
    table = read_table(saved("x,y\n1,None\n2,NA\n3,?\n"))
    assert list(table["y"].cat.categories) == ["NA", "None"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "it is empty"),
        ("a,b\n", "no rows"),
        ("a,b\n1,2\n\n3,4,5\n6,7\n", "line 4 does not fit the table's 2 columns: it has 3"),
        ('a,b\n1,"x\ny"\n3\n6,z\n', "line 4 does not fit the table's 2 columns: it has 1"),
        ("a,b\n1.5,2,3\n4.5,5,6\n7.5,8,9\n", "line 1 does not fit"),
        ("a,b,c\n1,2\n3,4\n5,6\n", "line 1 does not fit the table's 2 columns: it has 3"),
        ('a,b\n1,"x\n2,y\n', "line 2 has a quote that does not close"),
        pytest.param('a,b\n1,x\n2,"x\n' + "3,y\n" * 50_000, "line 3 has a quote", id="long quote"),
        ('a,b\n1,"x\n2,"y"\n3,z\n', "line 2 has a quote that does not close"),
        ("a,b\nfive,x\n1,x\n2,y\n3,x\n", "line 2 has 'five' in column 'a'"),
        (
            "a,b\n" + "".join(f"{n} {'kg' if n % 2 else 'lb'},x\n" for n in range(20)),
            "'1 kg'.*'lb'",
        ),
        ("a,b\n10,x\n20,x\n3 million,y\n", "line 4 has '3 million'"),
        pytest.param("a,b\n1," + "x" * 6_000_000, "line of over 4 MB", id="long line"),
        ("a,b\n1,2\n3,4\nfive,6\n", "line 4 has 'five' in column 'a'.*--categorical"),
        (b"a,b\n1,\0\n", "NUL.*Give a CSV"),
        pytest.param(bytes(range(256)) * 4, "not a table in any format", id="binary"),
        (gzip.compress(CLEAN.encode(), mtime=0)[:-12], "damaged or cut short"),
    ],
)
def test_a_broken_file_is_refused_with_its_name_and_the_cause(saved, content, message):
    with pytest.raises(InputError, match=f"table.csv: .*{message}"):
        read_table(saved(content))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"encoding": "klingon"}, "no encoding 'klingon'"),
        ({"encoding": "ascii"}, "not ascii text"),
        ({"decimal": "both"}, "point or comma"),
        ({"sheet": 1}, "not a workbook"),
        ({"categorical": ["citty"]}, "Did you mean 'city'"),
    ],
)
def test_a_wrong_option_is_refused(saved, options, message):
    with pytest.raises(InputError, match=message):
        read_table(saved(CLEAN), **options)


def test_a_missing_file_and_a_folder_are_refused(tmp_path):
    with pytest.raises(InputError, match=r"gone\.csv: No such file"):
        read_table(tmp_path / "gone.csv")
    with pytest.raises(InputError, match="it is a folder"):
        read_table(tmp_path)


@pytest.mark.parametrize("limit", ["ROWS", "COLUMNS", "CELLS", "BYTES"])
def test_a_file_past_a_limit_is_refused(saved, monkeypatch, limit):
    monkeypatch.setattr(limits, f"MAX_{limit}", 2)
    with pytest.raises(InputError, match=f"past the limit of 2 {limit.lower()}"):
        read_table(saved(SPELLINGS["gzip"]))


@pytest.mark.parametrize("quote", ["", '"'])
def test_a_cell_of_200_000_characters_is_read(saved, quote):
    long = "word " * 40_000 + "end"
    table = read_table(saved(f"x,remark\n1,{quote}{long}{quote}\n2,short\n3,short,\n"))
    assert table["remark"].tolist() == [long, "short", "short"]


def test_arrow_and_the_csv_module_split_alike():
    random, regular = np.random.default_rng(0), 0
    cells = ["a", "", " ", '"b"', '"c,d"', '"e""f"', '5"', ' "g"', '"h" ', '"i"j', '"k\nl"', "é "]
    for _ in range(400):
        text = "\n".join(",".join(row) for row in random.choice(cells, (2, 2)))
        if table := TextDialect(",", 2).by_arrow(text.encode()):
            by_arrow = [
                [(cell or "").strip() for cell in row.values()] for row in table.to_pylist()
            ]
            split = [row for _, row in split_rows(text, ",", 1) if row]
            assert by_arrow == [[cell.strip() for cell in row] for row in split], text
            regular += 1
    assert regular > 100


@pytest.mark.parametrize("mark", ".,")
def test_measurements_that_are_parsed_early_lose_no_spelling_and_no_late_word(saved, mark):
    codes = [f"{n}{mark}10" for n in range(1500)]
    text = "x;code;z\n" + "".join(f"{code};{code};1{OTHER_MARK[mark]}250\n" for code in codes)
    table = read_table(saved(text), categorical=["code"])
    assert (table["x"][2], table["code"].tolist(), table["z"][0]) == (2.1, codes, 1250)
    assert read_table(saved(f"{text}1 000{mark}5;0;0\n"))["x"].iloc[-1] == 1000.5
    with pytest.raises(InputError, match="line 1502 has 'V57' in column 'code'"):
        read_table(saved(f"{text}0;V57;0\n"))


def test_many_lettered_codes_make_a_column_of_numbers_categories(saved):
    codes = [*range(100, 1000), *(f"V{n}" for n in range(50, 60)), "E909.1"]
    read = read_table(saved("code\n" + "".join(f"{code}\n" for code in 3 * codes)))
    assert read["code"].cat.categories.size == len(codes)
