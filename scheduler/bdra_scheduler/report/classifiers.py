"""A classifier of any method, for people and as JSON."""

from dataclasses import replace
from typing import Any

import pandas as pd

from bdra.methods.adrs.table import Table
from bdra.methods.scorecard.card import DOUBLING, Card
from bdra.methods.scorecard.terms import Slope
from bdra.models.classifier import Classifier
from bdra_scheduler.analysis.classified import Classified
from bdra_scheduler.report.rule_tables import rules_sheet
from bdra_scheduler.report.sheet import Sheet, Strong
from bdra_scheduler.wording import counted, joined, percent, span

_MAX_COLUMNS = 60


def sheet(classifier: Classifier) -> Sheet:
    model, classes = classifier.readable, classifier.classes
    if isinstance(model, Table):
        made = rules_sheet(model, classes, classifier.target, classifier.costs)
    else:
        made = (
            _card_sheet(model, classifier)
            if isinstance(model, Card)
            else _columns_sheet(classifier)
        )
    return replace(made, note=f"{made.note} {_costs(classifier)}".strip())


def as_frame(classifier: Classifier) -> pd.DataFrame:
    return classifier.printed()


def as_json(classifier: Classifier) -> dict[str, Any]:
    content = {
        "method": classifier.method,
        "rows": sum(classifier.class_rows.values()),
        "classes": classifier.class_rows,
        "selected_features": classifier.selected_features_,
    }
    if model := classifier.readable:
        content[model.noun] = as_frame(classifier).to_dict("records")
    return content


def how_it_went(classified: Classified) -> list[str]:
    """The number of rows and, if they had labels, the error."""
    told = [f"Classified {counted(classified.rows, 'row')}."]
    if confusion := classified.confusion:
        told += [
            f"Error on {counted(confusion.rows, 'labelled row')}: "
            f"{percent(confusion.error)}% (95% interval {span(confusion.ci)}).",
            "If it was trained on these rows, new ones will have more errors.",
        ]
    return told


def _card_sheet(card: Card, classifier: Classifier) -> Sheet:
    classes = classifier.classes
    rows = [
        [str(row.term), *(Strong(f"{n:+}") if n else "0" for n in row.points)] for row in card.rows
    ]
    how = "Add up the points of the rows that hold."
    if any(isinstance(term, Slope) for term in card.terms):
        how += (
            ' A row with "per" gives its points for each such step above its start, part steps '
            "too, up to its end."
        )
    if len(classes) == 2:
        headings = ["rule", f"points for {classes[1]}"]
        how += (
            f" A total of 0 is an even chance, and {DOUBLING} more double the odds of "
            f"{classes[1]}: its probability is 1 / (1 + 2^(-total / {DOUBLING})), and the rest is "
            f"{classes[0]}'s."
        )
    else:
        headings = ["rule", *classes]
        how += f" Each class's probability is in proportion to 2^(its total / {DOUBLING})."
    title = (
        f"A card of {counted(len(rows), 'row')} for {classifier.target}, on "
        f"{counted(len(card.names), 'feature')}"
    )
    return Sheet(title, headings, rows, how)


def _columns_sheet(classifier: Classifier) -> Sheet:
    inputs = classifier.inputs
    rows = [
        [
            each.name,
            "numbers" if each.numeric else counted(len(each.categories), "category", "categories"),
        ]
        for each in inputs[:_MAX_COLUMNS]
    ]
    title = f"{classifier.method} for {classifier.target}, on {counted(len(inputs), 'feature')}"
    note = f"The first {_MAX_COLUMNS} are shown. " * (len(inputs) > _MAX_COLUMNS)
    note += "This model has no rules to print. `bdra classify` applies it."
    return Sheet(title, ["needs the column", "as"], rows, note, words=2)


def _costs(classifier: Classifier) -> str:
    pairs = zip(classifier.classes, classifier.costs, strict=False)
    if not (unequal := [f"{cost:g} for {label}" for label, cost in pairs if cost != 1]):
        return ""
    return (
        f"Missing a row costs {joined(unequal, len(unequal))}, and otherwise 1. The prediction is "
        "the class whose probability times its cost is highest."
    )
