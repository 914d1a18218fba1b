"""The tables and figures of a report, in order."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from bdra_scheduler.analysis.findings import Findings
from bdra_scheduler.report import advice, classifiers, comparisons, details, energy, figures
from bdra_scheduler.report import curve as curve_figure
from bdra_scheduler.report.confusion import confusion_sheet
from bdra_scheduler.report.drawing import Picture
from bdra_scheduler.report.rule_tables import typical_sheet
from bdra_scheduler.report.sheet import Sheet

_MAX_CURVES = 20

Part = Sheet | Picture


@dataclass(frozen=True)
class Section:
    title: str
    parts: Sequence[Part]
    folded: bool = False

    @classmethod
    def of(cls, title: str, parts: Sequence[Part | None], folded: bool = False) -> "Section":
        """Without the parts that have nothing in them."""
        return cls(title, [p for p in parts if p and (isinstance(p, Picture) or p.rows)], folded)


def sections(findings: Findings) -> Iterator[Section]:
    """One at a time, since figures are large. Take and save them within `drawing.style`."""
    return (section for section in _all(findings) if section.parts)


def _all(findings: Findings) -> Iterator[Section]:
    summary, across = findings.summary, findings.across
    if not summary.methods:
        return
    parts: list[Part | None]
    if (choice := findings.recommended) and (bearing := findings.reliability):
        yield Section.of("", [curve_figure.picture(choice, summary.metric)])
        model = classifiers.sheet(choice.classifier) if choice.classifier.fitted.readable else None
        yield Section.of("The recommended model", [model, advice.columns_sheet(choice)])
        parts = [confusion_sheet(bearing.confusion), advice.calibration_sheet(bearing)]
        yield Section.of("Its predictions for held-out rows, over all splits", parts)
    for number, curve in enumerate(findings.curves[:_MAX_CURVES], 1):
        suffix, several = f"-{number}" * (number > 1), len(findings.curves) > 2
        parts = [
            replace(energy.sheet(curve), name=f"levels{suffix}"),
            *energy.pictures(curve, suffix),
        ]
        yield Section.of(f"How far PCA can reduce: {curve.title}", parts, folded=several)
    yield Section.of("Results", [figures.means(summary), *comparisons.means(summary)])
    parts = [figures.forest(summary, across), comparisons.pairs(summary)]
    yield Section.of("Differences", parts, folded=bool(choice))
    if across:
        parts = [figures.critical_difference(across), comparisons.pairs_across(summary, across)]
        yield Section.of("Across data sets", parts)
    tables = details.configurations, details.parameters, details.choices
    yield Section.of("Settings", [table(findings) for table in tables])
    several = len(summary.plan.datasets) > 1
    yield Section.of("Dimensions", [details.dimensions(summary)] * several)
    for data in summary.plan.datasets:
        typical = findings.typical.get(data.name)
        parts = [
            details.kept_features(summary, data.name),
            typical_sheet(typical) if typical else None,
        ]
        yield Section.of(f"What ADRS found in {data.name}", parts, folded=several or bool(choice))
