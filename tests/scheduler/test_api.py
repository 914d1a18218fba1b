"""compare, evaluate, train and load_model from Python."""

import inspect
import json
import os
import re
import subprocess
import sys
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from bdra import ADRSClassifier, InputError, load_model
from bdra_scheduler import compare, evaluate, run_sweep, train
from bdra_scheduler.cli.parser import build_parser
from tests.tables import students, without_promise

pytestmark = [pytest.mark.usefixtures("inline"), pytest.mark.filterwarnings("ignore::UserWarning")]

FORMS = {
    "path": lambda _: Path("t.csv"),
    "pandas": lambda table: table.set_axis(table.index[::-1] + 7),
    "polars": pl.from_pandas,
    "lazy": lambda table: pl.from_pandas(table).lazy(),
    "arrow": pa.Table.from_pandas,
}
every_form = pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)


@pytest.fixture
def table():
    """With gaps, Booleans and an identifier, and saved as t.csv."""
    made = students(90).assign(id=range(1, 91), tall=lambda t: t["height"] > 170)
    made.loc[::11, "hours"], made.loc[::13, "activity"], made.loc[5, "result"] = None, None, None
    made.to_csv("t.csv", index=False)
    return made


def numbers(found):
    """Without the times, and without what the table is called."""
    rows = [*found["methods"], *found["pairs"]]
    return [{k: v for k, v in row.items() if not re.match("seconds|dataset", k)} for row in rows]


@pytest.mark.slow
def test_compare_gives_the_commands_numbers_for_every_form(bdra, table):
    flags = "--repeats", 2, "--bins", 4, "--seed", 3, "--drop", "height", "--metric", "auc"
    expected = bdra("compare", "t.csv", "--target", "result", "--json", *flags).json
    keywords = {"repeats": 2, "bins": 4, "seed": 3, "drop": "height", "metric": "auc"}
    assert compare("t.csv", "result", **keywords).to_dict() == expected
    for name, form in list(FORMS.items())[1:]:
        result = compare(form(table), "result", db=f"sqlite:///{name}.db", **keywords)
        assert numbers(result.to_dict()) == numbers(expected)
        assert result.methods["error"].tolist() == [each["error"] for each in expected["methods"]]
        assert len(result.pairs) == 36
        assert Path(f"{name}.db").exists()
    assert "BDRA_DB" not in os.environ


@every_form
@pytest.mark.many_cases
@pytest.mark.libraries
def test_evaluate_and_train_give_what_the_commands_do(bdra, table, form):
    asked = "t.csv", "--target", "result", "--max-cells", 8
    expected = bdra("evaluate", *asked, "--holdout", 20, "--repeats", 6, "--json").json
    result = evaluate(form(table), "result", max_cells=8, holdout=20, repeats=6)
    assert result.to_dict() == expected
    assert (result.error, result.confusion.to_numpy().tolist()) == (
        expected["error"],
        expected["confusion"],
    )

    bdra("train", *asked, "--out", "command.json")
    train(form(table), "result", max_cells=8).save("call.json")
    assert Path("call.json").read_text() == Path("command.json").read_text()


@every_form
def test_a_model_matches_columns_by_name_and_predicts_as_classify_does(bdra, table, form):
    train(table, "result", out="m.json")
    new = table.iloc[:, ::-1].drop(columns=["result", "height"]).assign(extra="x")
    new.to_csv("t.csv", index=False)
    expected, model = bdra("classify", "m.json", "t.csv").csv, load_model("m.json")

    assert model.selected_features_ == ["hours", "activity"]
    assert model.predict(form(new)).tolist() == expected["prediction"].tolist()
    probabilities = expected[[f"p_{label}" for label in model.classes_]]
    assert (model.predict_proba(form(new)) == probabilities.to_numpy()).all()
    assert model.explain(form(new))["rule"].tolist() == expected["rule"].tolist()
    assert model.to_sql() + "\n" == bdra("show", "m.json", "--format", "sql").out
    with pytest.raises(InputError, match="needs 'hours'"):
        model.predict(new.drop(columns="hours"))


@pytest.mark.parametrize("labels", [(10, 2), (True, False), (1.0, 0.0), ("1", "0"), ("01", "b")])
@pytest.mark.libraries
def test_labels_come_back_as_they_were_given(labels):
    table = pd.DataFrame({"x": np.arange(40.0) % 2, "y": labels * 20})
    train(table, "y").save("trained.json")
    ADRSClassifier().fit(table[["x"]], table["y"]).save("fitted.json")
    for model in map(load_model, ("trained.json", "fitted.json")):
        assert list(map(repr, model.predict(table[:2]).tolist())) == list(map(repr, labels))
        assert model.classes_.tolist() == sorted(labels)
        assert (model.classes_[model.predict_proba(table).argmax(axis=1)] == table["y"]).all()


def test_an_estimator_saves_explains_and_writes_sql_as_a_trained_model_does():
    table = students()
    x, trained = table.drop(columns="result"), train(table, "result", method="adrs")
    fitted = ADRSClassifier().fit(x, table["result"])
    fitted.save("m.json")
    assert json.loads(Path("m.json").read_text()) == without_promise(trained.to_json())
    assert fitted.to_sql() == trained.to_sql()
    pd.testing.assert_frame_equal(fitted.explain(x[5:]), trained.explain(x[5:]))


def test_save_overwrites_nothing_but_a_classifier(table):
    with pytest.raises(InputError, match="would be lost"):
        train(table, "result").save("t.csv")
    assert len(pd.read_csv("t.csv")) == 90


@pytest.mark.slow
def test_warnings_are_pythons_own_given_once_at_the_callers_line(table):
    with warnings.catch_warnings(record=True, action="always") as caught:
        compare(table, "result", repeats=1)
        train(table, "result").predict(table.assign(activity="Chess"))
    texts = [str(each.message) for each in caught]
    assert [sum(part in text for text in texts) for part in ("Left out 'id'", "'Chess'")] == [2, 1]
    assert {each.filename for each in caught} == {__file__}


@pytest.mark.slow
def test_two_frames_are_two_sweeps_and_results_show_themselves(bdra):
    awkward = students(60).rename(columns={"hours": "<b>"})
    first, second = (compare(each, "result", repeats=1) for each in (awkward, students(50)))
    assert [s["name"] for s in bdra("status", "--json").json["sweeps"]] == [first.name, second.name]
    for shown in (first, evaluate(awkward, "result"), train(awkward, "result")):
        assert re.search("&lt;b&gt;( &gt;=| &lt;|, per) ", shown._repr_html_())
        assert not re.search("<html|<body|<b> ", shown._repr_html_())
    assert "expect" in repr(first)
    assert not list(Path().glob("*-report"))


def test_a_test_part_and_a_sweeps_data_may_be_frames(bdra, table):
    students(40, seed=1).assign(tall=True).to_csv("test.csv", index=False)
    expected = bdra("evaluate", "t.csv", "--target", "result", "--test-path", "test.csv", "--json")
    found = evaluate(table, "result", test_path=pl.read_csv("test.csv"))
    assert found.to_dict() == expected.json

    sets = [{"path": Path("t.csv")}, {"name": "frame", "data": pl.from_pandas(table)}]
    content = {
        "datasets": [each | {"target": "result"} for each in sets],
        "models": [{"kind": "adrs"}],
    }
    errors = run_sweep(content)["methods"].set_index("dataset")["error"]
    assert errors["frame"] == errors["t"]


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda t: train(t, "reslt"), InputError, "Did you mean 'result'"),
        (lambda t: train(t.to_numpy(), 1), InputError, "must be a path, or a DataFrame"),
        (lambda t: train(t[:0], "result"), InputError, "no rows"),
        (lambda t: train(t, "result", max_cell=3), TypeError, "Did you mean 'max_cells'"),
        (lambda t: train(t, "result", sheet=2), InputError, "are for files"),
        (lambda t: compare(t, "result", repeats=0), InputError, "repeats must be"),
        (lambda t: compare(t, "result", out="t.csv"), InputError, "cannot be written"),
        (lambda t: evaluate(t, "result", test_path=3), InputError, "a path or a DataFrame"),
        (lambda t: load_model("t.csv"), InputError, "not a whole model"),
    ],
)
@pytest.mark.libraries
def test_a_wrong_call_names_its_cause_and_stores_nothing(table, call, error, message):
    with pytest.raises(error, match=message):
        call(table)
    assert not Path("bdra.db").exists()


@pytest.mark.parametrize("call", [compare, evaluate, train, run_sweep])
def test_every_flag_is_a_keyword_that_a_notebook_shows(call):
    commands = build_parser()._subparsers._group_actions[0].choices
    actions = commands[call.__name__.removesuffix("_sweep")]._actions[2:]
    keywords = {action.option_strings[0][2:].replace("-", "_") for action in actions}
    for keyword in keywords - {"json", "detach"}:
        assert keyword in inspect.signature(call).parameters
        assert f"\n{keyword} : " in call.__doc__


@pytest.mark.slow
def test_a_script_needs_no_guard(table):
    Path("script.py").write_text(
        "import json, pandas, bdra_scheduler\nprint('once')\n"
        "found = bdra_scheduler.compare(pandas.read_csv('t.csv'), 'result', repeats=2)\n"
        "print(json.dumps(found.to_dict()))"
    )
    once, found = subprocess.check_output([sys.executable, "script.py"], text=True).splitlines()
    assert (once, len(json.loads(found)["methods"])) == ("once", 9)


def test_messages_name_keywords_and_not_flags():
    table = students(40).assign(id=range(40))
    with pytest.warns(UserWarning, match="name it with use="):
        train(table, "result")
    with pytest.raises(InputError, match="Mend drop="):
        train(table, "result", drop="result")
    with pytest.raises(InputError, match="Give its name, not its values"):
        train(table, table["result"])
