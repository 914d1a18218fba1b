"""ADRS's error on a table: held-out predictions, gathered into one estimate."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from bdra.adrs.bins import Bins
from bdra.adrs.table import Table
from bdra.arrays import Ints
from bdra.large.fitting import Fit
from bdra.statistics import intervals, paired
from bdra_scheduler.analysis.confusion import Confusion
from bdra_scheduler.analysis.stored import StoredResults


@dataclass(frozen=True)
class FeatureUse:
    name: str
    type: str
    bins: int
    levels: list[str]
    """In one fit. There are none if that eliminated it."""
    kept: float
    """The share of splits that kept it."""


@dataclass(frozen=True)
class Evaluation:
    classes: dict[str, int]
    """Each one's rows."""
    holdout: int
    splits: int
    confusion: Confusion
    """Over all splits."""
    ci: intervals.Interval
    features: list[FeatureUse]

    @property
    def rows(self) -> int:
        return sum(self.classes.values())

    @property
    def error(self) -> float:
        return self.confusion.error

    @property
    def majority_error(self) -> float:
        return 1 - max(self.classes.values()) / self.rows

    @property
    def beats_majority(self) -> bool:
        return self.ci[1] < self.majority_error

    @property
    def selected_features(self) -> list[str]:
        return [feature.name for feature in self.features if feature.levels]


def of_sweep(stored: StoredResults, table: Table, bins: Sequence[Bins]) -> Evaluation | None:
    """None if results are missing. ``table`` and ``bins`` are from a fit on all rows."""
    plan, about = stored.plan, stored.about
    [series] = plan.series(about, plan.methods[0])
    counts, errors = np.zeros((len(about.classes),) * 2, np.int64), []
    for part in stored.tested(series):
        np.add.at(counts, (part.truth, part.predicted), 1)
        errors.append(float(np.mean(part.truth != part.predicted)))
    if len(errors) < about.splits:
        return None
    confusion = Confusion(list(about.classes), counts)
    if plan.resampling.kind == "loo":  # Rows of one group are no independent evidence.
        size, ci = 1, intervals.wilson(confusion.error, about.splits)
    else:
        size = round(confusion.rows / about.splits)
        ci = _interval(errors, size, about.rows)
    kept = Counter(name for (names,) in stored.read(series, ["kept"]) for name in names or ())
    features = _features(table, bins, kept, about.splits)
    return Evaluation(about.classes, size, about.splits, confusion, ci, features)


def of_fits(
    class_rows: dict[str, int], fits: Sequence[Fit], matrices: Sequence[Ints]
) -> Evaluation:
    """For large data: each hold-out's fit, and its confusion matrix."""
    classes, size = list(class_rows), int(matrices[0].sum())
    errors = [Confusion(classes, counts).error for counts in matrices]
    ci = _interval(errors, size, sum(class_rows.values()))
    kept = Counter(name for fit in fits for name in fit.classifier.table.names)
    features = _features(fits[0].classifier.table, fits[0].binning.bins, kept, len(fits))
    confusion = Confusion(classes, np.sum(matrices, axis=0))
    return Evaluation(class_rows, size, len(fits), confusion, ci, features)


def _interval(errors: Sequence[float], tested: int, rows: int) -> intervals.Interval:
    """Over random hold-outs of ``tested`` rows.

    Wilson's where the splits are too few, or too alike, to have a variance: no error at all must
    not give an interval of no width.
    """
    if len(errors) < paired.MIN_SPLITS or len(set(errors)) == 1:
        return intervals.wilson(float(np.mean(errors)), tested)
    return intervals.interval(np.array(errors), tested / (rows - tested))


def _features(
    table: Table, bins: Sequence[Bins], kept: Mapping[str, int], splits: int
) -> list[FeatureUse]:
    levels = {feature.name: feature.level_names() for feature in table.features}
    return [
        FeatureUse(
            name=each.name,
            type="numeric" if each.numeric else "categorical",
            bins=each.missing_slot,
            levels=levels.get(each.name, []),
            kept=kept.get(each.name, 0) / splits,
        )
        for each in bins
    ]
