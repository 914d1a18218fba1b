"""Columns that give a number away, and those that rightly decide it."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pandas as pd

from bdra import amounts
from bdra.arrays import Floats
from bdra.data.dataset import Dataset
from bdra.data.target import Classes
from bdra.evaluation.checks import leaks, probing
from bdra.evaluation.checks.leaks import Sign, Suspect
from bdra.evaluation.checks.probing import Finding
from bdra.reading.names import listed

MIRRORS = 0.98
DECIDES = 0.95
"""The share of the target's variance that a column explains alone."""
OTHERS_PREDICT = 0.1
"""What a mirror leaves for the other columns to explain. A cause has nothing to do with them."""
FAR_WORSE = 5.0
"""The other columns' squared error, as a multiple of a suspect's."""
COMMON = 0.1
"""A value at one end with this share of the rows, such as no claim, is a class of its own."""
_MOST_BANDS = 30
_FEWEST_IN_BAND = 10
_MOST_PARTS = 12
_MOST_SUMMED = 200
_MOST_DECISIVE = 3


def suspects(data: Dataset, target: str) -> list[Suspect]:
    """Return the columns that tell the number almost alone, or that were made from it."""
    sample = probing.sample(data)
    values = probing.as_numbers(sample.features)
    numbers = sample.target.numbers.standardised()
    explained = _explained(values, numbers)
    in_order = probing.rows_by_value(numbers[:, None])[:, 0]
    found = {}
    for place, name in enumerate(data.features):
        if explained[place] >= DECIDES:
            sign = Sign.MIRROR if explained[place] >= MIRRORS else Sign.THRESHOLD
            found[name] = Suspect(name, sign, f"{name!r} mirrors {target}")
        if how := _cut_from_it(values[in_order, place], numbers[in_order]):
            found[name] = Suspect(name, Sign.PRESENCE, f"{name!r} {how} of {target}")
    if not found and (parts := _parts(sample)):
        for name in parts:
            others = listed([each for each in parts if each != name])
            found[name] = Suspect(name, Sign.MIRROR, f"{name!r} adds up to {target} with {others}")
    return list(found.values())


def find(data: Dataset, found: Sequence[Suspect], target: str) -> list[Finding]:
    """Judge the suspects together, since each would hide the others."""
    findings = _of_the_common_value(data, target)
    named = {each.columns[0] for each in findings}
    plain = [each for each in found if each.sign is Sign.PRESENCE and each.name not in named]
    findings += [Finding("leak", [each.name], each.reason) for each in plain]
    data = data.without([each.columns[0] for each in findings])
    found = [each for each in found if each.name in data.features]
    if not 0 < len(found) < data.features.shape[1]:
        return findings

    sample = probing.sample(data)
    spread = sample.target.numbers.spread
    names = [each.name for each in found]
    rest = probing.losses(probing.best_quick_fit(sample.without(names))).mean() / spread**2
    alone = _explained(probing.as_numbers(sample.features[names]), sample.target.values)
    unexplained = 1 - alone.max() if alone.max() >= DECIDES else 0.0  # Parts tell it together.
    if rest < FAR_WORSE * unexplained:
        return findings
    mirrors = [each for each in found if each.sign is Sign.MIRROR]
    if mirrors and rest <= 1 - OTHERS_PREDICT:
        return findings + [Finding("leak", [each.name], each.reason) for each in mirrors]
    if len(names) > _MOST_DECISIVE or alone.max() < DECIDES:
        return findings
    reason = f"{names[0]!r} decides {target} almost alone: without it"
    if names[1:]:
        reason = f"{listed(names)} each decide {target} almost alone: without them"
    error = amounts.rounded(spread * min(rest, 1) ** 0.5, 2)
    return [*findings, Finding("decisive", names, f"{reason}, expect to be off by about {error}")]


def _explained(values: Floats, numbers: Floats) -> Floats:
    """Return each column's share of the variance, by how alike its neighbouring rows are.

    The ranks count too, since a long tail has few neighbours.
    """
    lined_up = probing.rows_by_value(values)
    shares = []
    for each in (numbers, pd.Series(numbers).rank().to_numpy()):
        steps = np.diff(each[lined_up], axis=0)
        shares.append(1 - (steps**2).mean(axis=0) / (2 * each.var() or 1))
    return np.asarray(np.max(shares, axis=0))


def _cut_from_it(column: Floats, numbers: Floats) -> str | None:
    """Tell whether a column's values, or its gaps, are ranges of the target, which is in order.

    Where such a range was cut, the rows crowd up to its ends. A cause sets its groups apart.
    """
    is_filled = ~np.isnan(column)
    ways = {
        "is filled in only in one range": is_filled,
        "has each of its values only in one range": np.nan_to_num(column, nan=np.inf),
        "differs from 0 only in one range": is_filled & (column != 0),
    }
    for words, marks in ways.items():
        starts = np.flatnonzero(marks[1:] != marks[:-1]) + 1
        if 0 < len(starts) < _MOST_BANDS and len(starts) + 1 == len(np.unique(marks)):
            bands = [each for each in np.split(numbers, starts) if len(each) >= _FEWEST_IN_BAND]
            step = float(np.median(np.diff(np.unique(numbers))))
            pairs = pairwise(bands)
            if any(np.ptp(a) and np.ptp(b) and not leaks.lie_apart(a, b, step) for a, b in pairs):
                return words
    return None


def _parts(sample: Dataset) -> list[str]:
    """Return the columns of which the target is exactly a weighted sum, such as a total."""
    numeric = sample.features.select_dtypes("float64")
    numeric = numeric.loc[:, np.isfinite(numeric).all() & (numeric.abs().max() < 1e100)]
    numeric = numeric.loc[:, numeric.std() > 0]
    if not 2 <= numeric.shape[1] <= min(_MOST_SUMMED, len(sample) // 4):
        return []
    x = ((numeric - numeric.mean()) / numeric.std()).to_numpy()
    y = sample.target.numbers.standardised()
    slopes = np.linalg.lstsq(x, y)[0]
    parts = numeric.columns[np.abs(slopes) > 1e-3].tolist()
    is_exact = np.std(x @ slopes - y) < 1e-3
    return parts if is_exact and 2 <= len(parts) <= _MOST_PARTS else []


def _of_the_common_value(data: Dataset, target: str) -> list[Finding]:
    """Find the columns that give away whether the target has its commonest value."""
    values = data.target.values
    end = max((values.min(), values.max()), key=lambda each: np.count_nonzero(values == each))
    if np.mean(values == end) < COMMON or len(np.unique(values)) < 3:
        return []
    written = amounts.in_full(end)
    classes = Classes((values != end).astype(np.int64), (written, f"not {written}"))
    as_classes = replace(data, target=classes)
    found = [each for each in leaks.suspects(as_classes, target) if each.sign is not Sign.THRESHOLD]
    return [each for each in leaks.find(as_classes, found, target) if each.kind == "leak"]
