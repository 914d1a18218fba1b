"""An evaluation, for people and as JSON."""

import math
from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

from bdra.evaluation.metrics import ERROR
from bdra.evaluation.predictions import Metric
from bdra_scheduler.analysis.evaluation import Evaluation
from bdra_scheduler.report import constraints
from bdra_scheduler.report.advice import decisive_sentences
from bdra_scheduler.report.predictions import confusion_sheet
from bdra_scheduler.report.sheet import Sheet
from bdra_scheduler.wording import capitalized, counted, percent, span

_MAX_FEATURES = 60


def as_json(found: Evaluation) -> dict[str, Any]:
    estimate = found.estimate
    own: dict[str, Any] = {metric.name: value for metric, value in estimate.scores.items()}
    if confusion := estimate.confusion:
        own = {
            "classes": dict(estimate.classes),
            "majority_error": estimate.guess_error,
            "confusion": confusion.counts.tolist(),
            "recall": dict(zip(estimate.classes, confusion.recalls, strict=True)),
        }
    return (
        own
        | constraints.as_json(found.given_up)
        | {
            "method": found.method,
            "task": estimate.metric.target.task,
            "rows": estimate.rows,
            "error": estimate.error,
            "ci": list(estimate.ci),
            "metric": estimate.metric.name,
            "value": estimate.value,
            "value_ci": estimate.value_ci and list(estimate.value_ci),
            "checks": [check.to_dict() for check in found.checks],
            "selected_features": found.selected_features,
            "guess_error": estimate.guess_error,
            "holdout": estimate.holdout,
            "splits": estimate.splits,
            "periods": [
                {"from": start, "value": None if math.isnan(value) else value}
                for start, value in estimate.by_cut.items()
            ],
            "features": [asdict(feature) for feature in found.features],
        }
    )


def sentences(found: Evaluation) -> list[str]:
    estimate = found.estimate
    metric = found.estimate.metric
    if estimate.time:
        latest = counted(estimate.holdout, "row")
        how = f"testing the latest {latest}, at {counted(estimate.splits, 'cut')}"
    elif estimate.leaves_one_out:
        how = "leave-one-out"
    else:
        how = f"{counted(estimate.splits, 'hold-out')} of {counted(estimate.holdout, 'row')}"
    name = "ADRS" if found.method == "none+adrs" else found.method.removeprefix("none+")
    doubt = f" {name} is not clearly better." if estimate.beats_baseline is False else ""
    remarks = [*decisive_sentences(found.checks), *constraints.sentences(found.given_up)]
    if not estimate.classes:
        others = [
            f"{m.title}: {m.level(n)}." for m, n in estimate.scores.items() if m is not metric
        ]
        return [
            f"{metric.title}: {metric.level(estimate.value)} (95% interval "
            f"{metric.span(estimate.value_ci)}), by {how}.",
            f"Always guessing the mean: {metric.level(estimate.baseline)}.{doubt}",
            " ".join(others),
            *remarks,
        ]
    error = f"Error: {percent(estimate.error)}% (95% interval {span(estimate.ci)}), by {how}."
    majority = f"Always predicting the commonest class: {percent(estimate.guess_error)}%."
    if metric is ERROR:
        return [error, majority + doubt, *remarks]
    interval = "these splits give no interval"
    if estimate.value_ci:
        interval = f"95% interval {metric.span(estimate.value_ci)}"
    return [
        f"{capitalized(metric.title)}: {metric.level(estimate.value)} ({interval}).",
        f"Knowing only the classes' shares: {metric.level(estimate.baseline)}.{doubt}",
        error,
        majority,
        *remarks,
    ]


def periods_sheet(by_cut: Mapping[str, float], metric: Metric) -> Sheet:
    rows = [[start, "" if math.isnan(n) else metric.number(n)] for start, n in by_cut.items()]
    note = "Each period is predicted by a model of all earlier rows."
    return Sheet("Over time", ["From", capitalized(metric.heading)], rows, note)


def sheets(found: Evaluation) -> list[Sheet]:
    confusion = found.estimate.confusion
    first = [confusion_sheet(confusion)] if confusion else []
    if found.estimate.by_cut:
        first.insert(0, periods_sheet(found.estimate.by_cut, found.estimate.metric))
    selected = set(found.selected_features)
    if all(each.kept == 1 and not each.levels for each in found.features):
        return first
    features = sorted(found.features, key=lambda each: (each.name not in selected, -each.kept))
    binned = any(each.bins for each in features)
    rows = []
    for each in features[:_MAX_FEATURES]:
        use = "; ".join(each.levels) or ("kept" if each.name in selected else "eliminated")
        bins = [str(each.bins)] if binned else []
        rows.append([each.name, use, *bins, f"{each.kept:.0%}"])
    headings = ["Feature", "Levels", "Bins", "Kept"] if binned else ["Feature", "Use", "Kept"]
    note = f"{headings[1]}: in one fit. Kept: the share of the splits that kept the feature."
    if len(features) > _MAX_FEATURES:
        note += f" --json lists all {len(features):,}."
    return [*first, Sheet("Features", headings, rows, note, words=2)]
