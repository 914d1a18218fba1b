"""Write, check, run, queue and retry a sweep, and read what it has stored so far."""

import contextlib
import sys
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import pandas as pd

from bdra.errors import InputError
from bdra.messages import Message
from bdra.methods.user_code import allow_imports_from
from bdra.parameters import suggest
from bdra_db import comparisons, jobs, status
from bdra_scheduler.analysis import export, findings
from bdra_scheduler.analysis.findings import Findings
from bdra_scheduler.errors import IncompleteError
from bdra_scheduler.execution import submission
from bdra_scheduler.execution.connection import connect
from bdra_scheduler.execution.runner import Runner
from bdra_scheduler.execution.running import Running
from bdra_scheduler.options import Options
from bdra_scheduler.planning import blocks, studies, sweep
from bdra_scheduler.planning.datasets import Description
from bdra_scheduler.planning.plan import Plan
from bdra_scheduler.planning.sweep import Sweep
from bdra_scheduler.wording import duration, joined
from bdra_scheduler.workflows import racing
from bdra_scheduler.workflows.observer import Observer
from bdra_worker import settings

Asked = str | Path | dict[str, Any]
"""A sweep file, the name of a built-in study, or what a sweep file would hold."""


@dataclass(frozen=True)
class Workload:
    plan: Plan
    tasks: int
    seconds: float
    """On all the cores, if nothing is stored."""
    cores: int


def init(study: str, out: Path) -> None:
    if study not in studies.names():
        raise InputError(f"There is no study {study!r}. {suggest(study, studies.names())}")
    if out.exists():
        raise InputError(f"{out} exists already. Name another file with --out.")
    out.write_text(studies.text(study), "utf-8")


def check(asked: Asked, options: Options, observer: Observer) -> Workload:
    plan = _load(asked, options, observer).plan
    tasks, seconds = blocks.estimate(plan)
    cores = options.jobs or settings.default_processes()
    return Workload(plan, tasks, seconds / cores, cores)


def run(
    asked: Asked, options: Options, observer: Observer, *, typical_tables: bool = True
) -> Findings:
    planned = _load(asked, options, observer)
    with Runner.open(options.jobs, planned.plan) as runner:
        old = submission.stored_plan(runner.db, planned.plan.name)
        return finish(runner, planned, old, options, observer, typical_tables=typical_tables)


def finish(
    runner: Runner,
    planned: Sweep,
    old: Plan | None,
    options: Options,
    observer: Observer,
    *,
    typical_tables: bool = True,
) -> Findings:
    """Compute what the sweep lacks. ``old`` is the plan that it is a new form of."""
    plan = racing.resumed(runner.db, planned.plan)
    job = runner.job_for(plan, planned.datasets)
    with runner.start(job, replace=options.replace, needs_client=bool(plan.race)) as running:
        del job
        planned.datasets.clear()
        _tell_changes(old, plan, running, observer)
        now = running.progress()
        if not now.active:
            observer.note(f"{plan.size}. Nothing is left to do.")
        elif not plan.race:
            estimate = duration(now.seconds_left / running.slots())
            observer.note(f"{plan.size}. About {estimate} to go.")
        plan = racing.to_the_end(runner, running, plan, observer)
    if plan.race and plan.race.eliminating is not None:  # On so many rows, that takes a while.
        observer.note("Fitting the recommended method.")
    return findings.find(runner.db, plan, options, running.failed(), typical_tables=typical_tables)


def submit(asked: Asked, options: Options, observer: Observer) -> Plan:
    if settings.broker_url() is None:
        raise InputError("`submit` needs a cluster: set BDRA_BROKER. Without one, use `bdra run`.")
    planned = _load(asked, options, observer)
    plan = planned.plan
    with Runner.open() as runner:
        old = submission.stored_plan(runner.db, plan.name)
        with runner.start(
            runner.job_for(plan, planned.datasets), replace=options.replace
        ) as running:
            _tell_changes(old, plan, running, observer)
            running.tend(running.progress())
    return plan


def retry(name: str, observer: Observer, *, processes: int | None) -> bool:
    """Go on with today's code. True if it is complete, and False if it is left to the cluster."""
    with contextlib.closing(connect()) as db:
        job = jobs.get(db, name)
        [before] = status.status(db, job.id)
        if job.kind == comparisons.KIND:  # Only its web service has the table to plan it from.
            comparisons.resume(db, job.id)
            return False
    if job.kind != submission.KIND and not before.expected:
        raise InputError(f"To go on with {name!r}, give the command that started it again.")
    old = submission.plan_of(job) if job.kind == submission.KIND else None
    plan = old and _with_current_versions(old)
    with contextlib.ExitStack() as stack:
        runner = stack.enter_context(Runner.open(processes, plan))
        again = runner.job_for(plan, {}) if plan else jobs.NewJob(job.name, job.kind, "", job.spec)
        running = stack.enter_context(runner.start(replace(again, owner=job.owner)))
        if plan:
            _tell_changes(old, plan, running, observer)
        # Someone must start a race's later rungs: its web service, or else this command.
        must_lead = plan and plan.race and not (plan.race.is_on_last_rung or before.comparison)
        if runner.broker and not must_lead:
            running.tend(running.progress())
            comparisons.resume(runner.db, job.id)
            return False
        if plan:
            racing.to_the_end(runner, running, plan, observer)
        else:
            with observer.progress(lambda: name) as show:
                running.wait(show)
        [found] = status.status(runner.db, job.id)
    if found.comparison:  # Its web service writes the model, now that the job's lock is free.
        with contextlib.closing(connect()) as db:
            comparisons.resume(db, job.id)
    if found.results < found.expected:
        raise IncompleteError(f"It is still incomplete. To see why: bdra failures {name}")
    return True


def _load(asked: Asked, options: Options, observer: Observer) -> Sweep:
    with contextlib.redirect_stdout(sys.stderr):  # A user's module may print as it is imported.
        if isinstance(asked, dict):
            planned = sweep.build(
                {"name": "sweep"} | asked, Path.cwd(), options.repeats, options.metric
            )
        else:
            planned = sweep.load(asked, options.repeats, options.metric)
    if planned.plan.has_many_sets:
        _tell_together(planned.descriptions, observer)
    else:
        for table in planned.descriptions:
            if table.notes or table.warnings or len(planned.descriptions) == 1:
                observer.read(table)
    for reason in planned.plan.skipped:
        observer.warn(f"Skipped {reason}")
    return planned


def _tell_together(tables: list[Description], observer: Observer) -> None:
    """Tell each note and warning once, with the data sets that it is about."""
    about = defaultdict(list)
    for table in tables:
        for tell, texts in ((observer.note, table.notes), (observer.warn, table.warnings)):
            for text in texts:
                about[tell, text].append(table.name)
    for (tell, text), names in about.items():
        tell(Message(f"{joined(names)}: ", text))


def _with_current_versions(plan: Plan) -> Plan:
    """Mending an estimator changes its version. One that only the workers have is left alone."""
    allow_imports_from()
    try:
        return plan.with_current_versions()
    except InputError:
        if settings.broker_url():
            return plan.with_current_versions(of_packages=False)
        raise


def _tell_changes(old: Plan | None, new: Plan, running: Running, observer: Observer) -> None:
    if old and running.progress().active:
        for reason in new.why_recomputed(old):
            observer.note(reason)


def report(name: str, options: Options, *, typical_tables: bool = True) -> Findings:
    with contextlib.closing(connect()) as db:
        plan = submission.plan_of(jobs.get(db, name))
        return findings.find(db, plan, options, typical_tables=typical_tables)


def rows(name: str, *, predictions: bool) -> Iterator[pd.DataFrame]:
    with contextlib.closing(connect()) as db:
        plan = submission.plan_of(jobs.get(db, name))
        yield from (export.predictions if predictions else export.results)(db, plan)
