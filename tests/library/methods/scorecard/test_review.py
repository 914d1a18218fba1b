"""What a validator asks of a card: a sound search, disjoint rows, directions and a scale."""

import numpy as np
import pandas as pd
import pytest

from bdra import InputError, ScorecardClassifier, ScorecardRegressor
from bdra.methods.scorecard import by_column
from bdra.methods.scorecard.special_codes import count_codes
from bdra.methods.scorecard.terms import BASE, Among, Conditions, Range, Slope, design
from tests.tables import customers, houses, with_gaps


def normal(random, rows, columns):
    return pd.DataFrame(random.normal(size=(rows, columns))).add_prefix("x")


def toss(random, logits):
    return random.logistic(size=len(logits)) < logits


def test_a_wide_table_gets_its_few_true_columns_and_honest_probabilities():
    def wide(seed):
        random = np.random.default_rng(seed)
        t = normal(random, 2000, 1000)
        return t, t.x0 + t.x1 * (t.x2 > 0) - t.x3 + random.normal(0, 0.5, 2000) > 0

    model, (new, truth) = ScorecardClassifier().fit(*wide(0)), wide(1)
    assert {"x0", "x1", "x2", "x3"} <= set(model.selected_features_)
    assert len(model.selected_features_) <= 6
    error = 1 - model.score(new, truth)
    assert error < 0.125
    assert 1 - model.predict_proba(new).max(axis=1).mean() == pytest.approx(error, abs=0.02)


@pytest.mark.parametrize(("values", "spread"), [(200, 0), (50, 0), (200, 1.5), (500, 1.5)])
def test_a_category_of_many_values_makes_no_card_worse(values, spread):
    def suppliers(seed, rows):
        random = np.random.default_rng(seed)
        t, supplier = normal(random, rows, 3), random.integers(0, values, rows)
        effects = np.random.default_rng(1).normal(0, spread, values)[supplier]
        return t.assign(supplier=[f"S{n}" for n in supplier]), toss(
            random, t.x0 + 0.7 * t.x1 + effects
        )

    (x, y), (new, truth) = suppliers(0, 1000), suppliers(1, 5000)
    model = ScorecardClassifier().fit(x, y)
    without = ScorecardClassifier().fit(x.iloc[:, :3], y)
    assert model.score(new, truth) > without.score(new.iloc[:, :3], truth) - 0.005
    assert spread or "supplier" not in model.selected_features_


def test_two_categories_that_must_agree_are_found_in_120_rows():
    errors = []
    for seed in range(15):
        x = pd.DataFrame(np.random.default_rng(seed).choice([*"abc"], (600, 6))).add_prefix("a")
        y = (x.a1 == x.a2) | (x.a5 == "a")
        errors.append(1 - ScorecardClassifier().fit(x[:120], y[:120]).score(x[120:], y[120:]))
    assert np.mean(errors) < 0.03


@pytest.mark.parametrize("seed", range(30))
def test_rows_are_restated_as_disjoint_ones_with_the_same_totals(seed):
    random = np.random.default_rng(seed)
    cases = with_gaps(
        pd.DataFrame(
            {"n": random.integers(0, 8, 300) * 1.0, "c": random.choice([*"abcde"], 300), "y": 0}
        ),
        seed,
    )
    cases["c"] = cases["c"].astype("category")
    terms = [BASE]
    for _ in range(3):
        low, high = np.sort(random.choice(np.arange(1.0, 8), 2, replace=False))
        span = [(low, high), (None, high), (low, None), None][random.integers(4)]
        missing, negated = random.random(2) < 0.4
        chosen = random.choice([*"abcd"], random.integers(1, 4), replace=False).tolist()
        terms.append(Conditions(all=[Range(column="n", span=span, missing=missing or not span)]))
        terms.append(Conditions(all=[Among(column="c", categories=chosen, negated=negated)]))
    points = random.integers(-3, 4, (len(terms), 1 + 2 * (seed % 2))) * 1.0
    sample = by_column.Sample(cases, np.zeros(300), np.ones(300))
    lines = by_column.lines(terms, points, sample)

    holds = design([line.term for line in lines], cases)
    np.testing.assert_array_equal(
        holds.T @ [line.points for line in lines], design(terms, cases).T @ points
    )
    for name in "nc":
        assert holds[[line.term.names == [name] for line in lines]].sum(axis=0).max() <= 1
    assert len(lines) <= by_column.count(terms, sample)


@pytest.mark.parametrize("classes", [2, 4])
@pytest.mark.parametrize("max_rows", [5, 40])
def test_a_card_goes_column_by_column_with_shares_and_rates(classes, max_rows):
    table = with_gaps(customers(3000, classes=classes))
    model = ScorecardClassifier(max_rows).fit(table.iloc[:, :-1], table["outcome"])
    card, features = model._classifier.model, model._frame(table.iloc[:, :-1])
    assert len(card.rows) <= max_rows
    columns = [tuple(term.names) for term in card.terms]
    assert [len(each) > 1 for each in columns] == sorted(len(each) > 1 for each in columns)
    for name in card.names:
        places = [place for place, each in enumerate(columns) if each == (name,)]
        assert np.all(np.diff(places) == 1)
        own = [card.terms[place] for place in places]
        ends = [end for term in own if isinstance(term, Slope) for end in (term.low, term.high)]
        assert ends == sorted(ends)
        assert (
            design([t for t in own if isinstance(t, Conditions)], features).sum(axis=0).max() <= 1
        )
    rarer = table["outcome"] == model.classes_[card.positive]
    for row in (each for each in card.rows if isinstance(each.term, Conditions)):
        holds = row.term.values(features)
        assert row.share == pytest.approx(holds.mean(), rel=1e-5)
        assert row.rate == (pytest.approx(rarer[holds].mean(), rel=1e-5) if classes == 2 else None)


def test_the_most_important_column_comes_first():
    random = np.random.default_rng(0)
    x = normal(random, 4000, 3)
    model = ScorecardClassifier(interactions=False).fit(
        x, toss(random, 0.4 * x.x0 + x.x1 - 3 * (x.x2 > 0))
    )
    assert model.selected_features_ == ["x2", "x1", "x0"]


@pytest.mark.parametrize(("height", "stays"), [(0.6, False), (4, True)])
def test_a_narrow_spike_stays_only_on_overwhelming_evidence(height, stays):
    found = 0
    for seed in range(5):
        random = np.random.default_rng(seed)
        x = pd.DataFrame({"gain": random.uniform(0, 100, 4000)})
        y = toss(random, x.gain / 50 - 1.5 + height * x.gain.between(40, 43))
        chances = (
            ScorecardClassifier().fit(x, y).predict_proba(pd.DataFrame({"gain": [38, 41.5, 45]}))
        )
        found += chances[1, 1] > chances[[0, 2], 1].max()
    assert found == (5 if stays else 0)


@pytest.mark.parametrize(("code", "rule"), [(-999, "age <= -999"), (98, "age >= 98")])
def test_a_special_code_has_a_line_of_its_own_and_no_slope_reaches_it(code, rule):
    random = np.random.default_rng(0)
    age = random.integers(18, 81, 3000)
    y = toss(random, (age - 50) / 10)
    x = pd.DataFrame({"age": np.where(random.random(3000) < 0.08, code, age)})
    model = ScorecardClassifier().fit(x, y)
    assert rule in model.card_["rule"].tolist()
    assert model.predict_proba(pd.DataFrame({"age": [code]}))[0, 1] == pytest.approx(0.5, abs=0.1)
    slopes = [term for term in model._classifier.model.terms if isinstance(term, Slope)]
    assert slopes
    assert all(15 <= each.low < each.high <= 85 for each in slopes)


@pytest.mark.parametrize(
    ("values", "heaps", "expected"),
    [
        ([-9, -8, -7, *range(30), 96, 98], [], (3, 2)),
        ([-1, *range(1, 40)], [-1], (1, 0)),
        (range(-9, 100), [], (0, 0)),
        ([*range(30), 500], [], (0, 0)),
    ],
)
def test_a_code_is_spelled_like_one_and_stands_apart(values, heaps, expected):
    values = np.array(values, float)
    assert count_codes(values, np.where(np.isin(values, heaps), 500.0, 10.0)) == expected


def test_without_interactions_every_row_is_about_one_column():
    classes, numbers = customers(2000), houses(2000)
    for make, table in ((ScorecardClassifier, classes), (ScorecardRegressor, numbers)):
        rules = [
            make(interactions=each).fit(table.iloc[:, :-1], table.iloc[:, -1]).card_["rule"]
            for each in (True, False)
        ]
        assert [each.str.contains(" and |: ").any() for each in rules] == [True, False]


@pytest.mark.parametrize("rarer", [False, True])
def test_a_scale_gives_its_points_at_its_odds(rarer):
    random = np.random.default_rng(0)
    x = normal(random, 3000, 3)
    y = toss(random, x.x0 - x.x1 - 2) == rarer
    model = ScorecardClassifier(base_score=660, base_odds=15, pdo=40).fit(x, y)
    said = model.explain(x)
    odds = said[f"p_{not rarer}"] / said[f"p_{rarer}"]
    np.testing.assert_allclose(said["score"], 660 + 40 * np.log2(odds / 15))
    np.testing.assert_allclose(
        model.predict_proba(x), ScorecardClassifier().fit(x, y).predict_proba(x), atol=0.05
    )
    assert model.card_.columns.tolist() == ["rule", f"points_{not rarer}", "share", f"rate_{rarer}"]


@pytest.mark.parametrize(
    ("parameters", "classes", "fault"),
    [
        ({"pdo": 20}, 3, "for two classes, and there are 3"),
        ({"pdo": 0}, 2, "pdo must be a number from 1"),
        ({"monotonic_cst": {"fee": 1}}, 3, "for two classes, and there are 3"),
        ({"monotonic_cst": {"plan": 1}}, 2, "'plan' holds categories"),
        ({"monotonic_cst": {"fees": 1}}, 2, "'fees', which is no column"),
        ({"monotonic_cst": {"fee": 2}}, 2, "must be 1, 0 or -1"),
        ({"monotonic_cst": [1]}, 2, "a value for each of the"),
    ],
)
def test_what_cannot_be_promised_is_refused(parameters, classes, fault):
    table = customers(200, classes=classes)
    with pytest.raises(InputError, match=fault):
        ScorecardClassifier(**parameters).fit(table.iloc[:, :-1], table["outcome"])
