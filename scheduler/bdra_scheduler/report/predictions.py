"""Predictions, for people: how many were right, and one case's chances and reasons."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from bdra import amounts
from bdra.evaluation.predictions import Confusion
from bdra.methods.scorecard.card import Card
from bdra.methods.scorecard.number_card import NumberCard
from bdra.models.classifier import Classifier
from bdra.models.making import AnyTrained
from bdra_scheduler.report.models import cut_off_sentence, output_of
from bdra_scheduler.report.sheet import Bar, Sheet, Strong
from bdra_scheduler.wording import counted, joined, percent, span

if TYPE_CHECKING:
    from bdra_scheduler.analysis.predicted import PredictedRows
    from bdra_scheduler.workflows.predict import Answer, Explained

_MAX_MATRIX = 30
_MOST_REASONS = 12
_LEAST_SHARE = 0.005


def predicted_sentences(predicted: "PredictedRows") -> list[str]:
    """Say how many rows were predicted and, if they had labels, with what error."""
    trained = predicted.trained
    told = [f"{'Classified' if trained.classes else 'Predicted'} {counted(predicted.rows, 'row')}."]
    if confusion := predicted.confusion:
        told += [
            f"Error on {counted(confusion.rows, 'labelled row')}: "
            f"{percent(confusion.error)}% (95% interval {span(confusion.ci)}).",
            "If it was trained on these rows, new ones will have more errors.",
        ]
    misses = predicted.misses
    if misses.rows:
        error = amounts.with_unit(amounts.rounded(misses.rmse), trained.schema.target.unit)
        told += [
            f"On {counted(misses.rows, 'row')} with a known {trained.target}, it is off by {error} "
            f"(RMSE), and the ranges hold {percent(misses.in_range / misses.rows)}%.",
            "If it was trained on these rows, it will be further off on new ones.",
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
    return Sheet("Confusion matrix", headings, rows, "The counts are by predicted class.")


def chance(probability: float) -> str:
    """Format a probability as a percentage, never rounded to a certainty."""
    if not 0.001 <= probability <= 0.999:
        return "under 0.1%" if probability < 0.5 else "over 99.9%"
    return f"{probability:.1%}"


def told(trained: AnyTrained, case: "Explained") -> tuple[str, list[Sheet]]:
    """Return one case's prediction in words, with how sure it is and why."""
    if isinstance(trained, Classifier):
        sheets = [_chances_sheet(trained, case), _reasons_sheet(trained, case)]
        return case.answer["prediction"], sheets
    answer = case.answer
    ends = [_written(trained, answer, answer[end]) for end in ("low", "prediction", "high")]
    if trained.card:
        why = _amounts_sheet(trained.card, trained.target, case)
        ends[1] = amounts.with_unit(str(why.rows[-1][-1]), trained.schema.target.unit)  # Its sum.
    else:
        why = _pushes_sheet(case, "it")
    note = "Nine in ten cases lie within their range, if they are like those of training."
    return ends[1], [Sheet("Range", ["Low", "Prediction", "High"], [ends], note, words=0), why]


def _chances_sheet(classifier: Classifier, case: "Explained") -> Sheet:
    chances = case.answer["probabilities"]
    likeliest = sorted(((p, label) for label, p in chances.items()), reverse=True)
    rows = [
        [Strong(label) if label == case.answer["prediction"] else label, chance(p)]
        for p, label in likeliest
    ]
    notes = []
    if classifier.model.weighs_classes_equally:
        notes.append("The prediction is made as if the classes were equally common.")
    if classifier.top:
        notes.append(cut_off_sentence(classifier))
    elif classifier.costs:
        notes.append("The prediction also weighs the costs of mistakes.")
    return Sheet("Chances", [classifier.target, "Chance"], rows, " ".join(notes))


def _reasons_sheet(classifier: Classifier, case: "Explained") -> Sheet:
    if case.rule:
        return Sheet("Why", ["The rule that holds"], [[case.rule]])
    if isinstance(classifier.readable, Card):
        return _points_sheet(classifier.readable, classifier.classes, case)
    return _pushes_sheet(case, f"the {output_of(classifier)}")


def _pushes_sheet(case: "Explained", what: str) -> Sheet:
    """Tabulate how each column moves a prediction away from that of the typical case."""
    total = sum(map(abs, case.pushes.values()))
    largest = sorted(case.pushes.items(), key=lambda each: -abs(each[1]))[:_MOST_REASONS]
    rows = [
        [
            name,
            "up" if push > 0 else "down",
            Bar(f"{abs(push) / total:.0%}", abs(push / largest[0][1])),
        ]
        for name, push in largest
        if abs(push) > _LEAST_SHARE * total
    ]
    note = "These are against the starting values."
    if not rows:
        note = "Change a value to see how it moves the prediction."
    return Sheet("Why", ["Column", f"Moves {what}", "Share"], rows, note, words=2)


def change(trained: AnyTrained, before: "Answer", after: "Answer", columns: Sequence[str]) -> str:
    """Say how a prediction moved when some of its values were changed."""
    if isinstance(trained, Classifier):
        label = before["prediction"] if trained.classes[2:] else trained.classes[trained.positive]
        what = f"The chance of {label}"
        old, new = (chance(each["probabilities"][label]) for each in (before, after))
    else:
        what = "The prediction"
        old, new = (_written(trained, each, each["prediction"]) for each in (before, after))
    if old == new:
        return f"{what} stays at {new}, though {joined(columns, 3)} changed."
    return f"{what} went from {old} to {new}, because {joined(columns, 3)} changed."


def _written(trained: AnyTrained, answer: "Answer", number: float) -> str:
    """Write a number with the digits that the answer's range gives a meaning."""
    digits = amounts.digits_for(number, (answer["high"] - answer["low"]) / 2)
    return amounts.with_unit(amounts.rounded(number, digits), trained.schema.target.unit)


def _points_sheet(card: Card, classes: Sequence[str], case: "Explained") -> Sheet:
    has_two = len(classes) == 2
    label = classes[card.scored] if has_two else case.answer["prediction"]
    rows = [[str(card.terms[place]), f"{round(n, 1):+g}"] for place, n in case.points.items()]
    rows.append([Strong("Total"), Strong(f"{round(sum(case.points.values()), 1):+g}")])
    note = f"{card.doubling:g} more points double the odds of {label}."
    if has_two:
        note = f"A total of {round(card.even, 1):g} is an even chance. {note}"
    return Sheet("Why", ["What holds for this case", f"Points for {label}"], rows, note)


def _amounts_sheet(card: NumberCard, target: str, case: "Explained") -> Sheet:
    rows = [[str(card.terms[place]), card.written(place, n)] for place, n in case.points.items()]
    number = case.answer["prediction"]
    rows += [[words, amounts.in_full(n)] for words, n in card.limits.items() if n == number]
    smallest = min(map(abs, case.points.values()), default=0)
    digits = amounts.digits_for(number, abs(number) / 1e4 if card.multiplies else smallest / 100)
    rows.append([Strong("Result"), Strong(amounts.rounded(number, digits, trim=True))])
    how = "Each percentage changes the result so far." if card.multiplies else "The rows add up."
    return Sheet("Why", ["What holds for this case", target], rows, how)
