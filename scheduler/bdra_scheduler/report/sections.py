"""The tables and figures of a report, in order."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain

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
    of_one_set: bool = False
    """Whether it is one of so many like it that they are folded away together."""

    @classmethod
    def of(cls, title: str, parts: Sequence[Part | None], folded: bool = False) -> "Section":
        """Without the parts that have nothing in them."""
        return cls(title, [p for p in parts if p and (isinstance(p, Picture) or p.rows)], folded)


def sections(findings: Findings) -> Iterator[Section]:
    """One at a time, since figures are large. Take and save them within `drawing.style`."""
    return (section for section in _all(findings) if section.parts)


def _all(findings: Findings) -> Iterator[Section]:
    summary = findings.summary
    if not summary.methods:
        return
    if summary.plan.has_many_sets:
        yield from _of_many_sets(findings)
        return
    parts: list[Part | None]
    if choice := findings.recommended:
        bearing = choice.reliability
        yield Section.of("", [curve_figure.picture(choice, summary.metric)])
        model = classifiers.sheet(choice.classifier) if choice.classifier.readable else None
        yield Section.of("The recommended model", [model, advice.columns_sheet(choice)])
        parts = [confusion_sheet(bearing.confusion), advice.calibration_sheet(bearing)]
        yield Section.of("Its predictions for held-out rows, over all splits", parts)
    yield from _energy(findings)
    yield from _results(findings)
    yield from _across(findings)
    yield from _inside(findings)
    yield from _kept(findings)


def _of_many_sets(findings: Findings) -> Iterator[Section]:
    """What holds across them comes first, and the rest is folded away."""
    yield from _across(findings)
    for section in chain(_results(findings), _inside(findings)):
        is_all_there_is = section.title == "Results" and not findings.across
        yield replace(section, folded=not is_all_there_is)
    for section in chain(_energy(findings), _kept(findings)):
        yield replace(section, folded=True, of_one_set=True)


def _energy(findings: Findings) -> Iterator[Section]:
    for number, curve in enumerate(findings.curves[:_MAX_CURVES], 1):
        suffix, several = f"-{number}" * (number > 1), len(findings.curves) > 2
        parts: list[Part | None] = [
            replace(energy.sheet(curve), name=f"levels{suffix}"),
            *energy.pictures(curve, suffix),
        ]
        yield Section.of(f"How far PCA can reduce: {curve.title}", parts, folded=several)


def _results(findings: Findings) -> Iterator[Section]:
    summary = findings.summary
    yield Section.of("Results", [figures.means(summary), *comparisons.means(summary)])
    parts = figures.forest(summary, findings.across), comparisons.pairs(summary)
    yield Section.of("Differences", parts, folded=bool(findings.recommended))


def _across(findings: Findings) -> Iterator[Section]:
    if across := findings.across:
        ranks = comparisons.ranks(findings.summary, across)
        pairs = comparisons.pairs_across(findings.summary, across)
        yield Section.of("Across data sets", [ranks, figures.critical_difference(across), pairs])


def _inside(findings: Findings) -> Iterator[Section]:
    tables = details.configurations, details.parameters, details.choices
    yield Section.of("Settings", [table(findings) for table in tables])
    if len(findings.summary.plan.datasets) > 1:
        yield Section.of("Dimensions", [details.dimensions(findings.summary)])


def _kept(findings: Findings) -> Iterator[Section]:
    datasets = findings.summary.plan.datasets
    folded = len(datasets) > 1 or bool(findings.recommended)
    for data in datasets:
        typical = findings.typical.get(data.name)
        parts = [
            details.kept_features(findings.summary, data.name),
            typical_sheet(typical) if typical else None,
        ]
        yield Section.of(f"What ADRS found in {data.name}", parts, folded=folded)
