"""HTML: a report as a page of its own, and reports and evaluations inside a notebook's page."""

import base64
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date
from itertools import chain

from bdra.evaluation.calibration import Reliability
from bdra.evaluation.curves import Curves
from bdra.models.classifier import Classifier
from bdra.models.regressor import Regressor
from bdra_scheduler.analysis.alternatives import Alternative
from bdra_scheduler.analysis.findings import Findings
from bdra_scheduler.analysis.recommendation import Recommendation
from bdra_scheduler.report import (
    advice,
    comparisons,
    curves,
    decisions,
    energy,
    figures,
    models,
    number_figures,
    validation,
)
from bdra_scheduler.report.advice import Advice
from bdra_scheduler.report.decision import Decision, Told, question_sheet
from bdra_scheduler.report.figures import Picture
from bdra_scheduler.report.predictions import confusion_sheet
from bdra_scheduler.report.provenance import paragraphs
from bdra_scheduler.report.sheet import Sheet
from bdra_scheduler.report.templating import templates
from bdra_scheduler.workflows.validate import Validated

_MAX_ROWS = 500
_MAX_CURVES = 20
_OF_ALL_TESTS = (
    "This adds up all the tests, so a row may count more than once. The figure at the top is the "
    "one to quote: it also allows for how the model was picked, and may differ a little either way."
)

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
        """Make a section of those parts that have something in them."""
        return cls(title, [p for p in parts if p and (isinstance(p, Picture) or p.rows)], folded)


def report(
    findings: Findings, *, inside: bool = False, on_part: Callable[[Part], None] = lambda _: None
) -> str:
    """Return the report as a page or, ``inside`` another, without the page around it.

    ``on_part`` is called with each table and figure.
    """
    body = templates().get_template("report.html").render(_content(findings, on_part))
    return body if inside else _as_page(f"{findings.summary.plan.name}: bdra report", body)


def report_and_pieces(
    findings: Findings, link: Callable[[Alternative], str]
) -> tuple[str, dict[str, str]]:
    """Return a comparison's report, and by name its pieces for the web service's page."""
    content = _content(findings, lambda _: None)
    whole = templates().get_template("report.html").render(content)
    decision = content["decision"]
    assert isinstance(decision, Decision)
    content |= {"choices": decision.alternatives_sheet(link)}
    names = "figures", "story", "body"
    pieces = {name: templates().get_template(f"{name}.html").render(content) for name in names}
    return _as_page(f"{findings.summary.plan.name}: bdra report", whole), pieces


def of_validation(validated: Validated, *, inside: bool = False) -> str:
    """Return a validation's report as a page or, ``inside`` another, without the page around it."""
    with figures.style():
        sections = [_with_parts_shown(each) for each in _of_validation(validated) if each.parts]
    name = validated.found.trained.target
    body = (
        templates()
        .get_template("validation.html")
        .render(
            validated=validated,
            sentences=validation.sentences(validated),
            warnings=validation.warnings(validated.found),
            sections=sections,
            methods=validation.methods(validated),
            day=date.today(),
        )
    )
    return body if inside else _as_page(f"The model for {name}: bdra validation", body)


def _as_page(title: str, body: str) -> str:
    return templates().get_template("page.html").render(title=title, body=body)


def _with_parts_shown(section: Section) -> dict[str, object]:
    return vars(section) | {"parts": [_shown(part) for part in section.parts]}


def brief(sentences: Sequence[str], sheets: Sequence[Sheet]) -> str:
    """Return a few sentences above some tables, for inside a page."""
    template = templates().get_template("brief.html")
    return template.render(sentences=sentences, parts=[_shown(sheet) for sheet in sheets])


def _content(findings: Findings, on_part: Callable[[Part], None]) -> dict[str, object]:
    findings = findings.plain or findings
    decision = Decision.of(findings)
    shown = []
    curve = None
    with figures.style():
        if decision and decision.alternatives:
            picture = figures.by_columns(decision)
            on_part(picture)
            on_part(decision.alternatives_sheet())
            curve = _shown(picture)
        for section in _of_comparison(findings) if decision else _of_sweep(findings):
            if not section.parts:
                continue
            for part in section.parts:
                on_part(part)
            shown.append(_with_parts_shown(section))
    return {
        "report": findings,
        "plan": findings.summary.plan,
        "decision": decision,
        "advice": Advice.of(findings),
        "told": decision and Told.of(findings),
        "curve": curve,
        "choices": decision and decision.alternatives_sheet(),
        "sections": shown,
        "methods": paragraphs(findings, with_settings=decision is None),
        "day": date.today(),
    }


def _shown(part: Part) -> dict[str, object]:
    if isinstance(part, Picture):
        return {"caption": part.caption, "svg": base64.b64encode(part.svg).decode()}
    if len(part.rows) > _MAX_ROWS:
        note = f"{part.note} These are the first {_MAX_ROWS} rows. The folder tables has all."
        return {"sheet": replace(part, rows=part.rows[:_MAX_ROWS], note=note)}
    return {"sheet": part}


def _of_sweep(findings: Findings) -> Iterator[Section]:
    """Yield a report's sections in order, one at a time since figures are large."""
    summary = findings.summary
    if not summary.methods:
        return
    if summary.plan.has_many_sets:
        yield from _of_many_sets(findings)
        return
    yield Section.of("Over time", [figures.over_time(summary, None)])
    yield from _energy(findings)
    yield from _results(findings)
    yield from _across(findings)
    yield from _settings(findings)
    yield from _kept(findings)


def _of_comparison(findings: Findings) -> Iterator[Section]:
    """Yield the recommended model, and then all that stands behind it, folded away."""
    choice = findings.recommended
    assert choice
    if choice.trained.readable:
        yield Section.of("The recommended model", [models.sheet(replace(choice.trained, cures=()))])
    yield Section.of("What was asked", [question_sheet(findings.summary.plan)], folded=True)
    for section in _behind(findings, choice):
        yield replace(section, folded=True)


def _behind(findings: Findings, choice: Recommendation) -> Iterator[Section]:
    summary = findings.summary
    trained = choice.trained
    parts: list[Part | None]
    drawn = number_figures.effects(choice.effects, models.output_of(trained))
    yield Section.of("What each column does", [drawn])
    if isinstance(trained, Regressor):
        parts = [number_figures.predictions(choice.tested, trained.target)]
    else:
        yield _decisions(Curves.of(choice.tested), trained, _OF_ALL_TESTS)
        reliability = Reliability.of(choice.tested)
        confusion = _noting(confusion_sheet(reliability.confusion), _OF_ALL_TESTS)
        parts = [confusion, advice.calibration_sheet(reliability)]
    yield Section.of("Its predictions for rows that it had not seen", parts)
    yield Section.of("Over time", [figures.over_time(summary, choice.chosen)])
    [data] = summary.plan.datasets
    typical = findings.typical.get(data.name)
    parts = [advice.columns_sheet(choice), *advice.evidence_sheets(choice)]
    yield Section.of("More on the columns", parts)
    yield Section.of(
        "A table of rules, by the Automatic Data Reduction System (ADRS)",
        [models.typical_sheet(typical) if typical else None],
    )
    yield Section.of("The methods that were tried", [advice.summary_sheet(findings)])
    yield Section.of("Tests of their differences", [comparisons.pairs(summary)])


def _noting(sheet: Sheet, note: str) -> Sheet:
    return replace(sheet, note=f"{sheet.note} {note}".strip())


def _decisions(found: Curves | None, classifier: Classifier, note: str = "") -> Section:
    if found is None:
        return Section("", [])
    positive = classifier.classes[classifier.positive]
    parts: list[Part] = [
        curves.of_ranking(found, positive),
        decisions.gains_sheet(found, positive),
        _noting(decisions.cut_offs_sheet(found, classifier), note),
        curves.net_benefit(found, positive),
    ]
    return Section.of(f"Finding {positive}", parts)


def _of_validation(validated: Validated) -> Iterator[Section]:
    found = validated.found
    trained = found.trained
    yield Section.of("", [validation.metrics_sheet(found)])
    yield Section.of("", [validation.groups_sheet(found)])
    if found.tally:
        of = models.output_of(trained)
        drawn = curves.calibration(found.tally.calibration, of, is_chance=bool(trained.classes))
        yield Section.of("Calibration", [drawn, validation.calibration_sheet(found)], folded=True)
    if isinstance(trained, Classifier):
        yield replace(_decisions(found.curves, trained), folded=True)
    yield Section.of("How far the columns have moved", [validation.drift_sheet(found)], folded=True)
    yield Section.of("The model", [models.sheet(replace(trained, cures=()))], folded=True)


def _of_many_sets(findings: Findings) -> Iterator[Section]:
    """Yield what holds across the data sets first, and the rest folded away."""
    yield from _across(findings)
    for section in chain(_results(findings), _settings(findings)):
        is_all_there_is = section.title == "Results" and not findings.across
        yield replace(section, folded=not is_all_there_is)
    for section in chain(_energy(findings), _kept(findings)):
        yield replace(section, folded=True, of_one_set=True)


def _energy(findings: Findings) -> Iterator[Section]:
    for number, curve in enumerate(findings.curves[:_MAX_CURVES], 1):
        suffix = f"-{number}" if number > 1 else ""
        several = len(findings.curves) > 2
        parts: list[Part | None] = [
            replace(energy.sheet(curve), name=f"levels{suffix}"),
            *energy.pictures(curve, suffix),
        ]
        yield Section.of(f"How far PCA can reduce: {curve.title}", parts, folded=several)


def _results(findings: Findings) -> Iterator[Section]:
    summary = findings.summary
    yield Section.of("Results", [figures.means(summary), *comparisons.means(summary)])
    parts = figures.differences(summary, findings.across), comparisons.pairs(summary)
    yield Section.of("Differences", parts)


def _across(findings: Findings) -> Iterator[Section]:
    if across := findings.across:
        ranks = comparisons.ranks(findings.summary, across)
        pairs = comparisons.pairs_across(findings.summary, across)
        yield Section.of("Across data sets", [ranks, figures.critical_difference(across), pairs])


def _settings(findings: Findings) -> Iterator[Section]:
    tables = comparisons.configurations, comparisons.parameters, comparisons.choices
    yield Section.of("Settings", [table(findings) for table in tables])
    if len(findings.summary.plan.datasets) > 1:
        yield Section.of("Dimensions", [comparisons.dimensions(findings.summary)])


def _kept(findings: Findings) -> Iterator[Section]:
    datasets = findings.summary.plan.datasets
    folded = len(datasets) > 1
    for data in datasets:
        typical = findings.typical.get(data.name)
        parts = [
            comparisons.kept_features(findings.summary, data.name),
            models.typical_sheet(typical) if typical else None,
        ]
        has_adrs = any("adrs" in each.candidate.kinds for each in findings.summary.on(data.name))
        title = "What ADRS found" if has_adrs else "The features kept"
        yield Section.of(f"{title} in {data.name}", parts, folded=folded)
