"""Hoffman and Silver's figures, for one ladder of PCA levels."""

from collections.abc import Sequence

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, NullFormatter

from bdra_scheduler.report.drawing import ACCENT, MUTED, WIDTH, Picture
from bdra_scheduler.report.energy import Ladder


def pictures(ladder: Ladder, suffix: str) -> list[Picture]:
    drawn = [_accuracy(ladder), _variance(ladder)]
    if all("loss" in rung.method.measures for rung in ladder.rungs):
        drawn.append(_curves(ladder))
    return [Picture(name + suffix, caption, figure) for name, caption, figure in drawn]


def _accuracy(ladder: Ladder) -> tuple[str, str, Figure]:
    methods = [rung.method for rung in ladder.rungs]
    sizes, accuracy = [m.n_features for m in methods], [100 * (1 - m.error) for m in methods]
    figure = Figure((WIDTH, 3.0))
    axes = figure.subplots()
    worst, best = ([100 * (1 - m.ci[end]) for m in methods] for end in (1, 0))
    axes.vlines(sizes, worst, best, color=ACCENT)
    axes.plot(sizes, accuracy, "o", color=ACCENT)
    caption = "Test accuracy against the number of dimensions, with 95% intervals."
    if fit := ladder.fit:
        line = np.geomspace(max(min(sizes), 1), max(sizes))
        formula = f"{fit[0]:.4f} ln x {'-' if fit[1] < 0 else '+'} {abs(fit[1]):.4f}"
        axes.plot(line, 100 * (fit[0] * np.log(line) + fit[1]), "--", color=MUTED, label=formula)
        axes.legend(loc="lower right")
        caption += " The dashed line is the least squares fit, with accuracy as a fraction."
    axes.set_ylim(top=min(axes.get_ylim()[1], 102))
    _name(axes, "dimensions", "test accuracy (%)")
    return "accuracy-dimensions", caption, figure


def _variance(ladder: Ladder) -> tuple[str, str, Figure]:
    methods = [rung.method for rung in ladder.rungs]
    variance = [100 * m.measures.get("variance", np.nan) for m in methods]
    series: dict[str, Sequence[float]] = {
        "components": [m.n_features for m in methods],
        "KL divergence (nats)": [m.measures.get("divergence", np.nan) for m in methods],
    }
    figure = Figure((WIDTH, 2.8))
    for axes, (name, values) in zip(figure.subplots(1, 2), series.items(), strict=True):
        axes.plot(variance, values, "o-", color=ACCENT, ms=4)
        _name(axes, "variance kept (%)", name)
    caption = (
        "Components, and the mean KL divergence of a test row from its reconstruction, against "
        "the share of variance kept."
    )
    return "variance", caption, figure


def _curves(ladder: Ladder) -> tuple[str, str, Figure]:
    figure = Figure((WIDTH, 3.4))
    by_loss, by_accuracy, against = figure.subplots(1, 3)
    colours = mpl.colormaps["viridis"](np.linspace(0.92, 0, len(ladder.rungs)))
    for rung, colour in zip(ladder.rungs, colours, strict=True):
        loss, accuracy = (np.array(rung.method.measures[name]) for name in ("loss", "accuracy"))
        epochs = np.arange(1, len(loss) + 1)
        by_loss.plot(epochs, loss, color=colour, lw=1, label=rung.dimensions)
        by_accuracy.plot(epochs, 100 * accuracy, color=colour, lw=1)
        against.plot(100 * accuracy, loss, color=colour, lw=1)
    for axes in (by_loss, against):
        axes.set_yscale("log")
        axes.yaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}"))
        axes.yaxis.set_minor_formatter(NullFormatter())
    _name(by_loss, "epoch", "training loss")
    _name(by_accuracy, "epoch", "test accuracy (%)")
    _name(against, "test accuracy (%)", "training loss")
    figure.legend(title="dimensions", loc="outside lower center", ncols=min(len(colours), 9))
    return "learning-curves", "Loss and accuracy during training, averaged over the splits.", figure


def _name(axes: Axes, x: str, y: str) -> None:
    axes.set(xlabel=x, ylabel=y)
    axes.grid()
