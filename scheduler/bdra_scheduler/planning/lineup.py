"""The methods that a comparison tries, and what they are called in plain words."""

import math
import re

import numpy as np

from bdra.amounts import in_full
from bdra.arrays import Floats
from bdra.data.dataset import Shape
from bdra.data.rules import ColumnRules
from bdra.methods import registry
from bdra.methods.method import Method, Params
from bdra.methods.pipeline import Pipeline
from bdra_scheduler.planning import methods
from bdra_scheduler.planning.plan import Candidate, GridPoint, Plan

_ALONE = "majority", "logistic", "forest", "boosting", "scorecard"
_ALONE_FOR_A_NUMBER = "mean", "linear", "forest", "boosting", "scorecard"
_BEHIND_SELECTORS = {
    "univariate": ["logistic"],
    "lasso": ["logistic", "scorecard"],
    "importance": ["forest"],
}
_BEHIND_SELECTORS_FOR_A_NUMBER = {
    "univariate": ["linear"],
    "lasso": ["linear"],
    "forward": ["boosting"],
}
_QUICK = "logistic", "linear"
_SIZES = 6
_PRICES = 6
_MOST_SUMS = 2000
_MOST_COLUMNS = 100
_FOREST_ROWS = 20_000
"""The most that a tree draws, since a forest's size grows with them."""
_NETWORK_ROWS = 3000
"""From so many, the minibatch network is tried."""
_BOOSTING: list[Params] = [{"leaves": 6, "ridge": 10.0}, {}, {"leaves": 127}, {"leaves": 511}]
_ROWS_PER_LEAF = 300


def of(
    adrs: Params, shape: Shape, rules: ColumnRules, most: int | None
) -> tuple[list[Candidate], list[Candidate]]:
    """Return the methods on all columns and those on fewer. All can keep to the rules."""

    def allowed(candidates: list[Candidate]) -> list[Candidate]:
        return [each for each in candidates if each.pipeline.can_follow(rules)]

    whole = allowed(_on_all_columns(adrs, shape))
    cut = allowed(_on_fewer_columns(adrs, shape, rules, most))
    if rules.prices:
        cut = [each for each in cut if each.kinds[1] in _QUICK]
        cut += allowed(_for_prices(shape, rules, most))
    return whole, cut


def prices_between(rules: ColumnRules, low: float, high: float, count: int) -> list[float]:
    """Return up to so many sums of prices that are above ``low`` and below ``high``."""
    sums = np.array([rules.price_of(rules.required)])
    for name, price in rules.prices.items():
        if name not in rules.required:
            sums = _spread(np.union1d(sums, sums + price), _MOST_SUMS)
    sums = np.unique([float(f"{each:.12g}") for each in sums])
    return [*map(as_written, _spread(sums[(low < sums) & (sums < high)], count))]


def as_written(price: float) -> float:
    """Return a whole price as an integer, for a method's name."""
    return int(price) if price == int(price) else float(price)


def _spread(rising: Floats, count: int) -> Floats:
    """Return up to so many of these, in about equal ratios, with the first and the last."""
    if len(rising) <= count:
        return rising
    above = rising - rising[0]
    aims = np.r_[0, np.geomspace(above[1], above[-1], count - 1)] * (1 + 1e-9)
    return rising.take(np.unique(above.searchsorted(aims, "right") - 1))


def _for_prices(shape: Shape, rules: ColumnRules, most: int | None) -> list[Candidate]:
    grids: list[Params] = [{"price": prices_between(rules, -1, math.inf, _PRICES)}]
    n_free = shape.own_columns - len(rules.prices)
    if most:
        grids.append(grids[0] | {"columns": [most]})
    elif n_free:  # Many columns may help of which none is sure to.
        grids.append({"price": grids[0]["price"][:1], "columns": [n_free + len(rules.required)]})
    models = "linear" if shape.is_of_a_number else "logistic", "scorecard", "boosting"
    preprocessors = [{"kind": "cheapest", "grid": grid} for grid in grids]
    return methods.of(preprocessors, [{"kind": kind} for kind in models])


def _on_all_columns(adrs: Params, shape: Shape) -> list[Candidate]:
    rows = shape.rows
    if shape.is_of_a_number:
        return methods.of([{"kind": "none"}], [_model(kind, rows) for kind in _ALONE_FOR_A_NUMBER])
    kinds = [*_ALONE, "minibatch"] if rows >= _NETWORK_ROWS else _ALONE
    alone = [_model(kind, rows) | {"preprocessors": ["none"]} for kind in kinds]
    return methods.of(
        [{"kind": "adrs", "params": adrs}, {"kind": "pca"}, {"kind": "none"}],
        [{"kind": "ann"}, {"kind": "adrs", "params": adrs, "preprocessors": ["none"]}, *alone],
    )


def _on_fewer_columns(
    adrs: Params, shape: Shape, rules: ColumnRules, most: int | None
) -> list[Candidate]:
    """Try a few numbers of columns, up to a bound that the user gave, which is among them."""
    n_columns = shape.own_columns
    top = min(most or n_columns * 3 // 4, n_columns - 1, most or _MOST_COLUMNS)
    cut = []
    behind_selectors = _BEHIND_SELECTORS_FOR_A_NUMBER
    if not shape.is_of_a_number:
        behind_selectors = _BEHIND_SELECTORS
        models = [{"kind": "logistic"}, {"kind": "forest"}]
        cut += methods.of([{"kind": "adrs", "params": adrs}], models)
    if rules.monotone:
        behind_selectors = {"lasso": ["scorecard"], _for_trees(shape): ["boosting"]}
    if top < max(len(rules.required), 1):
        return cut
    steps = np.geomspace(min(max(top / 16, 1), 2), top, _SIZES).round().astype(int).tolist()
    sizes = sorted(set(range(1, top + 1) if top <= _SIZES else steps))
    sizes = sorted({max(size, len(rules.required)) for size in sizes})
    for selector, kinds in behind_selectors.items():
        cut += methods.of(
            [{"kind": selector, "grid": {"columns": sizes}}],
            [{"kind": kind} for kind in kinds],
        )
    return cut


def _model(kind: str, rows: int) -> Params:
    if kind == "forest" and rows > _FOREST_ROWS:
        return {"kind": kind, "grid": {"sample": [_FOREST_ROWS]}}
    return {"kind": kind}


def _boosting(params: Params) -> Candidate:
    grid = {name: [value] for name, value in params.items()}
    return methods.of([{"kind": "none"}], [{"kind": "boosting", "grid": grid}])[0]


def boosting_beside(best: Candidate, shape: Shape) -> list[Candidate]:
    """Return boosting with the next smaller trees, and the next larger if there are the rows."""
    place = _BOOSTING.index(best.model.point)
    smaller = _BOOSTING[:place][-1:]
    larger = _BOOSTING[place + 1 :][:1]
    larger = [each for each in larger if each.get("leaves", 0) * _ROWS_PER_LEAF <= shape.rows]
    return [_boosting(each) for each in larger + smaller]


def behind(kind: str, params: Params, candidate: Candidate) -> Candidate:
    """Return a candidate's model behind another preprocessor."""
    learner = candidate.pipeline.learner
    return Candidate(
        preprocessor=GridPoint(entry=kind, point=params),
        model=candidate.model,
        pipelines=[Pipeline(preprocessor=registry.preprocessor(kind, params), learner=learner)],
        configs=[{}],
    )


def selector_for(candidate: Candidate, shape: Shape, *, is_large: bool) -> str:
    """Return the kind of selector that suits its model."""
    if is_large:
        return "backward"
    lines = ("linear",) if shape.is_of_a_number else ("logistic", "scorecard", "ann")
    return "lasso" if candidate.kinds[1] in lines else _for_trees(shape)


def _for_trees(shape: Shape) -> str:
    return "forward" if shape.is_of_a_number else "importance"


def heading(method: Method | type[Method]) -> str:
    """Return a method's title as it stands alone: ``Random forest`` for ``a random forest``."""
    return _standing_alone(method.title)


def _standing_alone(title: str) -> str:
    bare = re.sub("^(an?|the) ", "", title)
    return bare[0].upper() + bare[1:]


def title(candidate: Candidate) -> str:
    return _standing_alone(in_a_sentence(candidate))


def in_a_sentence(candidate: Candidate) -> str:
    preprocessor = candidate.pipeline.preprocessor
    model = candidate.pipeline.learner.title
    if leaves := candidate.model.point.get("leaves"):
        model += f" of {leaves} leaves"
    match preprocessor.kind:
        case "none":
            return model
        case "adrs":
            return f"{model} on ADRS's columns"
        case "backward":
            return f"{model} after backward elimination"
        case "only":
            return f"{model} on the best {preprocessor.most_columns} by backward elimination"
        case "cheapest":
            point = candidate.preprocessor.point
            best = f"the best {point['columns']}" if "columns" in point else "the best"
            return f"{model} on {best} for a price of {in_full(point['price'])}"
        case "pca":
            return f"{model} after PCA"
    return f"{model} on the best {preprocessor.most_columns} by {preprocessor.title}"


def in_plain_words(plan: Plan) -> Plan:
    assert plan.choice

    def titled(some: list[Candidate]) -> list[Candidate]:
        return [each.model_copy(update={"title": title(each)}) for each in some]

    choice = plan.choice.model_copy(update={"cut": titled(plan.choice.cut)})
    return plan.model_copy(update={"methods": titled(plan.methods), "choice": choice})
