"""How a comparison's methods stand against each other, and which of them a rule would choose."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from bdra.arrays import Floats, Ints
from bdra.data.resampling import Use, in_sample, stream
from bdra.data.target import Numbers
from bdra.evaluation.metrics import AUC, R2
from bdra.evaluation.predictions import Metric, Predictions
from bdra.evaluation.statistics import RESAMPLES, bootstrap
from bdra.methods.registry import MODELS
from bdra_scheduler.analysis.aggregate import MethodResult
from bdra_scheduler.analysis.stored import StoredResults
from bdra_scheduler.planning.plan import Plan

TOLERANCE = 0.01
TOLERATED_SHARE = 0.25
"""Unless the user says otherwise: a point, or this share of the best one's loss if that is less."""
TOLERATED_GROWTH = 0.02
"""For a number: this share of the best one's error, but at most `TOLERATED_SHARE` of its gain."""
TOLERATED_GAIN = 0.04
"""A ranking metric may be low throughout, so it also gives up at most this share of its gain."""
_CLEARLY = 1.5
"""In standard deviations over the rows that a resample leaves out, or two standard errors."""
_MOST_UNITS = 2000
"""More groups are dealt into so many blocks, which are resampled as well, and far quicker."""
_MOST_TESTED = 5000
_TOP_ROWS = 300
"""For a metric that is no mean over rows, the resamples have about so many rows, and the top's."""


class Scorer:
    """Scores methods on the rows that all were tested on, and on resamples of those.

    Every value is a loss: lower is better. A method is given by its place in ``results``.
    """

    def __init__(
        self,
        stored: StoredResults,
        results: Sequence[MethodResult],
        resamples: int = RESAMPLES,
        *,
        reserved: bool = False,
    ) -> None:
        """Where half of the rows are reserved for the promise, it sees only one of the halves."""
        assert stored.plan.choice
        self._stored = stored
        self._results = results
        rows = np.concatenate([stored.test_rows(split) for split in range(results[0].splits)])
        self._rows = rows
        groups = stored.data.groups[rows]
        self._seen = np.ones(len(rows), bool)
        if stored.plan.choice.reserves:
            self._seen = in_sample(0, stored.data.n_groups, 0.5)[groups] == reserved
        places = np.unique(groups[self._seen], return_inverse=True)[1]
        self.n_groups = int(places.max()) + 1
        self._units: Ints = places % _MOST_UNITS
        n_units = min(self.n_groups, _MOST_UNITS)
        self._draws = bootstrap(n_units, resamples, stream(stored.plan.seed, 0, Use.BOOTSTRAP))
        self._predictions: dict[int, Predictions] = {}
        self._losses: dict[tuple[str, int], float] = {}
        self._known: dict[tuple[str, int, bool], Floats] = {}

    def predictions(self, place: int) -> Predictions:
        if place not in self._predictions:
            stored = self._stored
            tested = stored.predictions(self._results[place].candidate)
            if self._results[place].is_guess and not stored.about.has_own_splits:
                # A fold that has more of a class leaves less of it to learn from, which would make
                # a guess seem worse than any constant is.
                whole = Predictions.guessed(stored.data.target, tested=self._rows)
                tested = replace(whole, splits=tested.splits)
            self._predictions[place] = tested.resampled(self._seen.astype(float))
        return self._predictions[place]

    def loss(self, metric: Metric, place: int) -> float:
        key = metric.name, place
        if key not in self._losses:
            self._losses[key] = metric.sign * self.predictions(place).score(metric)
        return self._losses[key]

    def inside(self, metric: Metric, place: int) -> Floats:
        """Return its loss on the rows that each resample drew. NaN where they lack a class."""
        return self._resampled(metric, place, left_out=False)

    def outside(self, metric: Metric, place: int) -> Floats:
        """Return its loss on the rows that each resample left out."""
        return self._resampled(metric, place, left_out=True)

    def _resampled(self, metric: Metric, place: int, *, left_out: bool) -> Floats:
        key = metric.name, place, left_out
        if key not in self._known:
            draws = (self._draws == 0).astype(float) if left_out else self._draws
            score = self._by_row if metric.by_row else self._of_all
            self._known[key] = metric.sign * score(metric, self.predictions(place), draws)
        return self._known[key]

    def _by_row(self, metric: Metric, tested: Predictions, draws: Floats) -> Floats:
        losses = np.bincount(self._units, tested.losses(metric) * tested.weights)
        means = draws @ losses / (draws @ np.bincount(self._units, tested.weights))
        return np.asarray(metric.of_mean(means, tested))

    def _of_all(self, metric: Metric, tested: Predictions, draws: Floats) -> Floats:
        """Such a metric depends on how many rows it sees, so resamples give only its spread."""
        times = _thinned(tested)
        thinned = tested.resampled(times)
        counts = draws[:, self._units[times > 0]]
        values = np.array(
            [thinned.reweighted(each).score(metric) if each.any() else np.nan for each in counts]
        )
        if np.isnan(values).all():
            return values
        return np.asarray((values - np.nanmean(values) + tested.score(metric)).clip(*metric.bounds))


def _thinned(tested: Predictions) -> Floats:
    """Return how often each row counts if, of a large class, only every n-th is scored."""
    counts = np.ones(len(tested))
    if len(tested) <= _MOST_TESTED:
        return counts
    is_thinned = np.ones(len(tested), bool)
    chances = tested.scores[:, tested.target.classes.positive]
    is_thinned[np.argsort(-chances, kind="stable")[:_TOP_ROWS]] = False
    classes = np.unique(tested.truth)
    for k in classes:
        rows = np.flatnonzero(tested.truth == k)
        step = math.ceil(len(rows) * len(classes) / _MOST_TESTED)
        counts[rows[is_thinned[rows]]] = 0
        counts[rows[::step][is_thinned[rows[::step]]]] = step
    return counts


@dataclass(frozen=True)
class Rule:
    """Among those near the best that may be chosen, take the simplest, and of equals the best."""

    results: Sequence[MethodResult]
    guess: int
    allowed: Sequence[int]
    metric: Metric
    tolerance: float | None
    luck: float = 0.0
    """How much of the best mean is expected to be gone on new rows."""

    def reach(self, losses: Floats) -> float:
        """Return the largest loss that is near the best."""
        least = float(losses[self.allowed].min())
        if self.metric.target is Numbers:
            return self._reach_of_a_number(least, losses[self.guess])
        if self.tolerance is not None:
            return least + self.tolerance + 1e-12
        shortfall = least if self.metric.lower_is_better else 1 + least
        tolerance = min(TOLERANCE, TOLERATED_SHARE * shortfall)
        if self.metric.ranks:
            tolerance = min(tolerance, TOLERATED_GAIN * (losses[self.guess] - least))
        tolerance = max(tolerance, 0)
        return least + min(self.luck, tolerance) + tolerance + 1e-12

    def _reach_of_a_number(self, least: float, guess: float) -> float:
        """The tolerance is a share of the error. For R², that is the RMSE behind it."""
        share = TOLERATED_GROWTH if self.tolerance is None else self.tolerance
        share += 1e-12
        room = (1 + least) * ((1 + share) ** 2 - 1) if self.metric is R2 else least * share
        if self.tolerance is not None:
            return least + room
        room = min(room, max(TOLERATED_SHARE * (guess - least), 0))
        return least + min(self.luck, room) + room

    def choose(self, losses: Floats, doubts: Floats | float = 0.0) -> int:
        """A method must be near the best even if its loss is greater by its doubt."""
        is_near = losses + doubts <= self.reach(losses)
        near = (place for place in self.allowed if is_near[place])
        return min(near, key=lambda place: (complexity(self.results[place]), losses[place]))

    def allowing(self, places: Sequence[int]) -> "Rule":
        return replace(self, allowed=list(places) or [self.guess])

    def without(self, places: Sequence[int]) -> "Rule":
        return self.allowing([place for place in self.allowed if place not in places])


def known(values: Floats) -> Floats:
    """Leave out the resamples that lacked a class."""
    return np.asarray(values[~np.isnan(values)])


def complexity(result: MethodResult) -> tuple[float, int, int]:
    """The lowest price comes first, then the fewest columns, then the most readable model."""
    price = result.price if result.data.rules.prices else 0.0
    return price, round(result.columns), list(MODELS).index(result.candidate.kinds[1])


def is_a_scout(plan: Plan, result: MethodResult) -> bool:
    """Tell whether it ran to rank the columns, which other methods are then given by name."""
    return bool(plan.choice and plan.choice.reserves) and result.candidate.kinds[0] == "backward"


class Standings:
    """Methods that have the same splits, a guess among them, on the rows that choices may go by."""

    def __init__(
        self,
        stored: StoredResults,
        results: Sequence[MethodResult],
        metric: Metric,
        resamples: int = RESAMPLES,
    ) -> None:
        assert stored.plan.choice
        self.results = results
        self.metric = metric
        self.scorer = Scorer(stored, results, resamples)
        self.guess = next(place for place, each in enumerate(results) if each.is_guess)
        self._choice = stored.plan.choice
        self._places = range(len(results))
        self._constants = [place for place in self._places if not round(results[place].columns)]
        self._centred: dict[str, Floats] = {}

    def rule(self, tolerance: float | None) -> Rule:
        """Return the rule that makes the choice. It takes no constant if a method can rank."""
        most_columns = self._choice.most_columns or math.inf
        allowed = [place for place in self._places if self.results[place].columns <= most_columns]
        asked = Rule(self.results, self.guess, allowed, self.metric, tolerance)
        asked = replace(asked, luck=self._luck(asked))
        usual = replace(asked, tolerance=None)
        gains = self.gains(usual)
        # A small table may hide a real gain in its noise. A large one hides none that matters.
        gains_nothing = not len(gains) or gains.mean() <= (
            gains.std() if self._choice.reserves else 0
        )
        if not gains_nothing and self.choose(asked) not in self._constants:
            return asked
        if not self.ranks_clearly(asked):
            return asked.allowing([]) if gains_nothing else asked
        if self.metric.ranks or not (gains_nothing or self.choose(usual) in self._constants):
            return asked.without(self._constants)
        return self.by_order(asked)

    def by_order(self, rule: Rule) -> Rule:
        """Where the metric cannot tell methods from a guess, AUC chooses among those it passes."""
        rule = rule.without(self._constants)
        losses = self.losses(self.metric)
        far = [place for place in rule.allowed if losses[place] > rule.reach(losses)]
        return replace(rule.without(far), metric=AUC, tolerance=None, luck=0.0)

    def choose(self, rule: Rule) -> int:
        """A large table has one split, so for classes noise takes up to half of the tolerance."""
        losses = self.losses(rule.metric)
        if not self._choice.reserves or rule.tolerance is not None or rule.metric.target is Numbers:
            return rule.choose(losses)
        best = min(rule.allowed, key=lambda place: losses[place])
        half = (rule.reach(losses) - losses[best]) / 2
        return rule.choose(losses, np.minimum(self.doubts(rule.metric, best), half))

    def losses(self, metric: Metric) -> Floats:
        if metric is self.metric and not self._choice.reserves:
            losses = np.array([metric.sign * each.value for each in self.results])
            losses[self.guess] = self.scorer.loss(metric, self.guess)
            return losses
        return np.array([self.scorer.loss(metric, place) for place in self._places])

    def doubts(self, metric: Metric, other: int) -> Floats:
        """Return the standard error of each method's difference from one of them."""
        inside = self._inside(metric)
        inside = inside[~np.isnan(inside).any(axis=1)]
        if not len(inside):
            return np.zeros(len(self.results))
        return np.asarray((inside - inside[:, [other]]).std(axis=0))

    def replayed(self, rule: Rule) -> Ints:
        """Return what the rule chooses on each resample, or -1 where that lacks a class."""
        inside = self._inside(rule.metric)
        usable = ~np.isnan(inside).any(axis=1)
        choices = np.full(len(inside), -1)
        choices[usable] = [rule.choose(losses) for losses in inside[usable]]
        return choices

    def left_out(self, metric: Metric, choices: Ints) -> Floats:
        """Return the loss of each resample's choice, on the rows that it left out."""
        losses = np.full(len(choices), np.nan)
        for place in np.unique(choices[choices >= 0]).tolist():
            losses[choices == place] = self.scorer.outside(metric, place)[choices == place]
        return losses

    def gains(self, rule: Rule) -> Floats:
        """Return what choosing by this rule gains over a guess, on each usable resample."""
        chosen = self.left_out(rule.metric, self.replayed(rule))
        return known(self.scorer.outside(rule.metric, self.guess) - chosen)

    def ranks_clearly(self, rule: Rule) -> bool:
        """Tell whether the best of the rule's methods orders the rows clearly better than chance.

        It goes by AUC, since on few cases a random order has a higher average precision than a tie.
        """
        if self.metric.target is Numbers:
            return False
        gains = self.gains(replace(rule, metric=AUC, tolerance=0.0))
        return len(gains) > 0 and bool(gains.mean() > _CLEARLY * gains.std())

    def _luck(self, rule: Rule) -> float:
        """Return how much worse the best mean's method does on rows that did not choose it."""
        if self._choice.reserves or not rule.metric.by_row:
            return 0.0
        left_out = self.left_out(rule.metric, self.replayed(replace(rule, tolerance=0.0)))
        least = self.losses(rule.metric)[rule.allowed].min()
        return max(rule.metric.average(left_out) - float(least), 0.0) if len(left_out) else 0.0

    def _inside(self, metric: Metric) -> Floats:
        """Shape (resamples, methods), around the losses that the real choice goes by."""
        if metric.name not in self._centred:
            inside = np.array([self.scorer.inside(metric, place) for place in self._places]).T
            means = pd.DataFrame(inside).mean().to_numpy()
            self._centred[metric.name] = inside - means + self.losses(metric)
        return self._centred[metric.name]
