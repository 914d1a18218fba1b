"""`validate`, a model's promise, and the rows that are unusual."""

import functools
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

from bdra import InputError, load_model
from bdra_scheduler import train, validate
from bdra_scheduler.workflows.predict import Predictor
from tests.release.test_stored import STORED
from tests.tables import houses, sales


def patients(n=1500, seed=0, level=0.0, signal=1.0):
    random = np.random.default_rng(seed)
    table = pd.DataFrame(
        {
            "age": random.integers(18, 90, n),
            "height": random.normal(172, 9, n).round(),
            "ward": random.choice(["north", "south", "east"], n),
        }
    )
    odds = (table["age"] - 60) / 12 + (table["height"] - 172) / 12 + (table["ward"] == "east")
    is_ill = random.random(n) < expit(signal * odds + level - 0.3)
    return table.assign(y=np.where(is_ill, "ill", "well"))


@functools.cache
def trained(method="scorecard", **options):
    return train(patients(), "y", method=method, **options)


def saved(table, method="scorecard"):
    trained(method).save("m.json")
    table.to_csv("new.csv", index=False)
    return "validate", "m.json", "new.csv"


def test_the_verdict_comes_first_and_sets_the_exit_status(bdra):
    kept = bdra(*saved(patients(seed=1))).out.splitlines()[0]
    assert re.fullmatch(
        r"The model does what was promised, .* an error of .* a promise of [\d.]+%\.", kept
    )
    assert (
        "clearly worse" in bdra(*saved(patients(seed=1, signal=0.3)), status=1).out.splitlines()[0]
    )
    found = bdra(*saved(patients(seed=1, signal=4)), "--by", "ward", "--json").json
    assert found["verdict"] == "better"
    assert found["metrics"].keys() == {
        "error",
        "auc",
        "average-precision",
        "ks",
        "log-loss",
        "brier",
    }
    assert found["gains"][0].keys() == {"share", "captured", "lift", "threshold"}
    assert [(each["value"], each["flagged"] > 0) for each in found["groups"]] == [
        ("east", True),
        ("north", True),
        ("south", True),
    ]
    assert found["calibration"]["slope"] > 2
    assert {each["column"] for each in found["drift"] if each["psi"] < 0.1} == {
        "age",
        "height",
        "ward",
    }


@pytest.mark.slow
def test_an_unchanged_population_raises_an_alarm_at_most_one_time_in_twenty():
    alarms = []
    for seed in range(15):
        model = train(patients(500, seed), "y", method="logistic", time="none", group="none")
        for new in range(4):
            rows = patients(600, 100 + 4 * seed + new).assign(lot=np.arange(600) % 8)
            found = validate(model, rows, by="lot")._validated.found
            has_moved = any(each.has_moved for each in [found.score_drift, *found.drift])
            alarms.append(found.verdict == "worse" or has_moved or bool(found.gaps))
    assert np.mean(alarms) <= 0.05


def test_the_report_is_one_file_that_needs_nothing_else(bdra):
    new = patients(seed=1).assign(**{"<b>": lambda t: t["ward"] + "<script>"})
    bdra(*saved(new), "--by", "<b>", "--out", "out")
    [page] = (each.read_text() for each in Path("out").iterdir())
    for part in (
        "<h1>The model does",
        "Calibration",
        "Gains",
        "Cut-offs",
        "Net benefit",
        "Drift",
        "SHA-256",
        "A card of",
        "east&lt;script",
    ):
        assert part in page
    assert page.count("data:image/svg") == 3
    assert not re.search(r"<script|(src|href)=\"(?!data:)", page)


def test_drift_needs_no_labels_and_goes_by_the_effect():
    new = patients(seed=1).drop(columns="y")
    new = new.assign(age=new["age"].clip(lower=45), ward=new["ward"].replace("north", "south"))
    found = validate(trained(), new)
    assert (found.verdict, found.metrics) == ("no-labels", {})
    drift = found.drift.set_index("column")
    assert drift.index[0] == "age"
    assert drift["has_moved"].to_dict() == {"age": True, "ward": True, "height": False}
    assert drift["effect"]["ward"] < 0.01 < drift["effect"]["age"]


@pytest.mark.parametrize(
    "method", ["scorecard", "scorecard[pdo=20]", "logistic", "forest[trees=20,min_leaf=20]", "adrs"]
)
@pytest.mark.parametrize(("level", "signal"), [(1.5, 1), (-1, 0.5)])
@pytest.mark.many_cases
def test_recalibrating_mends_the_level_and_a_card_stays_a_card(method, level, signal):
    model = trained(method)
    before = validate(model, patients(6000, 1, level, signal), save="new.json")
    assert "save writes it with a new level" in repr(before)
    new = load_model("new.json")
    after = validate(new, patients(6000, 2, level, signal))
    assert abs(after.calibration["intercept"]) < 0.12
    assert abs(after.calibration["slope"] - 1) < 0.15
    assert after.verdict == "kept"
    assert bool(new.readable) == method.startswith(("scorecard", "logistic"))


def test_a_model_that_flags_a_share_flags_the_same_rows_when_it_is_recalibrated():
    model, new = trained("logistic", top=0.1), patients(3000, 1, level=1.5)
    validate(model, new, save="new.json")
    assert load_model("new.json").predict(new).tolist() == model.predict(new).tolist()


def test_many_classes_get_a_level_each():
    def graded(seed):
        table = patients(3000, seed)
        return table.assign(
            y=table["y"].mask(np.random.default_rng(seed).random(3000) < table["age"] / 200, "gone")
        )

    new = graded(1).query("y != 'well' or index % 4 == 0")
    validate(train(graded(0), "y", time="none"), new, save="new.json")
    said = load_model("new.json").predict_proba(new).mean(axis=0)
    assert said == pytest.approx(
        new["y"].value_counts(normalize=True).sort_index().to_numpy(), abs=0.015
    )


@pytest.mark.parametrize(
    ("make", "method"),
    [
        (houses, "scorecard"),
        (sales, "scorecard"),
        (houses, "linear"),
        (houses, "boosting[rounds=40]"),
    ],
)
@pytest.mark.filterwarnings("ignore:The values of")
@pytest.mark.many_cases
def test_a_number_is_judged_and_recalibrated(make, method):
    def dearer(seed):
        table = make(2000, seed=seed)
        return table.assign(**{table.columns[-1]: 1.4 * table.iloc[:, -1]})

    model = train(make(), make().columns[-1], method=method)
    same = validate(model, make(2000, seed=1), by=1)
    assert same.verdict in ("kept", "better")
    assert same.metrics["coverage"]["value"] == pytest.approx(0.9, abs=0.04)
    assert 9 <= len(same.groups) <= 11
    before = validate(model, dearer(1), save="new.json")
    assert before.verdict == "worse"
    after = validate("new.json", dearer(2))
    assert abs(after.metrics["bias"]["value"]) < 0.15 * abs(before.metrics["bias"]["value"])
    assert after.metrics["rmse"]["value"] < 1.55 * same.metrics["rmse"]["value"]
    assert after.metrics["coverage"]["value"] == pytest.approx(0.9, abs=0.04)
    assert bool(load_model("new.json").readable) == (method != "boosting[rounds=40]")


def test_counts_and_weights_count():
    new = patients(400, 1).assign(n=np.arange(400) % 4)
    repeated = validate(trained(), new.loc[new.index.repeat(new["n"])]).metrics
    with pytest.warns(UserWarning, match="100 rows with no label or no weight"):
        counted, weighted = (
            validate(trained(), new, **{how: "n"}).metrics for how in ("count", "weight")
        )
    assert counted["auc"]["ci"] == pytest.approx(repeated["auc"]["ci"])
    assert weighted["auc"]["value"] == pytest.approx(repeated["auc"]["value"])
    assert np.ptp(weighted["auc"]["ci"]) > 1.4 * np.ptp(counted["auc"]["ci"])


@pytest.mark.parametrize(
    ("change", "flags", "status", "told"),
    [
        (lambda t: t.drop(columns="age"), [], 2, "the model needs 'age'"),
        (lambda t: t, ["--by", "nowhere"], 2, "there is no column 'nowhere'"),
        (
            lambda t: t.replace("ill", "sick"),
            [],
            2,
            "none of the model's classes: it has 'ill', 'well', and not 'sick'",
        ),
        (
            lambda t: t.assign(y=t["y"].mask(t.index < 3, "gone")),
            [],
            0,
            "no class 'gone', so 3 rows",
        ),
        (lambda t: t.query("y == 'ill'"), [], 0, "all of one class, so the model cannot be held"),
        (lambda t: t.query("y == 'ill'"), ["--save", "x.json"], 2, "rows of every class"),
        (lambda t: t[:5], [], 0, "cannot be held to its promise"),
        (
            lambda t: t.drop(columns="y"),
            ["--save", "x.json"],
            2,
            "30 rows or more with a value of y",
        ),
        (
            lambda t: t.assign(y=np.roll(t["y"], 1)),
            ["--save", "x.json"],
            2,
            "Train the model again",
        ),
        (
            lambda t: t.assign(y=t["y"].mask(t["ward"] == "east")),
            ["--by", "ward"],
            0,
            "No row has a label where ward is east",
        ),
        (lambda t: t.assign(team=None), ["--by", "team"], 0, "'team' is empty in every row"),
        (
            lambda t: t.assign(id=[f"P{n}" for n in t.index]),
            ["--by", "id"],
            2,
            "takes up to 200 groups",
        ),
        (lambda t: t.assign(w=-1), ["--weight", "w"], 2, "a number of 0 or more in 'w'"),
    ],
)
def test_what_cannot_be_judged_gets_a_plain_message(bdra, change, flags, status, told):
    done = bdra(*saved(change(patients(400, 1))), *flags, status=status)
    assert told in done.out + done.err
    assert not Path("x.json").exists()


@pytest.mark.parametrize("folder", ["database-0001-classifier-1", "database-0003-classifier-3"])
def test_an_older_file_validates_without_a_promise(bdra, folder):
    done = bdra(
        "validate", STORED / folder / "model.json", STORED / folder / "students.csv", "--out", "r"
    )
    assert done.out.startswith("The model's file holds no promise to judge it by: on 80 rows")


def test_a_row_far_outside_training_names_its_columns(bdra):
    new = patients(500, 1).astype({"age": float})
    new.loc[::5, "height"] /= 100
    new.loc[1, "age"], new.loc[2, "ward"], new.loc[3, "age"] = 999, "west", np.nan
    new.loc[4, ["age", "height", "ward"]] = np.nan, np.nan, "moon"
    done = bdra("predict", *saved(new)[1:])
    said = done.csv["unusual"].fillna("")
    assert said[:6].tolist() == [
        "height",
        "age",
        "ward",
        "age",
        "; ".join(trained().selected_features_),
        "height",
    ]
    assert (said != "").sum() == 104
    assert "far outside what training saw in 102 rows" in done.err
    assert "missing where training saw no gaps in 1 row" in done.err
    assert "No usable value is in 1 row" in done.err


def test_a_gap_is_usual_only_in_a_column_that_had_some():
    table = patients()
    table.loc[::10, "ward"] = None
    predictor = Predictor(train(table, "y"))
    usual = {"age": 50, "height": 170, "ward": None}
    assert predictor.at_once(usual).rows[0]["unusual"] == []
    found = predictor.predict([usual, usual | {"age": None}])
    assert [row["unusual"] for row in found.rows] == [[], ["age"]]
    assert found.warnings[0].endswith("Look at age.")


def test_one_request_is_told_the_same():
    predictor = Predictor(trained())
    usual = {"age": 50, "height": 170, "ward": "east"}
    assert predictor.at_once(usual).rows[0]["unusual"] == []
    for record, columns, warning in (
        (usual | {"age": 999}, ["age"], "far outside"),
        (usual | {"ward": None}, ["ward"], "missing where training saw no gaps"),
        (dict.fromkeys(usual), trained().selected_features_, "No usable value"),
    ):
        assert predictor.at_once(record) is None
        [answer], warnings = predictor.predict([record])
        assert answer["unusual"] == columns
        assert warning in warnings[0]


def test_an_estimator_is_no_model_to_validate():
    with pytest.raises(InputError, match="An estimator's save writes such a file"):
        validate(object(), patients())


def test_a_word_in_a_numeric_target_is_refused_and_silences_no_alarm(bdra):
    train(houses(300), "price").save("m.json")
    new = houses(100, 1).astype({"price": object})
    new.loc[7, "price"] = "pending"
    new.to_csv("new.csv", index=False)
    assert "line 9 has 'pending'" in bdra("validate", "m.json", "new.csv", status=2).err


def test_it_says_when_the_model_is_as_chance_or_only_the_rate_has_moved():
    new = patients(4000, 1)
    shuffled = repr(validate(trained(), new.assign(y=np.roll(new["y"], 1))))
    assert "about as chance would" in shuffled
    assert "writes it with a new level" not in shuffled
    label = trained().classes[trained().positive]
    fewer = repr(validate(trained(), new[(new["y"] != label) | (new.index % 4 == 0)]))
    assert "That alone moves the error, but not the AUC" in fewer
    assert not re.search("as chance|alone moves", repr(validate(trained(), new)))


def test_a_kept_promise_says_if_the_figure_is_beyond_its_interval():
    new = patients(100, 1)
    said = trained().predict(new)
    other = np.where(said == "ill", "well", "ill")
    wrong = 1 + int(100 * trained().promise.ci[1])

    beyond = validate(trained(), new.assign(y=np.where(new.index < wrong, other, said)))
    within = validate(trained(), new.assign(y=np.where(new.index < wrong - 1, other, said)))

    assert beyond.verdict == within.verdict == "kept"
    assert "it may be chance" in repr(beyond)
    assert "it may be chance" not in repr(within)


def test_it_says_when_a_guess_would_do_as_well():
    new = patients(4000, 1)
    easy = pd.concat([new[new["y"] == "well"][:900], new[new["y"] == "ill"][:100]])
    assert "a guess: always saying well is 10.0% wrong" in repr(validate(trained(), easy))
    assert "no clear gain" not in repr(validate(trained(), new))

    model = train(houses(), "price")
    new = houses(seed=1)
    shuffled = new.assign(price=np.roll(new["price"], 1))
    assert "no clear gain on always guessing the mean" in repr(validate(model, shuffled))
    assert "no clear gain" not in repr(validate(model, new))


def test_the_models_own_cut_off_flags_the_rows_that_it_does(bdra):
    table = pd.DataFrame({"x": [*"aabbbbcc"] * 50, "y": [*"00001111"] * 50})
    table.to_csv("t.csv", index=False)
    model = train(table, "y", group="none", positive="1")
    model.save("m.json")
    assert (model.predict_proba(table) == 0.5).any()
    found = bdra("validate", "m.json", "t.csv", "--json").json
    [own] = [each for each in found["cut_offs"] if each["threshold"] == 0.5]
    assert own["flagged"] == np.mean(model.predict(table) == "1")
