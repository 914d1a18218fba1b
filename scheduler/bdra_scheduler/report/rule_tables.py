"""An ADRS table, for people and as JSON."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from bdra.adrs import rules
from bdra.adrs.table import Table
from bdra.models.classifier import Classifier
from bdra_scheduler.report.sheet import Sheet, Strong
from bdra_scheduler.wording import counted

if TYPE_CHECKING:
    from bdra_scheduler.analysis.typical import TypicalTable

_MAX_RULES = 40


def rules_sheet(table: Table, classes: Sequence[str], target: str) -> Sheet:
    frame = rules.as_frame(table, np.array(classes, object))
    rows = [
        [*conditions, Strong(label), _probability(p), f"{n:,.1f}".removesuffix(".0")]
        for *conditions, label, p, n in frame.itertuples(index=False)
    ]
    kept = counted(len(table.features), "feature")
    return Sheet(
        f"{counted(len(rows), 'rule')} for {target}, on {kept}",
        [*frame.columns[:-3], "class", "probability", "rows"],
        rows,
        "" if table.features else "No feature was kept, so it predicts the commonest class.",
        words=len(table.features) + 1,
    )


def typical_sheet(typical: "TypicalTable") -> Sheet:
    sheet = rules_sheet(typical.table, typical.classes, "the class")
    note = (
        f"From {typical.method}, on the training part of iteration {typical.iteration}. Of "
        f"{typical.splits:,} splits, {typical.alike:,} kept exactly these features. {sheet.note}"
    )
    note += f" The first {_MAX_RULES} rules are shown." * (len(sheet.rows) > _MAX_RULES)
    title = f"A typical ADRS table: {sheet.title}"
    return replace(sheet, title=title, rows=sheet.rows[:_MAX_RULES], note=note)


def classifier_sheet(classifier: Classifier) -> Sheet:
    return rules_sheet(classifier.table, classifier.classes, classifier.target)


def as_frame(classifier: Classifier) -> pd.DataFrame:
    return rules.as_frame(classifier.table, np.array(classifier.classes, object))


def as_json(classifier: Classifier) -> dict[str, Any]:
    return {
        "rows": sum(classifier.class_rows.values()),
        "classes": classifier.class_rows,
        "selected_features": classifier.selected_features_,
        "table": as_frame(classifier).to_dict("records"),
    }


def _probability(p: float) -> str:
    """No number of rows makes a rule certain."""
    return ">0.99" if p >= 0.995 else f"{p:.2f}"
