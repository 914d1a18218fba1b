"""What a finished rung says of each method: whether it may yet be chosen."""

import math
from collections.abc import Sequence

import numpy as np

from bdra.arrays import Floats
from bdra.evaluation.predictions import Metric
from bdra_scheduler.analysis.aggregate import MethodResult, aggregate
from bdra_scheduler.analysis.standings import Scorer, Standings, complexity, is_a_scout
from bdra_scheduler.analysis.stored import StoredResults
from bdra_scheduler.planning.ladder import GROWTH, fits
from bdra_scheduler.planning.plan import Candidate

SLOW_STARTERS = "boosting", "minibatch", "scorecard"
"""They may go on gaining at every step as much as at the last."""
_USUAL_PACE = 0.5
"""The share of that gain which any other method may hope for."""
_RESAMPLES = 40


def finished(
    stored: StoredResults, candidates: Sequence[Candidate], metric: Metric
) -> tuple[StoredResults, list[MethodResult]]:
    """Return the results of these methods, less any that lacks a split of its rung."""
    assert stored.plan.choice
    choice = stored.plan.choice.model_copy(update={"cut": list(candidates)})
    plan = stored.plan.model_copy(update={"methods": [], "choice": choice})
    theirs = stored.under(plan)
    results = aggregate(stored.db, plan, metric, theirs).cut
    return theirs, [r for r in results if r.splits == plan.splits(stored.about, r.candidate)]


class Prospects:
    """A guess is among the results. A method is given by its place in them."""

    def __init__(
        self, stored: StoredResults, results: Sequence[MethodResult], metric: Metric
    ) -> None:
        assert stored.plan.choice
        assert stored.plan.race
        self.results = results
        self._stored = stored
        self._race = stored.plan.race
        self._standings = Standings(stored, results, metric, _RESAMPLES)
        rule = self._standings.rule(self._race.tolerance)
        self.losses = self._standings.losses(rule.metric)
        self.guess = self._standings.guess
        self.rivals = sorted(
            (
                place
                for place, each in enumerate(results)
                if not (each.is_guess or is_a_scout(stored.plan, each))
                and fits(each.candidate, stored.about.shape)
            ),
            key=lambda place: (self.losses[place], complexity(results[place])),
        )
        """The methods that could finish the race, the best first."""
        most_columns = stored.plan.choice.most_columns or math.inf
        # What does no better than a guess today may do so with more rows or splits.
        self._rule = rule.allowing([p for p in self.rivals if results[p].columns <= most_columns])
        self.chosen = self._standings.choose(self._rule)
        self.leader = self.rivals[0] if self.rivals else self.guess
        self._doubts = self._standings.doubts(rule.metric, self.leader)
        self._expected, self._hoped = self._on_all_rows(rule.metric)

    def candidate(self, place: int) -> Candidate:
        return self.results[place].candidate

    def hopeful(self) -> list[int]:
        """Return those that may yet be chosen, or set the mark, the most promising first."""
        places = [place for place in self.unbeaten() if self.may_reach(place)]
        return sorted(places, key=lambda place: self._hoped[place])

    def may_reach(self, place: int) -> bool:
        """Tell whether its learning curve, and a standard error, can bring it near the best."""
        return bool(self._hoped[place] - self._doubts[place] <= self._rule.reach(self._expected))

    def unbeaten(self) -> list[int]:
        """Return those that can hope to do better than every simpler method."""
        return [place for place in self.rivals if not self._is_beaten(place)]

    def _is_beaten(self, place: int) -> bool:
        own = complexity(self.results[place]), self.losses[place], place
        doubts = self._standings.doubts(self._rule.metric, place)
        return any(
            self._expected[other] <= self._hoped[place] - doubts[other] / 2
            for other in self.rivals
            if (complexity(self.results[other]), self.losses[other], other) < own
        )

    def _on_all_rows(self, metric: Metric) -> tuple[Floats, Floats]:
        """Return each method's loss on all rows: as it is expected, and as it may be hoped."""
        rows = self._race.rung.rows
        if rows is None:
            return self.losses, self.losses
        steps = math.log(self._stored.about.shape.rows / rows, GROWTH)
        gains = self._gains(metric)
        is_slow = [each.candidate.kinds[1] in SLOW_STARTERS for each in self.results]
        expected = self.losses - _USUAL_PACE * np.nan_to_num(gains)
        hoped = self.losses - steps * np.where(is_slow, 1, _USUAL_PACE) * gains
        # With one point of its curve, it may gain half of what the leader has over a guess.
        lead = self.losses[self.guess] - self.losses.min()
        hoped = np.where(np.isnan(gains), self.losses - lead / 2, hoped)
        perfect = 0 if metric.lower_is_better else -1
        return np.maximum(expected, perfect), np.maximum(hoped, perfect)

    def _gains(self, metric: Metric) -> Floats:
        """Return what each method gained since the rung before, or NaN if it was not on that."""
        gains = np.full(len(self.results), np.nan)
        reached = self._race.reached
        earlier = [
            each.candidate.on(self._race.rungs[reached - 1])
            for each in self.results
            if each.candidate.joined < reached
        ]
        stored, results = finished(self._stored, earlier, self._standings.metric)
        if results:
            before = Scorer(stored, results, resamples=0)
            places = {each.name: place for place, each in enumerate(self.results)}
            for place, each in enumerate(results):
                now = self._standings.scorer.loss(metric, places[each.name])
                gains[places[each.name]] = max(before.loss(metric, place) - now, 0)
        return gains
