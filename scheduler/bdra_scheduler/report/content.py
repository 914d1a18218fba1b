"""All that a report says, whichever way it is then shown."""

from dataclasses import dataclass

from bdra_db.database import Database
from bdra_scheduler import across as across_sets
from bdra_scheduler.across import Across
from bdra_scheduler.aggregate import Summary, aggregate
from bdra_scheduler.metrics import Metric
from bdra_scheduler.plan import Plan
from bdra_scheduler.report import cautions, energy, verdict


@dataclass(frozen=True)
class Report:
    db: Database
    summary: Summary
    across: Across | None
    ladders: list[energy.Ladder]
    missing: str | None
    """What an unfinished sweep lacks."""
    verdict: list[str]
    """The first sentence is the headline."""
    warnings: list[str]

    @classmethod
    def of(cls, db: Database, plan: Plan, metric: Metric, tolerance: float = 0.01) -> "Report":
        summary = aggregate(db, plan, metric)
        across, ladders = across_sets.compare(summary), energy.ladders(summary, tolerance)
        return cls(
            db,
            summary,
            across,
            ladders,
            cautions.missing(summary),
            verdict.sentences(summary, across, ladders),
            cautions.warnings(summary),
        )
