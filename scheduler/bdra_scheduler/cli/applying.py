"""classify, transform and show."""

import contextlib
import logging
import sys
from argparse import Namespace
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from bdra import statistics
from bdra.adrs import outputs, rules
from bdra.adrs.classifier import Classifier
from bdra.adrs.fitting import MAX_CLASSES
from bdra.adrs.sql import case_expression
from bdra.errors import InputError
from bdra.large import schema, shards
from bdra.reading import Cases, read_cases
from bdra.reading.cases import cases_of
from bdra.reading.labels import respell
from bdra.reading.source import NoRowsError
from bdra_scheduler.cli import analysis, tables
from bdra_scheduler.cli.terminal import print_sheet, say
from bdra_scheduler.csv_output import write_csv
from bdra_scheduler.escaping import for_markdown, for_terminal
from bdra_scheduler.evaluation import error_of
from bdra_scheduler.report.rule_tables import rules_sheet
from bdra_scheduler.sheet import counted, joined, percent, span

NO_SINGLE_RULE = "no single rule"
_SHOWN = 8

log = logging.getLogger("bdra")


def classify(arguments: Namespace) -> None:
    classifier = Classifier.load(arguments.model)
    seen = _Seen(classifier)
    write_csv(map(seen.classify, _cases(classifier, arguments)), sys.stdout.buffer)
    sys.stdout.flush()
    with contextlib.redirect_stdout(sys.stderr):
        seen.report()


def transform(arguments: Namespace) -> None:
    classifier = Classifier.load(arguments.model)
    if not classifier.table.features:
        log.warning("The classifier keeps no feature.")

    def reduced(cases: Cases) -> pd.DataFrame:
        features = outputs.reduce(classifier.table, cases.features, arguments.output)
        return _beside(cases.text, pd.concat([features, cases.labels], axis=1))

    write_csv(map(reduced, _cases(classifier, arguments)), sys.stdout.buffer)


def show(arguments: Namespace) -> None:
    classifier = Classifier.load(arguments.model)
    table, classes = classifier.table, classifier.classes
    sheet = rules_sheet(table, classes, classifier.target)
    if arguments.format == "text":
        print_sheet(sheet)
    elif arguments.format == "csv":
        write_csv([rules.as_frame(table, np.array(classes, object))], sys.stdout.buffer)
    elif arguments.format == "markdown":
        sides = ["---" if at < sheet.words else "---:" for at in range(len(sheet.headings))]
        for row in (sheet.headings, sides, *sheet.rows):
            print(f"| {' | '.join(map(for_markdown, row))} |")
    else:
        sql = case_expression(table, classes)
        print("\n".join(map(for_terminal, sql.split("\n"))) if sys.stdout.isatty() else sql)


def _cases(classifier: Classifier, arguments: Namespace) -> Iterator[Cases]:
    """The file's rows: all at once, or for large data a shard at a time."""
    types, flags = (
        classifier.feature_types,
        tables.given_flags(arguments, "sheet", "header", "encoding"),
    )
    asked: dict[str, Any] = {
        "columns": classifier.columns,
        "text": arguments.keep,
        "target": classifier.target,
    }
    if not shards.is_large(arguments.file):
        cases = read_cases(arguments.file, types, **asked, **flags)
        for note in cases.notes:
            log.info("%s", note)
        yield cases
        return
    labelled: set[bool] = set()
    numerals: dict[str, tuple[str, str]] = {}
    for shard in tables.find_shards(arguments.file):
        how = flags.get("header"), flags.get("encoding"), classifier.columns
        with schema.opened(shard, *how) as source:
            source.numerals = numerals  # Later shards are read as the first was.
            try:
                cases = cases_of(source, types, **asked)
            except NoRowsError:
                continue
            for name in source.names:
                numerals.setdefault(name, (source.decimal_mark, ""))
            labelled.add(cases.labels is not None)
            if len(labelled) > 1:
                raise InputError(f"only some of the files have the column {classifier.target!r}.")
        yield cases


def _beside(kept: pd.DataFrame, results: pd.DataFrame) -> pd.DataFrame:
    clashes = {name: f"{name} (kept)" for name in kept if name in [*results, "row"]}
    return pd.concat([kept.rename(columns=clashes), results], axis=1)


class _Seen:
    """Classifies rows, and remembers enough of them for a report."""

    def __init__(self, classifier: Classifier) -> None:
        self._classifier, self._rows, self._without_rule = classifier, 0, 0
        self._rules = np.array(
            [*map(str, rules.find_rules(classifier.table)), NO_SINGLE_RULE], object
        )
        self._unseen: dict[str, set[str]] = defaultdict(set)
        self._pairs: Counter[tuple[str, str]] = Counter()

    def classify(self, cases: Cases) -> pd.DataFrame:
        table, classes = self._classifier.table, self._classifier.classes
        levels = table.assign(cases.features)
        for bins in (each.bins for each in table.features if not each.bins.numeric):
            new = set(cases.features[bins.name].cat.categories) - set(bins.categories)
            self._unseen[bins.name].update(sorted(new)[:_SHOWN])
        probabilities, fired = table.probabilities(levels), rules.fired(table, levels)
        frame = pd.DataFrame(probabilities, columns=[f"p_{name}" for name in classes])
        frame.insert(
            0, "prediction", pd.Categorical.from_codes(probabilities.argmax(axis=1), classes)
        )
        frame["rule"] = pd.Categorical(self._rules).take(fired % len(self._rules))
        if cases.labels is not None:
            pairs = frame.groupby([cases.labels, frame["prediction"]], observed=True).size()
            self._pairs.update(pairs.to_dict())
        frame = _beside(cases.text, frame)
        frame.insert(0, "row", np.arange(len(frame)) + self._rows + 1)
        self._rows += len(frame)
        self._without_rule += int(np.count_nonzero(fired == rules.NO_RULE))
        return frame

    def report(self) -> None:
        say(f"Classified {counted(self._rows, 'row')}.")
        for name, values in self._unseen.items():
            if values:
                shown = ", ".join(map(repr, sorted(values)[:_SHOWN]))
                log.warning(
                    "Taken as missing, since training did not have them in %r: %s.", name, shown
                )
        if self._without_rule:
            log.warning(
                "No single rule fired for %s, with a missing value or a category that training "
                "did not have. The cells that match their other values were added up.",
                counted(self._without_rule, "row"),
            )
        known = self._classifier.classes
        spelling = {label: respell(label, known) for label, _ in self._pairs}
        if not (labels := set(filter(None, spelling.values()))):
            return
        if new := sorted(labels - set(known)):
            log.warning(
                "Training did not have the labels %s, so they count as errors.", joined(new)
            )
        if len(new) > MAX_CLASSES:
            return
        classes = {name: place for place, name in enumerate([*known, *new])}
        confusion = np.zeros((len(classes), len(classes)), np.int64)
        for (label, predicted), n in self._pairs.items():
            if true := spelling[label]:
                confusion[classes[true], classes[predicted]] += n
        error, n = error_of(confusion), int(confusion.sum())
        interval = span(statistics.wilson(error, n))
        say(f"Error on {counted(n, 'labelled row')}: {percent(error)}% (95% interval {interval}).")
        say("If it was trained on these rows, new ones will have more errors.")
        say()
        print_sheet(analysis.confusion_sheet(list(classes), confusion))
