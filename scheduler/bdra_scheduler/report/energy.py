"""Hoffman and Silver's table and figures, for one model at several levels of PCA."""

from collections.abc import Sequence

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, NullFormatter

from bdra_scheduler.analysis.energy import EnergyCurve
from bdra_scheduler.report.figures import ACCENT, MUTED, WIDTH, Picture
from bdra_scheduler.report.sheet import Sheet, Strong
from bdra_scheduler.wording import percent


def sheet(curve: EnergyCurve) -> Sheet:
    loss = "Loss (percentage points)" if curve.metric.is_share else "Loss"
    headings = ["Energy", "Dimensions", "KL divergence", "Accuracy (%)", loss]
    headings += ["95% interval", "MB", "Seconds"]
    rows = [
        [
            f"{level.energy:g}",
            Strong(level.dimensions) if level is curve.enough else str(level.dimensions),
            f"{level.method.measures.get('divergence', np.nan):.3f}",
            percent(1 - level.method.error, 2),
            curve.metric.number(level.loss, 2),
            curve.metric.span(level.loss_ci),
            f"{level.megabytes:,.3g}",
            f"{level.method.seconds:,.3g}",
        ]
        for level in curve.levels
    ]
    note = f"The loss is of {curve.measure}, against the last row. MB is the data as float32."
    return Sheet(f"Levels of PCA: {curve.title}", headings, rows, note)


def pictures(curve: EnergyCurve, suffix: str) -> list[Picture]:
    drawn = [_accuracy(curve), _variance(curve)]
    if all("loss" in level.method.measures for level in curve.levels):
        drawn.append(_learning(curve))
    return [Picture(name + suffix, caption, figure) for name, caption, figure in drawn]


def _accuracy(curve: EnergyCurve) -> tuple[str, str, Figure]:
    methods = [level.method for level in curve.levels]
    sizes = [m.n_features for m in methods]
    accuracy = [100 * (1 - m.error) for m in methods]
    figure = Figure((WIDTH, 3.0))
    axes = figure.subplots()
    worst, best = ([100 * (1 - m.ci[end]) for m in methods] for end in (1, 0))
    axes.vlines(sizes, worst, best, color=ACCENT)
    axes.plot(sizes, accuracy, "o", color=ACCENT)
    caption = "Test accuracy against the number of dimensions, with 95% intervals."
    if fit := curve.fit:
        line = np.geomspace(max(min(sizes), 1), max(sizes))
        formula = f"{fit[0]:.4f} ln x {'-' if fit[1] < 0 else '+'} {abs(fit[1]):.4f}"
        axes.plot(line, 100 * (fit[0] * np.log(line) + fit[1]), "--", color=MUTED, label=formula)
        axes.legend(loc="lower right")
        caption += " The dashed line is the least squares fit, with accuracy as a fraction."
    axes.set_ylim(top=min(axes.get_ylim()[1], 102))
    _label_axes(axes, "dimensions", "test accuracy (%)")
    return "accuracy-dimensions", caption, figure


def _variance(curve: EnergyCurve) -> tuple[str, str, Figure]:
    methods = [level.method for level in curve.levels]
    variance = [100 * m.measures.get("variance", np.nan) for m in methods]
    series: dict[str, Sequence[float]] = {
        "components": [m.n_features for m in methods],
        "KL divergence (nats)": [m.measures.get("divergence", np.nan) for m in methods],
    }
    figure = Figure((WIDTH, 2.8))
    for axes, (name, values) in zip(figure.subplots(1, 2), series.items(), strict=True):
        axes.plot(variance, values, "o-", color=ACCENT, ms=4)
        _label_axes(axes, "variance kept (%)", name)
    caption = (
        "Components, and the mean KL divergence of a test row from its reconstruction, against "
        "the share of variance kept."
    )
    return "variance", caption, figure


def _learning(curve: EnergyCurve) -> tuple[str, str, Figure]:
    figure = Figure((WIDTH, 3.4))
    by_loss, by_accuracy, against = figure.subplots(1, 3)
    colours = mpl.colormaps["viridis"](np.linspace(0.92, 0, len(curve.levels)))
    for level, colour in zip(curve.levels, colours, strict=True):
        loss, accuracy = (np.array(level.method.measures[name]) for name in ("loss", "accuracy"))
        epochs = np.arange(1, len(loss) + 1)
        by_loss.plot(epochs, loss, color=colour, lw=1, label=level.dimensions)
        by_accuracy.plot(epochs, 100 * accuracy, color=colour, lw=1)
        against.plot(100 * accuracy, loss, color=colour, lw=1)
    for axes in (by_loss, against):
        axes.set_yscale("log")
        axes.yaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}"))
        axes.yaxis.set_minor_formatter(NullFormatter())
    _label_axes(by_loss, "epoch", "training loss")
    _label_axes(by_accuracy, "epoch", "test accuracy (%)")
    _label_axes(against, "test accuracy (%)", "training loss")
    figure.legend(title="dimensions", loc="outside lower center", ncols=min(len(colours), 9))
    return "learning-curves", "Loss and accuracy during training, averaged over the splits.", figure


def _label_axes(axes: Axes, x: str, y: str) -> None:
    axes.set(xlabel=x, ylabel=y)
    axes.grid()
