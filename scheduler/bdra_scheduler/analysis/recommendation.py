"""The simplest method that predicts about as well as the best, and what to expect of it."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from bdra.arrays import Floats, Ints
from bdra.data.dataset import Dataset
from bdra.data.resampling import in_sample
from bdra.data.target import Classes
from bdra.evaluation import constraints, effects, promising
from bdra.evaluation.constraints import GivenUp
from bdra.evaluation.effects import Effect
from bdra.evaluation.evidence import ColumnEvidence, weights_of_evidence
from bdra.evaluation.metrics import AVERAGE_PRECISION, ERROR, R2, captured
from bdra.evaluation.predictions import Metric, Predictions
from bdra.evaluation.statistics import LEVEL, Interval, widest, wilson
from bdra.evaluation.validation.figures import Figure
from bdra.models import making
from bdra.models.making import AnyTrained
from bdra_scheduler.analysis.aggregate import MethodResult, Summary
from bdra_scheduler.analysis.standings import TOLERANCE, Rule, Scorer, Standings, is_a_scout, known
from bdra_scheduler.analysis.stored import StoredResults

TOP_SHARES = 0.01, 0.1
_SAMPLE_ROWS = 2000
_FEWEST_TOP_ROWS = 3
"""Of a split. A smaller top is not worth telling of."""


@dataclass(frozen=True)
class Recommendation:
    chosen: MethodResult
    best: MethodResult
    """The one with the best mean, whatever columns it needs."""
    is_proven: bool
    """Whether its gain over the guess is above the noise. If not, it is promised no more."""
    only_ranks: bool
    """Whether it was chosen by AUC, since the metric told no method from a guess."""
    trained: AnyTrained
    error: float
    ci: Interval
    value: float
    value_ci: Interval
    """These four are expected on new rows. The last two are of the report's metric."""
    explained: float | None
    """Of a number: the R² to expect."""
    guess_value: float
    """Of a guess, on the same rows."""
    given_up: float
    given_up_ci: Interval
    """Of the metric, against choosing the best mean."""
    captured: dict[float, float]
    """Where the order of the rows matters: by top share of the scores, the share of the cases."""
    finalists: list[MethodResult]
    curve: list[MethodResult]
    """All methods, those that left a race among them."""
    tested: Predictions
    """What the chosen method said of the held-out rows, over all splits."""
    sample: Dataset
    """Some of the table's rows."""
    constraints: list[GivenUp]
    """What keeping to the directions costs it."""
    evidence: list[ColumnEvidence]
    """Of two classes: each column's."""

    @property
    def columns(self) -> list[str]:
        return self.trained.selected_features_

    @cached_property
    def ranked(self) -> dict[str, float]:
        """Its columns, each with its share of all that moves the predictions, the largest first."""
        return self.trained.weights(self.sample.features)

    @cached_property
    def effects(self) -> list[Effect]:
        """Of a number or two classes: how the prediction follows each column."""
        return [] if self.trained.classes[2:] else effects.of(self.trained, self.sample)

    @property
    def price(self) -> float:
        return self.chosen.data.rules.price_of(self.columns)

    def promised(self, metric: Metric) -> AnyTrained:
        """Return the model, with what to expect of the report's metric, or else of its error."""
        name, figure = metric.name, Figure(self.value, self.value_ci)
        if name not in promising.PROMISED or (name == "cost" and not self.chosen.data.costs):
            name, figure = self.chosen.data.error_metric.name, Figure(self.error, self.ci)
        outputs = None
        if self.chosen.candidate.pipeline.learner.memorises:
            outputs = self.tested.predicted
            if isinstance(self.tested.target, Classes):
                outputs = self.tested.scores[:, self.tested.target.positive].astype(float)
        features = self.sample.features
        weights = self.sample.target.weights
        if weights is not None and not self.chosen.data.weight:  # A common class was thinned.
            features = features.take(_in_proportion(weights))
            outputs = None if outputs is None else outputs[_in_proportion(self.tested.weights)]
        return promising.promised(self.trained, name, figure, features, outputs)


def _in_proportion(weights: Floats) -> Ints:
    """Draw as many rows as there are, each as often as its weight says."""
    middles = (np.arange(len(weights)) + 0.5) * weights.mean()
    return np.asarray(weights.cumsum().searchsorted(middles))


class _Evidence(NamedTuple):
    """Each function gives a loss for every resample, on rows that had no part in its choice."""

    chosen: Callable[[Metric], Floats]
    best: Callable[[Metric], Floats]
    guess: Callable[[Metric], Floats]
    scorer: Scorer


class _Picked(NamedTuple):
    rule: Rule
    place: int
    trained: AnyTrained
    evidence: _Evidence
    is_proven: bool


def recommend(
    stored: StoredResults, summary: Summary, tolerance: float | None
) -> Recommendation | None:
    """Returns None until the comparison has its baseline and one method more, on its last rung."""
    plan = stored.plan
    assert plan.choice
    about = stored.about
    metric = summary.metric
    curve = [
        each
        for each in summary.methods + summary.cut
        if each.splits == plan.splits(about, each.candidate) and not each.failed
    ]
    curve = [_as_a_constant(stored, each, metric) for each in curve]
    entrants = {each.name for each in plan.entrants}
    results = [each for each in curve if each.name in entrants and not is_a_scout(plan, each)]
    is_racing = plan.race and not plan.race.is_on_last_rung
    if is_racing or len(results) < 2 or not any(each.is_guess for each in results):
        return None

    standings = Standings(stored, results, metric)
    best = int(standings.losses(metric).argmin())
    picked = _pick(stored, standings, standings.rule(tolerance), best)
    # A wide tolerance may give up a gain that the metric does show.
    is_weak = not (picked.is_proven or picked.rule.metric.ranks) and (tolerance or 0) <= TOLERANCE
    if is_weak and standings.ranks_clearly(picked.rule):
        picked = _pick(stored, standings, standings.by_order(picked.rule), best)
    rule, place, trained, evidence, is_proven = picked
    error, ci = _expected(stored, standings, evidence, about.error_metric, place, is_proven)
    value, value_ci = _expected(stored, standings, evidence, metric, place, is_proven)
    explained = None
    if not about.classes:
        explained, _ = _expected(stored, standings, evidence, R2, place, is_proven)
    given_up, given_up_ci = _estimate(evidence.chosen(metric) - evidence.best(metric), 0.0)
    shares = _top_shares(stored, rule) if is_proven else []
    return Recommendation(
        chosen=results[place],
        best=results[best],
        is_proven=is_proven,
        only_ranks=rule.metric is not metric,
        trained=trained,
        error=error,
        ci=ci,
        value=value,
        value_ci=value_ci,
        explained=explained,
        guess_value=metric.sign * evidence.scorer.loss(metric, standings.guess),
        given_up=given_up,
        given_up_ci=given_up_ci,
        captured={each: _estimate(-evidence.chosen(captured(each)), each)[0] for each in shares},
        finalists=results,
        curve=curve,
        tested=evidence.scorer.predictions(place),
        sample=stored.data.take(
            np.flatnonzero(in_sample(0, about.rows, _SAMPLE_ROWS / about.rows))
        ),
        constraints=constraints.given_up(results[place].candidate.pipeline, stored.data, plan.seed),
        evidence=weights_of_evidence(stored.data.without_fixed_test(), trained.selected_features_),
    )


def _pick(stored: StoredResults, standings: Standings, rule: Rule, best: int) -> _Picked:
    asked = stored.plan.choice
    assert asked
    while True:
        place = standings.choose(rule)
        trained = _fitted(stored, standings.results[place], asked.target)
        if len(trained.inputs) <= (asked.most_columns or math.inf):
            break
        rule = rule.without([place])  # It kept more than it usually does.
    if asked.reserves:
        evidence = _on_reserved_rows(stored, standings, place, best)
    else:
        evidence = _by_bootstrap(standings, rule)
    is_proven = place != standings.guess and _is_proven(standings, rule, evidence)
    return _Picked(rule, place, trained, evidence, is_proven)


def _expected(
    stored: StoredResults,
    standings: Standings,
    evidence: _Evidence,
    metric: Metric,
    place: int,
    is_proven: bool,
) -> tuple[float, Interval]:
    """Return what to promise of the choice on new rows. If it is unproven, that is the guess's."""
    about = stored.about
    guessed = metric.sign * evidence.scorer.loss(metric, standings.guess)
    value, ci = _estimate(metric.sign * evidence.chosen(metric), guessed, metric.average)
    if not is_proven:
        value = max(value, guessed) if about.top and metric is ERROR else guessed
        ci = widest(ci, (value, value))
    n_groups = evidence.scorer.n_groups
    if metric is ERROR:  # No error on any row must not give an interval of no width.
        ci = widest(ci, wilson(value, n_groups * about.effective_share))
    elif metric is AVERAGE_PRECISION or (metric.is_share and ci[0] == ci[1] != guessed):
        ci = widest(ci, wilson(value, n_groups * min(about.classes.values()) / about.rows))
    if about.cuts:  # Periods differ by more than their rows do.
        result = standings.results[place]
        over_periods = result.value_ci if metric is standings.metric else result.ci
        if metric in (standings.metric, about.error_metric):
            ci = widest(ci, over_periods or ci)
    return value, ci


def _as_a_constant(stored: StoredResults, result: MethodResult, metric: Metric) -> MethodResult:
    """Restate the guess as `Scorer` has it, where its random splits made it seem worse."""
    assert stored.plan.choice
    is_fair = stored.about.has_own_splits or stored.plan.choice.reserves or not stored.about.classes
    if is_fair or not result.is_guess:
        return result
    scorer = Scorer(stored, [result], resamples=0)
    error = scorer.loss(ERROR, 0)
    if result.error - error < 0.005:
        return result
    ci = wilson(error, scorer.n_groups)
    value = metric.sign * scorer.loss(metric, 0)
    value_ci = ci if metric is ERROR else None
    return replace(result, error=error, ci=ci, value=value, value_ci=value_ci)


def all_rows(data: Dataset, *, timed: bool) -> Dataset:
    """Return what the model is fitted on: a test file stays apart, but the latest rows do not."""
    return data if timed else data.without_fixed_test()


def _fitted(stored: StoredResults, result: MethodResult, target: str) -> AnyTrained:
    def fit() -> AnyTrained:
        data = all_rows(stored.data, timed=bool(stored.about.time))
        return making.fit(result.candidate.pipeline, data, target, seed=stored.plan.seed)

    [series] = stored.plan.series(stored.about, result.candidate)
    return stored.trained(series, f"{target!r} on all rows, by time {stored.about.time!r}", fit)


def _by_bootstrap(standings: Standings, rule: Rule) -> _Evidence:
    """Make the choice again on each resample, and score it on the rows that were left out."""
    everyone = range(len(standings.results))
    choices = standings.replayed(rule)
    leaders = standings.replayed(
        replace(rule, allowed=list(everyone), metric=standings.metric, tolerance=0.0)
    )
    return _Evidence(
        lambda metric: standings.left_out(metric, choices),
        lambda metric: standings.left_out(metric, leaders),
        lambda metric: standings.scorer.outside(metric, standings.guess),
        standings.scorer,
    )


def _on_reserved_rows(
    stored: StoredResults, standings: Standings, chosen: int, best: int
) -> _Evidence:
    scorer = Scorer(stored, standings.results, reserved=True)

    def losses_of(place: int) -> Callable[[Metric], Floats]:
        def losses(metric: Metric) -> Floats:
            resampled = scorer.inside(metric, place)
            return np.asarray(resampled - np.nanmean(resampled) + scorer.loss(metric, place))

        return losses

    return _Evidence(losses_of(chosen), losses_of(best), losses_of(standings.guess), scorer)


def _is_proven(standings: Standings, rule: Rule, evidence: _Evidence) -> bool:
    if rule.metric.ranks:
        return standings.ranks_clearly(rule)
    gains = known(evidence.guess(rule.metric) - evidence.chosen(rule.metric))
    return len(gains) > 0 and bool(gains.mean() > gains.std())


def _top_shares(stored: StoredResults, rule: Rule) -> list[float]:
    target = stored.data.target
    if not isinstance(target, Classes) or len(target.names) != 2:
        return []
    if not (rule.metric.ranks or target.rare.any() or target.top):
        return []
    shares = [target.top] if target.top else TOP_SHARES
    return [each for each in shares if each * stored.about.test_rows >= _FEWEST_TOP_ROWS]


def _estimate(
    values: Floats, otherwise: float, average: Callable[[Floats], float] = np.mean
) -> tuple[float, Interval]:
    """A single group cannot be resampled, and so has no values."""
    values = known(values)
    if not len(values):
        return otherwise, (otherwise, otherwise)
    low, high = np.quantile(values, [LEVEL / 2, 1 - LEVEL / 2]).tolist()
    return float(average(values)), (low, high)
