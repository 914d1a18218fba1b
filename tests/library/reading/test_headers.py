"""Titles, further header rows, totals, and tables that lie on their side."""

import csv
import re

import numpy as np
import openpyxl
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from bdra import InputError, read_table
from bdra.reading import read_labelled
from bdra.reading.cells import Hints
from bdra.reading.source import Source

ANSWERS = "".join(
    f"R_{i},{['Agree', 'Neutral'][i % 3 == 0]},{['Yes', 'No'][i % 2]},{i % 5}\n" for i in range(40)
)
QUESTIONS = "Response ID,The staff were helpful,Would you return?,Rate us\n"
IMPORT_IDS = ",".join(f'"{{""ImportId"":""QID{i}""}}"' for i in range(4)) + "\n"


@pytest.mark.parametrize(
    "more", [QUESTIONS, QUESTIONS + IMPORT_IDS, ",,,stars\n", "text,text,text,integer\n"]
)
def test_further_header_rows_are_skipped_with_a_note(saved, more):
    data = read_labelled(saved("ResponseId,Q1,Q2,Q3\n" + more + ANSWERS), "Q2")
    assert data.labels.value_counts().to_dict() == {"No": 20, "Yes": 20}
    assert data.features.dtypes.astype(str).to_dict() == {"Q1": "category", "Q3": "float64"}
    assert "as more of the header" in data.notes[0]


def test_questions_are_skipped_where_no_column_is_numeric(saved):
    rows = "".join(line.rpartition(",")[0] + "\n" for line in (QUESTIONS + ANSWERS).splitlines())
    assert len(read_table(saved("ResponseId,Q1,Q2\n" + rows))) == 40


@pytest.mark.parametrize(
    "first", ["R_x,Rare,No,3", "R_x,Agree,Odd,", "R_x,Rare,Yes,", "R_x,Rare,Odd,"]
)
def test_a_first_row_with_a_rare_value_is_data(saved, first):
    assert len(read_table(saved(f"ResponseId,Q1,Q2,Q3\n{first}\n{ANSWERS}"))) == 41


@pytest.mark.parametrize("title", ["Hotel survey,May,north,final", "About,,Answers,"])
def test_a_title_as_wide_as_the_table_is_told_by_the_target(saved, title):
    data = read_labelled(saved(f"{title}\nResponseId,Q1,Q2,Q3\n{ANSWERS}"), "Q2")
    assert (data.columns, len(data.labels)) == (("ResponseId", "Q1", "Q2", "Q3"), 40)


def test_numbers_are_names_beside_the_target(saved):
    data = read_labelled(saved("400.5,402,409.5,kind\n.1,.2,.3,a\n.3,.1,.2,b\n"), "kind")
    assert list(data.features) == ["400.5", "402", "409.5"]


@pytest.mark.parametrize("roles", ["meta\t\t\t\tclass", "i\t\tnote=a\\ b", "\t\t\t\t"])
def test_oranges_types_and_roles_are_obeyed(saved, roles):
    rows = "".join(f"n{i % 2}\t{i % 3}\t{i / 4}\t{i % 2}\t{'ab'[i % 2]}\n" for i in range(8))
    text = f"name\tlegs\tsize\tfur\tkind\nstring\td\tc\tdiscrete\td\n{roles}\n{rows}n0\t1\t2\n"
    data = read_labelled(saved(text, "zoo.tab"), "kind")
    kinds = data.features.dtypes.astype(str).to_dict()
    assert (kinds.pop("name", None) is None) == bool(roles.strip())
    assert (kinds, len(data.labels)) == (
        {"legs": "category", "size": "float64", "fur": "category"},
        8,
    )


def test_a_table_of_single_letters_is_not_taken_for_oranges(saved):
    assert len(read_table(saved("cap,gill\nc,d\nw,m\nc,d\nw,d\n"))) == 4


@pytest.mark.parametrize(
    "total",
    [
        "Total,203,21",
        "Grand total:,203,",
        "Sum,80,20",
        ",80,20",
        "Total (all),80,20\nAverage,2,0.5",
    ],
)
def test_a_row_of_totals_is_skipped_though_its_first_column_is_dropped(saved, total):
    rows = "".join(f"r{i % 4},2,{i % 2}\n" for i in range(40))
    data = read_labelled(saved(f"region,x,won\n{rows}{total}\n"), "won", drop=["region"])
    assert data.labels.value_counts().to_dict() == {"0": 20, "1": 20}


def test_rs_bare_na_is_no_label_and_its_quoted_one_is(saved):
    text = '"";"x";"group"\n"1";1,5;"EU"\n"2";NA;NA\n"3";2,5;"NA"\n"4";3;"EU"\n'
    assert read_labelled(saved(text), "group").labels.tolist() == ["EU", "NA", "EU"]


@pytest.fixture
def genes():
    values = np.random.default_rng(0).normal(8, 1, (12, 30)).round(2)
    table = pd.DataFrame(values, [f"S{i}" for i in range(12)], [f"G{i}.1" for i in range(30)])
    table.insert(0, "class", ["tumour"] * 6 + ["normal"] * 6)
    return table


@pytest.mark.parametrize("form", ["tsv", "xlsx", "frame", "no corner"])
def test_samples_in_columns_need_the_flag_and_then_give_the_same_table(genes, form):
    lying, source = genes.T.rename_axis("gene"), "t.xlsx" if form == "xlsx" else "t.tsv"
    if form == "frame":
        source = lying.reset_index()
    elif form == "xlsx":
        lying.to_excel(source)
    else:
        lying.to_csv(source, sep="\t", index_label=form == "tsv" and "gene")
    with pytest.raises(InputError, match=r"'class' is a row.*--transpose"):
        read_labelled(source, "class")
    data = read_labelled(source, "class", hints=Hints(transpose=True))
    assert data.labels.tolist() == genes["class"].tolist()
    assert_frame_equal(data.features, genes.drop(columns="class").reset_index(drop=True))


@pytest.mark.parametrize(
    "first", ["Albania,Tirana,a\n", "Albania,Tirana,a\n" * 2, "New Zealand,Port Moresby,b\n"]
)
def test_rare_categories_at_the_top_of_a_sorted_table_are_data(saved, first):
    text = "country,city,y\n" + first + "Peru,Lima,b\nChad,Mao,c\n" * 8
    assert len(read_table(saved(text))) == 16 + first.count("\n")


def test_a_value_below_a_limit_is_no_unit(saved):
    with pytest.raises(InputError, match=r"line 2 has '<0\.5'"):
        read_table(saved("x,y\n<0.5,\n" + "".join(f"{i},a\n" for i in range(20))))


def test_surveymonkeys_second_row_may_repeat_its_answers(saved):
    text = "Contact by,,Age,Buy\nEmail,Phone,Open-Ended Response,Response\n"
    data = read_labelled(saved(text + "Email,,31,Yes\n,Phone,45,No\n" * 3), "Buy")
    assert (data.labels.tolist(), data.features["Age"].max()) == (["Yes", "No"] * 3, 45)


@pytest.mark.parametrize("last", ["Total,66,a", "#4,,", ",7,"])
def test_a_last_row_that_sums_nothing_is_data(saved, last):
    rows = "".join(f"Partial,{i},{'ab'[i % 2]}\n" for i in range(9))
    assert len(read_table(saved(f"procedure,x,y\n{rows}{last}\n"))) == 10


def test_a_question_that_echoes_its_name_shows_a_header_above_few_rows(saved):
    assert len(read_table(saved("StartDate,Q1\nStart Date,Colour\nMonday,red\n"))) == 1


def part(start, stop):
    return "".join(f"{20 + i},{i % 7}.5,{['sound', 'faulty'][i % 2]}\n" for i in range(start, stop))


def label_first(rows):
    return "".join(",".join(np.roll(row.split(","), 1)) + "\n" for row in rows.splitlines())


def as_workbook(text):
    book = openpyxl.Workbook()
    for row in csv.reader(text.splitlines()):
        book.active.append([float(c) if re.fullmatch(r"[\d.]+", c) else c or None for c in row])
    book.save("t.xlsx")
    return "t.xlsx"


@pytest.fixture(params=["csv", "xlsx"])
def either(request, saved):
    return saved if request.param == "csv" else as_workbook


NAMES = "age,noise,y\n"


@pytest.mark.parametrize(
    ("first", "later"),
    [
        (f"North,,\n{NAMES}", f",,\nSouth,,\n{NAMES}"),
        (f"North\n{NAMES}", f"South\n{NAMES}"),
        (f"North\n\n{NAMES}", f"\n\nSouth\n\n{NAMES}"),
        (NAMES, f"South,,\n{NAMES}"),
        (f"Depots,,\n{NAMES}", f"Depots,,\n{NAMES}"),
        (f"Depots,,\nSite:,North,\n{NAMES}", f",,\nSite:,South,\n{NAMES}"),
        (f"North,,\n{NAMES}years,dB,\n", f",,\nSouth,,\n{NAMES}years,dB,\n"),
        (f"1,2,3\n{NAMES}", ""),
        (f"0,1,2\n{NAMES}", f"0,1,2\n{NAMES}"),
        (f"Depots,,\n(1),(2),(3)\n{NAMES}", ""),
    ],
)
def test_titles_and_numbers_above_each_header_are_no_rows(either, first, later):
    path = either(first + later.join(part(start, start + 20) for start in (0, 20, 40, 60)))
    data = read_labelled(path, "y", use=["age"])
    assert data.labels.value_counts().to_dict() == {"sound": 40, "faulty": 40}
    assert read_table(path)["age"].tolist() == list(range(20, 100))
    to_predict = Source(path).all_rows(data.schema, Hints(every_row=True))
    assert to_predict.features["age"].tolist() == list(range(20, 100))


@pytest.mark.parametrize("title", ["", "Depots,,\n"])
def test_a_row_with_one_value_above_a_repeated_header_is_data(either, title):
    rows = "y,age,noise\n" + label_first(part(0, 10))
    assert len(read_table(either(f"{title}{rows}sound,,\n{rows}"))) == 21
    assert len(read_table(either(f"{title}{NAMES}{part(0, 10)}77,,\n{NAMES}{part(0, 10)}"))) == 21


@pytest.mark.parametrize("labels", [("sound", "faulty"), ("0", "1")])
def test_a_header_one_short_leaves_the_first_column_as_the_target(saved, labels):
    rows = "".join(f"{labels[i % 2]},{i % 7},{i % 30}.5\n" for i in range(80))
    data = read_labelled(saved(f"age,noise\n{rows}"), "column1")
    assert data.labels.value_counts().to_dict() == dict.fromkeys(labels, 40)
    assert data.features.max().to_dict() == {"age": 6, "noise": 29.5}
    for later in ("age,noise\n3,1.5\n", f"age,noise\n{labels[0]},3,1.5\n"):
        found = Source(saved(later)).all_rows(data.schema, Hints(every_row=True))
        assert found.features.to_numpy().tolist() == [[3, 1.5]]


def test_a_header_that_lacks_its_last_name_is_refused(saved):
    with pytest.raises(InputError, match="line 1 does not fit"):
        read_table(saved("age,noise\n" + part(0, 40) * 2))


SURVEY = "".join(
    f"{'YN'[i % 2]},{i % 5},{i % 3},{'Email' * (i % 2)},{'Post' * (i % 3 == 0)}\n"
    for i in range(30)
)


@pytest.mark.parametrize(
    "header",
    [
        "Return?,Rate,,Contact by,\n,food,room,Email,Post\n",
        "Our survey,,,,\nReturn?,Rate,,Contact by,\n,food,room,Email,Post\n",
        "Return?,Rate,Rate,Contact by,Contact by\n,food,room,Email,Post\n",
        "Return?,Rate,,Contact by,\nResponse,food,room,Email,Post\n",
    ],
)
def test_a_question_over_several_columns_names_each_with_the_row_below(either, header):
    names = ["Return?", "Rate food", "Rate room", "Contact by Email", "Contact by Post"]
    path = either(header + SURVEY)
    table = read_table(path)
    assert (list(table), len(table)) == (names, 30)
    data = read_labelled(path, "Return?")
    assert (list(data.columns), len(data.labels)) == (names, 30)
    later = Source(either(header + ",4,2,Email,\n")).all_rows(data.schema, Hints(every_row=True))
    assert later.features["Rate food"].tolist() == [4]


@pytest.mark.parametrize(
    ("header", "names"),
    [
        ("Food?,Room?,Return?\ntaste,,y\n", ["Food? taste", "Room?", "y"]),
        ("y,Rate us,\n,food,room\n", ["y", "Rate us food", "Rate us room"]),
        ("Food,,Room,\ny,price,y,price\n", ["y", "Food price", "Room y", "Room price"]),
    ],
)
def test_questions_above_a_row_that_does_not_name_every_column_are_no_title(either, header, names):
    rows = "".join(",".join(["ab"[i % 2]] * len(names)) + "\n" for i in range(20))
    data = read_labelled(either(header + rows), "y")
    assert (list(data.columns), len(data.labels)) == (names, 20)
    later = Source(either(header + rows.split()[0])).all_rows(data.schema, Hints(every_row=True))
    assert (len(later.features), later.warnings) == (1, ())


def test_the_target_may_be_given_by_one_of_its_two_header_cells(either):
    rows = "".join(f"{i % 4},{i % 3},{'ab'[i % 2]}\n" for i in range(20))
    data = read_labelled(either(f"age,Visit,\n,nights,result\n{rows}"), "result")
    assert data.columns == ("age", "Visit nights", "result")


@pytest.mark.parametrize("first", ["red,big,", "1,2,", "pink,tiny,a"])
def test_a_first_row_below_a_blank_name_is_data(either, first):
    assert len(read_table(either(f"look,,y\n{first}\n" + "red,big,a\nblue,small,b\n" * 9))) == 19


def test_a_first_row_to_predict_is_data_where_training_had_one_header_row(saved):
    header = "Q1,,Q10\n"
    data = read_labelled(saved(header + "0,red,a\n1,blue,b\n" * 9), "Q10")
    for later in (f"{header},pink,\n1,red,a\n", f"{header}0,red,\n1,red,\n"):
        assert len(Source(saved(later)).all_rows(data.schema, Hints(every_row=True)).features) == 2


@pytest.mark.parametrize("n_rows", [2, 30])
@pytest.mark.parametrize("gene", ["g{}", "10{}"])
def test_numbers_and_a_repeated_word_are_a_header(either, gene, n_rows):
    rows = "".join(
        f"{gene.format(i)},{i}.5,{'AP'[i % 2]},{7 * i},{'PA'[i % 2]}\n" for i in range(n_rows)
    )
    table = read_table(either("gene,1,call,2,call\n" + rows))
    assert (list(table), len(table)) == (["gene", "1", "call", "2", "call.1"], n_rows)


def test_such_numbers_may_come_in_any_order_but_such_words_are_not_found_below(either):
    rows = "".join(f"g{i},{i},{'AP'[i % 2]},{i},P,{i},A\n" for i in range(20))
    assert len(read_table(either("gene,39,call,7,call,12,call\n" + rows))) == 20
    assert len(read_table(either("g,1,A,2,A,3,A\n" + rows))) == 21
