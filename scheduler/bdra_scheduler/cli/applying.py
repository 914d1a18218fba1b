"""predict, validate, transform and show."""

import contextlib
import sys
from argparse import Namespace

from bdra.errors import InputError
from bdra.loading import uncollected
from bdra.models.making import load_model
from bdra_scheduler.cli.console import STDERR, WORSE, options_of
from bdra_scheduler.report import models
from bdra_scheduler.report.csv_output import write_csv
from bdra_scheduler.report.predictions import confusion_sheet, predicted_sentences
from bdra_scheduler.report.sheet import to_markdown
from bdra_scheduler.report.terminal import print_json, print_sheet, say
from bdra_scheduler.workflows import classify as classifying


def predict(arguments: Namespace) -> None:
    options = options_of(arguments)
    predictions, predicted = classifying.classify(arguments.model, arguments.file, options, STDERR)
    write_csv(predictions, sys.stdout.buffer)
    sys.stdout.flush()
    how_many, *error = predicted_sentences(predicted)
    STDERR.note(how_many)
    for warning in predicted.warnings:
        STDERR.warn(warning)
    with contextlib.redirect_stdout(sys.stderr):
        if confusion := predicted.confusion:
            say(*error, "")
            print_sheet(confusion_sheet(confusion))
        elif error:
            say(*error)


classify = predict


def validate(arguments: Namespace) -> int | None:
    with uncollected():
        from bdra_scheduler.report import validation
        from bdra_scheduler.workflows import validate as validating

    options = options_of(arguments)
    if options.out:
        from bdra_scheduler.report import files

        files.check_writable(options.out)
    validated = validating.validate(load_model(arguments.model), arguments.file, options, STDERR)
    for warning in validation.warnings(validated.found):
        STDERR.warn(warning)
    if options.save:
        STDERR.note(f"Wrote {options.save}.")
    if options.out:
        STDERR.note(f"The report is {files.write_validation(validated, options.out)}.")
    if arguments.json:
        print_json(validation.as_json(validated))
    else:
        say(*validation.sentences(validated), "")
        for sheet in validation.sheets(validated.found):
            print_sheet(sheet)
    return WORSE if validated.found.verdict == "worse" else None


def transform(arguments: Namespace) -> None:
    reduced = classifying.transform(arguments.model, arguments.file, options_of(arguments), STDERR)
    write_csv(reduced, sys.stdout.buffer)


def show(arguments: Namespace) -> None:
    trained = load_model(arguments.model)
    for_sql = arguments.dialect, arguments.score
    form = arguments.format or ("text" if for_sql == (None, None) else "sql")
    if form != "sql" and for_sql != (None, None):
        raise InputError("--dialect and --score are for --format sql.")
    if form == "text":
        print_sheet(models.sheet(trained))
    elif form == "csv":
        write_csv([trained.printed()], sys.stdout.buffer)
    elif form == "markdown":
        print(to_markdown(models.sheet(trained)))
    elif sys.stdout.isatty():
        say(*trained.to_sql(*for_sql).split("\n"))
    else:
        print(trained.to_sql(*for_sql))
