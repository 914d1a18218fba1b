"""evaluate, train, classify, transform and show."""

import json
import sqlite3
from pathlib import Path

import pandas as pd
import pytest
from scipy.stats import binomtest
from sklearn.model_selection import LeaveOneOut, cross_val_predict

from bdra import ADRSClassifier
from bdra_scheduler.report.escaping import for_spreadsheet
from tests.tables import students, with_gaps


def test_train_prints_the_rule_in_the_users_own_words(train):
    found = train(students(400, noise=0))
    assert (found["rows"], found["selected_features"]) == (400, ["hours", "activity"])
    [failing] = [rule for rule in found["table"] if rule["class"] == "fail"]
    assert failing["activity"] == "activity in {Club, None}"
    assert float(failing["hours"].removeprefix("hours < ")) == pytest.approx(5, abs=0.2)
    assert sum(rule["rows"] for rule in found["table"]) == 400


@pytest.mark.parametrize("criterion", ["evidence", "error"])
@pytest.mark.parametrize("missing", ["pseudo-bin", "mean-field"])
@pytest.mark.parametrize("gaps", [False, True])
@pytest.mark.many_cases
def test_the_file_the_estimator_the_rule_and_the_sql_all_agree(
    bdra, train, criterion, missing, gaps
):
    names = {"hours": 'ho"urs', "activity": "x'); DROP TABLE t; --"}
    values = {"TA": "T'A", "pass": "it's ok"}
    table = students(500, noise=0.2).replace(values).rename(columns=names)
    table = with_gaps(table, 0) if gaps else table
    new = (
        with_gaps(students(300, seed=1), 1).replace(values | {"Club": "new"}).rename(columns=names)
    )
    new.to_csv("new.csv", index=False)
    rules = train(table, "--criterion", criterion, "--missing", missing)["table"]

    done = bdra("classify", "model.json", "new.csv")

    found = done.csv
    assert "'new'" in done.err

    model = ADRSClassifier(criterion=criterion, missing=missing).fit(
        table.iloc[:, :3], table.result
    )
    assert found["prediction"].tolist() == model.predict(new.iloc[:, :3]).tolist()
    assert (found.filter(like="p_").to_numpy() == model.predict_proba(new.iloc[:, :3])).all()
    fired = found["rule"] != "no single rule"
    assert fired.all() == (gaps and missing == "pseudo-bin")
    assert found[fired].groupby("rule")["prediction"].nunique().max() == 1
    assert found["rule"][fired].nunique() <= len(rules)
    with sqlite3.connect(":memory:") as connection:
        new.to_sql("t", connection)
        sql = bdra("show", "model.json", "--format", "sql").out
        by_sql = [label for (label,) in connection.execute(f"SELECT {sql} FROM t")]
    assert by_sql == found["prediction"].tolist()


def test_classify_matches_columns_by_name_or_else_by_position(bdra, train):
    train(students())
    new = students(20, seed=1)
    new.to_csv("plain.csv", index=False)
    new.iloc[:, [1, 0]].assign(id=range(20)).to_excel("shuffled.xlsx", index=False)
    new.iloc[:, :3].to_csv("bare.csv", index=False, header=False)
    new.drop(columns="hours").to_csv("short.csv", index=False)

    plain = bdra("classify", "model.json", "plain.csv")
    assert "Error on 20 labelled rows" in plain.err
    assert plain.csv["row"].tolist() == list(range(1, 21))
    assert bdra("classify", "model.json", "bare.csv").out == plain.out
    kept = bdra("classify", "model.json", "shuffled.xlsx", "--keep", "id").csv
    assert kept.drop(columns="id").equals(plain.csv)
    assert "needs 'hours'" in bdra("classify", "model.json", "short.csv", status=2).err


def test_labels_and_codes_come_back_as_written(bdra, train):
    table = pd.DataFrame({"code": ["01", "1", "x"] * 20, "y": ["01", "2.0", "007"] * 20})
    train(table, "--categorical", "code")
    Path("new.csv").write_text("code\n1\n01\n")
    assert bdra("classify", "model.json", "new.csv").csv["prediction"].tolist() == ["2.0", "01"]


def test_awkward_text_stays_text(bdra, train):
    table = pd.DataFrame({"=a|<b>": ["\x1b[2J", "[red]x"] * 20, "y": ["=1+1", "-"] * 20})
    train(table)
    assert "\x1b" not in (text := bdra("show", "model.json").out)
    assert "[red]x" in text
    assert r"=a\|\<b>" in bdra("show", "model.json", "--format", "markdown").out
    assert bdra("show", "model.json", "--format", "csv").out.startswith("'=a|<b>,class")
    assert set(bdra("classify", "model.json", "train.csv").csv["prediction"]) == {"'=1+1", "-"}


def test_only_what_a_spreadsheet_would_run_is_guarded(bdra, train):
    harmless = ["+ve", "-ve control", "+44 20 7946 0000", "+1 (555) 123-4567", "+44 (0)20 7946"]
    harmless += ["-1", "-1e-5", "-1,234.50", "-$5", "-5 kg", "-5°C", "-3 to 5", "+/-", "--", "a=1"]
    formulas = ["=1+1", "+cmd|' /C calc'!A0", "-2+3", "-2 - 3", "+1-555-1234", "@SUM(A1)", "--1"]
    formulas += ["+A1", "-$a$1", "+R1C1", "+Sheet1.A1", "+A:A", "-TRUE", "+NOW()", "-(1)", "+1/2"]
    formulas += ["\t=1", "\r=1", "\tx", " =1", "+ve\n=1", "+ve;=1", "+1 2+A1", '+"a"&"b"']
    assert [text for text in harmless + formulas if for_spreadsheet(text) != text] == formulas
    table = pd.DataFrame({"x": [0, 1] * 20, "y": ["+ve", "-ve"] * 20})
    train(table)
    table.assign(phone="+44 20 7946 0000").to_csv("new.csv", index=False)
    written = bdra("predict", "model.json", "new.csv", "--keep", "phone").csv
    assert written["prediction"].tolist() == table["y"].tolist()
    assert set(written["phone"]) == {"+44 20 7946 0000"}


def test_transform_gives_the_kept_features_and_the_labels(bdra, train):
    table = students()
    train(table)
    reduced = bdra("transform", "model.json", "train.csv").csv
    assert reduced.equals(table[["hours", "activity", "result"]])
    levels = bdra("transform", "model.json", "train.csv", "--output", "ordinal").csv
    assert (levels["activity"] == table["activity"].isin(["TA", "Tutor"])).all()


def test_a_classifier_with_no_feature_predicts_the_majority(bdra, train):
    assert train(students().assign(result=["a", "a", "a", "b"] * 50))["selected_features"] == []
    assert bdra("classify", "model.json", "train.csv").csv["prediction"].tolist() == ["a"] * 200


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda c: c.update(version=5), "newer bdra"),
        (lambda c: c.pop("schema"), "schema Field required"),
        (lambda c: c["schema"].update(decimal_mark=";"), "schema.decimal_mark"),
        (lambda c: c.pop("format"), "not a whole model"),
        (lambda c: c["model"].pop("cells"), "cells Field required"),
        (lambda c: c["model"]["features"][0].update(cuts=[2, 1]), "cuts must rise"),
        (lambda c: c["model"]["features"][1]["levels"].pop(), "every bin needs a level"),
        (lambda c: c["model"]["cells"][0].update(levels=[9, 9]), "not in the table"),
        (lambda c: c["model"]["cells"][0].update(rows=[-1, 2]), "greater than or equal to 0"),
        (lambda c: c["model"].update(cells=[]), "at least 1 item"),
        (lambda c: c["model"].update(cells=[{"levels": [0, 0], "rows": [1, 0]}]), "has no rows"),
        (lambda c: c.update(version=3, model=None), "damaged"),
        (lambda c: c.update(version=1), "damaged"),
        (lambda c: c["model"]["rules"].pop(), "every cell must be in one rule"),
        (lambda c: c["model"]["rules"][0][0].append(7), "a rule is not in the table"),
        (lambda c: c["inputs"].pop(), "damaged"),
        (lambda c: c["inputs"][0]["spread"]["rows"].pop(), "the rows do not match"),
        (lambda c: c.update(costs=[1]), "every class needs a cost"),
    ],
)
@pytest.mark.many_cases
def test_a_damaged_classifier_is_refused(bdra, train, damage, message):
    train(students())
    content = json.loads(Path("model.json").read_text())
    damage(content)
    Path("model.json").write_text(json.dumps(content))
    assert message in bdra("show", "model.json", status=2).err


def test_train_loses_no_file(bdra, train, monkeypatch):
    train(students())
    before, arguments = Path("model.json").read_text(), ["train", "train.csv", "--target", "result"]
    assert "would be lost" in bdra(*arguments, "--out", "train.csv", status=2).err

    def full_disk(_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr("os.fsync", full_disk)
    assert "No space" in bdra(*arguments, "--out", "model.json", "--bins", 2, status=2).err
    assert Path("model.json").read_text() == before
    assert sorted(file.name for file in Path().glob("*model*")) == ["model.json"]


@pytest.mark.slow
def test_evaluate_redoes_everything_for_each_row_left_out(bdra):
    table = students(60, noise=0.15)
    table.assign(id=range(1, 61)).to_csv("t.csv", index=False)
    done = bdra("evaluate", "t.csv", "--target", "result", "--json", "--method", "adrs")

    x, y = table.iloc[:, :3], table["result"]
    predicted = cross_val_predict(ADRSClassifier(), x, y, cv=LeaveOneOut())
    wrong = int((predicted != y).sum())
    assert done.json["error"] == wrong / 60
    assert done.json["ci"] == pytest.approx(
        list(binomtest(wrong, 60).proportion_ci(method="wilson"))
    )
    assert done.json["confusion"] == pd.crosstab(y, predicted).to_numpy().tolist()
    assert done.json["classes"] == y.value_counts().to_dict()
    assert "--use" in done.err
    assert not Path("bdra.db").exists()


def test_evaluate_holds_out_a_tenth_of_a_larger_table(bdra):
    students(2010, noise=0).assign(hours=lambda t: t["hours"] // 1).to_csv("t.csv", index=False)
    out = bdra("evaluate", "t.csv", "--target", "result").out
    assert "Error: 0.0% (95% interval 0.0 to 1.9), by 30 hold-outs of 201 rows." in out
    assert any(line.split()[:2] == ["height", "eliminated"] for line in out.splitlines())
    refusal = bdra("evaluate", "t.csv", "--target", "result", "--holdout", 2010, status=2)
    assert "--holdout must leave" in refusal.err


def test_a_model_with_no_rules_classifies_and_says_what_it_needs(bdra, train):
    found = train(students(), "--method", "adrs+forest[trees=10]")
    assert found["selected_features"] == ["hours", "activity"]
    assert list(bdra("classify", "model.json", "train.csv").csv) == [
        "row",
        "prediction",
        "p_fail",
        "p_pass",
        "unusual",
    ]
    assert "4 categories" in bdra("show", "model.json").out
    assert list(bdra("transform", "model.json", "train.csv").csv) == ["hours", "activity", "result"]
    assert (
        "Only a card, a table or an equation"
        in bdra("show", "model.json", "--format", "sql", status=2).err
    )


@pytest.mark.parametrize(
    "method",
    ["scorecard", "adrs+logistic", "boosting[rounds=10]", "sklearn.naive_bayes.GaussianNB"],
)
@pytest.mark.many_cases
def test_evaluate_takes_any_method_and_metric(bdra, inline, method):
    students().to_csv("t.csv", index=False)
    flags = "--method", method, "--metric", "average-precision", "--repeats", 6
    found = bdra("evaluate", "t.csv", "--target", "result", *flags, "--json").json
    assert found["value_ci"][0] < found["value"] > 0.8
    assert ("height" in found["selected_features"]) == (method[0] not in "sa" or "." in method)
    assert "Average precision: " in bdra("evaluate", "t.csv", "--target", "result", *flags).out


def test_the_example_replaces_no_other_file(bdra):
    bdra("example")
    bdra("example")
    Path("mine.csv").write_text("a,b")
    assert "exists already" in bdra("example", "--out", "mine.csv", status=2).err
    assert Path("mine.csv").read_text() == "a,b"
