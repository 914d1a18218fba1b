import pickle
import re

import numpy as np
import pandas as pd
import pytest
from sklearn.utils.estimator_checks import check_estimator

from bdra import InputError, ScorecardRegressor, load_model
from bdra.methods.scorecard import scanning
from tests.tables import houses, sales

NUMBER = r"(-?[\d.]+(?:e[-+]?\d+)?)"
SLOPE = rf"(\w+), per {NUMBER} from {NUMBER} (?:down )?to {NUMBER} \({NUMBER} if missing\)"


def fitted(table, **parameters):
    return ScorecardRegressor(**parameters).fit(table.iloc[:, :-1], table.iloc[:, -1])


def holds(condition, case):
    if found := re.fullmatch(r"(\w+) (in|not in|=|is not) \{?(.*?)\}?", condition):
        return (case[found[1]] in found[3].split(", ")) == (found[2] in ("in", "="))
    return eval(condition, {}, dict(case))


def times(rule, case):
    """How often a printed row counts for a case, by its words alone."""
    conditions, _, slope = rule.rpartition(": ") if ", per " in rule else (rule, "", "")
    if conditions and not all(holds(each, case) for each in conditions.split(" and ")):
        return 0
    if not slope:
        return 1
    name, *figures = re.fullmatch(SLOPE, slope).groups()
    per, start, end, _ = map(float, figures)
    return abs(np.clip(case[name], *sorted([start, end])) - start) / per


def by_hand(card, case):
    (_, result, *_), *rows = card.drop(columns=["share", "mean"]).itertuples(index=False)
    for rule, points, *percent in rows:
        if rule in ("at least", "at most"):
            result = max(result, points) if rule == "at least" else min(result, points)
        elif percent:
            result *= (1 + percent[0] / 100) ** times(rule, case)
        else:
            result += points * times(rule, case)
    return result


@pytest.mark.slow
@pytest.mark.libraries
@pytest.mark.filterwarnings("ignore")
def test_it_passes_scikit_learns_checks():
    results = check_estimator(ScorecardRegressor(), on_fail=None)
    assert len(results) > 40
    assert [each["check_name"] for each in results if each["status"] == "failed"] == []


def test_it_finds_a_planted_rule_in_few_round_rows():
    model, new = fitted(houses(2000)), houses(2000, seed=1)
    card = model.card_
    assert model.selected_features_ == ["area", "district", "built"]
    assert len(card) <= 7
    assert card["rule"].str.contains(r"^built (?:>=|<) 1980: area, per").any()
    assert all(float(f"{each:.3g}") == each for each in card["points"])
    assert np.std(model.predict(new.iloc[:, :-1]) - new["price"]) < 1.05 * 8000


def test_it_multiplies_where_that_is_better():
    new = sales(seed=1)
    scores = {
        form: fitted(sales(), form=form, max_rows=8).score(new.iloc[:, :-1], new["sold"])
        for form in ("auto", "add", "multiply")
    }
    assert scores["auto"] == scores["multiply"] > scores["add"]
    percents = fitted(sales()).card_.set_index("rule")["percent"].dropna().to_dict()
    planted = {"season = high": 150, "season = low": -50, "offer >= 1": 80}
    if "season = mid" in percents:  # Any season may be the one that has no row.
        middle = 1 + percents.pop("season = mid") / 100
        for season in ("season = high", "season = low"):
            percents[season] = (100 + percents.get(season, 0)) / middle - 100
    planted["size, per 2 from 0 to 10 (5 if missing)"] = 69
    assert percents == pytest.approx(planted, rel=0.05)
    with pytest.raises(InputError, match="cannot predict a number below 0"):
        fitted(sales().assign(sold=lambda table: table["sold"] - 50), form="multiply")


@pytest.mark.parametrize(("make", "form"), [(houses, "add"), (sales, "add"), (sales, "multiply")])
def test_the_printed_card_is_the_model(make, form):
    model, new = fitted(make(), form=form), make(200, seed=1).iloc[:, :-1]
    new.iloc[:20, 0] *= 3
    expected = [by_hand(model.card_, case) for _, case in new.iterrows()]
    np.testing.assert_allclose(model.predict(new), expected, rtol=1e-12)
    model.save("card.json")
    np.testing.assert_array_equal(load_model("card.json").predict(new), model.predict(new))


def test_a_slope_follows_a_long_tail_exactly():
    x = pd.DataFrame(np.random.default_rng(0).lognormal(size=(2000, 2))).add_prefix("x")
    model = fitted(x.assign(y=x @ [30, 2] + 5))
    assert model.card_["rule"].str.contains("x").sum() == 2
    np.testing.assert_allclose(model.predict(x), x @ [30, 2] + 5, atol=0.01)


def test_the_reasons_add_up():
    new = houses(30, seed=1).iloc[:, :-1]
    explained = fitted(houses()).explain(new)
    amounts = [re.findall(r": ([-+]?[\d,.]+)(?:;|$)", rule) for rule in explained["rule"]]
    totals = [sum(float(each.replace(",", "")) for each in row) for row in amounts]
    np.testing.assert_allclose(totals, explained["prediction"], atol=5)


@pytest.mark.parametrize("n", [12, 300])
def test_noise_gets_the_base_alone(n):
    rows = []
    for seed in range(20):
        random = np.random.default_rng(seed)
        y = random.lognormal(size=n) if seed % 2 else random.normal(size=n)
        rows.append(len(ScorecardRegressor().fit(random.normal(size=(n, 10)), y).card_))
    assert rows.count(1) >= 18


def test_a_few_cases_get_a_row_only_if_they_agree():
    table = houses(500).assign(kind="usual")
    table.loc[:6, "kind"], table.loc[7:13, "kind"] = "palace", "odd"
    table.loc[:7, "price"] += 300_000
    rules = " ".join(fitted(table[["area", "built", "district", "kind", "price"]]).card_["rule"])
    assert "kind = palace" in rules
    assert "odd" not in rules


def test_a_pickle_has_the_ranges_and_no_training_row():
    table = houses(3000)
    model = fitted(table)
    pickled = pickle.dumps(model)
    assert len(pickled) < 20_000
    rows = table.iloc[:5, :-1]
    pd.testing.assert_frame_equal(pickle.loads(pickled).explain(rows), model.explain(rows))


def test_a_slope_within_a_box_has_the_merit_of_its_regression():
    random = np.random.default_rng(0)
    sums = np.c_[random.normal(size=12), random.random(12) + 1]
    values = np.linspace(0, 1, 12)
    centred = values - np.average(values, weights=sums[:, 1])
    [merit] = scanning.slope_merits_within(sums, np.array([0]), np.array([0, 12]), values, 0.0)
    assert merit == pytest.approx((centred @ sums[:, 0]) ** 2 / (centred**2 @ sums[:, 1]))
