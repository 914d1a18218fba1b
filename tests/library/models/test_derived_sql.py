"""The SQL computes the features of dates and text from the table's own columns."""

import functools

import numpy as np
import pandas as pd
import pytest

from bdra import InputError
from bdra.data.derived import Derivation
from bdra.data.derived.words import Has
from bdra.data.target import Target
from bdra.methods.method import Inputs
from bdra.models.sql.writer import Writer
from bdra.reading import read_labelled
from bdra_scheduler import train
from tests.tables import jobs, tickets, with_gaps

pytestmark = pytest.mark.filterwarnings("ignore")
where_they_have_sql = pytest.mark.parametrize(
    "engine", ["sqlite", "duckdb", "postgresql"], indirect=True
)


@functools.cache
def trained(method):
    return train(with_gaps(tickets(), share=0.05), "y", method=method)


@pytest.mark.parametrize("method", ["scorecard", "adrs"])
@where_they_have_sql
def test_every_row_gets_its_probability(engine, method):
    (dialect, select), model = engine, trained(method)
    new = with_gaps(tickets(200, seed=1))
    assert {each.kind for each in model.derivation.features} >= {"date-part", "gap", "has"}
    for types in (None, {"signup": "DATE"}, {"opened": "TEXT", "signup": "TEXT"}):
        found = select(model.to_sql(dialect, score="yes"), new, types)
        np.testing.assert_allclose(found, model.predict_proba(new)[:, 1], rtol=1e-9)


SPELLINGS = {
    "ISO": lambda times: times.dt.strftime("%Y-%m-%dT%H:%M:%S"),
    "zoned": lambda times: times.dt.strftime("%Y-%m-%d %H:%M:%S-05:00"),
    "zoned by hours": lambda times: times.dt.strftime("%Y-%m-%d %H:%M:%S+02"),
    "zoned with no colon": lambda times: times.dt.strftime("%Y-%m-%dT%H:%M:%S+0530"),
    "afternoon": lambda times: times.dt.strftime("%Y-%m-%d %I:%M %p"),
    "no end": lambda times: times.dt.strftime("%Y-%m-%d").mask(times.index % 5 == 0, "9999-12-31"),
    "day first": lambda times: times.dt.strftime("%d.%m.%Y %H:%M"),
    "American": lambda times: times.dt.strftime("%m/%d/%y %I:%M %p"),
    "digits": lambda times: times.dt.strftime("%Y%m%d").astype(float),
    "spreadsheet": lambda times: (times - pd.Timestamp("1899-12-30")) / pd.Timedelta(days=1),
    "seconds": lambda times: (times - pd.Timestamp("1970-01-01")) / pd.Timedelta(seconds=1),
}


@pytest.mark.parametrize("spelling", SPELLINGS)
@where_they_have_sql
def test_every_feature_of_a_date_is_the_same_or_the_dialect_says_that_it_cannot(engine, spelling):
    (dialect, select), table = engine, with_gaps(tickets(120))
    names = {"opened": "start_date", "signup": "birth_date"}
    table = table.assign(**{n: SPELLINGS[spelling](table[n]) for n in names}).rename(columns=names)
    read = read_labelled(table, "y")
    inputs = Inputs.to_learn(read.features, Target.of(read.labels))
    writer = Writer(dialect, read.schema, (), inputs.derivation)
    if dialect == "sqlite" and spelling in ("day first", "American", "afternoon"):
        with pytest.raises(InputError, match="cannot read dates as 'start_date' spells them"):
            writer.number("year of start_date")
        return
    assert inputs.features.shape[1] >= 7
    assert inputs.features["year of start_date"].max() < 2100
    for name, values in inputs.features.items():
        if values.dtype == "category":
            test = writer.among(name, ["Sun", "Tue"] if "weekday" in name else ["Dec"])
            found = select(f"CASE WHEN {test} THEN 1 ELSE 0 END", table)
            assert found == values.isin(["Sun", "Tue", "Dec"]).tolist(), name
        else:
            found = np.array(select(writer.number(name), table), float)
            np.testing.assert_allclose(found, values, rtol=1e-12, err_msg=name)


@where_they_have_sql
def test_a_text_has_a_term_in_a_database_where_it_has_it_here(engine):
    dialect, select = engine
    random = np.random.default_rng(0)
    pieces = [
        "can",
        "CAN'T",
        "can\u2019t",
        "Été",
        "İki",
        "iki",
        "ДА",
        "退",
        "款",
        "7",
        "'",
        "_",
        "\r\n",
        "—",
    ]
    pieces += [" "] * 5
    notes = [None, *("".join(random.choice(pieces, 9)) for _ in range(400))]
    table = pd.DataFrame(
        {"note": [note and f"{note} a b c d" for note in notes], "y": [0, 1] * 200 + [0]}
    )
    read = read_labelled(table, "y")
    terms = [
        "can",
        "cant",
        "été",
        "\u0131ki",
        "iki",
        "да",
        "退",
        "退 款",
        "7",
        "can été",
        "cant да",
    ]
    derivation = Derivation(features=[Has.of("note", term) for term in terms])
    writer = Writer(dialect, read.schema, (), derivation)
    for name, values in derivation.values(read.features, {}).items():
        assert values.any(), name
        assert select(writer.number(name), table) == values.tolist(), name


@where_they_have_sql
def test_a_rate_is_looked_up_in_any_letter_case(engine):
    (dialect, select), model = engine, train(jobs(), "y")
    new = with_gaps(jobs(150, seed=1))
    new.loc[::3, "job"] = new["job"].str.upper()
    new.loc[1, "job"] = "Senior welder"
    found = select(model.to_sql(dialect, score="yes"), new)
    np.testing.assert_allclose(found, model.predict_proba(new)[:, 1], rtol=1e-9)


def test_codes_keep_their_case_and_a_name_keeps_its_spaces(engine):
    dialect, select = engine
    name = " gene  type" if dialect == "mysql" else "gene  type "  # Its names cannot end so.
    table = pd.DataFrame({name: ["AA", "Aa", "aa"] * 30, "y": ["no", "yes", "no"] * 30})
    table.to_csv("t.csv", index=False)
    for source in (table, "t.csv"):
        assert select(train(source, "y").to_sql(dialect), table) == table["y"].tolist()


@pytest.mark.parametrize("dialect", [None, "mysql", "bigquery"])
def test_another_dialect_says_that_it_cannot(dialect):
    with pytest.raises(InputError, match="only in the SQL of postgresql, sqlite and duckdb"):
        trained("scorecard").to_sql(dialect)
