"""The methods that a comparison tries, and what they are called in plain words."""

import re

import numpy as np

from bdra.methods.method import Method, Params
from bdra_scheduler.planning import methods
from bdra_scheduler.planning.plan import Candidate, Plan

_ALONE = "majority", "logistic", "forest", "boosting", "scorecard"
_BEHIND_SELECTORS = {
    "univariate": ["logistic"],
    "lasso": ["logistic", "scorecard"],
    "importance": ["forest"],
}
_SIZES = 6
_MOST_COLUMNS = 100


def on_all_columns(adrs: Params) -> list[Candidate]:
    alone = [{"kind": kind, "preprocessors": ["none"]} for kind in _ALONE]
    return methods.of(
        [{"kind": "adrs", "params": adrs}, {"kind": "pca"}, {"kind": "none"}],
        [{"kind": "ann"}, {"kind": "adrs", "params": adrs, "preprocessors": ["none"]}, *alone],
    )


def on_fewer_columns(adrs: Params, n_columns: int, most: int | None) -> list[Candidate]:
    """Try a few numbers of columns, up to a bound that the user gave, which is among them."""
    top = min(most or n_columns * 3 // 4, n_columns - 1, most or _MOST_COLUMNS)
    cut = methods.of([{"kind": "adrs", "params": adrs}], [{"kind": "logistic"}, {"kind": "forest"}])
    if top < 1:
        return cut
    steps = np.geomspace(min(max(top / 16, 1), 2), top, _SIZES).round().astype(int).tolist()
    sizes = sorted(set(range(1, top + 1) if top <= _SIZES else steps))
    for selector, models in _BEHIND_SELECTORS.items():
        cut += methods.of(
            [{"kind": selector, "grid": {"columns": sizes}}], [{"kind": kind} for kind in models]
        )
    return cut


def heading(method: Method | type[Method]) -> str:
    """Return a method's title as it stands alone: ``Random forest`` for ``a random forest``."""
    bare = re.sub("^(an?|the) ", "", method.title)
    return bare[0].upper() + bare[1:]


def title(candidate: Candidate) -> str:
    preprocessor = candidate.pipeline.preprocessor
    model = heading(candidate.pipeline.learner)
    match preprocessor.kind:
        case "none":
            return model
        case "adrs":
            return f"{model} on ADRS's columns"
        case "pca":
            return f"{model} after PCA"
    return f"{model} on the best {preprocessor.most_columns} by {preprocessor.title}"


def in_plain_words(plan: Plan) -> Plan:
    assert plan.choice

    def titled(some: list[Candidate]) -> list[Candidate]:
        return [each.model_copy(update={"title": title(each)}) for each in some]

    choice = plan.choice.model_copy(update={"cut": titled(plan.choice.cut)})
    return plan.model_copy(update={"methods": titled(plan.methods), "choice": choice})
