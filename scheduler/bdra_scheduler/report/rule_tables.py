"""An ADRS table, for people."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from bdra.methods.adrs.table import Rule, Table
from bdra_scheduler.report.sheet import Sheet, Strong
from bdra_scheduler.wording import counted

if TYPE_CHECKING:
    from bdra_scheduler.analysis.typical import TypicalTable

_MAX_RULES = 40
_DIGITS = 3


def rules_sheet(table: Table, classes: Sequence[str], target: str, costs: Sequence[float]) -> Sheet:
    frame = table.printed(np.array(classes, object), costs)
    conditions = frame.iloc[:, : len(table.features)]
    columns: dict[str, list[str]] = {}
    columns["class"] = [*map(Strong, frame["class"])]
    columns["probability"] = [*map(_probability, frame["probability"])]
    columns["rows"] = [f"{n:,.1f}".removesuffix(".0") for n in frame["rows"]]
    notes = [] if table.features else ["No feature was kept, so every row gets one prediction."]
    if table.equal_priors:
        columns["rate"] = [*map(_probability, frame["rate"])]
        notes.append(
            "A probability is as if the classes were equally common. The rate is how often the "
            "rule's class is really expected."
        )
    if table.has_ranges:
        ends = frame[["lowest", "highest"]].map(_probability).itertuples(index=False)
        columns["range"] = [" to ".join(dict.fromkeys(each)) for each in ends]
        notes.append(
            "In this file a rule's rows differ in probability, over the range shown. Train "
            "it again for one per rule."
        )
    elif len(classes) > 2:
        columns["other classes"] = [_others(rule.deciding(costs), classes) for rule in table.rules]
    title = (
        f"{counted(len(frame), 'rule')} for {target}, on {counted(len(table.features), 'feature')}"
    )
    rows = list(zip(*conditions.T.to_numpy(), *columns.values(), strict=True))
    return Sheet(
        title, [*conditions, *columns], rows, " ".join(notes), words=len(table.features) + 1
    )


def typical_sheet(typical: "TypicalTable") -> Sheet:
    shown = typical.classifier
    assert isinstance(shown.model, Table)
    sheet = rules_sheet(shown.model, shown.classes, shown.target, shown.costs)
    note = (
        f"From {typical.method}, on the training part of iteration {typical.iteration}. Of "
        f"{typical.splits:,} splits, {typical.alike:,} kept exactly these features. {sheet.note}"
    )
    note += f" The first {_MAX_RULES} rules are shown." * (len(sheet.rows) > _MAX_RULES)
    title = f"A typical ADRS table: {sheet.title}"
    return replace(sheet, title=title, rows=sheet.rows[:_MAX_RULES], note=note)


def _others(rule: Rule, classes: Sequence[str]) -> str:
    """Those whose probability shows in the printed digits, the likeliest first."""
    by_class = sorted(enumerate(rule.probabilities), key=lambda each: -each[1])
    return ", ".join(
        f"{classes[k]} {_probability(p)}"
        for k, p in by_class
        if k != rule.label and round(p, _DIGITS)
    )


def _probability(p: float) -> str:
    """No number of rows makes a rule certain."""
    return {0.0: "<0.001", 1.0: ">0.999"}.get(round(p, _DIGITS), f"{p:.{_DIGITS}f}")
