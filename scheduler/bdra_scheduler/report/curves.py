"""What a model's scores mean for decisions: its gains, its cut-offs and their curves."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from bdra.evaluation.curves import Curves
from bdra.evaluation.validation.tally import Calibration
from bdra_scheduler.report.figures import ACCENT, INK, MUTED, NARROW, WIDTH, Picture, label
from bdra_scheduler.report.number_figures import in_units

_THRESHOLDS = np.arange(1, 200) / 200


def of_ranking(curves: Curves, positive: str) -> Picture:
    """Draw the ROC curve, precision against recall, and the gains."""
    hits, alarms = curves.path()
    recalls = hits / hits[-1]
    flagged = hits + alarms
    figure = Figure((NARROW, 4.8))
    gains, precision, roc = (figure.add_subplot(2, 2, place) for place in (1, 2, 3))
    roc.plot(alarms / alarms[-1], recalls, color=ACCENT)
    _finish(roc, "ROC", "other rows flagged", "cases caught")
    precision.plot(recalls[1:], hits[1:] / flagged[1:], color=ACCENT, drawstyle="steps-pre")
    precision.axhline(curves.prevalence, color=MUTED, lw=0.8, ls="--")
    _finish(precision, "Precision and recall", "cases caught", "flagged rows that are cases")
    gains.plot(flagged / flagged[-1], recalls, color=ACCENT)
    _finish(gains, "Gains", "rows flagged", "cases caught")
    for axes in (roc, gains):
        axes.plot([0, 1], [0, 1], color=MUTED, lw=0.8, ls="--")
    caption = f"A case is a row of {positive}. The dashed lines are those of a random order."
    return Picture("ranking", caption, figure)


def net_benefit(curves: Curves, positive: str) -> Picture:
    prevalence = curves.prevalence
    found = [each for each in curves.cut_offs(_THRESHOLDS.tolist()) if each.flagged]
    thresholds = _THRESHOLDS[: max(len(found) + 1, 10)]
    figure = Figure((NARROW, 2.9))
    axes = figure.subplots()
    benefits = [100 * each.net_benefit for each in curves.cut_offs(thresholds.tolist())]
    axes.plot(thresholds, benefits, color=ACCENT, label="The model")
    of_all = prevalence - (1 - prevalence) * thresholds / (1 - thresholds)
    axes.plot(thresholds, 100 * of_all, color=MUTED, ls="--", label="Flag every row")
    axes.axhline(0, color=INK, lw=0.8, label="Flag none")
    axes.set_ylim(-20 * prevalence, 110 * prevalence)
    axes.set(xlabel=f"cut-off: the chance of {label(positive)}", ylabel="net cases per 100 rows")
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    figure.legend(loc="outside upper center", ncols=3)
    caption = (
        "Net benefit: the cases caught, less the false alarms at the odds of the cut-off. The "
        "model is worth using at the cut-offs where its line is the highest."
    )
    return Picture("net-benefit", caption, figure)


def calibration(found: Calibration, of: str, *, is_chance: bool) -> Picture:
    """Draw what was seen against what was predicted, for each tenth of the rows."""
    _, predicted, observed = zip(*found.bins, strict=True)
    figure = Figure((WIDTH / 2, 3.2))
    axes = figure.subplots()
    axes.plot(predicted, observed, "o-", color=ACCENT, ms=4)
    axes.axline((predicted[0], predicted[0]), slope=1, color=MUTED, lw=0.8, ls="--")
    axes.set(xlabel=f"predicted {label(of)}", ylabel="observed")
    for axis in (axes.xaxis, axes.yaxis):
        in_units(axis)
        if is_chance:
            axis.set_major_formatter(PercentFormatter(1))
    caption = (
        "Each dot is about a tenth of the rows. On the dashed line, predictions are right on "
        "average."
    )
    return Picture("calibration", caption, figure)


def _finish(axes: Axes, title: str, x: str, y: str) -> None:
    axes.set(title=title, xlabel=x, ylabel=y, xlim=(0, 1), ylim=(0, 1.02))
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_formatter(PercentFormatter(1))
