"""The models that a user may take in place of the recommended one: on fewer columns, or on more."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from bdra.evaluation.predictions import Metric
from bdra.evaluation.statistics import Interval
from bdra.methods.pipeline import Pipeline
from bdra.models import making
from bdra.models.making import AnyTrained
from bdra_scheduler.analysis.aggregate import MethodResult
from bdra_scheduler.analysis.recommendation import Recommendation, all_rows
from bdra_scheduler.analysis.stored import StoredResults

_MOST_ON_EACH_SIDE = 5


@dataclass(frozen=True)
class Alternative:
    """A point on the curve of the metric against the number of columns, or against their price."""

    result: MethodResult
    metric: Metric
    columns: list[str]
    value: float
    value_ci: Interval
    """What to expect of the report's metric on new rows."""
    is_recommended: bool = False
    is_on_the_curve: bool = True
    """False for one that is listed only as the best card, or the best on all columns."""

    @property
    def loss(self) -> float:
        return self.metric.sign * self.value

    @property
    def price(self) -> float:
        return self.result.data.rules.price_of(self.columns)

    @property
    def size(self) -> tuple[float, int]:
        return self.price, len(self.columns)

    @property
    def learner(self) -> str:
        return self.result.candidate.kinds[1]

    @property
    def has_all_columns(self) -> bool:
        return len(self.columns) == len(self.result.data.features)


def of(choice: Recommendation, metric: Metric) -> list[Alternative]:
    """Return the recommended model and the others worth having, the smallest first.

    Those are the models that beat every smaller one, the best card, and the best on all columns.
    """
    if not (choice.is_proven and choice.columns):
        return []
    chosen = Alternative(
        choice.chosen, metric, [*choice.ranked], choice.value, choice.value_ci, is_recommended=True
    )

    def loss(each: Alternative) -> float:
        """Go by the plain means, as the recommendation did."""
        return metric.sign * each.result.value

    others = [
        _alternative(each, choice, metric)
        for each in choice.curve
        if each is not choice.chosen and round(each.columns) and each.value_ci
    ]
    finalists = {each.name for each in choice.finalists}
    # A method that left the race had fewer tests, so a mean above the finalists' is luck.
    others = [each for each in others if loss(each) >= metric.sign * choice.best.value]
    useful = [each for each in others if each.loss < metric.sign * choice.guess_value]
    smaller = [each for each in useful if each.size < chosen.size and loss(each) > loss(chosen)]
    larger = [each for each in useful if each.size > chosen.size and loss(each) < loss(chosen)]
    found = [*_improving(smaller, metric), chosen, *_improving(larger, metric)]
    for wanted in (
        [each for each in (chosen, *useful) if each.learner == "scorecard"],
        [each for each in (chosen, *others) if each.has_all_columns],
    ):
        if wanted and chosen not in wanted:
            best = min(wanted, key=lambda each: (each.result.name not in finalists, loss(each)))
            if best not in found:
                found.append(replace(best, is_on_the_curve=False))
    return sorted(found, key=lambda each: (each.size, loss(each)))


def on_all_columns(alternatives: Sequence[Alternative]) -> Alternative | None:
    whole = [each for each in alternatives if each.has_all_columns]
    return min(whole, key=lambda each: (not each.is_recommended, each.loss), default=None)


def fitted(
    stored: StoredResults, choice: Recommendation, metric: Metric, taken: Alternative
) -> AnyTrained:
    """Return an alternative's model with its promise. It learns from just the columns named."""
    if taken.is_recommended:
        return choice.promised(metric)
    plan = stored.plan
    assert plan.choice
    result = taken.result
    pipeline = result.candidate.pipeline
    if pipeline.preprocessor.kind != "pca":
        pipeline = Pipeline.of(pipeline.learner)
    data = all_rows(stored.data, timed=bool(stored.about.time))
    data = data.without([name for name in data.features if name not in taken.columns])
    error, ci = _shifted(result.error, result.ci, max(choice.error - choice.chosen.error, 0))
    return replace(
        choice,
        chosen=result,
        trained=making.fit(pipeline, data, plan.choice.target, seed=plan.seed),
        error=error,
        ci=ci,
        value=taken.value,
        value_ci=taken.value_ci,
        tested=stored.predictions(result.candidate),
    ).promised(metric)


def _alternative(result: MethodResult, choice: Recommendation, metric: Metric) -> Alternative:
    """Its mean was picked from many too, so it is taken to be as lucky as the two that are known.

    Those are the recommended method's, and the best mean, which holds for the larger models.
    """
    assert result.value_ci
    luck = metric.sign * (choice.value - choice.chosen.value)
    if result is choice.best or result.columns > choice.chosen.columns:
        luck = metric.sign * (choice.value - choice.best.value) - choice.given_up
    if result is not choice.best:
        luck = max(luck, 0)
    value, ci = _shifted(result.value, result.value_ci, metric.sign * luck)
    value, low, high = np.clip([value, *ci], *metric.bounds).tolist()
    return Alternative(result, metric, _columns(result), value, (low, high))


def _shifted(value: float, ci: Interval, by: float) -> tuple[float, Interval]:
    return value + by, (ci[0] + by, ci[1] + by)


def _columns(result: MethodResult) -> list[str]:
    """Return the columns that it kept in most splits, as many as it usually kept."""
    if result.kept is None or result.candidate.kinds[0] == "pca":
        return result.data.features
    kept = result.kept
    names = sorted(kept, key=lambda name: -kept[name])
    if result.data.rules.prices:  # A dear column of a few splits would not be the same price.
        return [name for name in names if kept[name] >= 0.5] or names[:1]
    return names[: round(result.columns)]


def _improving(alternatives: Iterable[Alternative], metric: Metric) -> list[Alternative]:
    """Return a few of those that are better than all smaller ones, by a digit that is shown."""
    found: list[Alternative] = []
    for each in sorted(alternatives, key=lambda each: (each.size, each.loss)):
        if found and metric.number(each.value) == metric.number(found[-1].value):
            continue
        if not found or each.loss < found[-1].loss:
            found.append(each)
    places = np.linspace(0, len(found) - 1, min(len(found), _MOST_ON_EACH_SIDE))
    return [found[round(place)] for place in places]
