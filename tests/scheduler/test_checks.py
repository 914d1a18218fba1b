"""What would give a false result is cured and told, and a clean table is left as it is."""

import json
import shlex
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from bdra import InputError, load_model
from bdra.data import catalogue
from bdra.data.resampling import Resampling
from bdra.reading.limits import check_size
from bdra.reading.schema.times import in_order
from bdra_scheduler import compare, evaluate
from bdra_scheduler.options import Options
from bdra_scheduler.planning.question import Question
from tests import traps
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


def visits(people=100):
    """A coin toss for each patient, whose measurements are much the same at every visit."""
    random = np.random.default_rng(0)
    who = random.permutation(np.arange(people).repeat(4))
    measured = random.normal(size=(people, 5))[who] + random.normal(0, 0.1, (len(who), 5))
    table = pd.DataFrame(measured.round(3)).add_prefix("m")
    return table.assign(patient=[f"P{n}" for n in who], y=(random.random(people) < 0.5)[who])


def copied_noise():
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.normal(size=(200, 4)).round(3)).add_prefix("x")
    return pd.concat([table.assign(y=random.random(200) < 0.5)] * 3, ignore_index=True)


def found(trained):
    return [(check["kind"], check["action"], *check["columns"]) for check in trained["checks"]]


def read(table, **options):
    return Question.of(table, Options(target=table.columns[-1], **options)).read()


@pytest.mark.parametrize("kind", traps.KINDS)
@pytest.mark.slow
def test_nine_in_ten_of_the_traps_in_varied_tables_are_cured(kind):
    assert sum(traps.is_cured(kind, seed) for seed in range(20)) >= 18


@pytest.mark.parametrize("by_gaps", [False, True])
def test_a_leak_is_left_out_and_the_model_file_says_so(bdra, train, by_gaps):
    table = leaking(by_gaps)
    trained = train(table[["refund", "amount", "abroad", "fraud"]])
    assert found(trained) == [("leak", "left-out", "refund")]
    text = trained["checks"][0]["text"]
    assert text.startswith(f"Left out 'refund': it {'is filled in' if by_gaps else 'differs'}")
    assert "refund" not in trained["selected_features"]
    assert json.loads(Path("model.json").read_text())["checks"][0]["text"] == text
    assert text in " ".join(bdra("show", "model.json").out.split())
    assert len(load_model("model.json").predict(table.drop(columns="refund"))) == len(table)


def test_leaks_that_hide_each_other_go_together_and_come_back_one_by_one(train):
    table = rare(3000)
    table.insert(0, "refund", np.where(table["fraud"], np.arange(3000) % 70 + 1.5, np.nan))
    table.insert(0, "case", np.where(table["fraud"], "opened", "none"))
    assert found(train(table)) == [("leak", "left-out", "case", "refund")]
    one = [("leak", "left-out", "refund"), ("leak", "none", "case")]
    assert found(trained := train(table, "--use", "case")) == one
    assert trained["selected_features"] == ["case"]


@pytest.mark.parametrize(
    "table",
    [
        rare(1500).assign(fine=lambda t: t["fraud"] * t["amount"]).iloc[:, [0, 1, 3, 2]],
        visits(),
        copied_noise(),
        drifting(2),
    ],
    ids=["leak", "id", "copies", "drift"],
)
def test_train_takes_the_flag_that_a_cure_names_and_it_undoes_the_cure(train, table):
    [cure] = train(table)["checks"]
    assert cure["action"] != "none"
    flags = shlex.split(cure["text"].rpartition("give ")[2].removesuffix("."))
    [undone] = train(table, *flags)["checks"]
    assert (undone["kind"], undone["action"]) == (cure["kind"], "none")
    assert load_model("model.json").cures == ()


@pytest.mark.slow
def test_a_rule_on_one_column_stays_and_the_headline_gives_the_error_without_it():
    random = np.random.default_rng(0)
    table = pd.DataFrame(
        {"marks": random.integers(0, 101, 300), "age": random.integers(18, 30, 300)}
    )
    result = compare(table.assign(passed=table["marks"] >= 50), "passed", repeats=5)
    assert [(each["kind"], each["action"]) for each in result.checks] == [("decisive", "none")]
    assert result.recommended["columns"] == ["marks"]
    _, after_headline, *_ = repr(result).partition("To predict")[2].splitlines()
    without = after_headline.partition("'marks' decides passed almost alone: without it, about ")[2]
    assert 40 <= int(without.partition("%")[0]) <= 50


def test_the_only_column_that_predicts_at_all_stays_though_it_mirrors_the_class(train):
    table = students().assign(result=lambda t: t["activity"].isin(["TA", "Club"]))
    trained = train(table)
    assert found(trained) == [("decisive", "none", "activity")]
    assert trained["selected_features"] == ["activity"]


@pytest.mark.parametrize(
    "names", [[f"p{i}" for i in range(80)], np.arange(80) * 37 + 1000], ids=["text", "numbers"]
)
def test_a_repeating_identifier_is_found_by_its_behaviour_and_is_no_feature(train, names):
    table = panel(names)[["who", "x", "y"]]
    assert found(trained := train(table)) == [("repeating-id", "grouped", "who")]
    assert "who" not in trained["selected_features"]
    assert found(train(table, "--group", "who")) == []


@pytest.mark.slow
def test_groups_are_kept_whole_in_the_sample_of_a_long_table(train):
    table = panel(np.arange(3000) * 37 + 1000, visits=8).sample(frac=1, random_state=0)
    assert found(train(table)) == [("repeating-id", "grouped", "who")]


@pytest.mark.parametrize(
    ("table", "options"),
    [(visits(), {}), (visits(), {"drop": "patient"}), (copied_noise(), {})],
    ids=["id left out", "id dropped", "copies"],
)
@pytest.mark.slow
def test_a_coin_toss_that_can_be_memorised_has_the_error_of_a_coin_toss(table, options):
    options |= {"method": "forest[trees=10]", "repeats": 20}
    assert evaluate(table, "y", **options).error == pytest.approx(0.5, abs=0.13)
    assert evaluate(table, "y", **options, group="none").error < 0.15


def test_the_saved_model_does_not_memorise_the_people_behind_the_rows(train):
    table = pd.concat([visits(60)] * 5, ignore_index=True)
    table["m0"] += np.arange(len(table)) / 1e6
    flags = "--method", "scorecard", "--drop", "patient"
    assert len(train(table, *flags, "--group", "none")["card"]) > 10
    assert len(train(table, *flags)["card"]) <= 2


def test_a_few_values_under_an_identifiers_name_are_groups():
    table = panel(np.arange(12), visits=50).rename(columns={"who": "subject_id"})
    assert traps.actions(read(table)) == ["grouped"]
    assert [*read(table).dataset.features] == ["x"]


@pytest.mark.parametrize("form", ["-1", "cap", "word", "flag on a part"])
def test_a_leak_is_found_whatever_stands_for_nothing(form):
    table = rare(6000)
    random = np.random.default_rng(0)
    days = random.integers(1, 300, len(table))
    part = table["fraud"] * (random.random(len(table)) < 0.7)
    leak = {
        "-1": np.where(table["fraud"], days, -1),
        "cap": np.where(table["fraud"], days, 365),
        "word": np.where(part, random.choice(["stolen", "forged"], len(table)), "Not applicable"),
        "flag on a part": part,
    }
    table.insert(0, "later", leak[form])
    assert [*read(table).dataset.features] == ["amount", "abroad"]


def test_a_flag_that_is_one_cause_of_the_class_stays():
    table = rare(6000)
    table.insert(0, "listed", np.arange(len(table)) % 20 == 0)
    assert read(table.assign(fraud=table["fraud"] | table["listed"])).checks == ()


def test_a_table_of_nothing_but_leaks_is_refused():
    with pytest.raises(InputError, match=r"no feature left.*--use refund"):
        read(leaking(True)[["refund", "fraud"]])


def test_an_amount_in_the_range_of_a_spreadsheets_days_is_no_date():
    table = students(3000)
    table.insert(0, "salary", (38_000 + 900 * table.pop("hours")).round() + np.arange(3000) % 90)
    assert read(table).checks == ()


def test_twins_that_few_values_explain_are_no_copies():
    table = students(2000).drop(columns="height").round()
    assert table.duplicated().mean() > 0.9
    assert read(table).checks == ()


@pytest.mark.parametrize(
    "spelling", ["%Y-%m-%d", "%d %b %Y", "%b-%y", "%d%b%Y", "days", "days under any name", "rows"]
)
def test_where_the_data_drifts_the_error_is_that_on_later_rows(spelling):
    table = drifting(2)
    days = pd.to_datetime(table.pop("seen"))
    serial = (days - pd.Timestamp("1899-12-30")).dt.days
    if spelling == "rows":
        table = table.loc[days.sort_values().index]
    elif spelling.startswith("days"):
        table.insert(0, "day" if spelling == "days" else "n", serial)
    else:
        table.insert(0, "seen", days.dt.strftime(spelling))
    later, mixed = (evaluate(table, "y", method="logistic", time=time) for time in (None, "none"))
    assert [(each["kind"], each["action"]) for each in later.checks] == [("drift", "timed")]
    assert later.error > mixed.error + 0.1
    assert [name for name in later.selected_features if name not in ("seen", "day")] == ["a", "b"]
    assert f"at {3 if spelling == '%b-%y' else 5} cuts" in repr(later)
    errors = [period["value"] for period in later.to_dict()["periods"]]
    assert later.ci[0] < np.mean(errors) == pytest.approx(later.error, abs=0.01)


def test_a_date_with_no_drift_and_a_file_sorted_by_class_or_by_a_feature_are_not_timed():
    assert read(drifting(0)).checks == ()
    for by in ("y", "a"):
        assert read(drifting(2).drop(columns="seen").sort_values(by, kind="stable")).checks == ()


@pytest.mark.parametrize("group", [None, "who"])
def test_each_period_is_tested_once_by_all_earlier_rows_of_other_groups(group):
    table = students(400).sample(frac=1, random_state=0)
    day = table.index.to_numpy() // 4
    who = table.index.to_numpy() % 30
    table = table.assign(day=day, who=who)[["day", "who", *table]]
    data = read(table, time="day", group=group).dataset
    assert Resampling().n_splits(data) == 5
    for split, start in enumerate(range(75, 100, 5)):
        tested = Resampling().held_out(data, 0, split)
        in_period = (start <= day) & (day < start + 5)
        assert tested.any()
        assert (tested <= in_period).all() if group else (tested == in_period).all()
        allowed = (day < start) & ~np.isin(who, who[tested] if group else [])
        assert data.training_rows(tested).tolist() == np.flatnonzero(allowed).tolist()
        assert allowed.sum() > 150


@pytest.mark.slow
def test_with_a_time_only_earlier_rows_are_learned_from_and_train_takes_all(bdra, train):
    table = students().assign(day=np.arange(200) // 10, result=["old"] * 150 + ["new"] * 50)
    table.sample(frac=1, random_state=0).to_csv("students.csv", index=False)
    bdra("run", write_sweep(model("forest", trees=3), data='time = "day"'))
    results = bdra("export", "s").csv
    assert results["n_train"].tolist() == [150, 160, 170, 180, 190]
    assert results["error"][0] == 1
    assert Path("s-report/figures/over-time.svg").is_file()
    trained = train(table[["day", "hours", "result"]], "--time", "day", "--method", "logistic")
    assert (trained["rows"], trained["selected_features"]) == (200, ["hours"])


@pytest.mark.slow
def test_a_sweep_does_as_its_file_says_and_reports_what_was_found(bdra):
    table = students(300)
    table.assign(resit=table["hours"].where(table["result"] == "fail")).to_csv(
        "students.csv", index=False
    )
    report = bdra("run", write_sweep(model("forest", trees=5)), "--json").json
    assert found(report) == [("leak", "none", "resit")]
    assert 'drop = ["resit"]' in report["checks"][0]["text"]
    assert "resit" in Path("s-report/report.html").read_text()
    assert bdra("export", "s").csv["n_features"].unique().tolist() == [4]


@pytest.mark.slow
def test_shards_are_cured_as_one_file_is(bdra, monkeypatch):
    table = visits().assign(bill=lambda t: t["m0"].where(t["y"]))
    Path("parts").mkdir()
    for name, part in (("t", table), ("parts/0", table[:150]), ("parts/1", table[150:])):
        part.to_csv(f"{name}.csv", index=False)
    for place, out in (("t.csv", "whole.json"), ("parts", "parts.json")):
        trained = bdra("train", place, "--target", "y", "--out", out, "--json").json
        assert found(trained) == [
            ("leak", "left-out", "bill"),
            ("repeating-id", "grouped", "patient"),
        ]
    assert Path("whole.json").read_text() == Path("parts.json").read_text()

    whole = evaluate("t.csv", "y", repeats=5).to_dict()
    monkeypatch.setattr("bdra.reading.source.LARGE_BYTES", 100)
    assert evaluate("parts", "y", repeats=5).to_dict() == whole
    monkeypatch.setattr("bdra.reading.source.Source.whole", lambda *_: check_size(rows=10**9))
    with pytest.raises(InputError, match=r"group='none'\. That needs the table whole.*limit"):
        evaluate("parts", "y")
    assert evaluate("parts", "y", group="none").to_dict()["splits"] == 1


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
    assert found(train(table)) == [("duplicates", "grouped"), ("tiny-class", "none")]


@pytest.mark.slow
def test_compare_shows_a_check_beside_its_verdict_and_keeps_it(bdra):
    result = compare(leaking(True), "fraud", repeats=5, name="s", out="report")
    assert [check["kind"] for check in result.checks] == ["leak"]
    assert repr(result).startswith("Left out 'refund'")
    page = result._repr_html_()
    assert page.count("gives the answer away") == 1
    assert page.index("gives the answer away") < page.index("The columns that it needs")
    assert bdra("report", "s", "--json").json["checks"] == result.checks
    assert "refund" not in result.fit().selected_features_
    assert [each.to_dict() for each in result.fit().cures] == result.checks
    assert result.recommended["error"] > 0.02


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
@pytest.mark.parametrize("name", [*catalogue.UCI, *catalogue.MORE, *catalogue.BUNDLED])
def test_a_public_table_loses_no_column(catalogue_data, name):
    """Some have real copies, or come in batches that differ."""
    public = catalogue.load(name)
    table = read(public.features.assign(label=public.labels))
    expected = dict.fromkeys(("yeast", "segment", "splice"), "grouped")
    expected |= dict.fromkeys(("eucalyptus", "page-blocks", "sklearn-digits"), "timed")
    assert " ".join(traps.actions(table)) == expected.get(name, "")
    assert [*table.dataset.features] == [*public.features]
