"""An evaluation, for people and as JSON."""

from dataclasses import asdict
from typing import Any

from bdra_scheduler.analysis.evaluation import Evaluation
from bdra_scheduler.report.confusion import confusion_sheet
from bdra_scheduler.report.sheet import Sheet
from bdra_scheduler.wording import counted, percent, span

_MAX_FEATURES = 60


def as_json(found: Evaluation) -> dict[str, Any]:
    return {
        "rows": found.rows,
        "classes": dict(found.classes),
        "error": found.error,
        "ci": list(found.ci),
        "selected_features": found.selected_features,
        "majority_error": found.majority_error,
        "holdout": found.holdout,
        "splits": found.splits,
        "confusion": found.confusion.counts.tolist(),
        "recall": dict(zip(found.classes, found.confusion.recalls, strict=True)),
        "features": [asdict(feature) for feature in found.features],
    }


def sentences(found: Evaluation) -> list[str]:
    how = f"{counted(found.splits, 'hold-out')} of {counted(found.holdout, 'row')}"
    how = "leave-one-out" if found.holdout == 1 and found.splits > 1 else how
    doubt = "" if found.beats_majority else " ADRS is not clearly better."
    return [
        f"Error: {percent(found.error)}% (95% interval {span(found.ci)}), by {how}.",
        f"Always predicting the commonest class: {percent(found.majority_error)}%.{doubt}",
    ]


def sheets(found: Evaluation) -> list[Sheet]:
    features = sorted(found.features, key=lambda each: (not each.levels, -each.kept))
    rows = [
        [each.name, "; ".join(each.levels) or "eliminated", str(each.bins), f"{each.kept:.0%}"]
        for each in features[:_MAX_FEATURES]
    ]
    note = "Levels are those of one fit. Kept is the share of the splits that kept the feature."
    note += f" --json lists all {len(features):,}." * (len(features) > _MAX_FEATURES)
    headings = ["Feature", "Levels", "Bins", "Kept"]
    return [confusion_sheet(found.confusion), Sheet("Features", headings, rows, note, words=2)]
