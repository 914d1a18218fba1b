"""`compare` races the methods up to all rows, and promises from rows that it chose nothing by."""

import contextlib
import re
import sqlite3
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import average_precision_score

from bdra import load_model
from bdra.data.dataset import Shape
from bdra.data.resampling import in_sample
from bdra.data.rules import ColumnRules
from bdra.reading import source
from bdra_db import jobs
from bdra_scheduler import compare, evaluate, train
from bdra_scheduler.analysis.stored import StoredResults
from bdra_scheduler.execution.running import Running
from bdra_scheduler.options import Options
from bdra_scheduler.planning import comparison, ladder, lineup
from bdra_scheduler.planning.question import Question
from tests.tables import students, without_promise

pytestmark = [
    pytest.mark.usefixtures("inline"),
    pytest.mark.filterwarnings("ignore"),
    pytest.mark.slow,
]


def labelled(x, is_yes):
    return pd.DataFrame(x.round(3)).add_prefix("x").assign(y=np.where(is_yes, "yes", "no"))


def waves(rows, seed=0):
    """No readable model comes near, and only three of the seven columns matter."""
    random = np.random.default_rng(seed)
    x = random.normal(size=(rows, 7))
    return labelled(x, 6 * np.sin(2 * x[:, 1] + x[:, 4]) * x[:, 2] > random.logistic(size=rows))


def frauds(rows, seed=0, base=-6.5):
    random = np.random.default_rng(seed)
    x = random.normal(size=(rows, 4))
    return labelled(x, base + 1.3 * x[:, 0] - x[:, 2] > random.logistic(size=rows))


def planned(table, **options):
    question = Question.of(table, Options(target="y", **options))
    return comparison.plan(question, question.read(ladder.MOST_CELLS))


def n_results():
    with contextlib.closing(sqlite3.connect("bdra.db")) as database:
        return database.execute("SELECT COUNT(*) FROM results").fetchone()[0]


def test_a_large_table_is_raced_to_all_rows_and_the_promise_holds(bdra, monkeypatch):
    monkeypatch.setattr(ladder, "BUDGET", 15)
    waves(12_000).to_csv("t.csv", index=False)
    asked = "t.csv", "--target", "y"
    done = bdra("compare", *asked, "--save", "saved.json", "--json")
    choice = done.json["recommended"]
    curve = pd.DataFrame(done.json["curve"]).set_index("method")

    assert re.search(r"race from about [\d,]+ rows up to 12,000. That is planned to take", done.err)
    assert choice["columns"] == ["x1", "x2", "x4"]
    assert curve.loc[choice["method"], "train_rows"] == 9600
    assert curve.loc["none+logistic", "train_rows"] < 9600
    assert "How often each column was chosen" not in Path("t-report/report.html").read_text()
    new = waves(20_000, seed=1)
    error = np.mean(load_model("saved.json").predict(new) != new["y"])
    assert choice["ci"][0] < error < min(choice["ci"][1], 0.21)
    bdra("train", *asked, "--method", choice["method"], "--out", "trained.json")
    assert without_promise(Path("trained.json")) == without_promise(Path("saved.json"))

    # With the reserved rows' predictions spoiled, the race is the same, and only the promise moves.
    tested = StoredResults.tested

    def spoiled(self, series):
        for part in tested(self, series):
            is_reserved = in_sample(0, self.data.n_groups, 0.5)[self.data.groups[part.rows]]
            said = np.where(is_reserved, 1 - part.predictions.truth, part.predictions.predicted)
            yield part._replace(predictions=replace(part.predictions, predicted=said))

    before = n_results()
    monkeypatch.setattr(StoredResults, "tested", spoiled)
    again = bdra("compare", *asked, "--json").json["recommended"]
    assert (again["method"], n_results()) == (choice["method"], before)
    assert again["ci"][1] == 1


def test_a_small_table_drops_the_hopeless_and_tries_sizes_near_the_choice():
    x = np.random.default_rng(0).normal(size=(160, 24))
    result = compare(labelled(x, x[:, :8].sum(axis=1) > 0), "y", budget=45)
    curve = result.curve.set_index("method")
    first = {each.name for each in lineup.of({}, Shape(160, 24, 24, 2), ColumnRules(), None)[1]}

    assert result.recommended["columns"] == [f"x{place}" for place in range(8)]
    assert result.recommended["method"] not in first
    assert curve.loc["none+forest", "splits"] < curve.loc[result.recommended["method"], "splits"]


@pytest.mark.parametrize("how", ["interrupted", "cancelled"])
def test_a_race_that_is_stopped_goes_on_to_the_same_answer(how, bdra, monkeypatch):
    students(80).to_csv("t.csv", index=False)
    asked = "compare", "t.csv", "--target", "result", "--budget", 10, "--json"
    wait = Running.wait

    def stopping(self, show):
        wait(self, show)
        if how == "interrupted":
            raise KeyboardInterrupt
        jobs.cancel(self.db, self.job.id)

    with monkeypatch.context() as patch:
        patch.setattr(Running, "wait", stopping)
        bdra(*asked, status=130 if how == "interrupted" else 1)
    unfinished = bdra("report", "t", "--json", status=1).json
    assert unfinished["recommended"] is None
    assert "the race is on rung 1 of" in unfinished["warnings"][0]

    if how == "cancelled":
        bdra("retry", "t")
    resumed = bdra(*asked).json if how == "interrupted" else bdra("report", "t", "--json").json
    whole = bdra(*asked, "--db", "sqlite:///other.db").json
    assert (resumed["recommended"], resumed["curve"]) == (whole["recommended"], whole["curve"])
    assert "Nothing is left to do" in bdra(*asked).err


def test_a_rare_class_is_ranked_with_no_flag(monkeypatch):
    monkeypatch.setattr(ladder, "BUDGET", 15)
    result = compare(frauds(20_000), "y")
    new = frauds(200_000, seed=1)
    chances = result.fit().predict_proba(new)[:, 1]
    is_fraud = new["y"] == "yes"
    ideal = average_precision_score(is_fraud, 1.3 * new["x0"] - new["x2"])

    assert result.to_dict()["metric"] == "average-precision"
    assert average_precision_score(is_fraud, chances) > 0.9 * ideal
    assert chances.mean() == pytest.approx(is_fraud.mean(), rel=0.25)
    assert re.search(r"The top 1% of its ranking holds \d+% of the cases", repr(result))
    held = is_fraud[chances >= np.quantile(chances, 0.9)].sum() / is_fraud.sum()
    assert result.recommended["captured"][1] == {
        "share": 0.1,
        "cases": pytest.approx(held, abs=0.1),
    }


def test_a_rare_class_that_nothing_predicts_is_not_said_to_be_predicted():
    table = frauds(1000).assign(y=np.arange(1000) % 40 == 0)
    result = compare(table, "y", repeats=5, time="none")
    assert result.curve["value"].max() > 0.025
    assert "Nothing here predicts y" in repr(result)
    assert result.recommended["captured"] == []


def test_few_cases_in_a_split_do_not_flatter_average_precision():
    new = frauds(200_000, seed=99, base=-4.8)
    ideal = average_precision_score(new["y"] == "yes", 1.3 * new["x0"] - new["x2"])
    tables = (frauds(1000, seed, base=-4.8) for seed in range(12))
    found = [evaluate(each, "y", method="logistic", time="none").value for each in tables]
    assert ideal - 0.06 < np.mean(found) < ideal + 0.03


def test_a_guess_is_no_worse_than_a_constant_where_folds_unbalance_the_classes():
    x = np.random.default_rng(1).normal(size=(30, 2))
    result = compare(labelled(x, np.arange(30) % 2), "y", budget=15)
    assert result.curve.set_index("method").loc["none+majority", "error"] == 0.5
    assert "the same class, expect 50.0% wrong" in repr(result)


def test_counted_rows_that_are_all_unlike_are_kept_together():
    table = frauds(400, base=0).assign(n=np.arange(400) % 7 + 1)
    found = evaluate(table, "y", count="n", method="forest[trees=10]", repeats=5)
    assert ([check["action"] for check in found.checks], found.error > 0.2) == (["grouped"], True)


def test_a_method_that_ranks_is_recommended_though_none_has_fewer_mistakes():
    random = np.random.default_rng(0)
    x = random.random((1200, 3))
    result = compare(labelled(x, random.random(1200) < 0.35 * x[:, 1]), "y", repeats=5)
    assert result.to_dict()["metric"] == "error"
    assert result.recommended["columns"] == ["x1"]
    assert "By error no method is far ahead of a guess" in repr(result)
    assert "no clear gain on a guess. But it puts the rows in a better order" in repr(result)
    assert re.search(r"\(recommended\) .*\d\* ", repr(result))


def test_a_good_order_is_recommended_also_where_the_gain_in_error_is_there_but_unproven():
    random = np.random.default_rng(0)
    x = random.normal(size=(500, 2))
    result = compare(labelled(x, random.logistic(size=500) < 1.1 * x[:, 0] - 1), "y", repeats=5)
    assert result.recommended["columns"] == ["x0"]
    assert "so use it to rank them" in repr(result)
    assert "not known before y is, give drop='x0'." in repr(result)


@pytest.mark.parametrize(("strength", "is_small"), [(1.4, True), (6, False)])
def test_a_lead_is_called_small_where_a_guess_is_within_the_interval(strength, is_small):
    random = np.random.default_rng(0)
    x = random.normal(size=(500, 2))
    y = random.logistic(size=500) < strength * x[:, 0] - 1
    result = compare(labelled(x, y), "y", repeats=5)
    low, high = result.recommended["ci"]
    assert (low <= y.mean() <= high) == ("Its lead is small" in repr(result)) == is_small


@pytest.mark.parametrize("method", ["scorecard", "logistic", "forest[trees=30]"])
def test_the_top_share_is_a_cut_off_that_holds_on_new_rows(method, bdra):
    frauds(3000, base=-4).to_csv("t.csv", index=False)
    flags = "--target", "y", "--method", method, "--top", 0.1
    printed = bdra("train", "t.csv", *flags, "--out", "model.json").out
    new = frauds(5000, seed=1)
    marked = load_model("model.json").predict(new) == "yes"

    assert marked.mean() == pytest.approx(0.1, abs=0.025)
    assert re.search(r"predicts yes from a probability of 0\.\d+, which marks about", printed)
    confusion = np.array(
        bdra("evaluate", "t.csv", *flags, "--repeats", 3, "--json").json["confusion"]
    )
    assert confusion[:, 1].sum() / confusion.sum() == pytest.approx(0.1, abs=0.02)
    if method == "scorecard":
        with contextlib.closing(sqlite3.connect(":memory:")) as database:
            new.to_sql("t", database)
            said = database.execute(f"SELECT {load_model('model.json').to_sql()} FROM t")
            assert [label == "yes" for (label,) in said] == marked.tolist()


def test_the_positive_class_can_be_named():
    table = frauds(2000, base=-3)
    model = train(table, "y", method="logistic", positive="NO", top=0.2)
    assert np.mean(model.predict(table) == "no") == pytest.approx(0.2, abs=0.001)
    assert evaluate(table, "y", positive="no", metric="average-precision", repeats=2).value > 0.95


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--top", 10], "a share between 0 and 1"),
        (["--top", 0.1, "--cost", "fail=2"], "not both"),
        (["--top", 0.1, "--target", "activity"], "is for two classes, and there are 4"),
        (["--positive", "maybe"], "There is no class 'maybe'"),
    ],
)
def test_a_cut_off_that_cannot_be_is_refused(flags, cause, bdra):
    students().to_csv("t.csv", index=False)
    assert cause in bdra("evaluate", "t.csv", "--target", "result", *flags, status=2).err


def test_a_budget_is_for_the_whole_command_and_unset_it_grows_to_use_all_rows():
    table = waves(400_000).assign(
        **{f"z{n}": lambda t: t["x0"].to_numpy()[::-1] for n in range(20)}
    )
    unset = planned(table, time="none")
    assert (len(unset.dataset), unset.shortened) == (400_000, None)
    assert "up to 60 s" not in unset.announcement
    assert [rung.rows for rung in unset.plan.race.rungs][-4:] == [90_000, None, None, None]

    short = planned(table, time="none", budget=20)
    assert len(short.dataset) < 100_000
    assert "To keep to the budget, this uses a sample" in short.shortened


def test_a_sample_leaves_a_test_file_whole_and_a_shorter_budget_never_plans_longer():
    tested = planned(frauds(30_000), test_path=frauds(9000, seed=1), budget=5)
    assert (tested.dataset.fixed_test_rows, len(tested.dataset) < 39_000) == (9000, True)
    assert "of the 30,000 rows" in tested.shortened

    shops = waves(12_000).assign(shop=[f"s{n % 1999}" for n in range(12_000)])
    assert re.search("up to [123].? s", planned(shops, budget=15, use=["shop"]).announcement)


def test_a_method_is_left_out_for_its_time_only_where_that_is_short():
    def slow(shape, budget=60):
        methods, _ = lineup.of({}, shape, ColumnRules(), None)
        return {each.name for each in ladder.too_slow(methods, shape, budget)}

    widest = Shape(250, 20_000, 20_000, 3)
    assert {"none+boosting", "none+scorecard"} <= slow(widest) <= slow(widest, budget=1)
    assert "none+logistic" not in slow(widest)
    assert slow(widest, budget=6000) == slow(Shape(250, 100, 100, 2), budget=1) == set()


def test_a_table_past_memory_races_on_the_rows_that_fit(bdra, monkeypatch):
    monkeypatch.setattr(source, "LARGE_CELLS", 1000)
    monkeypatch.setattr(ladder, "MOST_CELLS", 25_000)
    table = frauds(20_000)
    table.to_parquet("t.parquet")
    done = bdra("compare", "t.parquet", "--target", "y", "--repeats", 1, "--save", "m.json")
    model = load_model("m.json")
    rate = (table["y"] == "yes").mean()

    assert re.search(r"To fit in memory, this uses a sample of [\d,]+ of the 20,000", done.err)
    assert "of the 20,000 rows, and the model from" in done.out
    assert model.class_rows["yes"] == (table["y"] == "yes").sum()
    assert model.predict_proba(table)[:, 1].mean() == pytest.approx(rate, rel=0.3)
