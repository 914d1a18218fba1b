"""A table that shows what ADRS usually finds on a data set."""

from collections import Counter
from dataclasses import replace

import numpy as np

from bdra.adrs.fitting import ADRSParameters, fit_table
from bdra.experiment.step import Step
from bdra_scheduler.plan import Arm
from bdra_scheduler.report.rule_tables import rules_sheet
from bdra_scheduler.sheet import Sheet
from bdra_scheduler.stored import Stored

_MAX_RULES = 40


def typical_table(stored: Stored) -> Sheet | None:
    """Fitted again on the first split that kept the commonest set of features."""
    for arm in sorted(stored.plan.arms, key=lambda arm: arm.model.steps[0].kind != "adrs"):
        if (found := _adrs_in(arm)) is None:
            continue
        series = stored.plan.series(stored.about, arm)[0]
        splits = list(stored.read(series, ("iteration", "kept", "measures")))
        if sets := Counter(tuple(kept or ()) for _, kept, _ in splits):
            [(usual, n)] = sets.most_common(1)
            iteration, _, measures = next(row for row in splits if tuple(row[1] or ()) == usual)
            sheet = _fit(stored, iteration, *found, measures.get("chosen", {}))
            note = (
                f"From {arm.name}, on the training part of iteration {iteration}. Of "
                f"{len(splits):,} splits, {n:,} kept exactly these features. {sheet.note}"
            )
            note += f" The first {_MAX_RULES} rules are shown." * (len(sheet.rows) > _MAX_RULES)
            title = f"A typical ADRS table: {sheet.title}"
            return replace(sheet, title=title, rows=sheet.rows[:_MAX_RULES], note=note)
    return None


def _adrs_in(arm: Arm) -> tuple[str, Step] | None:
    """The step in which ADRS gets the table as it is, and its role."""
    preprocessor, model = arm.preprocessor.steps[0], arm.model.steps[0]
    if (preprocessor.kind, model.kind) == ("none", "adrs"):
        return "model", model
    return ("preprocessor", preprocessor) if preprocessor.kind == "adrs" else None


def _fit(stored: Stored, iteration: int, role: str, step: Step, chosen: dict[str, object]) -> Sheet:
    params = step.params | {name: chosen[f"{role}.{name}"] for name in step.search}
    params.pop("output", None)
    data = stored.data
    rows = np.delete(np.arange(len(data.labels)), stored.test_rows(iteration))
    present, labels = np.unique(data.labels[rows], return_inverse=True)
    table = fit_table(data.features.take(rows), labels, ADRSParameters.check(params))
    return rules_sheet(table, [data.classes[k] for k in present], "the class")
