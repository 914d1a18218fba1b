"""The figures that compare methods."""

import math
import textwrap
from collections.abc import Sequence

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from bdra.evaluation.predictions import Metric
from bdra.evaluation.statistics import Interval
from bdra_scheduler.analysis.across import Across
from bdra_scheduler.analysis.aggregate import Summary
from bdra_scheduler.report.drawing import ACCENT, INK, MUTED, WIDTH, Picture, label

_MAX_ROWS, _MAX_PANELS, _MAX_RANKED = 40, 6, 30
_ROW_INCHES = 0.24

Mark = tuple[float, Interval | None, bool] | None
"""An estimate, its interval, and whether to stress it."""


def means(summary: Summary) -> Picture | None:
    """For a sweep on one data set."""
    if len(summary.plan.datasets) > 1 or not summary.methods:
        return None
    methods = summary.ranked(summary.plan.datasets[0].name)[:_MAX_ROWS]
    figure = Figure((WIDTH, 0.7 + _ROW_INCHES * len(methods)))
    axes = figure.subplots()
    _intervals(
        axes,
        [m.name for m in methods],
        [(m.value, m.value_ci, True) for m in methods],
        summary.metric,
    )
    axes.set_xlabel(summary.metric.heading)
    return Picture("means", f"Each method's mean {summary.metric.title} and 95% interval.", figure)


def forest(summary: Summary, across: Across | None) -> Picture | None:
    if not summary.pairs:
        return None
    names = (
        list(across.ranks) if across else [m.name for m in summary.ranked(summary.pairs[0].dataset)]
    )
    best, *others = names
    if across:
        datasets = across.datasets[:_MAX_ROWS]
        figure = _panels(summary, datasets, best, others[:_MAX_PANELS])
        cut = len(others) > _MAX_PANELS or len(across.datasets) > _MAX_ROWS
    else:
        shown, cut = others[:_MAX_ROWS], len(others) > _MAX_ROWS
        figure = Figure((WIDTH, 0.7 + _ROW_INCHES * len(shown)))
        rows = [_lead(summary, summary.pairs[0].dataset, best, other) for other in shown]
        _intervals(figure.subplots(), shown, rows, summary.metric, zero=True)
    unit = "points of " * summary.metric.is_share
    figure.supxlabel(f"{unit}{summary.metric.title} behind {label(best)}", fontsize=9)
    caption = (
        f"How far each method is behind {best}, with 95% intervals of the paired differences. "
        "A filled mark is a difference that stands after Holm's correction."
    )
    return Picture("differences", caption + " pairs.csv has those left out." * cut, figure)


def critical_difference(across: Across | None) -> Picture | None:
    if not (across and across.friedman) or len(across.ranks) > _MAX_RANKED:
        return None
    ranks, reach = list(across.ranks.values()), across.friedman.critical_difference
    k, left, cliques = len(ranks), math.ceil(len(ranks) / 2), across.cliques
    top = 0.7 + 0.45 * len(cliques)
    figure = Figure((WIDTH, 0.9 + 0.2 * (top + left)))
    axes = figure.subplots()
    for place, (name, rank) in enumerate(across.ranks.items()):
        depth, edge, gap = (place, 1, -4) if place < left else (k - 1 - place, k, 4)
        axes.plot(
            [rank, rank, edge], [0, top + depth, top + depth], color=MUTED, lw=0.8, clip_on=False
        )
        axes.annotate(
            f"{label(name)} ({rank:.2f})",
            (edge, top + depth),
            (gap, 0),
            textcoords="offset points",
            ha="right" if gap < 0 else "left",
            va="center",
            fontsize=9 if k <= 10 else 7,
        )
    for row, (start, end) in enumerate(cliques):
        axes.plot(
            [ranks[start], ranks[end]], [0.5 + 0.45 * row] * 2, color=ACCENT, lw=3, clip_on=False
        )
    axes.set(xlim=(1, k), ylim=(top + left - 0.5, 0), yticks=[], xticks=range(1, k + 1, 1 + k // 9))
    axes.xaxis.tick_top()
    axes.spines[["left", "bottom"]].set_visible(False)
    axes.spines["top"].set_visible(True)
    axes.set_title(f"mean rank (critical difference {reach:.2f})")
    test = across.friedman
    caption = (
        f"Mean ranks over {len(across.datasets)} data sets, the best at the left. A bar joins "
        "methods that Nemenyi's test cannot tell apart. "
        f"Friedman's chi-squared is {test.chi_squared:.2f}, and F is {test.f:.2f}."
    )
    return Picture("critical-difference", caption, figure)


def _panels(summary: Summary, datasets: Sequence[str], best: str, others: Sequence[str]) -> Figure:
    columns = min(len(others), 3)
    lines = math.ceil(len(others) / columns)
    figure = Figure((WIDTH, 0.3 + lines * (0.6 + 0.19 * len(datasets))))
    for at, other in enumerate(others):
        axes = figure.add_subplot(lines, columns, at + 1, sharex=figure.axes[0] if at else None)
        rows = [_lead(summary, name, best, other) for name in datasets]
        _intervals(axes, datasets if at % columns == 0 else (), rows, summary.metric, zero=True)
        axes.set_title(textwrap.fill(label(other), 100 // columns))
    return figure


def _lead(summary: Summary, dataset: str, best: str, other: str) -> Mark:
    if (pair := summary.pair(dataset, best, other)) is None:
        return None
    lead, interval = pair.lead(best, summary.metric)
    return lead, None if pair.test.untested else interval, pair.winner is not None


def _intervals(
    axes: Axes, names: Sequence[str], rows: Sequence[Mark], metric: Metric, *, zero: bool = False
) -> None:
    for stressed, colour, face in ((True, ACCENT, ACCENT), (False, MUTED, "white")):
        drawn = [(y, row[0], row[1]) for y, row in enumerate(rows) if row and row[2] == stressed]
        if bars := [
            (y, metric.scale * ends[0], metric.scale * ends[1]) for y, _, ends in drawn if ends
        ]:
            heights, lows, highs = zip(*bars, strict=True)
            axes.hlines(heights, lows, highs, color=colour, lw=1.6)
        xs, ys = [metric.scale * x for _, x, _ in drawn], [y for y, _, _ in drawn]
        axes.plot(xs, ys, "o", ms=5, color=colour, mfc=face)
    if zero:
        axes.axvline(0, color=INK, lw=0.8, zorder=1)
    axes.set_yticks(range(len(names)), map(label, names))
    axes.set_ylim(len(rows) - 0.5, -0.5)
    axes.tick_params(axis="y", length=0)
    axes.spines["left"].set_visible(False)
    axes.grid(axis="x")
