"""A table that shows what ADRS usually finds on a data set."""

from collections import Counter
from dataclasses import dataclass

from bdra.methods.adrs.method import ADRSReduction
from bdra.methods.pipeline import Pipeline
from bdra.models import making
from bdra.models.making import AnyTrained
from bdra_scheduler.analysis.stored import StoredResults
from bdra_scheduler.planning.plan import Candidate


@dataclass(frozen=True)
class TypicalTable:
    classifier: AnyTrained
    method: str
    iteration: int
    splits: int
    alike: int
    """The splits that kept exactly these features."""


def typical_table(stored: StoredResults) -> TypicalTable | None:
    """Return the table of the first split that kept the commonest set of features."""
    # ADRS must get the data set's own columns, and is best shown where its table is the model.
    methods = [
        m for m in stored.plan.methods if m.kinds == ("none", "adrs") or m.kinds[0] == "adrs"
    ]
    for method in sorted(methods, key=lambda each: each.kinds[1] != "adrs"):
        series = stored.plan.series(stored.about, method)[0]
        splits = list(stored.read(series, ("iteration", "kept", "measures")))
        if not splits:
            continue
        [(usual, alike)] = Counter(tuple(row.kept or ()) for row in splits).most_common(1)
        first = next(row for row in splits if tuple(row.kept or ()) == usual)
        pipeline = method.pipeline.choose(first.measures.get("chosen", {}))
        classifier = _fitted(stored, method, first.iteration, pipeline)
        return TypicalTable(classifier, method.name, first.iteration, len(splits), alike)
    return None


def _fitted(
    stored: StoredResults, method: Candidate, iteration: int, pipeline: Pipeline
) -> AnyTrained:
    def fit() -> AnyTrained:
        first = pipeline.preprocessor
        adrs = first.learner if isinstance(first, ADRSReduction) else pipeline.learner
        rows = stored.training_part(method, iteration)
        return making.fit(Pipeline.of(adrs), rows.narrowed(), "the class")

    series = stored.plan.series(stored.about, method)[0]
    return stored.trained(series, f"ADRS on the training part of {iteration}", fit)
