"""A table that shows what ADRS usually finds on a data set."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from bdra.data.dataset import Dataset
from bdra.experiment.step import Step
from bdra.methods.adrs.fitting import ADRSParameters, fit_table
from bdra.methods.adrs.table import Table
from bdra_scheduler.analysis.stored import StoredResults
from bdra_scheduler.planning.plan import Method


@dataclass(frozen=True)
class TypicalTable:
    table: Table
    classes: tuple[str, ...]
    costs: tuple[float, ...]
    method: str
    iteration: int
    splits: int
    alike: int
    """The splits that kept exactly these features."""


def typical_table(stored: StoredResults) -> TypicalTable | None:
    """Fitted again on the first split that kept the commonest set of features."""
    for method in sorted(stored.plan.methods, key=lambda each: each.model.steps[0].kind != "adrs"):
        if (found := _adrs_in(method)) is None:
            continue
        series = stored.plan.series(stored.about, method)[0]
        splits = list(stored.read(series, ("iteration", "kept", "measures")))
        if sets := Counter(tuple(kept or ()) for _, kept, _ in splits):
            [(usual, n)] = sets.most_common(1)
            iteration, _, measures = next(row for row in splits if tuple(row[1] or ()) == usual)
            table, data = _fit(stored, iteration, *found, measures.get("chosen", {}))
            return TypicalTable(
                table, data.classes, data.costs, method.name, iteration, len(splits), n
            )
    return None


def _adrs_in(method: Method) -> tuple[str, Step] | None:
    """The step in which ADRS gets the table as it is, and its role."""
    preprocessor, model = method.preprocessor.steps[0], method.model.steps[0]
    if (preprocessor.kind, model.kind) == ("none", "adrs"):
        return "model", model
    return ("preprocessor", preprocessor) if preprocessor.kind == "adrs" else None


def _fit(
    stored: StoredResults, iteration: int, role: str, step: Step, chosen: dict[str, object]
) -> tuple[Table, Dataset]:
    params = step.params | {name: chosen[f"{role}.{name}"] for name in step.search}
    params.pop("output", None)
    rows = np.delete(np.arange(stored.about.rows), stored.test_rows(iteration))
    data = stored.data.take(rows).with_own_classes()
    return fit_table(data.features, data.labels, ADRSParameters.check(params), data.cases), data
