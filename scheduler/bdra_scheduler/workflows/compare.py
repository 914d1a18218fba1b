"""Which reduction works on this table?"""

from bdra_scheduler.analysis import checks
from bdra_scheduler.analysis.findings import Findings, Judging
from bdra_scheduler.execution import submission
from bdra_scheduler.execution.runner import Runner
from bdra_scheduler.planning import changes, comparison
from bdra_scheduler.planning.description import Description
from bdra_scheduler.planning.question import Question
from bdra_scheduler.planning.sweep import Sweep
from bdra_scheduler.workflows.observer import Observer
from bdra_scheduler.workflows.run import finish


def compare(question: Question, judging: Judging, observer: Observer) -> Findings:
    planned, options = _plan(question, observer), question.options
    with Runner.open(options.jobs, planned.plan) as runner:
        old = submission.stored_plan(runner.db, planned.plan.name)
        if old and (warning := changes.replaced(old, planned.plan)):
            observer.warn(warning)
        return finish(runner, planned, old, judging, observer, replace=options.replace)


def _plan(question: Question, observer: Observer) -> Sweep:
    labelled, dataset = question.read()
    observer.read(description := Description.of(question.source, labelled))
    plan, shortened = comparison.plan(question, labelled, dataset)
    plan.datasets[0].checks = checks.of_table(question.entry.name, dataset, labelled.dates)
    if shortened:
        observer.note(shortened)
    return Sweep(plan, {plan.datasets[0].digest: dataset}, [description])
