"""The figures of a model of a number: its predictions, its residuals and each column's effect."""

import math

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from bdra import amounts
from bdra.arrays import Floats
from bdra.evaluation.effects import Effect
from bdra.evaluation.predictions import Predictions
from bdra_scheduler.report.figures import ACCENT, INK, MUTED, NARROW, Picture, label

_MOST_DOTS = 1500
_BANDS = 10
_MOST_EFFECTS = 12
_ACROSS = 2
_LONGEST_CATEGORY = 14


def predictions(tested: Predictions, target: str) -> Picture:
    """Draw the true values against the predicted ones, and the residuals below them."""
    shown = np.random.default_rng(0).permutation(len(tested))[:_MOST_DOTS]
    residuals = tested.truth - tested.predicted
    figure = Figure((NARROW, 5.6))
    upper, lower = figure.subplots(2)
    for axes, values in ((upper, tested.truth), (lower, residuals)):
        axes.plot(tested.predicted[shown], values[shown], "o", ms=2.5, mew=0, c=ACCENT, alpha=0.4)
        axes.set_xlabel(f"predicted {label(target)}")
        in_units(axes.xaxis)
        in_units(axes.yaxis)
    middle = float(np.median(tested.predicted))
    upper.axline((middle, middle), slope=1, color=INK, lw=0.8)
    upper.set_ylabel(f"true {label(target)}")
    lower.axhline(0, color=INK, lw=0.8)
    lower.set_ylabel("residual: true less predicted")
    _bands(lower, tested.predicted, residuals)
    caption = (
        "True against predicted values, and the residuals. On the straight lines a prediction is "
        "exact, and 90% of the residuals lie between the dashed ones."
    )
    if len(tested) > _MOST_DOTS:
        caption += f" The dots are {_MOST_DOTS:,} of the {len(tested):,} predictions."
    return Picture("predictions", caption, figure)


def effects(found: list[Effect], target: str) -> Picture | None:
    """Draw a curve for each column, all on one scale."""
    shown = found[:_MOST_EFFECTS]
    if not shown:
        return None
    across = min(len(shown), _ACROSS)
    lines = math.ceil(len(shown) / across)
    figure = Figure((NARROW, 0.3 + 2.0 * lines))
    for place, effect in enumerate(shown):
        first = figure.axes[0] if place else None
        axes = figure.add_subplot(lines, across, place + 1, sharey=first)
        if isinstance(effect.values[0], str):
            _by_category(axes, effect)
        else:
            axes.plot(effect.values, effect.predictions, color=ACCENT, lw=1.6)
            in_units(axes.xaxis)
        axes.set_title(label(effect.column))
        axes.grid(axis="y")
        axes.tick_params(labelleft=place % across == 0)
        in_units(axes.yaxis)
    figure.supylabel(f"predicted {label(target)}", fontsize=9)
    caption = (
        f"The mean predicted {target} if every row had this value, with the other columns as they "
        "are. The largest effect comes first. It shows what the model does, and not a cause."
    )
    if len(found) > len(shown):
        caption += f" The {len(shown)} largest are shown."
    return Picture("effects", caption, figure)


def _bands(axes: Axes, predicted: Floats, residuals: Floats) -> None:
    count = min(max(len(predicted) // 40, 1), _BANDS)
    parts = np.array_split(np.argsort(predicted, kind="stable"), count)
    middles = [np.median(predicted[rows]) for rows in parts]
    ends = [np.quantile(residuals[rows], [0.05, 0.95]) for rows in parts]
    if count == 1:
        middles = [predicted.min(), predicted.max()]
        ends *= 2
    axes.plot(middles, ends, "--", color=MUTED, lw=1.2)


def _by_category(axes: Axes, effect: Effect) -> None:
    order = np.argsort(effect.predictions, kind="stable")
    names = [label(str(effect.values[place]))[:_LONGEST_CATEGORY] for place in order]
    axes.plot(effect.predictions[order], "o", color=ACCENT, ms=4)
    axes.set_xticks(range(len(names)), names, rotation=45, ha="right", fontsize=7)
    axes.set_xlim(-0.5, len(names) - 0.5)


def in_units(axis: Axis) -> None:
    axis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
    axis.set_major_formatter(lambda value, _: amounts.among(value, axis.get_view_interval(), 8))
