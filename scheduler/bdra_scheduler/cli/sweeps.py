"""compare, init, check, run, submit, retry, report and export."""

import contextlib
import logging
import os
import sys
from argparse import Namespace
from dataclasses import replace
from pathlib import Path

from bdra.errors import InputError
from bdra.parameters import suggest
from bdra_db import jobs
from bdra_db.database import Database
from bdra_db.status import status
from bdra_scheduler import blocks, comparison, metrics, store, studies, submission, sweep
from bdra_scheduler import export as exporting
from bdra_scheduler.cli import INCOMPLETE, tables
from bdra_scheduler.cli.terminal import print_json, print_sheet, progress_bar, say
from bdra_scheduler.csv_output import write_csv
from bdra_scheduler.errors import IncompleteError
from bdra_scheduler.plan import Plan
from bdra_scheduler.sheet import counted, duration
from bdra_worker import settings

log = logging.getLogger("bdra")


def init(arguments: Namespace) -> None:
    study, out = arguments.study or "demo", arguments.out or Path("sweep.toml")
    if study not in studies.names():
        raise InputError(f"There is no study {study!r}. {suggest(study, studies.names())}")
    if out.exists():
        raise InputError(f"{out} exists already. Name another file with --out.")
    out.write_text(studies.text(study), "utf-8")
    say(f"Wrote {out}. Edit it, and then: bdra run {out}")


def check(arguments: Namespace) -> None:
    plan = _load(arguments).plan
    n_tasks, seconds = blocks.estimate(plan)
    slots = arguments.jobs or settings.default_processes()
    say(f"{_size(plan)}, in {counted(n_tasks, 'task')}.")
    say(f"From nothing, that is about {duration(seconds / slots)} on {counted(slots, 'core')}.")


def run(arguments: Namespace) -> int | None:
    _check_reporting(arguments)
    return _run(_load(arguments), arguments)


def compare(arguments: Namespace) -> int | None:
    _check_reporting(arguments)
    entry, params = tables.entry(arguments), tables.adrs_flags(arguments)
    asked = comparison.Comparison.read(arguments.name or entry.name, entry, params, arguments.seed)
    tables.describe(arguments.file, asked.dataset)
    slots = store.runner(arguments.jobs).slots
    planned = asked.with_splits(arguments.repeats) if arguments.repeats else asked.timely(slots)
    return _run(planned, arguments)


def submit(arguments: Namespace) -> None:
    if settings.broker_url() is None:
        raise InputError("`submit` needs a cluster: set BDRA_BROKER. Without one, use `bdra run`.")
    planned = _load(arguments)
    runner = store.runner()
    new = submission.as_job(planned.plan, planned.data, accelerated=runner.accelerated)
    runner.queue(new, replace=arguments.replace)
    say(f"Submitted {_size(planned.plan)}. Follow it with: bdra status {new.name} --watch")


def retry(arguments: Namespace) -> None:
    db = store.connect()
    job = jobs.get(db, arguments.name)
    if job.kind != submission.KIND:
        raise InputError(f"To go on with {job.name!r}, give the command that started it again.")
    store.allow_imports_from()
    plan = submission.with_current_versions(submission.plan_of(job))
    runner = store.runner(arguments.jobs, plan)
    new = replace(submission.as_job(plan, {}, accelerated=runner.accelerated), owner=job.owner)
    if runner.broker:
        runner.queue(new)
        say(f"Queued again. Follow it with: bdra status {job.name} --watch")
        return
    with runner.start(new) as running, progress_bar(lambda: job.name) as show:
        running.wait(show)
    [found] = status(db, job.id)
    if found.results < found.expected:
        raise IncompleteError(f"It is still incomplete. To see why: bdra failures {job.name}")
    say(f"{job.name} is complete. To see the results: bdra report {job.name}")


def report(arguments: Namespace) -> int | None:
    _check_reporting(arguments)
    db = store.connect()
    return _report(db, submission.plan_of(jobs.get(db, arguments.name)), arguments)


def export(arguments: Namespace) -> None:
    db = store.connect()
    plan = submission.plan_of(jobs.get(db, arguments.name))
    frames = exporting.predictions if arguments.predictions else exporting.results
    write_csv(frames(db, plan), sys.stdout.buffer)


def _load(arguments: Namespace) -> sweep.Sweep:
    with contextlib.redirect_stdout(sys.stderr):  # A user's module may print as it is imported.
        planned = sweep.load(arguments.sweep, arguments.repeats)
    for name, dataset in planned.sources.items():
        if dataset.notes or dataset.warnings or len(planned.sources) == 1:
            tables.describe(name, dataset)
    return planned


def _size(plan: Plan) -> str:
    sets, methods = counted(len(plan.datasets), "data set"), counted(len(plan.arms), "method")
    return f"{plan.name}: {counted(plan.n_results, 'result')} of {methods} on {sets}"


def _run(planned: sweep.Sweep, arguments: Namespace) -> int | None:
    plan = planned.plan
    runner = store.runner(arguments.jobs, plan)
    new = submission.as_job(plan, planned.data, accelerated=runner.accelerated)
    with runner.start(new, replace=arguments.replace) as running:
        planned.forget_data()
        del new
        [found] = status(runner.db, running.job.id)
        estimate = duration(found.progress.seconds_left / running.slots())
        left = f"About {estimate} to go." if found.progress.active else "Nothing is left to do."
        log.info("%s. %s", _size(plan), left)
        with progress_bar(lambda: plan.name) as show:
            running.wait(show)
    if failed := status(runner.db, running.job.id)[0].progress.tasks["failed"]:
        log.warning("%s failed. To see why: bdra failures %s", counted(failed, "task"), plan.name)
    return _report(runner.db, plan, arguments)


def _check_reporting(arguments: Namespace) -> None:
    """Before hours are spent."""
    metrics.find(arguments.metric)
    if not 0 <= arguments.tolerance <= 100:
        raise InputError("--tolerance is in points of accuracy, from 0 to 100.")
    out = (arguments.out or Path()).resolve()
    nearest = next(folder for folder in (out, *out.parents) if folder.exists())
    if not (nearest.is_dir() and os.access(nearest, os.W_OK)):
        raise InputError(f"The report cannot be written in {out}. Name a folder with --out.")


def _report(db: Database, plan: Plan, arguments: Namespace) -> int | None:
    from bdra_scheduler.report import files, frames, sheets
    from bdra_scheduler.report.content import Report

    made = Report.of(db, plan, metrics.find(arguments.metric), arguments.tolerance / 100)
    for warning in made.warnings:
        log.warning("%s", warning)
    if arguments.json:
        print_json(frames.as_json(made))
    else:
        if made.missing:
            say(made.missing)
            say()
        for sheet in sheets.brief(made.summary, made.across):
            print_sheet(sheet)
        for sentence in made.verdict:
            say(sentence)
    page = files.write(made, arguments.out or Path(f"{plan.name}-report"))
    log.info("The report is %s.", page)
    return INCOMPLETE if made.missing else None
