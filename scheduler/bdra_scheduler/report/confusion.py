"""A confusion matrix, for people."""

from bdra.evaluation.predictions import Confusion
from bdra_scheduler.report.sheet import Sheet, Strong
from bdra_scheduler.wording import percent

_MAX_MATRIX = 30


def confusion_sheet(confusion: Confusion) -> Sheet:
    classes, rates = confusion.classes, (confusion.recalls, confusion.precisions)
    shown = range(len(classes) if len(classes) <= _MAX_MATRIX else 0)
    digits = 0 if confusion.counts.max() >= 100 or (confusion.counts % 1 == 0).all() else 2
    rows = [
        [
            name,
            *((Strong if j == i else str)(f"{confusion.counts[i, j]:,.{digits}f}") for j in shown),
            *("" if (rate := each[i]) is None else f"{percent(rate)}%" for each in rates),
        ]
        for i, name in enumerate(classes)
    ]
    headings = ["True class", *(classes[j] for j in shown), "Recall", "Precision"]
    return Sheet("Confusion matrix", headings, rows, "A column is a predicted class.")
