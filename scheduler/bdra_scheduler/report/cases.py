"""One case's prediction, and the reasons for it."""

from bdra.methods.scorecard.card import DOUBLING
from bdra.models.classifier import Classifier
from bdra_scheduler.report.sheet import Sheet, Strong
from bdra_scheduler.workflows.predict import Explained

_MOST_REASONS = 12


def chance(probability: float) -> str:
    """Never rounded to a certainty."""
    if not 0.001 <= probability <= 0.999:
        return "under 0.1%" if probability < 0.5 else "over 99.9%"
    return f"{probability:.1%}"


def chances(classifier: Classifier, case: Explained) -> Sheet:
    likeliest = sorted(zip(case.probabilities, classifier.classes, strict=True), reverse=True)
    rows = [[Strong(label) if label == case.label else label, chance(p)] for p, label in likeliest]
    note = "The prediction also weighs the costs of mistakes." * bool(classifier.costs)
    return Sheet("Chances", [classifier.target, "Chance"], rows, note)


def reasons(classifier: Classifier, case: Explained) -> Sheet:
    if case.rule:
        return Sheet("Why", ["The rule that holds"], [[case.rule]])
    if classifier.readable:
        return _points(classifier, case)
    now = case.probabilities[classifier.classes.index(case.label)]
    weightiest = sorted(case.without.items(), key=lambda each: -abs(each[1] - now))
    rows = [[name, chance(then)] for name, then in weightiest[:_MOST_REASONS]]
    note = (
        f"With every value, the chance is {chance(now)}. The further a line is from that, the more "
        "its value mattered. This model has no rules to show."
    )
    return Sheet("Why", ["If this were left empty", f"Chance of {case.label}"], rows, note)


def _points(classifier: Classifier, case: Explained) -> Sheet:
    has_two = len(classifier.classes) == 2
    label, total = classifier.classes[1] if has_two else case.label, sum(n for _, n in case.points)
    rows = [[rule, f"{round(n, 1):+g}"] for rule, n in case.points]
    rows.append([Strong("Total"), Strong(f"{round(total, 1):+g}")])
    note = "A total of 0 is an even chance. " * has_two
    note += f"{DOUBLING} more points double the odds of {label}."
    return Sheet("Why", ["What holds for this case", f"Points for {label}"], rows, note)
