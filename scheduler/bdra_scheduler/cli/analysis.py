"""What `evaluate` and `classify` print about errors and features."""

from collections.abc import Sequence
from typing import Any

from bdra.adrs.bins import Bins
from bdra.adrs.classifier import Classifier
from bdra.adrs.levels import Ints
from bdra_scheduler.cli.terminal import print_sheet, say
from bdra_scheduler.evaluation import Evaluation
from bdra_scheduler.sheet import Sheet, Strong, counted, percent, span

Evaluated = tuple[Evaluation, Classifier, list[Bins]]
"""With one fit's classifier and bins, to show how features are quantised."""

_MAX_MATRIX = 30
_MAX_FEATURES = 60


def as_json(found: Evaluation, classifier: Classifier, bins: Sequence[Bins]) -> dict[str, Any]:
    return {
        "rows": found.rows,
        "classes": found.classes,
        "error": found.error,
        "ci": found.ci,
        "selected_features": classifier.table.names,
        "majority_error": found.majority_error,
        "holdout": found.holdout,
        "splits": found.splits,
        "confusion": found.confusion.tolist(),
        "recall": dict(zip(found.classes, _recalls(found.confusion), strict=True)),
        "features": _features(found, classifier, bins),
    }


def print_evaluation(found: Evaluation, classifier: Classifier, bins: Sequence[Bins]) -> None:
    how = f"{counted(found.splits, 'hold-out')} of {counted(found.holdout, 'row')}"
    how = "leave-one-out" if found.holdout == 1 and found.splits > 1 else how
    say(f"Error: {percent(found.error)}% (95% interval {span(found.ci)}), by {how}.")
    doubt = " ADRS is not clearly better." if found.ci[1] >= found.majority_error else ""
    say(f"Always predicting the commonest class: {percent(found.majority_error)}%.{doubt}")
    say()
    print_sheet(confusion_sheet(list(found.classes), found.confusion))
    features = sorted(
        _features(found, classifier, bins), key=lambda f: (not f["levels"], -f["kept"])
    )
    rows = [
        [
            each["name"],
            "; ".join(each["levels"]) or "eliminated",
            str(each["bins"]),
            f"{each['kept']:.0%}",
        ]
        for each in features[:_MAX_FEATURES]
    ]
    note = "Levels are those of one fit. Kept is the share of the splits that kept the feature."
    note += f" --json lists all {len(features):,}." * (len(features) > _MAX_FEATURES)
    print_sheet(Sheet("Features", ["Feature", "Levels", "Bins", "Kept"], rows, note, words=2))


def confusion_sheet(classes: Sequence[str], confusion: Ints) -> Sheet:
    shown = range(len(classes) if len(classes) <= _MAX_MATRIX else 0)
    precisions, recalls = _recalls(confusion.T), _recalls(confusion)
    rows = [
        [
            name,
            *((Strong if j == i else str)(f"{confusion[i, j]:,}") for j in shown),
            *("" if rate is None else f"{percent(rate)}%" for rate in (recalls[i], precisions[i])),
        ]
        for i, name in enumerate(classes)
    ]
    headings = ["True class", *(classes[j] for j in shown), "Recall", "Precision"]
    return Sheet("Confusion matrix", headings, rows, "A column is a predicted class.")


def _recalls(confusion: Ints) -> list[float | None]:
    return [float(row[k] / row.sum()) if row.any() else None for k, row in enumerate(confusion)]


def _features(
    found: Evaluation, classifier: Classifier, bins: Sequence[Bins]
) -> list[dict[str, Any]]:
    levels = {feature.name: feature.level_names() for feature in classifier.table.features}
    return [
        {
            "name": each.name,
            "type": "numeric" if each.numeric else "categorical",
            "bins": each.missing_slot,
            "levels": levels.get(each.name, []),
            "kept": found.kept[each.name],
        }
        for each in bins
    ]
