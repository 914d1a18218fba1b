"""train, fetch and evaluate."""

import shlex
from argparse import Namespace

from bdra.errors import InputError
from bdra_scheduler.cli.observer import STDERR
from bdra_scheduler.planning.question import Question
from bdra_scheduler.report import classifiers, evaluation
from bdra_scheduler.report.terminal import print_json, print_sheet, say
from bdra_scheduler.workflows import evaluate as evaluating
from bdra_scheduler.workflows import train as training


def train(arguments: Namespace) -> None:
    question = Question.of(arguments.file, vars(arguments))
    if arguments.detach:
        _detach(question, arguments)
    elif arguments.out:
        _present(training.train(question, STDERR, arguments.out), arguments)
    else:
        raise InputError("Name the file to write with --out MODEL.")


def _detach(question: Question, arguments: Namespace) -> None:
    name, checks = training.detach(question, STDERR)
    if arguments.json:
        print_json({"name": name, "checks": [each.model_dump() for each in checks]})
    else:
        say(name)
    out = shlex.quote(str(arguments.out or "MODEL"))
    STDERR.note(f"When it is done: bdra fetch {shlex.quote(name)} --out {out}")


def fetch(arguments: Namespace) -> None:
    _present(training.fetch(arguments.name, STDERR, arguments.out), arguments)


def _present(trained: training.Trained, arguments: Namespace) -> None:
    classifier, checks = trained
    if arguments.json:
        print_json(
            classifiers.as_json(classifier) | {"checks": [each.model_dump() for each in checks]}
        )
    else:
        print_sheet(classifiers.sheet(classifier))
    STDERR.note(f"Wrote {arguments.out}. `bdra evaluate` estimates its error on new rows.")


def evaluate(arguments: Namespace) -> None:
    found = evaluating.evaluate(
        Question.of(arguments.file, vars(arguments)), STDERR, arguments.metric
    )
    if arguments.json:
        print_json(evaluation.as_json(found))
        return
    say(*evaluation.sentences(found), "")
    for sheet in evaluation.sheets(found):
        print_sheet(sheet)
