"""From a finished rung to the plan of the next."""

from collections.abc import Iterable
from itertools import chain, zip_longest

from bdra.evaluation import metrics
from bdra_scheduler.analysis.race.newcomers import Newcomers
from bdra_scheduler.analysis.race.prospects import SLOW_STARTERS, Prospects, finished
from bdra_scheduler.analysis.stored import StoredResults
from bdra_scheduler.planning import ladder
from bdra_scheduler.planning.plan import Candidate, DatasetProfile, Plan, Race


def advance(stored: StoredResults) -> Plan:
    """Return the plan of the next rung. A method whose results are not whole goes no further."""
    plan = stored.plan
    assert plan.choice
    assert plan.race
    race = plan.race.model_copy(update={"reached": plan.race.reached + 1})
    metric = metrics.find(plan.metric or stored.about.default_metric)
    _, results = finished(stored, plan.entrants, metric)
    entrants = [each.candidate for each in results]
    if len(results) > 1 and any(each.is_guess for each in results):
        needed, wanted = _wishes(stored, Prospects(stored, results, metric), race)
        entrants = _admitted(needed, wanted, race, stored.about)
    spent = race.spent + ladder.seconds(entrants, race.rung, stored.about)
    race = race.model_copy(update={"spent": round(spent, 3)})

    entering = {each.name: each.on(race.rung) for each in entrants}
    whole = [entering.pop(each.name, each) for each in plan.methods]
    cut = [entering.pop(each.name, each) for each in plan.choice.cut]
    cut += (each.model_copy(update={"joined": race.reached}) for each in entering.values())
    choice = plan.choice.model_copy(update={"cut": cut, "race": race})
    return plan.model_copy(update={"methods": whole, "choice": choice}).with_current_versions()


def _wishes(
    stored: StoredResults, prospects: Prospects, race: Race
) -> tuple[list[Candidate], list[Candidate]]:
    """Return the methods that must enter the rung, and in order those that should."""
    newcomers = Newcomers(stored, prospects)
    places = [prospects.guess, prospects.chosen, prospects.leader]
    if race.rung.rows:  # One rung shows no curve, and boosting's may turn late.
        kinds = SLOW_STARTERS if race.reached == 1 else ["boosting"]
        places += (p for p in map(newcomers.best_on_all_columns, kinds) if p is not None)
    on_kept_columns, replaced = newcomers.on_kept_columns()
    needed = [*map(prospects.candidate, places), *newcomers.eliminating(), *on_kept_columns]

    hopeful = map(prospects.candidate, prospects.hopeful())
    in_turn = chain(*zip_longest(hopeful, newcomers.on_fewer_columns()))
    wanted = [*newcomers.tuned_boosting(), *filter(None, in_turn)]
    if race.rungs[race.reached - 1].rows is None:  # With these, any tolerance has its choice.
        wanted += map(prospects.candidate, prospects.unbeaten())
    return _without(replaced, needed), _without(replaced, wanted)


def _without(replaced: list[Candidate], candidates: list[Candidate]) -> list[Candidate]:
    names = {each.name for each in replaced if each.kinds[0] == "none"}
    return [each for each in candidates if each.name not in names]


def _admitted(
    needed: Iterable[Candidate], wanted: Iterable[Candidate], race: Race, data: DatasetProfile
) -> list[Candidate]:
    """Add to the needed methods as many others as there is time for. All must fit in memory."""
    shape = race.rung.shape(data)
    entrants = {each.name: each for each in needed if ladder.fits(each, shape)}
    allowance = sum(race.allowances[: race.reached + 1]) - race.spent
    for each in wanted:
        together = entrants | {each.name: each}
        seconds = ladder.seconds(list(together.values()), race.rung, data)
        if ladder.fits(each, shape) and seconds <= allowance:
            entrants = together
    return list(entrants.values())
