"""The gains by tenths, and what each cut-off would do, as tables."""

from bdra.evaluation.curves import CUT_OFFS, Curves, CutOff
from bdra.models.classifier import Classifier
from bdra_scheduler.report.sheet import Sheet, Strong
from bdra_scheduler.wording import percent


def gains_sheet(curves: Curves, positive: str) -> Sheet:
    rows = [
        [
            f"{each.share:.0%}",
            f"{percent(each.captured)}%",
            f"{each.lift:.2f}",
            f"{percent(each.threshold)}%",
        ]
        for each in curves.gains()
    ]
    headings = ["Top share of rows", f"Cases of {positive} caught", "Lift", "From a chance of"]
    note = "The lift is how many times as many cases it catches as a random choice would."
    return Sheet("Gains", headings, rows, note, name="gains")


def own_cut_off(classifier: Classifier) -> float | None:
    """Return the chance from which it predicts the positive one of two classes."""
    if len(classifier.classes) != 2 or classifier.model.weighs_classes_equally:
        return None
    costs = classifier.costs or (1, 1)
    return costs[1 - classifier.positive] / sum(costs)


def cut_offs(curves: Curves, classifier: Classifier) -> list[CutOff]:
    """Return the usual cut-offs that flag any row, and the model's own."""
    own = own_cut_off(classifier)
    found = curves.cut_offs(sorted({*CUT_OFFS, own or CUT_OFFS[0]}))
    if own and classifier.positive:  # A tie goes to the first class.
        [strict] = curves.cut_offs([own * (1 + 1e-9)])
        found = [strict._replace(threshold=own) if e.threshold == own else e for e in found]
    return [each for each in found if each.flagged or each.threshold == own]


def cut_offs_sheet(curves: Curves, classifier: Classifier) -> Sheet:
    own = own_cut_off(classifier)
    has_costs = curves.costs != (1, 1)
    rows = []
    for each in cut_offs(curves, classifier):
        threshold = f"{100 * each.threshold:.3g}%"
        rows.append(
            [
                Strong(f"{threshold} *") if each.threshold == own else threshold,
                f"{percent(each.flagged)}%",
                "" if each.precision is None else f"{percent(each.precision)}%",
                f"{percent(each.recall)}%",
                f"{each.cost:.3f}" if has_costs else f"{percent(each.cost)}%",
                f"{100 * each.net_benefit:z.1f}",
            ]
        )
    label = classifier.classes[classifier.positive]
    cost = "Cost per row" if has_costs else "Wrong"
    headings = [f"Chance of {label}", "Rows flagged", "Precision", "Recall", cost, "Net benefit"]
    note = "The net benefit is in cases per 100 rows."
    return Sheet(
        "Cut-offs", headings, rows, f"* The model's own. {note}" if own else note, name="cut-offs"
    )
