import json
import re
from pathlib import Path

import jsonschema
import numpy as np
import pandas as pd
import pytest

from bdra import load_model
from bdra_scheduler import train
from bdra_scheduler.web import limits
from bdra_scheduler.workflows.predict import Predictor
from tests.servers import ROOT
from tests.tables import customers, houses, jobs, sales, tickets, with_gaps

ROUTE = "/api/models/churn/classify"
CASE = {"fee": 12.5, "calls": 3, "plan": "pro", "paperless": True, "noise": 0.5}


@pytest.fixture
def trained(bdra, serving):
    def train(*flags, table=None, **saved):
        (with_gaps(customers()) if table is None else table).to_csv("a.csv", index=False, **saved)
        bdra("train", "a.csv", "--target", "outcome", "--out", "churn.json", *flags)
        return serving("churn.json")

    return train


def as_records(table):
    return json.loads(table.to_json(orient="records"))


def agree(rows, csv):
    assert [row["prediction"] for row in rows] == csv["prediction"].tolist()
    for label in rows[0]["probabilities"]:
        found = [row["probabilities"][label] for row in rows]
        np.testing.assert_allclose(found, csv[f"p_{label}"], rtol=0, atol=1e-9)


@pytest.mark.parametrize(
    ("classes", "flags"),
    [
        (2, "--method scorecard --cost left=4"),
        (4, "--method scorecard"),
        (2, "--method adrs"),
        (3, "--method logistic"),
    ],
)
@pytest.mark.slow
def test_json_agrees_with_classify_a_row_at_a_time_and_all_at_once(trained, bdra, classes, flags):
    client = trained(*flags.split(), table=with_gaps(customers(classes=classes)))
    new = with_gaps(customers(120, seed=1), share=0.2).drop(columns="outcome").assign(extra="x")
    new.loc[:5, "plan"] = "unheard of"
    new.to_csv("new.csv", index=False)
    expected, records = bdra("classify", "churn.json", "new.csv").csv, as_records(new)

    together = client.post(ROUTE, json={"rows": records}).json()
    alone = [client.post(ROUTE, json={"rows": [each]}).json()["rows"][0] for each in records[:60]]
    as_text = [{k.upper(): v if v is None else str(v) for k, v in each.items()} for each in records]

    agree(together["rows"], expected)
    agree(alone, expected[:60])
    agree(client.post(ROUTE, json={"rows": as_text}).json()["rows"], expected)
    assert any("unheard of" in warning for warning in together["warnings"])


def test_a_plain_row_of_a_card_takes_the_short_way_to_the_same_answer(trained):
    trained("--method", "scorecard")
    predictor = Predictor(load_model("churn.json"))
    ranges = (each for row in predictor.trained.model.rows for each in getattr(row.term, "all", ()))
    edges = [CASE | {c.column: n} for c in ranges for n in getattr(c, "span", None) or ()]
    assert edges
    for case in (*edges, CASE | {"plan": 7}, CASE | {"plan": " pro "}, CASE | {"fee": None}):
        quick, usual = predictor.at_once(case), predictor.predict([case])
        [ours], [theirs] = quick.rows, usual.rows
        assert (ours["prediction"], quick.warnings) == (theirs["prediction"], usual.warnings)
        assert ours["probabilities"] == pytest.approx(theirs["probabilities"], abs=1e-9)
    assert predictor.at_once(dict.fromkeys(CASE)) is None, "It needs a warning."


@pytest.mark.parametrize(
    ("method", "is_number"),
    [
        *((each, False) for each in ("logistic", "forest", "boosting", "adrs", "minibatch")),
        *((each, False) for each in ("pca+ann", "adrs+ann", "lasso[columns=2]+logistic")),
        *((each, True) for each in ("linear", "forest", "boosting")),
    ],
)
@pytest.mark.many_cases
def test_a_plain_row_of_any_model_takes_the_short_way(method, is_number, no_promise):
    table = houses(200) if is_number else customers(200, classes=3)
    table, target = with_gaps(table), table.columns[-1]
    costs = {} if is_number else {"cost": {"left": 3}}
    predictor = Predictor(train(table, target, method=method, **costs))
    assert_short_way_agrees(predictor, as_records(table[:25]))


@pytest.mark.parametrize("method", ["scorecard", "logistic", "boosting", "adrs"])
@pytest.mark.slow
def test_dates_and_text_take_the_short_way(method, no_promise):
    table = with_gaps(tickets(1500), share=0.03)
    table["job"] = jobs(1500)["job"].where(table["y"] == "no", jobs(1500, seed=1)["job"] + " ret.")
    table["job"] = table["job"].where(table.index % 3 == 0, jobs(1500, seed=2)["job"])
    table.to_csv("t.csv", index=False, date_format="%d/%m/%Y %H:%M")
    predictor = Predictor(train("t.csv", "y", method=method, use="job", time="none"))
    cases = json.loads(table[:30].to_json(orient="records", date_format="iso"))
    notes = "", " n/a ", "\tREFUND\r\nthe app", "Gro\u0308ße can\u2019t  start", "退款refund İ"
    dates = "2023-04-05", "2031-01-02 03:04", "1900-01-01", "1970-01-01T00:00:00.5", "9999-12-31"
    cases += [cases[0] | {"note": note} for note in notes]
    cases += [cases[0] | {"opened": date} for date in dates]

    assert {"opened", "note"} <= {*predictor.trained.derivation.sources}
    assert_short_way_agrees(predictor, cases)
    assert predictor.at_once(cases[0] | {"opened": "2023-02-30"}) is None


def assert_short_way_agrees(predictor, cases):
    quick = [predictor.at_once(case) for case in cases]
    assert 2 * sum(map(bool, quick)) >= len(cases)
    for case, ours in zip(cases, quick, strict=True):
        if ours:
            theirs = predictor.predict([case])
            assert theirs.warnings == []
            found, expected = (pd.json_normalize(each.rows) for each in (ours, theirs))
            pd.testing.assert_frame_equal(found, expected, rtol=1e-5)


def test_a_model_is_listed_with_the_schema_of_the_rows_that_it_takes(trained):
    client = trained("--method", "logistic")

    listed, described = client.get("/api/models").json(), client.get("/api/models/churn").json()

    assert listed == {"models": [{"name": "churn", "source": "file"}]}
    assert (described["target"], described["classes"]) == ("outcome", ["left", "stayed"])
    schema = jsonschema.Draft202012Validator(described["input_schema"])
    without_fee = {name: value for name, value in CASE.items() if name != "fee"}
    for row in (CASE, CASE | {"fee": None}, CASE | {"extra": 1}, CASE | {"fee": [1]}, without_fee):
        assert schema.is_valid(row) == client.post(ROUTE, json={"rows": [row]}).is_success


def test_a_number_is_itself_and_text_has_trainings_decimal_mark(trained):
    client = trained("--method", "logistic", sep=";", decimal=",")
    fees = 1.125, "1,125", "1.1250", "1.1250 kg", 1125, "1.125", "1.125,0"
    cases = [CASE | {"fee": fee} for fee in fees]
    alone = [client.post(ROUTE, json={"rows": [case]}).json() for case in cases]
    rows = [each["rows"][0] for each in alone]

    assert rows[0] == rows[1] == rows[2] == rows[3] != rows[4] == rows[5] == rows[6]
    told = [[w for w in each.get("warnings", []) if "far outside" not in w] for each in alone]
    assert [at for at, each in enumerate(told) if each] == [3, 5]
    del cases[3], rows[3]  # A unit that few cells have is refused, as in a file.
    assert client.post(ROUTE, json={"rows": cases}).json()["rows"] == rows


def test_a_number_is_in_trainings_unit(trained):
    table = customers().assign(fee=lambda table: table["fee"].map("{}%".format))
    client = trained("--method", "logistic", table=table)
    first, *others = (
        client.post(ROUTE, json={"rows": [CASE | {"fee": fee}]}).json() for fee in (12, "12", "12%")
    )
    assert ([*first], others) == (["rows"], [first, first])


@pytest.mark.parametrize(
    "row",
    [
        CASE | {"fee": "a lot"},
        CASE | {"fee": [1]},
        {"fees": 1, **{k: CASE[k] for k in [*CASE][1:]}},
    ],
)
@pytest.mark.libraries
def test_a_bad_row_is_named_with_its_column(trained, row):
    answer = trained("--method", "scorecard").post(ROUTE, json={"rows": [CASE, row]})
    assert answer.status_code == 422
    assert all(part in answer.json()["detail"] for part in ("row 2 ", "'fee'"))


@pytest.mark.libraries
def test_odd_bodies_get_an_answer_that_says_why(trained, monkeypatch):
    monkeypatch.setattr(limits, "ROWS", 2)
    client = trained("--method", "scorecard")
    for body in ("", "[]", '{"rows": {}}', '{"rows": [1]}', "[" * 5000, r'{"rows": "\ud800"}'):
        assert client.post(ROUTE, content=body).status_code == 422
    assert client.post(ROUTE, json={"rows": []}).json() == {"rows": []}
    assert client.post(ROUTE, json={"rows": [CASE] * 3}).status_code == 413
    assert client.post("/api/models/other/classify", json={"rows": []}).status_code == 404

    def chances(fee):
        body = json.dumps({"rows": [CASE | {"fee": fee}]})
        return client.post(ROUTE, content=body).json()["rows"][0]["probabilities"]

    assert chances(float("nan")) == chances(None) != chances(10**400) == chances(1e300)


@pytest.mark.parametrize("method", ["scorecard", "adrs", "forest"])
@pytest.mark.slow
def test_a_typed_case_gets_its_reasons_or_an_error_beside_the_value(trained, method):
    client, model = trained("--method", method), load_model("churn.json")
    typed = {name: str(CASE[name]) for name in model.selected_features_}
    [row] = client.post(ROUTE, json={"rows": [CASE]}).json()["rows"]

    shown = client.get("/models/churn", params={"value": [*typed.values()]}).text
    refused = client.get("/models/churn", params={"value": [*(typed | {"fee": "<x>"}).values()]})

    assert f"The prediction is {row['prediction']}" in shown
    reason = {"scorecard": "Total", "adrs": "The rule that holds", "forest": "Moves the chance"}
    assert reason[method] in shown
    assert refused.status_code == 422
    assert 'aria-invalid="true" name="value" value="&lt;x&gt;"' in refused.text


def test_a_classifier_of_the_first_release_is_served(serving, bdra):
    stored = ROOT / "tests/release/stored/database-0001-classifier-1"
    Path("churn.json").write_bytes((stored / "model.json").read_bytes())
    rows = bdra("transform", "churn.json", stored / "students.csv").csv
    answer = serving("churn.json").post(ROUTE, json={"rows": as_records(rows)})
    agree(answer.json()["rows"], bdra("classify", "churn.json", stored / "students.csv").csv)


@pytest.mark.parametrize("method", ["scorecard", "linear"])
def test_a_number_comes_with_its_range_over_http_and_on_the_page(trained, method):
    client = trained("--method", method, table=sales().rename(columns={"sold": "outcome"}))
    model, new = load_model("churn.json"), sales(20, seed=1)
    expected, records = model.predict_range(new), as_records(new)
    route = ROUTE.replace("classify", "predict")

    together = client.post(route, json={"rows": records}).json()["rows"]
    alone = [client.post(ROUTE, json={"rows": [each]}).json()["rows"][0] for each in records]

    for found in (together, alone):
        pd.testing.assert_frame_equal(pd.DataFrame(found).drop(columns="unusual"), expected)
    typed = [records[0][name] for name in model.selected_features_]
    page = client.get("/models/churn", params={"value": typed}).text
    shown = float(re.search(r"The prediction is ([\d.]+)", page)[1])
    assert shown == pytest.approx(expected["prediction"][0], rel=0.05)
    assert "Nine in ten cases" in page
    assert "chance" not in page
