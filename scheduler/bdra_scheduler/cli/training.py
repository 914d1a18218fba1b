"""train and fetch."""

import shlex
from argparse import Namespace

from bdra.errors import InputError
from bdra_scheduler.cli.observer import STDERR
from bdra_scheduler.planning.question import Question
from bdra_scheduler.report import classifiers
from bdra_scheduler.report.terminal import print_json, print_sheet, say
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
    from bdra_scheduler.workflows import detached

    name, checks = detached.detach(question, STDERR)
    if arguments.json:
        print_json({"name": name, "checks": [each.model_dump() for each in checks]})
    else:
        say(name)
    out = shlex.quote(str(arguments.out or "MODEL"))
    STDERR.note(f"When it is done: bdra fetch {shlex.quote(name)} --out {out}")


def fetch(arguments: Namespace) -> None:
    from bdra_scheduler.workflows import detached

    _present(detached.fetch(arguments.name, STDERR, arguments.out), arguments)


def _present(trained: training.Trained, arguments: Namespace) -> None:
    classifier, checks = trained
    if arguments.json:
        print_json(
            classifiers.as_json(classifier) | {"checks": [each.model_dump() for each in checks]}
        )
    else:
        print_sheet(classifiers.sheet(classifier))
    STDERR.note(f"Wrote {arguments.out}. `bdra evaluate` estimates its error on new rows.")
