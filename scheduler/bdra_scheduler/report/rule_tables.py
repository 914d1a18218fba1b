"""An ADRS table, for people and as JSON."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from bdra.adrs import rules
from bdra.adrs.classifier import Classifier
from bdra.adrs.table import Table
from bdra_scheduler.sheet import Sheet, Strong, counted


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


def rules_as_json(classifier: Classifier) -> list[dict[str, Any]]:
    frame = rules.as_frame(classifier.table, np.array(classifier.classes, object))
    return list(frame.to_dict("records"))


def _probability(p: float) -> str:
    """No number of rows makes a rule certain."""
    return ">0.99" if p >= 0.995 else f"{p:.2f}"
