"""What would give a false result is named before it, and a clean table raises nothing."""

import numpy as np
import pandas as pd
import pytest

from bdra import InputError
from bdra.data import catalogue
from bdra.data.dataset import Dataset
from bdra.data.target import Classes
from bdra.reading.schema.times import in_order
from bdra_scheduler import compare, evaluate
from bdra_scheduler.analysis import checks
from tests.tables import customers, model, rare, students, write_sweep

pytestmark = [pytest.mark.usefixtures("inline"), pytest.mark.filterwarnings("ignore")]


def leaking(by_gaps):
    table = rare(1500).assign(amount=np.random.default_rng(2).normal(size=1500))
    refund = np.random.default_rng(1).uniform(1, 99, len(table)).round(2)
    table.insert(0, "refund", np.where(table["fraud"], refund, np.nan if by_gaps else 0))
    return table


def panel(names, visits=6):
    random, n = np.random.default_rng(0), len(names)
    table = pd.DataFrame({"who": names, "x": 0.0, "y": random.choice(["a", "b"], n)})
    return table.loc[table.index.repeat(visits)].assign(x=random.normal(size=n * visits))


def drifting(turn, spelling="%Y-%m-%d"):
    """The class follows a, and after some ``turn`` toward b it follows that."""
    random, months = np.random.default_rng(0), np.arange(2400) // 200
    a, b = random.normal(size=(2, 2400)).round(2)
    angle = turn * (months / 11) ** 2
    days = pd.Timestamp("2025-01-01") + pd.to_timedelta(
        months * 30 + random.integers(28, size=2400), "D"
    )
    y = a * np.cos(angle) + b * np.sin(angle) + random.normal(size=2400) / 3 > 0
    return pd.DataFrame({"seen": days.strftime(spelling), "a": a, "b": b, "y": y}).sample(
        frac=1, random_state=0
    )


def found(trained):
    return [(check["kind"], *check["columns"]) for check in trained["checks"]]


@pytest.mark.parametrize("by_gaps", [False, True])
def test_a_leak_is_asked_about_unless_it_is_left_out(train, by_gaps):
    [check] = train(leaking(by_gaps), "--drop", "abroad")["checks"]
    assert (check["kind"], check["columns"]) == ("leak", ["refund"])
    assert check["text"].startswith("Is 'refund' known before the class is?")
    assert ("filled in" in check["text"]) == by_gaps
    assert ("leak", "refund") not in found(train(leaking(by_gaps), "--drop", "refund"))


@pytest.mark.parametrize(
    "names", [[f"p{i}" for i in range(80)], np.arange(80) * 37 + 1000], ids=["text", "numbers"]
)
def test_a_repeating_identifier_is_found_by_its_behaviour(train, names):
    assert found(train(panel(names))) == [("repeating-id", "who")]
    assert evaluate(panel(names), "y", group="who", holdout=60).checks == []


@pytest.mark.slow
def test_groups_are_kept_whole_in_the_sample_of_a_long_table(train):
    table = panel(np.arange(3000) * 37 + 1000, visits=8).sample(frac=1, random_state=0)
    assert found(train(table)) == [("repeating-id", "who")]


def test_drift_is_found_in_a_date_that_is_left_out_and_time_gives_the_honest_error(train):
    assert found(train(drifting(0))) == []
    table = drifting(2)
    assert found(train(table)) == [("drift", "seen")]
    mixed, later = (evaluate(table, "y", method="logistic", time=time) for time in (None, "seen"))
    assert later.error > mixed.error + 0.05
    assert later.checks == []
    assert "by testing the latest 600 rows" in repr(later)


@pytest.mark.slow
def test_with_a_time_only_earlier_rows_are_learned_from_and_train_takes_all(bdra, train):
    table = students().assign(day=np.arange(200) // 7, result=["old"] * 147 + ["new"] * 53)
    table.sample(frac=1, random_state=0).to_csv("students.csv", index=False)
    bdra(
        "run", write_sweep(model("forest", trees=3), data='time = "day"', resampling="repeats = 1")
    )
    tested = bdra("export", "s", "--predictions").csv
    assert (tested["label"].tolist(), set(tested["prediction"])) == (["new"] * 53, {"old"})
    trained = train(table[["day", "hours", "result"]], "--time", "day", "--method", "logistic")
    assert (trained["rows"], trained["selected_features"]) == (200, ["hours"])


@pytest.mark.parametrize(
    "spelling",
    [
        "%d/%m/%Y",
        "%m/%d/%Y",
        "%d.%m.%Y",
        "%Y/%m/%d",
        "%d %b %Y",
        "%B %d, %Y",
        "%Y-%m-%dT%H:%M:%SZ",
        "%Y%m%d",
    ],
)
@pytest.mark.parametrize("first", ["2024-12-01", "2024-12-25"])
def test_dates_are_put_in_order_however_they_are_spelled(spelling, first):
    days = pd.date_range(first, periods=60).strftime(spelling)
    assert in_order(pd.Series(days, dtype="category")).tolist() == list(range(60))


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (["01/02/2024", "02/01/2024"], "day or the month comes first"),
        (["2024-01-02", "soon"], "'soon', which is no date"),
        (["2024-01-02", None], "no value in labelled row 2"),
    ],
)
def test_dates_that_have_no_sure_order_are_refused(cells, message):
    with pytest.raises(InputError, match=message):
        in_order(pd.Series(cells, dtype="category", name="day"))


def test_copies_and_a_tiny_class_are_checks_too(train):
    table = pd.concat([customers(300)] * 2, ignore_index=True)
    table.loc[:1, "outcome"] = "sued"
    assert found(train(table)) == [("duplicates",), ("tiny-class",)]


@pytest.mark.slow
def test_compare_shows_a_check_before_its_verdict_and_keeps_it(bdra):
    result = compare(leaking(True), "fraud", repeats=5, name="s", out="report")
    assert [check["kind"] for check in result.checks] == ["leak"]
    assert repr(result).startswith("Is 'refund' known")
    page = result._repr_html_()
    assert page.count("known before") == 1
    assert page.index("known before") < page.index("<h1>")
    assert bdra("report", "s", "--json").json["checks"] == result.checks


@pytest.mark.slow
def test_nothing_is_said_to_beat_a_network_that_failed_to_learn(bdra):
    methods = model("adrs") + model("majority") + model("ann", epochs=1, learning_rate=1e-9)
    students(600).query("result == 'pass' or height > 170").to_csv("students.csv", index=False)
    report = bdra("run", write_sweep(methods, resampling="repeats = 20"), "--json").json
    assert [check["kind"] for check in report["checks"]] == ["failed-method"]
    assert [pair["winner"] for pair in report["pairs"]] == ["none+adrs", None, None]
    assert report["verdict"][0].endswith("better than every other method that learned.")


@pytest.mark.slow
def test_no_error_on_any_split_beats_a_guess(bdra):
    sizes = np.arange(120) % 2
    pd.DataFrame({"size": sizes + np.linspace(0, 0.1, 120), "result": sizes}).to_csv(
        "students.csv", index=False
    )
    [pair] = bdra("run", write_sweep(model("adrs") + model("majority")), "--json").json["pairs"]
    assert pair["winner"] == "none+adrs"
    assert pair["ci"][0] < pair["difference"] == -0.5 < pair["ci"][1] < 0


@pytest.mark.slow
@pytest.mark.parametrize("name", [*catalogue.UCI, *catalogue.BUNDLED])
def test_a_clean_table_raises_none(catalogue_data, name):
    read = catalogue.load(name)
    data = Dataset.of(read.features, Classes.of(read.labels))
    assert checks.of_columns(data) == []
