"""Lead a sweep to its end. If it is a race, start each rung when the one before it is done."""

from functools import partial

from bdra_db import jobs
from bdra_db.database import Database
from bdra_scheduler.analysis.race.advancing import advance
from bdra_scheduler.analysis.stored import StoredResults
from bdra_scheduler.execution.runner import Runner
from bdra_scheduler.execution.running import Running
from bdra_scheduler.planning.plan import Plan
from bdra_scheduler.workflows.observer import Observer
from bdra_worker.outages import with_retries


def resumed(db: Database, plan: Plan) -> Plan:
    """Replay a race on the stored results, and return it at the first rung that lacks any."""
    stored = StoredResults(db, plan, plan.datasets[0])
    while plan.race and not plan.race.is_on_last_rung and _is_stored(db, plan):
        plan = advance(stored.under(plan))
    return plan


def to_the_end(runner: Runner, running: Running, plan: Plan, observer: Observer) -> Plan:
    """Return the plan as it ended, which is short of its last rung only if it was cancelled."""
    stored = StoredResults(runner.db, plan, plan.datasets[0])

    def title() -> str:
        race = plan.race
        return f"{plan.name}, rung {race.reached + 1} of {len(race.rungs)}" if race else plan.name

    with observer.progress(title) as show:
        running.wait(show)
        while plan.race and not plan.race.is_on_last_rung:
            if running.progress().tasks["cancelled"]:
                break
            following = with_retries(partial(advance, stored.under(plan)))
            job = with_retries(partial(runner.job_for, following, {}))
            if not with_retries(partial(jobs.extend, runner.db, running.job.id, job)):
                break
            plan = following
            running.wait(show)
    return plan


def _is_stored(db: Database, plan: Plan) -> bool:
    return all(jobs.stored(db, key).issuperset(range(n)) for key, n in plan.all_series())
