"""The figure of error against the number of columns."""

from collections import defaultdict

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import NullLocator

from bdra.evaluation.predictions import Metric
from bdra.methods.registry import MODELS
from bdra_scheduler.analysis.aggregate import MethodResult
from bdra_scheduler.analysis.recommendation import Recommendation
from bdra_scheduler.planning import lineup
from bdra_scheduler.report.drawing import ACCENT, INK, MUTED, WIDTH, Picture

_COLOURS = {"scorecard": ACCENT, "logistic": "#c2701c", "forest": "#2a8a5b"}


def picture(choice: Recommendation, metric: Metric) -> Picture:
    """A line per model, through its best mean at each number of columns."""
    sign = 1 if metric.lower_is_better else -1
    by_model: dict[str, dict[int, MethodResult]] = defaultdict(dict)
    for each in sorted(choice.curve, key=lambda each: -sign * each.value):
        if columns := round(each.columns):
            by_model[each.candidate.kinds[1]][columns] = each
    figure = Figure((WIDTH, 2.9))
    axes, marks = figure.subplots(), iter("s^Dv")
    for place, model in enumerate(model for model in MODELS if model in by_model):
        xs, results = zip(*sorted(by_model[model].items()), strict=True)
        colour, nudged = _COLOURS.get(model, MUTED), [x * (1 + 0.015 * (place - 2)) for x in xs]
        style = "o-" if model in _COLOURS else next(marks)
        axes.plot(
            nudged,
            [metric.scale * each.value for each in results],
            style,
            color=colour,
            ms=4,
            lw=1.2,
            label=lineup.heading(MODELS[model]),
        )
        ends = [each.value_ci or (each.value,) * 2 for each in results]
        lows, highs = metric.scale * np.array(ends).T
        axes.vlines(nudged, lows, highs, color=colour, alpha=0.35, lw=1)
    if columns := round(choice.chosen.columns):
        axes.plot(
            columns,
            metric.scale * choice.chosen.value,
            "o",
            ms=14,
            mfc="none",
            color=INK,
            label="Recommended",
        )
    ticks = sorted({x for points in by_model.values() for x in points})
    ticks = [x for place, x in enumerate(ticks) if x == ticks[-1] or ticks[place + 1] > 1.12 * x]
    axes.set(xscale="log", xlabel="columns needed", ylabel=metric.heading)
    axes.set_xticks(ticks, [f"{x:,}" for x in ticks])
    axes.xaxis.set_minor_locator(NullLocator())
    axes.grid(axis="y")
    figure.legend(loc="outside right upper", labelspacing=0.8)
    caption = (
        f"Each model's best mean {metric.title} at each number of columns, with 95% intervals."
    )
    return Picture("columns", caption, figure)
