"""All that a report says, whichever way it is then shown."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from bdra.evaluation import metrics
from bdra.messages import Message
from bdra_db.database import Database
from bdra_db.status import Failure
from bdra_scheduler.analysis import across, cautions, energy, settings, verdict
from bdra_scheduler.analysis.across import Across
from bdra_scheduler.analysis.aggregate import Summary, aggregate
from bdra_scheduler.analysis.recommendation import Recommendation, recommend
from bdra_scheduler.analysis.standings import TOLERANCE
from bdra_scheduler.analysis.stored import StoredResults
from bdra_scheduler.analysis.typical import TypicalTable, typical_table
from bdra_scheduler.options import Options
from bdra_scheduler.planning import lineup
from bdra_scheduler.planning.plan import Plan

_WIDEST_TYPICAL = 5000
"""Past so many columns, a comparison has no time to fit an ADRS table only to show it."""


@dataclass(frozen=True)
class Findings:
    summary: Summary
    across: Across | None
    curves: list[energy.EnergyCurve]
    by_configuration: list[tuple[str, str, float, int]]
    by_grid_point: list[tuple[str, str, float]]
    chosen: list[tuple[str, str, float]]
    typical: dict[str, TypicalTable | None]
    """By data set."""
    missing: str | None
    """What an unfinished sweep lacks."""
    failed: Sequence[Failure]
    verdict: list[str]
    """The first sentence is the headline."""
    warnings: list[str]
    """Those of the checks come first."""
    checks: list[Message]
    recommended: Recommendation | None = None
    plain: "Findings | None" = None
    """Of a comparison: the same, with the methods named in plain words."""


def find(
    db: Database,
    plan: Plan,
    options: Options,
    failed: Sequence[Failure] = (),
    *,
    typical_tables: bool = True,
) -> Findings:
    """Judge the stored results. ``typical_tables`` are those that only the HTML shows."""
    if not plan.choice:
        return _of_sweep(db, plan, options, failed, typical_tables)
    stored = StoredResults(db, plan, plan.datasets[0])
    if options.tolerance is None and plan.choice.asked:
        options = options.model_copy(
            update={"tolerance": plan.choice.asked.options.get("tolerance")}
        )
    found = _of_sweep(db, plan, options, failed, typical_tables=False, stored=stored)
    choice = recommend(stored, found.summary, options.tolerated_share)
    if len(stored.about.features) > _WIDEST_TYPICAL:
        typical_tables = False
    titled = lineup.in_plain_words(plan)
    plain = _of_sweep(db, titled, options, failed, typical_tables, stored.under(titled))
    return replace(found, recommended=choice, plain=replace(plain, recommended=choice))


def _of_sweep(
    db: Database,
    plan: Plan,
    options: Options,
    failed: Sequence[Failure],
    typical_tables: bool,
    stored: StoredResults | None = None,
) -> Findings:
    # Where only some data sets have costs, the others' cost is their error.
    costly = max(plan.datasets, key=lambda data: bool(data.costs))
    metric = metrics.find(options.metric or plan.metric or costly.default_metric)
    metrics.check_target(metric, plan.kind)
    summary = aggregate(db, plan, metric, stored)
    over_sets = across.compare(summary)
    tolerance = options.tolerated_share
    curves = energy.curves(summary, TOLERANCE if tolerance is None else tolerance)
    shown = plan.datasets if typical_tables else []
    return Findings(
        summary=summary,
        across=over_sets,
        curves=curves,
        by_configuration=settings.by_configuration(summary),
        by_grid_point=settings.by_grid_point(summary),
        chosen=settings.chosen(summary),
        typical={
            data.name: typical_table(stored or StoredResults(db, plan, data)) for data in shown
        },
        missing=cautions.missing(summary),
        failed=failed,
        verdict=verdict.sentences(summary, over_sets, curves),
        warnings=cautions.warnings(summary),
        checks=cautions.checks(summary),
    )
