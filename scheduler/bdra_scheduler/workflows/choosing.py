"""Take one of a stored comparison's models, which needs neither its table nor another race."""

import shlex
from collections.abc import Iterator, Sequence
from contextlib import closing

from bdra.errors import InputError
from bdra.evaluation.curves import Curves
from bdra.messages import Message, Option
from bdra.models.making import AnyTrained
from bdra.reading.schema import Schema
from bdra_db import jobs
from bdra_scheduler.analysis import alternatives, findings
from bdra_scheduler.analysis.alternatives import Alternative
from bdra_scheduler.analysis.findings import Findings
from bdra_scheduler.analysis.recommendation import Recommendation
from bdra_scheduler.analysis.stored import StoredResults
from bdra_scheduler.errors import IncompleteError
from bdra_scheduler.execution import submission
from bdra_scheduler.execution.connection import connect
from bdra_scheduler.options import Options
from bdra_scheduler.planning.plan import Asked, Plan
from bdra_scheduler.wording import counted, joined

_OWN_OPTIONS = {"comparison", "columns", "method", "out", "jobs"}


def picked_by(options: Options) -> AnyTrained:
    """Return the model that the options ``columns`` and ``method`` pick from the ``comparison``."""
    assert options.comparison
    if others := [*options.model_dump(exclude_defaults=True, exclude=_OWN_OPTIONS)]:
        raise InputError(
            "A comparison has its own table and choices. Leave out ", Option(others[0]), "."
        )
    with closing(connect()) as db:
        plan = submission.plan_of(jobs.get(db, options.comparison))
        _asked(plan)
        found = findings.find(db, plan, Options(), typical_tables=False)
        choice = _choice(found)
        metric = found.summary.metric
        if not (options.columns or options.method):
            return recommended(found)
        taken = _picked(alternatives.of(choice, metric), options)
        stored = StoredResults(db, plan, plan.datasets[0])
        return _as_read(alternatives.fitted(stored, choice, metric, taken), plan)


def recommended(found: Findings) -> AnyTrained:
    return _as_read(_choice(found).promised(found.summary.metric), found.summary.plan)


def top_tenths(found: Findings) -> Iterator[tuple[Alternative, float]]:
    """Of two classes: yield each model with the share of the positive cases in its top tenth."""
    choice = found.recommended
    if choice is None or len(choice.trained.classes) != 2:
        return
    plan = found.summary.plan
    with closing(connect()) as db:
        stored = StoredResults(db, plan, plan.datasets[0])
        for each in alternatives.of(choice, found.summary.metric):
            if each.is_recommended and 0.1 in choice.captured:
                yield each, choice.captured[0.1]
            elif curves := Curves.of(stored.predictions(each.result.candidate)):
                yield each, curves.order.captured(0.1)


def _choice(found: Findings) -> Recommendation:
    if found.recommended is None:
        name = found.summary.plan.name
        raise IncompleteError(
            Message(
                f"There is no recommendation yet. To see why: bdra failures {shlex.quote(name)}",
                kind="no-recommendation",
            )
        )
    return found.recommended


def _asked(plan: Plan) -> Asked:
    if plan.choice is None:
        raise InputError(f"{plan.name!r} is a sweep and no comparison, so it has no model.")
    if plan.choice.asked is None:
        raise InputError(
            f"{plan.name!r} was stored without the way to read its table. Run the same comparison "
            "again, which uses the results that are stored."
        )
    return plan.choice.asked


def _as_read(trained: AnyTrained, plan: Plan) -> AnyTrained:
    """Return the model so that it reads new rows as the comparison's table was read."""
    asked = _asked(plan)
    schema = Schema.model_validate(asked.reading)
    return trained.reading(schema, plan.datasets[0].checks, text_labels=asked.text_labels)


def _picked(offered: Sequence[Alternative], options: Options) -> Alternative:
    fitting = [
        each
        for each in offered
        if (options.method or "").lower() in ("", each.learner, each.result.name.lower())
        and len(each.columns) <= (options.columns or len(each.columns))
    ]
    if not fitting:
        have = [f"{each.learner} on {counted(len(each.columns), 'column')}" for each in offered]
        raise InputError(
            f"None of its models fits that. It has {joined(have, len(have)) or 'only a guess'}."
        )
    exact = [each for each in fitting if len(each.columns) == options.columns]
    if options.columns and not exact:
        return min(fitting, key=lambda each: each.loss)
    return min(exact or fitting, key=lambda each: (not each.is_recommended, each.loss))
