"""Predictions, for people: how many were right, and one case's chances and reasons."""

from typing import TYPE_CHECKING

from bdra.evaluation.predictions import Confusion
from bdra.methods.scorecard.card import DOUBLING
from bdra.models.classifier import Classifier
from bdra_scheduler.report.classifiers import cut_off_sentence
from bdra_scheduler.report.sheet import Sheet, Strong
from bdra_scheduler.wording import counted, percent, span

if TYPE_CHECKING:
    from bdra_scheduler.analysis.classified import ClassifiedRows
    from bdra_scheduler.workflows.predict import Explained

_MAX_MATRIX = 30
_MOST_REASONS = 12


def classified_sentences(classified: "ClassifiedRows") -> list[str]:
    """Say how many rows were classified and, if they had labels, with what error."""
    told = [f"Classified {counted(classified.rows, 'row')}."]
    if confusion := classified.confusion:
        told += [
            f"Error on {counted(confusion.rows, 'labelled row')}: "
            f"{percent(confusion.error)}% (95% interval {span(confusion.ci)}).",
            "If it was trained on these rows, new ones will have more errors.",
        ]
    return told


def confusion_sheet(confusion: Confusion) -> Sheet:
    """Tabulate each class's recall and precision, with the matrix if there are few classes."""
    classes = confusion.classes
    shown = classes if len(classes) <= _MAX_MATRIX else []
    digits = 0 if confusion.counts.max() >= 100 or (confusion.counts % 1 == 0).all() else 2
    rows = []
    for at, name in enumerate(classes):
        counts = [f"{n:,.{digits}f}" for n in confusion.counts[at, : len(shown)]]
        if shown:
            counts[at] = Strong(counts[at])
        rates = confusion.recalls[at], confusion.precisions[at]
        rows.append([name, *counts, *("" if r is None else f"{percent(r)}%" for r in rates)])
    headings = ["True class", *shown, "Recall", "Precision"]
    return Sheet("Confusion matrix", headings, rows, "A column is a predicted class.")


def chance(probability: float) -> str:
    """Format a probability as a percentage, never rounded to a certainty."""
    if not 0.001 <= probability <= 0.999:
        return "under 0.1%" if probability < 0.5 else "over 99.9%"
    return f"{probability:.1%}"


def chances_sheet(classifier: Classifier, case: "Explained") -> Sheet:
    likeliest = sorted(zip(case.probabilities, classifier.classes, strict=True), reverse=True)
    rows = [[Strong(label) if label == case.label else label, chance(p)] for p, label in likeliest]
    notes = []
    if classifier.model.weighs_classes_equally:
        notes.append("The prediction is made as if the classes were equally common.")
    if classifier.top:
        notes.append(cut_off_sentence(classifier))
    elif classifier.costs:
        notes.append("The prediction also weighs the costs of mistakes.")
    return Sheet("Chances", [classifier.target, "Chance"], rows, " ".join(notes))


def reasons_sheet(classifier: Classifier, case: "Explained") -> Sheet:
    if case.rule:
        return Sheet("Why", ["The rule that holds"], [[case.rule]])
    if classifier.readable:
        return _points_sheet(classifier, case)
    now = case.probabilities[classifier.classes.index(case.label)]
    weightiest = sorted(case.without.items(), key=lambda each: -abs(each[1] - now))
    rows = [[name, chance(then)] for name, then in weightiest[:_MOST_REASONS]]
    note = (
        f"With every value, the chance is {chance(now)}. The further a line is from that, the more "
        "its value mattered. This model has no rules to show."
    )
    return Sheet("Why", ["If this were left empty", f"Chance of {case.label}"], rows, note)


def _points_sheet(classifier: Classifier, case: "Explained") -> Sheet:
    has_two = len(classifier.classes) == 2
    label = classifier.classes[1] if has_two else case.label
    total = sum(n for _, n in case.points)
    rows = [[rule, f"{round(n, 1):+g}"] for rule, n in case.points]
    rows.append([Strong("Total"), Strong(f"{round(total, 1):+g}")])
    note = f"{DOUBLING} more points double the odds of {label}."
    if has_two:
        note = f"A total of 0 is an even chance. {note}"
    return Sheet("Why", ["What holds for this case", f"Points for {label}"], rows, note)
