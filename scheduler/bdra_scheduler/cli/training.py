"""train and evaluate."""

from argparse import Namespace

from bdra_scheduler.cli.observer import STDERR
from bdra_scheduler.planning.question import Question
from bdra_scheduler.report import classifiers, evaluation
from bdra_scheduler.report.terminal import print_json, print_sheet, say
from bdra_scheduler.workflows import evaluate as evaluating
from bdra_scheduler.workflows import train as training


def train(arguments: Namespace) -> None:
    classifier, checks = training.train(
        Question.of(arguments.file, vars(arguments)), STDERR, arguments.out
    )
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
