"""example, evaluate, train and fetch. Each imports its own workflow, to start quickly."""

import shlex
from argparse import Namespace
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from bdra.errors import InputError
from bdra.loading import uncollected
from bdra_scheduler.cli.console import STDERR, options_of
from bdra_scheduler.report.terminal import print_json, print_sheet, say

if TYPE_CHECKING:
    from bdra_scheduler.planning.question import Question
    from bdra_scheduler.workflows.train import Training


def example(arguments: Namespace) -> None:
    with uncollected():
        from bdra_scheduler.workflows.example import write

    out = arguments.out or Path(f"{arguments.table}.csv")
    target = write(arguments.table, out)
    say(f"Wrote {out}. Try: bdra compare {shlex.quote(str(out))} --target {target}")


def evaluate(arguments: Namespace) -> None:
    with uncollected():
        from bdra_scheduler.planning.question import Question
        from bdra_scheduler.report import evaluation
        from bdra_scheduler.workflows import evaluate as evaluating

    question = Question.of(arguments.file, options_of(arguments))
    found = evaluating.evaluate(question, STDERR)
    if arguments.json:
        print_json(evaluation.as_json(found))
        return
    say(*evaluation.sentences(found), "")
    for sheet in evaluation.sheets(found):
        print_sheet(sheet)


def train(arguments: Namespace) -> None:
    with uncollected():
        from bdra_scheduler.planning.question import Question
        from bdra_scheduler.workflows import train as training

    options = options_of(arguments)
    training.check_source(arguments.file, options)
    out = options.out
    if arguments.detach and not options.comparison:
        _detach(Question.of(arguments.file, options), as_json=arguments.json)
    elif arguments.detach:
        raise InputError("A comparison's model is fitted here. Leave out --detach.")
    elif out:
        _present(training.train_on(arguments.file, options, STDERR), out, as_json=arguments.json)
    else:
        raise InputError("Name the file to write with --out MODEL.")


def fetch(arguments: Namespace) -> None:
    with uncollected():
        from bdra_scheduler.workflows import detached

    training = detached.fetch(arguments.name, STDERR, arguments.out)
    _present(training, arguments.out, as_json=arguments.json)


def _detach(question: "Question", *, as_json: bool) -> None:
    from bdra_scheduler.workflows import detached

    name, checks = detached.detach(question, STDERR)
    if as_json:
        print_json({"name": name, "checks": [each.to_dict() for each in checks]})
    else:
        say(name)
    out = shlex.quote(str(question.options.out or "MODEL"))
    STDERR.note(f"When it is done: bdra fetch {shlex.quote(name)} --out {out}")


def _present(training: "Training", out: Path, *, as_json: bool) -> None:
    from bdra_scheduler.report import constraints, models

    if as_json:
        checks = [each.to_dict() for each in training.checks]
        print_json(
            models.as_json(training.trained)
            | {"checks": checks}
            | constraints.as_json(training.given_up)
        )
    else:
        print_sheet(models.sheet(replace(training.trained, cures=())))  # Those are told.
        say(*constraints.sentences(training.given_up))
    STDERR.note(f"Wrote {out}. {models.promise_sentence(training.trained)}".strip())
