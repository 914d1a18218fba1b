"""The simplest method that predicts about as well as the best, and what to expect of it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from bdra.arrays import Floats
from bdra.data.dataset import Dataset
from bdra.data.resampling import Use, stream
from bdra.evaluation.statistics import bootstrap, intervals
from bdra.evaluation.statistics.intervals import Interval
from bdra.experiment.recipe import Recipe
from bdra.models.classifier import Classifier
from bdra_scheduler.analysis.aggregate import Summary
from bdra_scheduler.analysis.candidates import Candidate, Candidates
from bdra_scheduler.analysis.metrics import ERROR, Metric
from bdra_scheduler.analysis.stored import StoredResults

TOLERANCE, TOLERATED_SHARE = 0.01, 0.25
"""Unless the user says otherwise: a point, or this share of the best one's loss if that is less."""


@dataclass(frozen=True)
class Recommendation:
    chosen: Candidate
    best: Candidate
    """The one with the best mean, whatever columns it needs."""
    guess: Candidate
    is_proven: bool
    """Whether its gain over the guess is above the noise. If not, it is promised no more."""
    classifier: Classifier
    from_sample: bool
    """Whether the classifier was fitted on a sample, and not yet on all rows."""
    error: float
    ci: Interval
    value: float
    value_ci: Interval
    """These four are expected on new rows. The last two are of the report's metric."""
    given_up: float
    given_up_ci: Interval
    """Of the metric, against choosing the best mean."""
    curve: list[Candidate]

    @property
    def recipe(self) -> Recipe:
        return _recipe(self.chosen)

    @property
    def columns(self) -> list[str]:
        return self.classifier.selected_features_


@dataclass(frozen=True)
class _Rule:
    """Among those near the best that may be chosen, the simplest, and of equals the best."""

    candidates: Sequence[Candidate]
    allowed: Sequence[int]
    metric: Metric
    tolerance: float | None

    def __call__(self, losses: Floats) -> int:
        least = losses[self.allowed].min()
        shortfall = least if self.metric.lower_is_better else 1 + least
        usual = min(TOLERANCE, TOLERATED_SHARE * shortfall)
        reach = least + (usual if self.tolerance is None else self.tolerance) + 1e-12
        near = (place for place in self.allowed if losses[place] <= reach)
        return min(near, key=lambda place: (self.candidates[place].complexity, losses[place]))


def recommend(
    stored: StoredResults, summary: Summary, tolerance: float | None
) -> Recommendation | None:
    """None until the comparison has its baseline, and one method more."""
    assert stored.plan.choice
    field, metric, most = (
        Candidates.of(stored, summary),
        summary.metric,
        stored.plan.choice.most_columns,
    )
    guesses = [place for place, each in enumerate(field.all) if each.method.kinds[1] == "majority"]
    if not guesses or len(field.all) < 2:
        return None
    losses = np.array([each.result.value for each in field.all]) * (
        1 if metric.lower_is_better else -1
    )
    allowed = [place for place, each in enumerate(field.all) if each.columns <= (most or np.inf)]
    data = all_rows(stored.data, timed=bool(stored.about.time))
    while True:
        rule = _Rule(field.all, allowed, metric, tolerance)
        errors, values, bests, guessed = _resampled(field, rule, guesses[0], stored.plan.seed)
        if allowed != guesses and (guessed - values).mean() <= 0:
            allowed = guesses  # Choosing gains nothing over a guess.
            continue
        place = rule(losses)
        fitted = _recipe(field.all[place]).fit(data, stored.plan.seed)
        if len(fitted.inputs) <= (most or np.inf):
            break
        allowed.remove(place)  # It kept more than it usually does.
    about, guess, gains = stored.about, field.all[guesses[0]], guessed - values
    is_proven = bool(place != guesses[0] and gains.mean() > gains.std())
    error, ci = _estimate(errors)
    value, value_ci = _estimate(values if metric.lower_is_better else -values)
    if not is_proven:
        error, value = guess.result.error, guess.result.value
        value_ci = _widest(value_ci, (value, value))
    ci = _widest(ci, intervals.wilson(error, len(np.unique(field.units)) * about.effective_share))
    value, value_ci = (error, ci) if metric is ERROR else (value, value_ci)
    target = stored.plan.choice.target
    classifier = Classifier.of_columns(
        fitted, data.classes, target, [*about.features, target], costs=data.costs
    )
    return Recommendation(
        field.all[place],
        field.all[losses.argmin()],
        guess,
        is_proven,
        classifier,
        about.rows < stored.plan.choice.rows,
        error,
        ci,
        value,
        value_ci,
        *_estimate(values - bests),
        field.all,
    )


def all_rows(data: Dataset, *, timed: bool) -> Dataset:
    """What the model is fitted on: a test file stays apart, but the latest rows do not."""
    return data if timed else data.without_fixed_test()


def _resampled(field: Candidates, rule: _Rule, guess: int, seed: int) -> Floats:
    """On the rows left out: the choice's error and loss, the best mean's loss, and a guess's."""
    found = []
    for draws in bootstrap.resamples(field.units, stream(seed, 0, Use.BOOTSTRAP)):
        left_out = (draws == 0).astype(float)
        if not all(field.can_score(rule.metric, each) for each in (draws, left_out)):
            continue
        inside = field.losses(rule.metric, draws)
        place, outside = rule(inside), field.losses(rule.metric, left_out)
        found.append(
            [field.losses(ERROR, left_out)[place], *outside[[place, int(inside.argmin()), guess]]]
        )
    everything = np.ones(len(field.units))  # A single group cannot be resampled.
    plain = [
        field.losses(ERROR, everything)[guess],
        *field.losses(rule.metric, everything)[[guess] * 3],
    ]
    return np.array(found or [plain]).T


def _estimate(values: Floats) -> tuple[float, Interval]:
    low, high = np.quantile(values, [intervals.LEVEL / 2, 1 - intervals.LEVEL / 2]).tolist()
    return float(values.mean()), (low, high)


def _widest(one: Interval, other: Interval) -> Interval:
    """No error on any row must not give an interval of no width."""
    return min(one[0], other[0]), max(one[1], other[1])


def _recipe(candidate: Candidate) -> Recipe:
    before, model = candidate.method.preprocessor, candidate.method.model
    return Recipe(
        name=f"{before.name}+{model.name}", preprocessor=before.steps[0], model=model.steps[0]
    )
