"""What is the simplest thing that predicts this table as well as the best?"""

import math
from dataclasses import dataclass, replace
from functools import cached_property, partial

from bdra.data.dataset import Dataset
from bdra.messages import Message
from bdra.models import file
from bdra.models.classifier import Classifier
from bdra.reading.labelled import Labelled
from bdra_scheduler.analysis.findings import Findings
from bdra_scheduler.analysis.recommendation import Recommendation, all_rows
from bdra_scheduler.errors import IncompleteError
from bdra_scheduler.execution import submission
from bdra_scheduler.execution.runner import Runner
from bdra_scheduler.planning import comparison
from bdra_scheduler.planning.datasets import Description
from bdra_scheduler.planning.plan import Plan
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
        found = self.findings
        plan = found.summary.plan
        if found.recommended is None or found.plain is None:
            raise IncompleteError(
                Message(
                    f"There is no recommendation yet. To see why: bdra failures {plan.name}",
                    kind="no-recommendation",
                )
            )
        classifier = found.recommended.classifier
        if found.recommended.from_sample:
            classifier = self._on_all_rows(found.recommended, plan)
            whole = replace(found.recommended, classifier=classifier, from_sample=False)
            plain = replace(found.plain, recommended=whole)
            self.findings = replace(found, recommended=whole, plain=plain)
        read = self.labelled
        return classifier.reading(
            read.schema, plan.datasets[0].checks, text_labels=read.text_labels
        )

    def _on_all_rows(self, choice: Recommendation, plan: Plan) -> Classifier:
        assert plan.choice
        pipeline = choice.chosen.candidate.pipeline
        data = all_rows(self.dataset, timed=bool(plan.datasets[0].time))
        fitted = Classifier.fit(pipeline, data, plan.choice.target, seed=plan.seed)
        if len(fitted.inputs) <= (plan.choice.most_columns or math.inf):
            return fitted
        on_fewer = replace(data, features=data.features[choice.columns])
        return Classifier.fit(pipeline, on_fewer, plan.choice.target, seed=plan.seed)


def compare(question: Question, observer: Observer) -> Compared:
    options = question.options
    save = options.save
    if save:
        file.check_writable(save)
    table = question.read()
    description = Description.of(question.source, table.labelled)
    observer.read(description)
    plan, used, shortened = comparison.plan(question, table)
    if shortened:
        observer.note(shortened)
    with Runner.open(options.jobs, plan) as runner:
        if not (options.name or options.replace):
            name = comparison.free_name(plan, partial(submission.stored_plan, runner.db))
            plan = plan.model_copy(update={"name": name})
        old = submission.stored_plan(runner.db, plan.name)
        if old and (warning := comparison.replacement_warning(old, plan)):
            observer.warn(warning)
        planned = Sweep(plan, {plan.datasets[0].digest: used}, [description])
        findings = finish(runner, planned, old, options, observer)
    compared = Compared(findings, table.labelled, table.dataset, shortened)
    choice = findings.recommended
    if choice and (save or comparison.is_quick(choice.chosen.candidate, table.dataset)):
        classifier = compared.classifier
        if save:
            classifier.save(save)
            observer.note(f"Wrote {save}.")
    return compared


def check(question: Question) -> int:
    """Refuse now what `compare` would. Returns the number of results that it will need."""
    plan = comparison.plan(question, question.read())[0]
    return sum(iterations for _, iterations in plan.all_series())
