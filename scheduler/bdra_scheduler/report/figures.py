"""The figures that compare methods, and the look that all figures share."""

import contextlib
import io
import math
import textwrap
import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import NullLocator

from bdra.amounts import in_full
from bdra.evaluation.predictions import Metric
from bdra.evaluation.statistics import Interval
from bdra_scheduler.analysis.across import Across
from bdra_scheduler.analysis.aggregate import MethodResult, Summary
from bdra_scheduler.report.decision import Decision
from bdra_scheduler.report.escaping import for_terminal

INK = "#1c2430"
ACCENT = "#1f5fbf"
MUTED = "#7b8494"
GRID = "#e3e6eb"
WIDTH = 8.0
NARROW = 4.8
"""The most at which a figure's words can be read on a phone."""
_LONGEST_NAME = 64
_MAX_ROWS = 40
_MAX_PANELS = 6
_MAX_RANKED = 30
_ROW_INCHES = 0.24

Mark = tuple[float, Interval | None, bool] | None
"""An estimate, its interval, and whether to stress it."""


@dataclass(frozen=True)
class Picture:
    name: str
    """The stem of its files' names."""
    caption: str
    figure: Figure

    @cached_property
    def svg(self) -> bytes:
        written = io.BytesIO()
        self.figure.savefig(written, format="svg", metadata={"Date": None})
        self.figure.set_layout_engine("none")  # It is laid out now, for any other format too.
        return written.getvalue()


@contextlib.contextmanager
def style() -> Iterator[None]:
    settings = {
        "text.parse_math": False,  # A column may be called $x$.
        "svg.fonttype": "none",
        "svg.hashsalt": "bdra",
        "pdf.fonttype": 42,  # Publishers refuse type 3.
        "font.size": 9,
        "axes.titlesize": 9,
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.edgecolor": MUTED,
        "axes.axisbelow": True,
        "grid.color": GRID,
        "legend.frameon": False,
        "text.color": INK,
        "figure.constrained_layout.use": True,
    }
    with mpl.rc_context(), warnings.catch_warnings():
        mpl.rcdefaults()
        mpl.rcParams.update(settings)  # type: ignore[arg-type]
        # The page's own fonts show such a character. Only the PDF lacks it.
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        yield


def label(name: str) -> str:
    """Return a name for a figure, with its middle cut out if it is long."""
    text = for_terminal(name)
    half = _LONGEST_NAME // 2
    return text if len(text) <= _LONGEST_NAME else f"{text[: half - 1]}…{text[-half:]}"


def means(summary: Summary) -> Picture | None:
    """Draw each method's mean and interval, if the sweep has one data set."""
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


def over_time(summary: Summary, chosen: MethodResult | None) -> Picture | None:
    """Draw the metric in each tested period: of the chosen method, the best ones and a guess."""
    [data, *others] = summary.plan.datasets
    if others or len(data.cuts) < 2:
        return None
    ranked = [m for m in summary.ranked(data.name) if m.by_cut and not m.is_on_a_sample]
    shown = [chosen] if chosen else []
    shown += [each for each in ranked if each is not chosen and not each.is_guess][:2]
    shown += [each for each in ranked if each is not chosen and each.is_guess]
    figure = Figure((WIDTH, 2.8))
    axes = figure.subplots()
    for method, colour in zip(shown, (ACCENT, "#c2701c", "#2a8a5b", MUTED), strict=False):
        values = np.array(method.by_cut) * summary.metric.scale
        look = {"color": MUTED, "linestyle": "--"} if method.is_guess else {"color": colour}
        axes.plot(values, marker="o", label=label(method.name), **look)  # type: ignore[arg-type]
    axes.set_xticks(range(len(data.cuts)), [label(each) for each in data.cuts])
    axes.set_xlabel("start of the period")
    axes.set_ylabel(summary.metric.heading)
    axes.grid(axis="y")
    figure.legend(loc="outside upper center", ncols=2)
    caption = f"The {summary.metric.title} in each period, of a model of all earlier rows."
    return Picture("over-time", caption, figure)


def differences(summary: Summary, across: Across | None) -> Picture | None:
    """Draw a forest plot of how far each method is behind the best."""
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
        shown = others[:_MAX_ROWS]
        cut = len(others) > _MAX_ROWS
        figure = Figure((WIDTH, 0.7 + _ROW_INCHES * len(shown)))
        rows = [_lead(summary, summary.pairs[0].dataset, best, other) for other in shown]
        _intervals(figure.subplots(), shown, rows, summary.metric, zero=True)
    unit = "percentage points of " if summary.metric.is_share else ""
    figure.supxlabel(f"{unit}{summary.metric.title} behind {label(best)}", fontsize=9)
    caption = (
        f"How far each method is behind {best}, with 95% intervals of the paired differences. "
        "A filled mark is a difference that stands after Holm's correction."
    )
    if cut:
        caption += " pairs.csv has those left out."
    return Picture("differences", caption, figure)


def critical_difference(across: Across | None) -> Picture | None:
    """Draw the mean ranks, with a bar through methods that cannot be told apart."""
    if not (across and across.friedman) or len(across.ranks) > _MAX_RANKED:
        return None
    ranks = list(across.ranks.values())
    reach = across.friedman.critical_difference
    k = len(ranks)
    left = math.ceil(len(ranks) / 2)
    cliques = across.cliques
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


def by_columns(decision: Decision) -> Picture:
    """Draw the models to choose from. It is narrow, so that it can be read on a phone."""
    metric = decision.metric
    prices = decision.choice.chosen.data.rules.prices
    shown = decision.alternatives
    places = [each.price if prices else len(each.columns) for each in shown]
    values = [metric.scale * each.value for each in shown]
    figure = Figure((3.7, 2.9))
    axes = figure.subplots()
    on_line = [k for k, each in enumerate(shown) if each.is_on_the_curve]
    axes.plot([places[k] for k in on_line], [values[k] for k in on_line], color=ACCENT, lw=1.2)
    axes.plot(places, values, "o", color=ACCENT, ms=4)
    lows, highs = metric.scale * np.array([each.value_ci for each in shown]).T
    axes.vlines(places, lows, highs, color=ACCENT, alpha=0.35, lw=1)
    [chosen] = (k for k, each in enumerate(shown) if each.is_recommended)
    ring = {"ms": 13, "mfc": "none", "color": INK, "label": "Recommended"}
    axes.plot(places[chosen], values[chosen], "o", **ring)  # type: ignore[arg-type]
    guess = metric.scale * decision.choice.guess_value
    axes.axhline(guess, color=MUTED, lw=0.9, ls="--", label="A guess")
    if prices:
        axes.set_xscale("symlog", linthresh=min(filter(None, prices.values()), default=1))
    else:
        axes.set_xscale("log")
    ticks = [places[chosen]]
    for place in places:
        if all(max(place, tick) > 1.45 * min(place, tick) for tick in ticks):
            ticks.append(place)
    axes.set_xticks(ticks, [*map(in_full, ticks)])
    axes.xaxis.set_minor_locator(NullLocator())
    axes.set(xlabel="price of the columns" if prices else "columns needed", ylabel=metric.heading)
    axes.margins(x=0.08)
    axes.grid(axis="y")
    figure.legend(loc="outside upper center", ncols=2)
    along = "price" if prices else "number of columns"
    caption = f"The {metric.title} at each {along}, with 95% intervals."
    if len(on_line) < len(shown):
        caption += " The line joins the models that beat every smaller one."
    return Picture("columns", caption, figure)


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
    pair = summary.pair(dataset, best, other)
    if pair is None:
        return None
    lead, interval = pair.lead(best, summary.metric)
    return lead, None if pair.test.untested else interval, pair.winner is not None


def _intervals(
    axes: Axes, names: Sequence[str], rows: Sequence[Mark], metric: Metric, *, zero: bool = False
) -> None:
    for stressed, colour, face in ((True, ACCENT, ACCENT), (False, MUTED, "white")):
        drawn = [(y, row[0], row[1]) for y, row in enumerate(rows) if row and row[2] == stressed]
        bars = [(y, metric.scale * ci[0], metric.scale * ci[1]) for y, _, ci in drawn if ci]
        if bars:
            heights, lows, highs = zip(*bars, strict=True)
            axes.hlines(heights, lows, highs, color=colour, lw=1.6)
        xs = [metric.scale * x for _, x, _ in drawn]
        ys = [y for y, _, _ in drawn]
        axes.plot(xs, ys, "o", ms=5, color=colour, mfc=face)
    if zero:
        axes.axvline(0, color=INK, lw=0.8, zorder=1)
    axes.set_yticks(range(len(names)), map(label, names))
    axes.set_ylim(len(rows) - 0.5, -0.5)
    axes.tick_params(axis="y", length=0)
    axes.spines["left"].set_visible(False)
    axes.grid(axis="x")
