"""Columns that give the class away, and those that rightly decide it."""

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
from bdra.reading.names import listed

TELLS = 0.7
"""The share of the class's variance that a suspect explains alone."""
PURE = 0.98
COVERS = {"is filled in": 1 / 3, "differs from": 1 / 2}
"""Or else the rows so marked are of a smaller class, to the share `PURE`, and so much of it."""
_BLANKS = {"none", "not applicable", "n/a", "na", "nil", "-", "no", "false"}
FAR_WORSE = 2.5
"""The other columns' loss, as a multiple of a suspect's. It must also be `POOR` of a guess's."""
POOR = 0.2
_FEWEST_MARKED = 5
_MOST_CODES = 12
_MOST_DECISIVE = 3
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
    flagged: Bools | None = None
    """If it is a flag on only a part of one class: the rows that have it."""

    @property
    def is_plain(self) -> bool:
        """Whether it is a leak however well the other columns do."""
        return self.sign is Sign.PRESENCE and self.told is None and self.flagged is None


def suspects(data: Dataset, target: str) -> list[Suspect]:
    """Return the columns that tell the class almost alone. A sample proposes, all rows decide."""
    sample = probing.sample(data)
    values = probing.as_numbers(sample.features)
    labels = sample.target.values
    lined_up = labels[probing.rows_by_value(values)]
    differing = np.mean(lined_up[1:] != lined_up[:-1], axis=0)
    by_values = differing < (1 - TELLS) * probing.chance_to_differ(np.bincount(labels))
    by_presence = _may_tell(np.isnan(values), labels) | _may_tell(_is_usual(values), labels)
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
        leaks = leaks if any(each.is_plain for each in leaks) else []
    elif not all(each.is_plain for each in leaks):
        leaks = _confirmed(data, leaks)
    findings = [Finding("leak", [each.name], each.reason) for each in leaks]
    data = data.without([each.name for each in leaks])
    others = [each for each in found if each not in leaks and each.sign is not Sign.PRESENCE]
    if 0 < len(others) < min(data.features.shape[1], _MOST_DECISIVE + 1):
        findings += _decisive(data, [each.name for each in others], target)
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


def _is_usual(values: Floats) -> Bools:
    """Mark each column's commonest value, and what is missing."""
    lined_up = np.sort(values, axis=0)
    quantiles = lined_up[np.linspace(0, len(values) - 1, 11).astype(int)]
    times = [(values == each).sum(axis=0) for each in quantiles]
    usual = quantiles[np.argmax(times, axis=0), np.arange(values.shape[1])]
    return np.asarray((values == usual) | np.isnan(values))


def _ways_to_be_there(column: pd.Series, n_classes: int) -> dict[str, Bools]:
    """Return, by the words for it, the rows that have something where others have nothing."""
    missing = column.isna().to_numpy()
    ways = {"is filled in": ~missing, "is empty": missing}
    counts = column.value_counts()
    if len(counts) < 2:
        return ways
    usual = counts.index[0]
    if column.dtype != np.float64:
        nothings = [each for each in counts.index if each.lower() in _BLANKS]
    elif len(counts) >= _MOST_CODES and usual in (column.min(), column.max()):
        nothings = [usual]  # Such as -1, or a cap, for "never".
    else:
        nothings = [0.0]
    # With many classes, a few levels that start at nothing are a scale, and no amount.
    if nothings and (n_classes == 2 or len(counts) >= _MOST_CODES):
        is_there = ~missing & ~column.isin(nothings).to_numpy()
        word = repr(nothings[0]) if column.dtype != np.float64 else f"{nothings[0]:g}"
        ways |= {f"differs from {word}": is_there, f"is {word}": ~is_there}
    return ways


def _by_presence(column: pd.Series, data: Dataset, target: str) -> Suspect | None:
    sizes = np.bincount(data.target.values)
    is_flag = column.nunique() == 2
    for words, marks in _ways_to_be_there(column, len(sizes)).items():
        counts = np.bincount(data.target.values[marks], minlength=len(sizes))
        k = int(counts.argmax())
        both = int(counts[k])
        marked = int(counts.sum())
        in_class = int(sizes[k])
        if both < _FEWEST_MARKED or marked == len(data):
            continue
        spread = marked * (len(data) - marked) * in_class * (len(data) - in_class)
        explained = (both * len(data) - marked * in_class) ** 2 / spread
        covers = next((share for way, share in COVERS.items() if words.startswith(way)), 1)
        is_smaller = 2 * in_class <= 1.1 * len(data)
        is_pure = is_smaller and both >= PURE * marked and both >= covers * in_class
        # Nearly all of a rare class, and hardly any other row.
        is_rare = both >= 0.95 * in_class and marked - both <= 0.02 * len(data) and explained >= 0.4
        by_flag = is_flag and words not in ("is filled in", "is empty")
        tells = explained >= TELLS or is_pure or (is_rare and covers < 1 and not by_flag)
        if explained * len(data) < 25 or not tells:
            continue
        if by_flag and explained >= TELLS:
            return None  # Its values mirror the class.
        only = "only" if both == marked else "almost only"
        reason = f"{column.name!r} {words} {only} where {target} is {data.classes.names[k]!r}"
        told = k if len(sizes) > 2 else None
        return Suspect(column.name, Sign.PRESENCE, reason, told, marks if by_flag else None)
    return None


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
    return not all(lie_apart(lower, upper, step) for lower, upper in pairwise(by_class))


def lie_apart(lower: Floats, upper: Floats, step: float) -> bool:
    """Where a threshold cuts a measurement, rows crowd up to it from both sides."""
    smaller = min(lower, upper, key=len)
    tenth = len(smaller) // 10
    gap = upper[tenth] - lower[-1 - tenth] - step
    return bool(gap > (smaller[-1 - tenth] - smaller[tenth]) / 2)


def _confirmed(data: Dataset, found: Sequence[Suspect]) -> list[Suspect]:
    """Return those that do far better than the rest. The only one that predicts at all stays."""
    rows = probing.sampled_rows(data)
    sample = data.take(rows)
    rest = probing.best_quick_fit(sample.without([each.name for each in found]))
    guess = Predictions.guessed(sample.target)
    others_predict = probing.is_more(probing.losses(guess), probing.losses(rest), 1)
    if not others_predict and [each.sign for each in found] == [Sign.MIRROR]:
        return []

    def is_leak(suspect: Suspect) -> bool:
        if suspect.flagged is not None:
            return others_predict and _follows_from_the_class(suspect.flagged[rows], rest)
        return suspect.is_plain or _is_far_better(sample, suspect.name, rest, suspect.told)

    return [*filter(is_leak, found)]


def _follows_from_the_class(flagged: Bools, rest: Predictions) -> bool:
    """Tell a flag that a class causes from one that causes it.

    By the other columns, rows with the first look like the rest of their class. Rows with the
    second look like any row.
    """
    if not flagged.any():
        return False
    k = np.bincount(rest.truth[flagged]).argmax()
    is_ours = rest.truth == k
    scores = rest.scores[:, k]
    if not (is_ours & ~flagged).any():
        return True
    halfway = (scores[is_ours & ~flagged].mean() + scores[~flagged].mean()) / 2
    return bool(scores[flagged].mean() > halfway)


def _is_far_better(
    sample: Dataset, name: str, rest: Predictions, told: int | None = None, far: float = FAR_WORSE
) -> bool:
    def losses(predictions: Predictions) -> Floats:
        if told is None:
            return probing.losses(predictions)
        return np.asarray((predictions.scores[:, told] - (predictions.truth == told)) ** 2)

    column = sample.features[[name]]
    if told is not None:
        ways = _ways_to_be_there(column[name], len(sample.classes.names))
        column = pd.DataFrame(ways, dtype=float)
    alone = losses(probing.cross_validate(replace(sample, features=column), _ALONE))
    guess = losses(Predictions.guessed(sample.target))
    without = losses(rest)
    is_far = without.mean() >= max(far * alone.mean(), POOR * guess.mean())
    return is_far and probing.is_more(without, alone)


def _decisive(data: Dataset, names: list[str], target: str) -> list[Finding]:
    sample = probing.sample(data)
    rest = probing.best_quick_fit(sample.without(names))
    # Several good measurements of one thing are usual. Several that make no mistake are not.
    far = FAR_WORSE if len(names) == 1 else 4 * FAR_WORSE
    if not any(_is_far_better(sample, name, rest, far=far) for name in names):
        return []
    error = probing.restored(rest, probing.rates(data)).score(ERROR)
    error = min(error, data.classes.majority_error)
    return [decisive(names, target, f"about {_percent(error)} are wrong")]


def decisive(names: list[str], target: str, without: str) -> Finding:
    reason = f"{names[0]!r} decides {target} almost alone: without it"
    if names[1:]:
        reason = f"{listed(names)} each decide {target} almost alone: without them"
    return Finding("decisive", names, f"{reason}, {without}")


def _percent(share: float) -> str:
    return f"{share:.0%}" if share >= 0.05 else f"{share:.1%}"
