"""Who enters a race's next rung. The stored results and estimated times decide, never the clock.

It follows successive halving, and Mohr and van Rijn's learning-curve cross-validation: a method
leaves once even a hopeful reading of its learning curve makes it no choice.
"""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from bdra.arrays import Floats
from bdra.evaluation import metrics
from bdra.evaluation.predictions import Metric
from bdra.methods.selectors import Only, Selector
from bdra_scheduler.analysis.aggregate import MethodResult, aggregate
from bdra_scheduler.analysis.recommendation import is_a_scout
from bdra_scheduler.analysis.standings import Scorer, Standings, complexity
from bdra_scheduler.analysis.stored import StoredResults
from bdra_scheduler.planning import ladder, lineup
from bdra_scheduler.planning.plan import Candidate, Plan

_SLOW_STARTERS = "boosting", "minibatch"
_USUAL_PACE = 0.5
"""The share of its last gain that a method is expected to make again, at each later step."""
_NEARBY_SIZES = 3
_NEARBY_METHODS = 3


def advance(stored: StoredResults) -> Plan:
    """Return the plan of the next rung. A method whose results are not whole goes no further."""
    plan = stored.plan
    race = plan.race
    assert plan.choice
    assert race
    metric = metrics.find(plan.metric or stored.about.target.default_metric)
    results = _finished(stored, plan.entrants, metric)
    entrants = [each.candidate for each in results]
    if len(results) > 1 and any(each.is_guess for each in results):
        entrants = _Rung(stored, Standings(stored, results, metric)).next_entrants()

    race = race.model_copy(update={"reached": race.reached + 1})
    entering = {each.name: each.on(race.rung) for each in entrants}
    whole = [entering.pop(each.name, each) for each in plan.methods]
    cut = [entering.pop(each.name, each) for each in plan.choice.cut] + list(entering.values())
    if race.is_on_last_rung and plan.choice.reserves:  # Few are left to be tested in pairs.
        whole += [each for each in cut if each.rung == race.rung]
        cut = [each for each in cut if each.rung != race.rung]
    choice = plan.choice.model_copy(update={"cut": cut, "race": race})
    return plan.model_copy(update={"methods": whole, "choice": choice}).with_current_versions()


def _finished(
    stored: StoredResults, candidates: Sequence[Candidate], metric: Metric
) -> list[MethodResult]:
    """Return the results of those that have all splits of their rung."""
    stored = _of_only(stored, candidates)
    results = aggregate(stored.db, stored.plan, metric, stored).cut
    return [r for r in results if r.splits == stored.plan.splits(stored.about, r.candidate)]


def _of_only(stored: StoredResults, candidates: Sequence[Candidate]) -> StoredResults:
    assert stored.plan.choice
    choice = stored.plan.choice.model_copy(update={"cut": list(candidates)})
    return stored.under(stored.plan.model_copy(update={"methods": [], "choice": choice}))


class _Rung:
    """A rung that has been run. A method is given by its place in the standings."""

    def __init__(self, stored: StoredResults, standings: Standings) -> None:
        assert stored.plan.choice
        assert stored.plan.race
        self._stored = stored
        self._choice = stored.plan.choice
        self._race = stored.plan.race
        self._next = self._race.rungs[self._race.reached + 1]
        self._standings = standings
        self._results = standings.results
        self._tried = {each.name: each for each in stored.plan.all_methods}

        rule = standings.rule(self._race.tolerance)
        most_columns = self._choice.most_columns or math.inf
        self._rivals = [
            place
            for place, each in enumerate(self._results)
            if not (each.is_guess or is_a_scout(each))
        ]
        allowed = [place for place in self._rivals if self._results[place].columns <= most_columns]
        # What does no better than a guess today may do so with more rows or splits.
        self._rule = rule.allowing(allowed)
        self._losses = standings.losses(rule.metric)
        self._rivals.sort(key=lambda place: (self._losses[place], complexity(self._results[place])))
        self._chosen = standings.choose(self._rule)
        self._expected, self._hoped = self._outlook(rule.metric)

    def next_entrants(self) -> list[Candidate]:
        """Return those that must go on, and then as many others as the rung has time for."""
        places = self._rivals
        needed = [self._standings.guess, self._chosen, *places[:1]]
        if self._next.rows:
            needed += self._slow_starters()
        needed = list(dict.fromkeys(needed))
        entrants = [self._candidate(place) for place in needed]
        hopeful = sorted(filter(self._is_hopeful, places), key=lambda place: self._hoped[place])
        wanted = [*map(self._candidate, hopeful), *self._nearby()]
        if self._race.rung.rows is None:
            wanted += (self._candidate(place) for place in places if not self._is_beaten(place))
        tuned = self._tuned()
        if self._next.rows:
            entrants += tuned
        else:
            wanted[:0] = tuned
        if self._race.eliminating == self._race.reached + 1:
            entrants.append(lineup.behind("backward", {}, self._boosting()))
        if self._race.eliminating == self._race.reached:
            entrants, wanted = self._on_kept_columns(entrants, wanted)
        return self._admitted(entrants, wanted)

    def _outlook(self, metric: Metric) -> tuple[Floats, Floats]:
        """Return each method's loss on all rows: as it is expected, and as it may be hoped."""
        rung = self._race.rung
        if rung.rows is None:
            return self._losses, self._losses
        steps = math.log(self._stored.about.shape.rows / rung.rows, ladder.GROWTH)
        gains = self._gains(metric)
        is_slow = [each.candidate.kinds[1] in _SLOW_STARTERS for each in self._results]
        expected = self._losses - _USUAL_PACE * np.nan_to_num(gains)
        hoped = self._losses - steps * np.where(is_slow, 1, _USUAL_PACE) * gains
        # With one point of a curve, it may gain what the leader has gained over a guess.
        lead = self._losses[self._standings.guess] - self._losses.min()
        return expected, np.where(np.isnan(hoped), self._losses - lead, hoped)

    def _gains(self, metric: Metric) -> Floats:
        """Return what each method gained since the rung before, or NaN if it was not on that."""
        gains = np.full(len(self._results), np.nan)
        if not self._race.reached:
            return gains
        before = self._race.rungs[self._race.reached - 1]
        places = {each.name: place for place, each in enumerate(self._results)}
        earlier = [each.candidate.on(before) for each in self._results if not self._is_new(each)]
        results = _finished(self._stored, earlier, self._standings.metric)
        if results:
            scorer = Scorer(_of_only(self._stored, earlier), results)
            for place, each in enumerate(results):
                now = self._standings.scorer.loss(metric, places[each.name])
                gains[places[each.name]] = max(scorer.loss(metric, place) - now, 0)
        return gains

    def _is_new(self, result: MethodResult) -> bool:
        return result.candidate.joined == self._race.reached

    def _is_hopeful(self, place: int) -> bool:
        """Tell whether it may yet come near the best, with no simpler one as good."""
        doubt = self._standings.doubts(self._rule.metric, self._chosen)[place]
        is_allowed = place in self._rule.allowed
        may_reach = self._hoped[place] - doubt <= self._rule.reach(self._expected)
        return is_allowed and may_reach and not self._is_beaten(place)

    def _is_beaten(self, place: int) -> bool:
        """Tell whether a method that is no more complex does as well as this one can hope to."""
        own = complexity(self._results[place])
        doubts = self._standings.doubts(self._rule.metric, place)
        return any(
            self._expected[other] <= self._hoped[place] - doubts[other] / 2
            for other in self._rivals
            if other != place and (complexity(self._results[other]), other) < (own, place)
        )

    def _slow_starters(self) -> list[int]:
        """Return the best of each kind that needs many rows to show what it can do."""
        best: dict[str, int] = {}
        for place in self._rivals:
            preprocessor, learner = self._results[place].candidate.kinds
            if preprocessor == "none" and learner in _SLOW_STARTERS:
                best.setdefault(learner, place)
        return list(best.values())

    def _candidate(self, place: int) -> Candidate:
        return self._results[place].candidate

    def _boosting(self) -> Candidate:
        """Return the best boosting on all columns so far."""
        kinds = "none", "boosting"
        found = (self._candidate(p) for p in self._rivals if self._candidate(p).kinds == kinds)
        return next(found, lineup.boosting())

    def _tuned(self) -> list[Candidate]:
        """Return boosting with the next smaller and larger trees than the best has."""
        best = self._boosting()
        if best.name not in {each.name for each in self._results}:
            return []
        return self._untried(lineup.boosting_beside(best, self._next.shape(self._stored.about)))

    def _nearby(self) -> list[Candidate]:
        """Return the leading models on a few columns less than the choice has."""
        upper = round(self._results[self._chosen].columns)
        if self._choice.reserves and not self._ranking():
            return []
        leading: dict[str, Candidate] = {}
        for place in [self._chosen, *self._rivals]:
            candidate = self._candidate(place)
            if self._losses[place] <= self._rule.reach(self._losses) and round(
                self._results[place].columns
            ):
                leading.setdefault(candidate.model.name, candidate)
        found = [[*self._on_fewer(each, upper)] for each in [*leading.values()][:_NEARBY_METHODS]]
        return self._untried([each for some in found for each in some])

    def _on_fewer(self, candidate: Candidate, upper: int) -> Iterator[Candidate]:
        """Yield its model on sizes between ``upper`` and the next smaller that it has had."""
        ranking = self._ranking()
        preprocessor = candidate.pipeline.preprocessor
        selector = lineup.selector_for(candidate)
        if ranking:
            selector = Only.kind
        elif isinstance(preprocessor, Selector):
            selector = preprocessor.kind
        sizes = [
            each.pipeline.preprocessor.most_columns or 0
            for each in self._tried.values()
            if each.kinds[0] == selector and each.model == candidate.model
        ]
        lower = max((size for size in sizes if size < upper), default=0)
        between = (
            np.geomspace(max(lower, 0.5), max(upper, 1), _NEARBY_SIZES + 2).round().astype(int)
        )
        if not lower:
            between = np.linspace(0, upper, _NEARBY_SIZES + 2).round().astype(int)
        for size in sorted({*between.tolist()} - {0, lower, upper}, reverse=True):
            yield (
                self._only(size, candidate)
                if ranking
                else lineup.behind(selector, {"columns": size}, candidate)
            )

    def _on_kept_columns(
        self, entrants: list[Candidate], wanted: list[Candidate]
    ) -> tuple[list[Candidate], list[Candidate]]:
        """Give the leading models the columns that backward elimination kept.

        If that cost boosting nothing, they take the place of the same models on all columns.
        """
        scout = next((p for p, each in enumerate(self._results) if is_a_scout(each)), None)
        if scout is None:
            return entrants, wanted
        n_columns = len(self._stored.about.features)
        size = min(round(self._results[scout].columns), self._choice.most_columns or n_columns)
        if size == n_columns:
            return entrants, wanted
        parent = self._boosting()
        leader = self._candidate(self._rivals[0])
        kept = [self._only(size, each) for each in (leader, parent)]
        if size == round(self._results[scout].columns) and self._is_as_good(scout, parent):
            replaced = {lineup.behind("none", {}, each).name for each in (leader, parent)}
            entrants = [each for each in entrants if each.name not in replaced]
            wanted = [each for each in wanted if each.name not in replaced]
        return entrants + kept, wanted

    def _is_as_good(self, place: int, other: Candidate) -> bool:
        return any(
            self._losses[place] <= self._losses[rival]
            for rival in self._rivals
            if self._candidate(rival).name == other.name
        )

    def _ranking(self) -> list[str]:
        """Return the columns, the most needed first, once backward elimination has run."""
        stored = self._stored
        for candidate in self._tried.values():
            if candidate.kinds[0] == "backward":
                [series] = stored.plan.series(stored.about, candidate)
                # The first split's training rows come before every tested row.
                for iteration, measures in stored.read(series, ["iteration", "measures"]):
                    if iteration == 0:
                        return [stored.about.features[place] for place in measures["ranking"]]
        return []

    def _only(self, size: int, candidate: Candidate) -> Candidate:
        kept = set(self._ranking()[:size])
        names = [name for name in self._stored.about.features if name in kept]
        return lineup.behind(Only.kind, {"columns": names}, candidate)

    def _untried(self, candidates: list[Candidate]) -> list[Candidate]:
        return [each for each in candidates if each.name not in self._tried]

    def _admitted(self, needed: list[Candidate], wanted: list[Candidate]) -> list[Candidate]:
        about = self._stored.about
        allowance = self._race.allowances[self._race.reached + 1]
        entrants = {each.name: each for each in needed if ladder.fits(each, self._next, about)}
        for each in wanted:
            together = list((entrants | {each.name: each}).values())
            seconds = ladder.seconds(together, self._next, about)
            if ladder.fits(each, self._next, about) and seconds <= allowance:
                entrants[each.name] = each
        return [
            each if each.rung else each.model_copy(update={"joined": self._race.reached + 1})
            for each in entrants.values()
        ]
