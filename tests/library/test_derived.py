"""What is derived from dates, text and categories of very many values."""

import re
from itertools import pairwise

import numpy as np
import pandas as pd
import pytest

from bdra.data.dataset import Dataset
from bdra.data.derived.words import Text
from bdra.data.target import Target
from bdra.evaluation.trial import Trial
from bdra.methods.method import Inputs
from bdra.methods.pipeline import Pipeline
from bdra.models import making
from bdra.reading import read_labelled
from bdra.reading.schema import kind_of
from tests.tables import jobs, tickets

pytestmark = pytest.mark.libraries


def dataset(table):
    read = read_labelled(table, "y")
    return Dataset.of(read.features, Target.of(read.labels))


def learned(table):
    data = dataset(table)
    return Inputs.to_learn(data.features, data.target)


def test_dates_give_their_parts_and_the_time_between_them():
    table = tickets().assign(born=lambda each: each["signup"] - pd.Timedelta(days=9000))
    row = learned(table).features.iloc[0]
    opened, signup, *_, born = table.iloc[0]

    assert row["weekday of opened"] == opened.day_name()[:3]
    assert row["month of opened"] == opened.month_name()[:3]
    assert (row["day of the month of opened"], row["hour of opened"]) == (opened.day, opened.hour)
    assert row["days from signup to opened"] == (opened - signup) / pd.Timedelta(days=1)
    assert row["born in years"] == born.year + (born.day_of_year - 1) / 366
    assert not {"hour of signup", "opened in years", "weekday of born"} & set(row.index)


def test_a_later_year_counts_as_trainings_last():
    inputs = learned(tickets())
    later = dataset(tickets(50)).features
    later["opened"] += pd.Timedelta(days=4000)
    assert set(inputs.alike(later).features["year of opened"]) == {2024}


def test_the_terms_are_those_of_a_plain_search():
    random = np.random.default_rng(0)
    pieces = ["ab", "Cd", "ÉÀ", "7", " ", " ", " ", "-", ", ", "\n", "…", "n't", "😀"]
    texts = [None, *("".join(random.choice(pieces, random.integers(12))) for _ in range(400))]
    text = Text(pd.Series(texts, dtype="category"))

    def terms(cell):
        words = re.split("[^a-z0-9éà]", (cell or "").replace("n't", "nt").lower())
        pairs = [f"{a} {b}" for a, b in pairwise(words) if a and b]
        return {*filter(None, words), *pairs}

    expected = np.array([[term in terms(cell) for term in text.terms] for cell in texts])
    np.testing.assert_array_equal(text.marks(text.terms).toarray(), expected)
    rows = pd.Series([term for cell in texts for term in terms(cell)]).value_counts()
    assert set(text.terms) == set(rows.index[rows > 1])


def test_a_script_without_spaces_has_characters_and_their_pairs():
    random = np.random.default_rng(0)
    notes = ["".join(random.choice([*"我的账单退款应用很好"], 12)) for _ in range(900)]
    y = ["退款" in note for note in notes]
    features = learned(pd.DataFrame({"note": notes, "y": y})).features
    assert features['note has "退款"'].tolist() == y


def test_only_words_that_tell_are_chosen():
    table = tickets()
    assert [name for name in learned(table).features if " has " in name] == ['note has "refund"']
    noise = table.assign(y=table["y"].sample(frac=1, random_state=0).to_numpy())
    assert not [name for name in learned(noise).features if " has " in name]


def test_a_rows_own_label_is_not_in_its_rate():
    table = jobs()
    flipped = table.assign(
        y=table["y"].where(table.index > 0, {"yes": "no", "no": "yes"}[table["y"][0]])
    )
    [name] = (name for name in learned(table).features if name.startswith("rate"))
    before, after = (learned(each).features[name] for each in (table, flipped))
    assert before[0] == pytest.approx(after[0], abs=0.011)
    assert (before - after)[table["job"] == table["job"][0]].abs().max() > 0.03


def test_values_that_differ_only_by_chance_get_no_rate():
    table = jobs().assign(y=np.random.default_rng(0).choice(["a", "b"], 6000))
    assert not [name for name in learned(table).features if name.startswith("rate")]


def test_the_tested_rows_have_no_part_in_what_is_derived():
    table = tickets(600).assign(job=jobs(600)["job"])
    is_tested = table.index >= 400
    spoiled = table.assign(y=table["y"].where(~is_tested, "no"))
    spoiled.loc[500:, ["note", "opened"]] = "thanks thanks app", pd.Timestamp("2030-01-01")
    for method in ("scorecard", "logistic"):
        trials = (Trial(dataset(each), is_tested, 0, 0) for each in (table, spoiled))
        first, second = (trial.run(Pipeline.parse(method)).predictions.scores for trial in trials)
        np.testing.assert_array_equal(first[:100], second[:100])


@pytest.mark.parametrize(
    "method",
    [
        "logistic",
        "forest[trees=20,min_leaf=5]",
        "boosting",
        "adrs",
        "adrs+logistic",
        "adrs[output=onehot]+logistic",
        "pca[energy=0.99]+logistic",
        "lasso[columns=3]+scorecard",
        "backward+boosting",
    ],
)
@pytest.mark.many_cases
def test_every_method_learns_from_them_and_is_saved(method):
    table = tickets().assign(noise=np.random.default_rng(0).normal(size=1500))
    data = dataset(Dataset.from_parquet(dataset(table).to_parquet()).features.assign(y=table["y"]))
    model = making.fit(Pipeline.parse(method), data, "y")
    fresh = tickets(1000, seed=1).assign(noise=0.5)

    assert {"opened", "signup", "note"} <= set(model.selected_features_) <= set(table)
    assert np.mean(model.predict(fresh) != fresh["y"]) < 0.22  # A guess has 0.48.
    saved = making.from_json(model.to_json())
    np.testing.assert_array_equal(saved.predict_proba(fresh), model.predict_proba(fresh))


def test_a_selector_counts_the_tables_own_columns():
    table = tickets().assign(y=lambda each: each["note"].str.contains("(?i)refund|wrong is"))
    model = making.fit(Pipeline.parse("univariate[columns=1]+scorecard"), dataset(table), "y")
    assert model.selected_features_ == ["note"]
    assert {'note has "refund"', 'note has "wrong is"'} <= set(model.card_["rule"])


@pytest.mark.parametrize("method", ["logistic", "linear"])
def test_a_linear_model_takes_thousands_of_terms(method):
    random = np.random.default_rng(0)
    words = np.array(["".join(random.choice([*"abcdefgh"], 7)) for _ in range(1500)])
    drawn = random.integers(0, 1500, (5000, 12))
    total = random.normal(size=1500)[drawn].sum(axis=1)
    y = total if method == "linear" else total > 0
    table = pd.DataFrame({"note": [*map(" ".join, words[drawn])], "y": y})
    model = making.from_json(
        making.fit(Pipeline.parse(method), dataset(table[:4000]), "y").to_json()
    )

    assert len(model.model.words[0].terms) >= 1500
    assert (
        np.corrcoef(model.scores(dataset(table).features[4000:])[:, -1], total[4000:])[0, 1] > 0.8
    )


def test_a_title_counts_by_its_rate_and_a_new_one_by_its_words():
    model = making.fit(Pipeline.parse("scorecard"), dataset(jobs()), "y")
    fresh = jobs(2000, seed=1)
    assert np.mean(model.predict(fresh) != fresh["y"]) < 0.24  # By the words alone, 0.38.
    # With few rows for each title, the rate leaves more to the words.
    model = making.fit(Pipeline.parse("scorecard"), dataset(jobs(1500)), "y")
    new = pd.DataFrame({"job": ["Senior welder", "Junior welder"]})
    senior, junior = model.predict_proba(new)[:, 1]
    assert senior > junior


@pytest.mark.parametrize(
    ("name", "cells", "kind"),
    [
        ("remark", [f"called back about order {i} twice" for i in range(300)], "text"),
        ("role", [f"{['head', 'junior', 'night'][i % 3]} cook {i}" for i in range(300)], "text"),
        ("product", [f"P{i % 140}" for i in range(300)], "categories"),
        ("reference", [f"Order {i}" for i in range(300)], None),
        ("token", [f"{i * 7919:x}-{i * 104729:x}" for i in range(300)], None),
        ("Name", [f"{['Ann', 'Bo', 'Cy'][i % 3]} Lee{i}" for i in range(300)], None),
    ],
)
def test_text_is_kept_and_identifiers_are_left_out(name, cells, kind):
    features = dataset(pd.DataFrame({name: cells, "x": 0.5, "y": ["a", "b"] * 150})).features
    assert (kind_of(features[name]) if name in features else None) == kind
