"""The methods that a comparison tries, and what they are called in plain words."""

import numpy as np

from bdra.experiment.kind import Params
from bdra_scheduler.planning import methods
from bdra_scheduler.planning.plan import Method, Plan

MODELS = {
    "majority": "Commonest class",
    "scorecard": "Scorecard",
    "adrs": "ADRS table",
    "logistic": "Logistic regression",
    "forest": "Random forest",
    "boosting": "Boosted trees",
    "ann": "Neural network",
}
"""From the easiest to read."""
RIVALS = "logistic", "forest", "boosting", "scorecard"
"""These may be left out for their time. The others are always compared."""
_BEFORE = {"none": "", "adrs": " on ADRS's columns", "pca": " after PCA"}
_SELECTORS = {"univariate": "a test", "lasso": "the lasso", "importance": "a forest"}
_BEHIND = {
    "univariate": ["logistic"],
    "lasso": ["logistic", "scorecard"],
    "importance": ["forest"],
}
_SIZES = 6
_MOST_COLUMNS = 100


def on_all_columns(adrs: Params) -> list[Method]:
    alone = [{"kind": kind, "preprocessors": ["none"]} for kind in ("majority", *RIVALS)]
    return methods.of(
        [{"kind": "adrs", "params": adrs}, {"kind": "pca"}, {"kind": "none"}],
        [{"kind": "ann"}, {"kind": "adrs", "params": adrs, "preprocessors": ["none"]}, *alone],
    )


def on_fewer_columns(adrs: Params, n_columns: int, most: int | None) -> list[Method]:
    """At a few numbers of columns, up to a bound that the user gave, which is among them."""
    top = min(most or n_columns * 3 // 4, n_columns - 1, most or _MOST_COLUMNS)
    cut = methods.of([{"kind": "adrs", "params": adrs}], [{"kind": "logistic"}, {"kind": "forest"}])
    if top < 1:
        return cut
    steps = np.geomspace(min(max(top / 16, 1), 2), top, _SIZES).round().astype(int).tolist()
    sizes = sorted({*(range(1, top + 1) if top <= _SIZES else steps)})
    for selector, models in _BEHIND.items():
        cut += methods.of(
            [{"kind": selector, "grid": {"columns": sizes}}], [{"kind": kind} for kind in models]
        )
    return cut


def family(method: Method) -> str:
    """Without its number of columns."""
    before, model = method.kinds
    return MODELS[model] + (
        f", columns by {_SELECTORS[before]}" if before in _SELECTORS else _BEFORE[before]
    )


def title(method: Method) -> str:
    before, model = method.kinds
    if before not in _SELECTORS:
        return family(method)
    return (
        f"{MODELS[model]} on the best {method.preprocessor.point['columns']} by "
        f"{_SELECTORS[before]}"
    )


def in_plain_words(plan: Plan) -> Plan:
    assert plan.choice

    def titled(some: list[Method]) -> list[Method]:
        return [method.model_copy(update={"title": title(method)}) for method in some]

    choice = plan.choice.model_copy(update={"cut": titled(plan.choice.cut)})
    return plan.model_copy(update={"methods": titled(plan.methods), "choice": choice})
