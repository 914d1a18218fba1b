"""What is the simplest thing that predicts this table as well as the best?"""

import math
from dataclasses import dataclass, replace
from functools import cached_property, partial

from bdra.data.dataset import Dataset
from bdra.messages import Message
from bdra.models import file, making
from bdra.models.making import AnyTrained
from bdra_scheduler.analysis.findings import Findings
from bdra_scheduler.analysis.recommendation import all_rows
from bdra_scheduler.execution import submission
from bdra_scheduler.execution.runner import Runner
from bdra_scheduler.planning import comparison, ladder
from bdra_scheduler.planning.datasets import Description
from bdra_scheduler.planning.question import Question
from bdra_scheduler.planning.sweep import Sweep
from bdra_scheduler.workflows import choosing
from bdra_scheduler.workflows.observer import Observer
from bdra_scheduler.workflows.run import finish


@dataclass
class Compared:
    findings: Findings
    shortened: str | None
    """What was cut to keep to the budget."""

    @cached_property
    def trained(self) -> AnyTrained:
        """The recommended model, which reads new rows as the table was read."""
        return choosing.recommended(self.findings)


def compare(question: Question, observer: Observer) -> Compared:
    options = question.options
    save = options.save
    if save:
        file.check_writable(save)
    table = question.read(ladder.MOST_CELLS)
    description = Description.of(question.source, table.labelled)
    observer.read(description)
    plan, used, announcement, shortened = comparison.plan(question, table)
    for note in filter(None, [announcement, shortened]):
        observer.note(note)
    with Runner.open(options.jobs, plan) as runner:
        if not (options.name or options.replace):
            name = comparison.free_name(plan, partial(submission.stored_plan, runner.db))
            plan = plan.model_copy(update={"name": name})
        old = submission.stored_plan(runner.db, plan.name)
        if old and (warning := comparison.replacement_warning(old, plan)):
            observer.warn(warning)
        planned = Sweep(plan, {plan.datasets[0].digest: used}, [description])
        findings = finish(runner, planned, old, options, observer)
    choice = findings.recommended
    if (
        choice
        and len(used) < len(table.dataset)
        and comparison.is_quick(choice.chosen.candidate, table.dataset, options.budget)
    ):
        findings = _on_all_rows(findings, table.dataset)
    compared = Compared(findings, shortened)
    if choice and save:
        compared.trained.save(save)
        observer.note(f"Wrote {save}.")
    return compared


def _on_all_rows(found: Findings, dataset: Dataset) -> Findings:
    """Fit the method that a sample recommended on all the rows that were read."""
    plan = found.summary.plan
    assert plan.choice
    assert found.recommended
    assert found.plain
    pipeline = found.recommended.chosen.candidate.pipeline
    data = all_rows(dataset, timed=bool(plan.datasets[0].time))
    fitted = making.fit(pipeline, data, plan.choice.target, seed=plan.seed)
    if len(fitted.inputs) > (plan.choice.most_columns or math.inf):
        on_fewer = replace(data, features=data.features[found.recommended.columns])
        fitted = making.fit(pipeline, on_fewer, plan.choice.target, seed=plan.seed)
    whole = replace(found.recommended, trained=fitted)
    return replace(found, recommended=whole, plain=replace(found.plain, recommended=whole))


def check(question: Question) -> int:
    """Refuse now what `compare` would. Returns the number of results that it starts with."""
    return comparison.plan(question, question.read(ladder.MOST_CELLS)).plan.n_results


def cures(question: Question) -> tuple[list[Message], list[str]]:
    """Return what the checks find, and the columns that are then left to learn from."""
    table = question.read(ladder.MOST_CELLS)
    return list(table.checks), table.dataset.features.columns.tolist()
