"""Hoffman and Silver's question, for any grid over PCA's energy: how far can PCA reduce?"""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from bdra.data.target import Classes
from bdra.evaluation.metrics import ERROR
from bdra.evaluation.predictions import Metric
from bdra.evaluation.statistics import Interval
from bdra.methods.method import spell
from bdra_scheduler.analysis.aggregate import MethodResult, Summary

_BYTES_PER_VALUE = 4


@dataclass(frozen=True)
class EnergyLevel:
    energy: float
    method: MethodResult
    loss: float
    """Of the report's metric, against the highest energy."""
    loss_ci: Interval | None

    @property
    def dimensions(self) -> str:
        return f"{self.method.n_features:,.1f}".removesuffix(".0")

    @property
    def megabytes(self) -> float:
        """Of the reduced table, as float32."""
        return self.method.data.rows * self.method.n_features * _BYTES_PER_VALUE / 1e6


@dataclass(frozen=True)
class EnergyCurve:
    """One model on one data set, at rising levels of energy."""

    title: str
    levels: list[EnergyLevel]
    tolerance: float
    metric: Metric

    @property
    def measure(self) -> str:
        return "accuracy" if self.metric is ERROR else self.metric.title

    @property
    def fit(self) -> tuple[float, float] | None:
        """a and b of the least squares line: accuracy = a ln(dimensions) + b."""
        methods = [level.method for level in self.levels if level.method.n_features]
        if len({method.n_features for method in methods}) < 2:
            return None
        a, b = np.polyfit(
            np.log([m.n_features for m in methods]), [1 - m.error for m in methods], 1
        )
        return float(a), float(b)

    @property
    def enough(self) -> EnergyLevel:
        """The fewest dimensions whose mean loss is within the tolerance."""
        return next(level for level in self.levels if level.loss <= self.tolerance + 1e-12)

    @property
    def surely_enough(self) -> EnergyLevel:
        """The fewest whose whole interval is."""
        within = (r for r in self.levels if r.loss_ci and r.loss_ci[1] <= self.tolerance)
        return next(within, self.levels[-1])

    def answer(self) -> list[str]:
        top = self.levels[-1]
        enough = self.enough
        sure = self.surely_enough
        if self.metric.is_share:
            unit = "percentage point" if self.tolerance == 0.01 else "percentage points"
            points = f"{100 * self.tolerance:g} {unit} of {self.measure}"
        else:
            points = f"{self.tolerance:g} of {self.measure}"
        if enough is top:
            return [f"For {self.title}, every lower level costs over {points}."]
        points_lost = self.metric.gap(enough.loss)
        if enough.loss_ci:
            points_lost += f" (95% interval {self.metric.span(enough.loss_ci)})"
        if enough.loss < 0:
            points_lost += ", so a gain"
        memory = enough.megabytes / top.megabytes
        seconds = enough.method.seconds / top.method.seconds
        found = [
            f"For {self.title}, {enough.dimensions} of {top.dimensions} dimensions are the fewest "
            f"that cost at most {points} on average.",
            f"At energy {enough.energy:g} the loss is {points_lost}. "
            f"The data takes {memory:.0%} of the memory, and a fit {seconds:.0%} of the time.",
        ]
        if not any(level.loss_ci for level in self.levels):
            found.append("The losses could not be tested, so they have no intervals.")
        elif sure is top:
            found.append("No lower level has its whole interval within that loss.")
        elif sure is not enough:
            found.append(
                f"To have the whole interval within it takes {sure.dimensions} dimensions."
            )
        return found


def curves(summary: Summary, tolerance: float) -> list[EnergyCurve]:
    groups: dict[str, dict[float, MethodResult]] = defaultdict(dict)
    for method in summary.methods if summary.plan.kind is Classes else []:  # They are of accuracy.
        pca = method.candidate.preprocessor
        if method.candidate.kinds[0] == "pca" and "energy" in pca.point:
            rest = spell({key: value for key, value in pca.point.items() if key != "energy"})
            name = f"{pca.entry}[{rest}]" if rest else pca.entry
            title = f"{name}+{method.candidate.model.name} on {method.data.name}"
            groups[title][pca.point["energy"]] = method
    return [
        EnergyCurve(title, _levels(summary, by_energy, summary.metric), tolerance, summary.metric)
        for title, by_energy in groups.items()
        if len(by_energy) > 1
    ]


def _levels(
    summary: Summary, by_energy: dict[float, MethodResult], metric: Metric
) -> list[EnergyLevel]:
    top = by_energy[max(by_energy)]
    levels = []
    for energy, method in sorted(by_energy.items()):
        if pair := summary.pair(top.data.name, top.name, method.name):
            loss, interval = pair.lead(top.name, metric)
            levels.append(
                EnergyLevel(energy, method, loss, None if pair.test.untested else interval)
            )
    return [*levels, EnergyLevel(max(by_energy), top, 0.0, None)]
