"""The methods that join a race as it goes: other sizes of trees, and the leaders on few columns."""

import math
from collections.abc import Iterator
from functools import cached_property
from itertools import product

import numpy as np

from bdra.methods.cheapest import Cheapest
from bdra.methods.method import Params
from bdra.methods.selectors import Only, Selector
from bdra.methods.stepwise import Backward
from bdra_scheduler.analysis.race.prospects import Prospects
from bdra_scheduler.analysis.standings import is_a_scout
from bdra_scheduler.analysis.stored import StoredResults
from bdra_scheduler.planning import lineup
from bdra_scheduler.planning.plan import Candidate

_NEARBY_SIZES = 3
_NEARBY_MODELS = 3


class Newcomers:
    def __init__(self, stored: StoredResults, prospects: Prospects) -> None:
        assert stored.plan.choice
        assert stored.plan.race
        self._stored = stored
        self._prospects = prospects
        self._race = stored.plan.race
        self._next = self._race.rungs[self._race.reached + 1]
        self._most_columns = stored.plan.choice.most_columns
        self._reserves = stored.plan.choice.reserves

    def best_on_all_columns(self, kind: str) -> int | None:
        prospects = self._prospects
        places = (p for p in prospects.rivals if prospects.candidate(p).kinds == ("none", kind))
        return next(places, None)

    def tuned_boosting(self) -> list[Candidate]:
        """Return boosting with smaller and larger trees than the best has, if that has a chance."""
        best = self.best_on_all_columns("boosting")
        if best is None or not self._prospects.may_reach(best):
            return []
        shape = self._next.shape(self._stored.about)
        return self._untried(lineup.boosting_beside(self._prospects.candidate(best), shape))

    def eliminating(self) -> list[Candidate]:
        """Return the leading model behind backward elimination, if the next rung is for that."""
        if self._race.eliminating != self._race.reached + 1:
            return []
        leader = self._prospects.candidate(self._prospects.leader)
        return [lineup.behind(Backward.kind, {}, leader)]

    def on_kept_columns(self) -> tuple[list[Candidate], list[Candidate]]:
        """Return the leader and boosting on the columns that a scout has just kept.

        Also return whose place they take: the same on all columns, if the scout did no worse.
        """
        prospects = self._prospects
        scouts = [
            place
            for place, each in enumerate(prospects.results)
            if is_a_scout(self._stored.plan, each)
        ]
        if not scouts or self._race.eliminating != self._race.reached:
            return [], []
        [scout] = scouts
        kept = round(prospects.results[scout].columns)
        size = min(kept, self._most_columns or kept)
        if size == len(self._stored.about.features):
            return [], []
        parents = [prospects.leader]
        boosting = self.best_on_all_columns("boosting")
        if boosting is not None and prospects.may_reach(boosting):
            parents.append(boosting)
        models = [prospects.candidate(place) for place in parents]
        model = prospects.candidate(scout).model
        twins = [p for p in prospects.rivals if prospects.candidate(p).model == model]
        lost_nothing = size == kept and all(
            prospects.losses[scout] <= prospects.losses[twin] for twin in twins
        )
        return [self._on_best(size, each) for each in models], models if lost_nothing else []

    def on_fewer_columns(self) -> list[Candidate]:
        """Return the leading models on fewer columns than the choice, or the most allowed."""
        prospects = self._prospects
        has_prices = bool(self._stored.about.rules.prices)
        if not (self._ranking if self._reserves and not has_prices else self._next.rows is None):
            return []
        leading: dict[str, Candidate] = {}
        for place in filter(prospects.may_reach, [prospects.chosen, *prospects.rivals]):
            leading.setdefault(prospects.candidate(place).model.name, prospects.candidate(place))
        models = [each for each in leading.values() if not each.is_guess]
        if has_prices:
            return self._cheaper_on_a_sample() + self._untried(
                [*self._cheaper(models[:_NEARBY_MODELS])]
            )
        found = []
        if self._most_columns and prospects.results[prospects.leader].columns > self._most_columns:
            found.append(self._on_best(self._most_columns, prospects.candidate(prospects.leader)))
        upper = round(prospects.results[prospects.chosen].columns)
        for each in models[:_NEARBY_MODELS]:
            found += (self._on_best(size, each) for size in self._sizes_below(upper, each))
        return self._untried(found)

    def _cheaper_on_a_sample(self) -> list[Candidate]:
        """Return those that are cheaper than the choice and never had all rows, dearest first.

        On few rows, columns that matter only together may not have been found.
        """
        chosen = self._prospects.results[self._prospects.chosen]
        left = [
            each
            for each in self._stored.plan.all_methods
            if each.rung
            and each.rung.rows
            and each.preprocessor.point.get("price", math.inf) < chosen.price
        ]
        return sorted(left, key=lambda each: -each.preprocessor.point["price"])

    def _cheaper(self, models: list[Candidate]) -> Iterator[Candidate]:
        """Yield these models at prices just below the choice's, and at its own on fewer columns."""
        chosen = self._prospects.results[self._prospects.chosen]
        rules = self._stored.about.rules
        tried = (each.preprocessor.point.get("price", -1) for each in self._stored.plan.all_methods)
        lower = max((price for price in tried if price < chosen.price), default=-1)
        points: list[Params] = [
            {"price": price}
            for price in lineup.prices_between(rules, lower, chosen.price, _NEARBY_SIZES)
        ]
        upper = round(chosen.columns)
        for size in dict.fromkeys([upper - 1, round(0.7 * upper), upper // 2]):
            if max(len(rules.required), 1) <= size < upper:
                points.append({"price": lineup.as_written(chosen.price), "columns": size})
        for model, point in product(models, points):
            yield lineup.behind(Cheapest.kind, point, model)

    def _sizes_below(self, upper: int, candidate: Candidate) -> list[int]:
        """Return a few sizes between ``upper`` and the next smaller that its model has had."""
        selector = self._selector(candidate)
        tried = [
            each.pipeline.preprocessor.most_columns or 0
            for each in self._stored.plan.all_methods
            if each.kinds[0] == selector and each.model == candidate.model
        ]
        lower = max((size for size in tried if size < upper), default=0)
        if lower:
            sizes = np.linspace(lower, upper, _NEARBY_SIZES + 2)
        else:
            sizes = upper / 2.0 ** np.array([0.4, 1, 2])
        sizes = sizes[sizes >= len(self._stored.about.rules.required)]
        return sorted({*sizes.round().astype(int).tolist()} - {0, lower, upper}, reverse=True)

    def _selector(self, candidate: Candidate) -> str:
        if self._ranking:
            return Only.kind
        if isinstance(candidate.pipeline.preprocessor, Selector | Backward):
            return candidate.kinds[0]
        is_large = self._race.eliminating is not None
        return lineup.selector_for(candidate, self._stored.about.shape, is_large=is_large)

    def _on_best(self, size: int, candidate: Candidate) -> Candidate:
        """Return its model on so many columns: by name if they have been ranked once for all."""
        if not self._ranking:
            return lineup.behind(self._selector(candidate), {"columns": size}, candidate)
        kept = set(self._ranking[:size])
        names = [name for name in self._stored.about.features if name in kept]
        return lineup.behind(Only.kind, {"columns": names}, candidate)

    @cached_property
    def _ranking(self) -> list[str]:
        """The columns as a scout ranked them on the first split, whose training rows none tests."""
        stored = self._stored
        scouts = [each for each in stored.plan.all_methods if each.kinds[0] == Backward.kind]
        if not (scouts and self._reserves):
            return []
        [series] = stored.plan.series(stored.about, scouts[0])
        measures = dict(tuple(row) for row in stored.read(series, ["iteration", "measures"]))
        return [stored.about.features[place] for place in measures.get(0, {}).get("ranking", [])]

    def _untried(self, candidates: list[Candidate]) -> list[Candidate]:
        tried = {each.name for each in self._stored.plan.all_methods}
        return [each for each in candidates if each.name not in tried]
