"""Dates and text through the commands: the card, the checks, the race and shards."""

import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from bdra import InputError, load_model
from bdra_scheduler import compare, evaluate, train
from bdra_scheduler.workflows.predict import Predictor
from tests.tables import houses, tickets

pytestmark = [pytest.mark.usefixtures("inline"), pytest.mark.filterwarnings("ignore")]


def test_a_card_names_the_weekday_the_days_between_and_a_word(bdra):
    tickets(2500).to_csv("t.csv", index=False)
    fresh = tickets(3000, seed=1)
    fresh.to_csv("fresh.csv", index=False)

    trained = bdra("train", "t.csv", "--target", "y", "--out", "m.json")
    predicted = bdra("predict", "m.json", "fresh.csv").csv

    assert "Dates (2): opened and signup.\n  Text (1): note." in trained.err
    assert "Warning" not in trained.err
    for words in ("on 3 columns", "{Sat, Sun}", "days from signup to opened", 'note has "refund"'):
        assert words in trained.out
    assert np.mean(predicted["prediction"] != fresh["y"]) < fresh.attrs["least_error"] + 0.02
    has_it = fresh["note"].str.contains("(?i)refund")
    assert predicted["rule"].str.contains('note has "refund"').equals(has_it.astype(bool))
    record = fresh.iloc[0].astype(str).to_dict()
    answer = Predictor(load_model("m.json")).explain(record).answer
    assert answer["probabilities"]["yes"] == pytest.approx(predicted["p_yes"][0])


def test_the_time_column_gives_its_calendar_parts():
    found = evaluate(tickets(), "y", time="opened")
    [opened] = (each for each in found.to_dict()["features"] if each["name"] == "opened")
    assert (opened["type"], opened["kept"]) == ("dates", 1)
    assert "weekday of opened" in " ".join(opened["levels"])


def closed(table):
    return (table["opened"] + pd.Timedelta(days=3)).where(table["y"] == "yes")


def closed_later(table):
    days = np.random.default_rng(0).uniform(1, 3, len(table)) + 40 * (table["y"] == "yes")
    return table["opened"] + pd.to_timedelta(days, "D")


def remark(table):
    endings = table["y"].map({"yes": " escalated", "no": ""})
    return table["note"].sample(frac=1, random_state=0).to_numpy() + endings


@pytest.mark.parametrize(
    ("leak", "reason"),
    [
        (closed, "it is filled in only where y is 'yes'"),
        (closed_later, "to extra' mirrors y"),
        (remark, "whether 'extra' has \"escalated\" mirrors y"),
        (lambda table: table["note"].where(table["y"] == "no"), "it is filled in only where"),
    ],
)
def test_a_date_or_a_text_that_gives_the_answer_away_is_left_out(leak, reason):
    model = train(tickets().assign(extra=leak), "y")
    [cure] = model.cures
    assert (cure.kind, list(cure.columns)) == ("leak", ["extra"])
    assert reason in cure
    assert set(model.selected_features_) == {"opened", "signup", "note"}


def test_the_date_from_which_a_number_was_worked_out_is_left_out():
    table = houses(600).assign(listed=tickets(600)["opened"])
    table["days"] = table.pop("price") / 5000
    table["sold"] = table["listed"] + pd.to_timedelta(table["days"], "D")
    [cure] = train(table, "days").cures
    assert (cure.kind, list(cure.columns)) == ("leak", ["sold"])


def test_a_text_that_is_the_only_column_may_decide():
    table = tickets()[["note"]].assign(y=lambda each: each["note"].str.contains("(?i)refund"))
    assert train(table, "y").card_["rule"].tolist() == ["base", 'note has "refund"']


@pytest.mark.slow
def test_compare_counts_the_tables_own_columns_and_reports_a_number(bdra):
    table = tickets(500).assign(noise=np.random.default_rng(0).normal(size=500))
    weekend = table["opened"].dt.day_of_week >= 5
    table["y"] = (
        50 * weekend
        + 30 * table["note"].str.contains("(?i)refund")
        + table["noise"][::-1].to_numpy()
    )
    found = compare(table, "y", budget=8, out="report")
    assert set(found.recommended["columns"]) == {"opened", "note"}
    assert "2 of the 4 columns" in repr(found)
    assert re.search("weekday of opened: S(at|un)", found._repr_html_())
    assert found.recommended["value"] < 2


@pytest.mark.slow
@pytest.mark.parametrize("target", ["y", "cost"])
def test_shards_use_dates_and_say_that_they_leave_text_out(bdra, monkeypatch, target):
    table = tickets(2400)
    if target == "cost":
        table["cost"] = 10 * (table.pop("y") == "yes") + np.random.default_rng(0).normal(size=2400)
    Path("parts").mkdir()
    for part in range(3):
        table[part::3].to_csv(f"parts/{part}.csv", index=False)
    assert "note" in train("parts", target).selected_features_  # It is small enough to read whole.

    monkeypatch.setattr("bdra.reading.source.LARGE_BYTES", 100)
    trained = bdra("train", "parts", "--target", target, "--out", "m.json")

    assert "Left out 'note': a fit by shards uses no text" in trained.err
    assert "{Sat, Sun}" in trained.out
    assert "days from signup to opened" in trained.out
    assert len(load_model("m.json").predict(table[["opened", "signup"]])) == 2400
    assert set(evaluate("parts", target).selected_features) == {"opened", "signup"}
    with pytest.raises(InputError, match="no feature left"):
        train("parts", target, drop=["opened", "signup"])
