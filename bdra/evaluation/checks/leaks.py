"""Columns that give the answer away, and those that rightly decide it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto
from itertools import pairwise

import numpy as np
import pandas as pd

from bdra.arrays import Bools, Floats, Ints
from bdra.data.dataset import Dataset
from bdra.evaluation.checks import probing
from bdra.evaluation.checks.probing import Agreement, Finding
from bdra.evaluation.metrics import ERROR
from bdra.evaluation.predictions import Predictions
from bdra.methods.forest import Forest

TELLS = 0.7
"""The share of the class's variance that a suspect explains alone."""
PURE = 0.98
COVERS = {"is filled in": 1 / 3, "differs from zero": 1 / 2}
"""Or else the rows so marked are of a smaller class, to the share `PURE`, and so much of it."""
FAR_WORSE = 2.5
"""The other columns' loss, as a multiple of a suspect's. It must also be `POOR` of a guess's."""
POOR = 0.2
_FEWEST_MARKED = 5
_MOST_CODES = 12
_ALONE = Forest(trees=10, min_leaf=3)


class Sign(Enum):
    PRESENCE = auto()
    """Whether it is filled in, or is zero, tells a class."""
    MIRROR = auto()
    """Its values fall into sets or clusters, one for each class."""
    THRESHOLD = auto()
    """It is a measurement, and the classes meet somewhere on its scale."""


@dataclass(frozen=True)
class Suspect:
    name: str
    sign: Sign
    reason: str
    told: int | None = None
    """Of more than two classes, the one that it tells from the others."""

    @property
    def is_plain(self) -> bool:
        """Whether it is a leak however well the other columns do."""
        return self.sign is Sign.PRESENCE and self.told is None


def suspects(data: Dataset, target: str) -> list[Suspect]:
    """Return the columns that tell the class almost alone. A sample proposes, all rows decide."""
    sample = probing.sample(data)
    values = probing.as_numbers(sample.features)
    labels = sample.target.values
    lined_up = labels[probing.rows_by_value(values)]
    differing = np.mean(lined_up[1:] != lined_up[:-1], axis=0)
    by_values = differing < (1 - TELLS) * probing.chance_to_differ(np.bincount(labels))
    by_presence = _may_tell(np.isnan(values), labels) | _may_tell(
        np.nan_to_num(values) == 0, labels
    )
    found = []
    for place in np.flatnonzero(by_values | by_presence):
        column = data.features.iloc[:, place]
        suspect = _by_presence(column, data, target) if by_presence[place] else None
        if suspect is None and by_values[place]:
            suspect = _by_values(column, data.target.values, target)
        if suspect:
            found.append(suspect)
    return found


def find(data: Dataset, found: Sequence[Suspect], target: str) -> list[Finding]:
    """Judge the suspects together, since each would hide the others."""
    leaks = [each for each in found if each.sign is not Sign.THRESHOLD]
    rest = data.without([each.name for each in leaks])
    if rest.features.empty:
        leaks = []
    if not all(each.is_plain for each in leaks):
        leaks = _confirmed(probing.sample(data), leaks)
    findings = [Finding("leak", [each.name], each.reason) for each in leaks]
    data = data.without([each.name for each in leaks])
    others = [each for each in found if each not in leaks and each.told is None]
    if len(others) == 1 and data.features.shape[1] > 1:
        findings += _decisive(data, others[0].name, target)
    return findings


def _may_tell(marks: Bools, labels: Ints) -> Bools:
    """Tell for each column whether its marks, or their lack, are nearly all in one class."""
    sizes = np.bincount(labels)[:, None]
    marked = np.array([marks[labels == k].sum(axis=0) for k in range(len(sizes))])
    may = np.zeros(marks.shape[1], np.bool_)
    for counts in (marked, sizes - marked):
        others = (counts.sum(axis=0) - counts) / np.maximum(sizes.sum() - sizes, 1)
        own = counts / np.maximum(sizes, 1)
        may |= ((own > 0.8 * min(COVERS.values())) & (others < 0.25 * own)).any(axis=0)
    return may


def _by_presence(column: pd.Series, data: Dataset, target: str) -> Suspect | None:
    missing = column.isna().to_numpy()
    ways = {"is filled in": ~missing, "is empty": missing}
    # A few levels that start at 0 are a scale, and no amount.
    fewest_values = 3 if len(data.classes.names) == 2 else _MOST_CODES
    if column.dtype == np.float64 and column.nunique() >= fewest_values:
        is_amount = ~missing & (column.to_numpy() != 0)
        ways |= {"differs from zero": is_amount, "is zero": ~is_amount}
    sizes = np.bincount(data.target.values)
    for words, marks in ways.items():
        counts = np.bincount(data.target.values[marks], minlength=len(sizes))
        k = int(counts.argmax())
        if _tells(
            int(counts[k]), int(counts.sum()), int(sizes[k]), len(data), COVERS.get(words, 1)
        ):
            only = "only" if counts[k] == counts.sum() else "almost only"
            reason = f"{column.name!r} {words} {only} where {target} is {data.classes.names[k]!r}"
            return Suspect(column.name, Sign.PRESENCE, reason, k if len(sizes) > 2 else None)
    return None


def _tells(both: int, marked: int, in_class: int, rows: int, covers: float) -> bool:
    if both < _FEWEST_MARKED or marked == rows:
        return False
    spread = marked * (rows - marked) * in_class * (rows - in_class)
    explained = (both * rows - marked * in_class) ** 2 / spread
    is_pure = both >= PURE * marked and both >= covers * in_class and 2 * in_class <= 1.1 * rows
    return explained * rows >= 25 and (explained >= TELLS or is_pure)


def _by_values(column: pd.Series, labels: Ints, target: str) -> Suspect | None:
    values = probing.as_numbers(column.to_frame())
    lined_up = labels[probing.rows_by_value(values)[:, 0]]
    agreement = Agreement.of(lined_up[1:], lined_up[:-1])
    if agreement.kappa < TELLS or not agreement.is_sure:
        return None
    is_measurement = column.dtype == np.float64 and _is_measurement(values[:, 0], labels)
    sign = Sign.THRESHOLD if is_measurement else Sign.MIRROR
    return Suspect(column.name, sign, f"{column.name!r} mirrors {target}")


def _is_measurement(values: Floats, labels: Ints) -> bool:
    """Tell it from a flag, from codes, and from numbers that lie apart for each class."""
    present = ~np.isnan(values)
    values = values[present]
    labels = labels[present]
    distinct = np.unique(values)
    classes = np.unique(labels)
    if len(distinct) <= len(classes):
        return False
    if len(distinct) <= _MOST_CODES:
        commonest = [np.bincount(labels[values == each]).argmax() for each in distinct]
        if np.count_nonzero(np.diff(commonest)) > len(classes):
            return False
    step = float(np.median(np.diff(distinct)))
    by_class = sorted((np.sort(values[labels == k]) for k in classes), key=np.median)
    return not all(_lie_apart(lower, upper, step) for lower, upper in pairwise(by_class))


def _lie_apart(lower: Floats, upper: Floats, step: float) -> bool:
    """Where a threshold cuts a measurement, rows crowd up to it from both sides."""
    smaller = min(lower, upper, key=len)
    tenth = len(smaller) // 10
    gap = upper[tenth] - lower[-1 - tenth] - step
    return bool(gap > (smaller[-1 - tenth] - smaller[tenth]) / 2)


def _confirmed(sample: Dataset, found: Sequence[Suspect]) -> list[Suspect]:
    """Return those that do far better than the rest. The only one that predicts at all stays."""
    rest = _best(sample.without([each.name for each in found]))
    guess = Predictions.guessed(sample.target)
    others_predict = probing.is_more(probing.brier(guess), probing.brier(rest), 1)
    if not others_predict and [each.sign for each in found] == [Sign.MIRROR]:
        return []
    return [
        each
        for each in found
        if each.is_plain or _is_far_better(sample, each.name, rest, each.told)
    ]


def _is_far_better(sample: Dataset, name: str, rest: Predictions, told: int | None = None) -> bool:
    def losses(predictions: Predictions) -> Floats:
        if told is None:
            return probing.brier(predictions)
        return np.asarray((predictions.scores[:, told] - (predictions.truth == told)) ** 2)

    column = sample.features[[name]]
    if told is not None:
        marks = {"missing": column[name].isna(), "zero": column[name] == 0}
        column = pd.DataFrame(marks, dtype=float)
    alone = losses(probing.cross_validate(replace(sample, features=column), _ALONE))
    guess = losses(Predictions.guessed(sample.target))
    without = losses(rest)
    is_far = without.mean() >= max(FAR_WORSE * alone.mean(), POOR * guess.mean())
    return is_far and probing.is_more(without, alone)


def _best(sample: Dataset) -> Predictions:
    both = (probing.cross_validate(sample, each) for each in (probing.LOGISTIC, probing.FOREST))
    return min(both, key=lambda each: probing.brier(each).sum())


def _decisive(data: Dataset, name: str, target: str) -> list[Finding]:
    sample = probing.sample(data)
    rest = _best(sample.without([name]))
    if not _is_far_better(sample, name, rest):
        return []
    error = probing.restored(rest, probing.rates(data)).score(ERROR)
    error = min(error, data.classes.majority_error)
    reason = (
        f"{name!r} decides {target} almost alone: without it, about {_percent(error)} are wrong"
    )
    return [Finding("decisive", [name], reason)]


def _percent(share: float) -> str:
    return f"{share:.0%}" if share >= 0.05 else f"{share:.1%}"
