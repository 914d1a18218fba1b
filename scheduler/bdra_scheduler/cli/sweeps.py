"""compare, init, check, run, submit, retry, report and export."""

import sys
from argparse import Namespace
from pathlib import Path

from bdra_scheduler.analysis.findings import Findings
from bdra_scheduler.cli.console import INCOMPLETE, STDERR, options_of
from bdra_scheduler.options import Options
from bdra_scheduler.planning.question import Question
from bdra_scheduler.report import advice, comparisons, files, frames
from bdra_scheduler.report.csv_output import write_csv
from bdra_scheduler.report.decision import Decision
from bdra_scheduler.report.terminal import print_json, print_sheet, say
from bdra_scheduler.wording import counted, duration
from bdra_scheduler.workflows import compare as comparing
from bdra_scheduler.workflows import run as running

_MOST_WARNINGS = 5


def init(arguments: Namespace) -> None:
    out = arguments.out or Path("sweep.toml")
    running.init(arguments.study or "demo", out)
    say(f"Wrote {out}. Edit it, and then: bdra run {out}")


def check(arguments: Namespace) -> None:
    found = running.check(arguments.sweep, options_of(arguments), STDERR)
    say(
        f"{found.plan.size}, in {counted(found.tasks, 'task')}.",
        f"From nothing, that is about {duration(found.seconds)} on {counted(found.cores, 'core')}.",
    )


def run(arguments: Namespace) -> int | None:
    options = _report_options(arguments)
    return _present(running.run(arguments.sweep, options, STDERR), options, as_json=arguments.json)


def compare(arguments: Namespace) -> int | None:
    options = _report_options(arguments)
    compared = comparing.compare(Question.of(arguments.file, options), STDERR)
    return _present(compared.findings, options, as_json=arguments.json)


def submit(arguments: Namespace) -> None:
    plan = running.submit(arguments.sweep, options_of(arguments), STDERR)
    say(f"Submitted {plan.size}. Follow it with: bdra status {plan.name} --watch")


def retry(arguments: Namespace) -> None:
    name = arguments.name
    if running.retry(name, STDERR, processes=options_of(arguments).jobs):
        say(f"{name} is complete. `bdra report` shows a sweep, and `bdra fetch` writes a fit.")
    else:
        say(f"Queued again. Follow it with: bdra status {name} --watch")


def report(arguments: Namespace) -> int | None:
    options = _report_options(arguments)
    return _present(running.report(arguments.name, options), options, as_json=arguments.json)


def export(arguments: Namespace) -> None:
    write_csv(running.rows(arguments.name, predictions=arguments.predictions), sys.stdout.buffer)


def _report_options(arguments: Namespace) -> Options:
    """Return the options, once it is known that the report can be written."""
    options = options_of(arguments)
    files.check_writable(options.out or Path())
    return options


def _present(findings: Findings, options: Options, *, as_json: bool) -> int | None:
    name = findings.summary.plan.name
    if findings.failed:
        failed = counted(len(findings.failed), "task")
        STDERR.warn(f"{failed} failed. To see why: bdra failures {name}")
    plain = findings.plain or findings
    most = _MOST_WARNINGS if findings.summary.plan.has_many_sets else len(plain.warnings)
    for warning in plain.warnings[:most]:
        STDERR.warn(warning)
    rest = plain.warnings[most:]
    if rest:
        STDERR.warn(f"The report has {counted(len(rest), 'more warning')}.")
    if as_json:
        print_json(frames.as_json(findings))
    else:
        _print(plain)
    page = files.write(findings, options.out or Path(f"{name}-report"))
    STDERR.note(f"The report is {page}.")
    return INCOMPLETE if findings.missing else None


def _print(findings: Findings) -> None:
    if findings.missing:
        say(findings.missing, "")
    if decision := Decision.of(findings):
        say(*advice.sentences(findings), "")
        if decision.alternatives:
            print_sheet(decision.alternatives_sheet())
        say(*advice.how_to_train(findings).splitlines())
        return
    for sheet in comparisons.brief(findings.summary, findings.across):
        print_sheet(sheet)
    say(*findings.verdict)
