"""What is the simplest thing that predicts this table as well as the best?"""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from bdra.data.dataset import Dataset
from bdra.models import file
from bdra.models.classifier import Classifier
from bdra.reading.labelled import Labelled
from bdra_scheduler.analysis import checks
from bdra_scheduler.analysis.findings import Findings, Judging
from bdra_scheduler.analysis.recommendation import all_rows
from bdra_scheduler.errors import IncompleteError
from bdra_scheduler.execution import submission
from bdra_scheduler.execution.runner import Runner
from bdra_scheduler.planning import changes, comparison
from bdra_scheduler.planning.description import Description
from bdra_scheduler.planning.question import Question
from bdra_scheduler.planning.sweep import Sweep
from bdra_scheduler.workflows.observer import Observer
from bdra_scheduler.workflows.run import finish


@dataclass
class Compared:
    findings: Findings
    labelled: Labelled
    dataset: Dataset
    """All rows, though the comparison may have used a sample."""
    shortened: str | None
    """What was cut to keep to the budget."""

    @cached_property
    def classifier(self) -> Classifier:
        """The recommended method on all rows. The findings then name the columns that it kept."""
        plan, found = self.findings.summary.plan, self.findings
        if found.recommended is None or found.plain is None:
            raise IncompleteError(
                f"There is no recommendation yet. To see why: bdra failures {plan.name}"
            )
        [about], classifier = plan.datasets, found.recommended.classifier
        if found.recommended.from_sample:
            data = all_rows(self.dataset, timed=bool(about.time))
            fitted = found.recommended.recipe.fit(data, plan.seed)
            if plan.choice and len(fitted.inputs) > (plan.choice.most_columns or math.inf):
                data = replace(data, features=data.features[found.recommended.columns])
                fitted = found.recommended.recipe.fit(data, plan.seed)
            classifier = Classifier.of_columns(
                fitted, data.classes, classifier.target, (), costs=data.costs
            )
            whole = replace(found.recommended, classifier=classifier, from_sample=False)
            self.findings = replace(
                found, recommended=whole, plain=replace(found.plain, recommended=whole)
            )
        return replace(
            classifier,
            schema=self.labelled.schema or classifier.schema,
            text_labels=self.labelled.text_labels,
        )


def compare(
    question: Question, judging: Judging, observer: Observer, save: Path | None = None
) -> Compared:
    if save:
        file.check_writable(save)
    labelled, dataset = question.read()
    (planned, shortened), options = _plan(question, labelled, dataset, observer), question.options
    with Runner.open(options.jobs, planned.plan) as runner:
        old = submission.stored_plan(runner.db, planned.plan.name)
        if old and (warning := changes.replaced(old, planned.plan)):
            observer.warn(warning)
        findings = finish(runner, planned, old, judging, observer, replace=options.replace)
    compared = Compared(findings, labelled, dataset, shortened)
    if (choice := findings.recommended) and (
        save or comparison.is_quick(choice.chosen.method, dataset)
    ):
        classifier = compared.classifier
        if save:
            classifier.save(save)
            observer.note(f"Wrote {save}.")
    return compared


def check(question: Question) -> int:
    """Refuse now what `compare` would. Returns the number of results that it will need."""
    plan = comparison.plan(question, *question.read())[0]
    return sum(iterations for _, iterations in plan.all_series())


def _plan(
    question: Question, labelled: Labelled, dataset: Dataset, observer: Observer
) -> tuple[Sweep, str | None]:
    observer.read(description := Description.of(question.source, labelled))
    plan, used, shortened = comparison.plan(question, labelled, dataset)
    plan.datasets[0].checks = checks.of_table(question.entry.name, dataset, labelled.dates)
    plan.datasets[0].checks += checks.of_sample(dataset, used)
    if shortened:
        observer.note(shortened)
    return Sweep(plan, {plan.datasets[0].digest: used}, [description]), shortened
