"""classify, transform and show."""

import contextlib
import sys
from argparse import Namespace

from bdra.errors import InputError
from bdra.models.classifier import load_model
from bdra_scheduler.cli.console import STDERR, options_of
from bdra_scheduler.report import classifiers
from bdra_scheduler.report.csv_output import write_csv
from bdra_scheduler.report.predictions import classified_sentences, confusion_sheet
from bdra_scheduler.report.sheet import to_markdown
from bdra_scheduler.report.terminal import print_sheet, say
from bdra_scheduler.workflows import classify as classifying


def classify(arguments: Namespace) -> None:
    options = options_of(arguments)
    predictions, classified = classifying.classify(arguments.model, arguments.file, options, STDERR)
    write_csv(predictions, sys.stdout.buffer)
    sys.stdout.flush()
    how_many, *error = classified_sentences(classified)
    STDERR.note(how_many)
    for warning in classified.warnings:
        STDERR.warn(warning)
    confusion = classified.confusion
    if confusion:
        with contextlib.redirect_stdout(sys.stderr):
            say(*error, "")
            print_sheet(confusion_sheet(confusion))


def transform(arguments: Namespace) -> None:
    reduced = classifying.transform(arguments.model, arguments.file, options_of(arguments), STDERR)
    write_csv(reduced, sys.stdout.buffer)


def show(arguments: Namespace) -> None:
    classifier = load_model(arguments.model)
    for_sql = arguments.dialect, arguments.score
    form = arguments.format or ("text" if for_sql == (None, None) else "sql")
    if form != "sql" and for_sql != (None, None):
        raise InputError("--dialect and --score are for --format sql.")
    if form == "text":
        print_sheet(classifiers.sheet(classifier))
    elif form == "csv":
        write_csv([classifier.printed()], sys.stdout.buffer)
    elif form == "markdown":
        print(to_markdown(classifiers.sheet(classifier)))
    elif sys.stdout.isatty():
        say(*classifier.to_sql(*for_sql).split("\n"))
    else:
        print(classifier.to_sql(*for_sql))
