"""evaluate."""

from argparse import Namespace

from bdra_scheduler.cli.observer import STDERR
from bdra_scheduler.planning.question import Question
from bdra_scheduler.report import evaluation
from bdra_scheduler.report.terminal import print_json, print_sheet, say
from bdra_scheduler.workflows import evaluate as evaluating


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
