"""Columns that give a number away, and those that rightly decide it."""

import re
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

COPIES = 0.999
MIRRORS = 0.98
DECIDES = 0.95
"""The share of the target's variance that a column explains alone, where it is filled in."""
OTHERS_PREDICT = 0.1
"""The share that the other columns must explain. If nothing else predicts, a suspect stays."""
FAR_WORSE = 5.0
"""The other columns' squared error, as a multiple of a suspect's."""
COMMON = 0.1
"""A value at one end with this share of the rows, such as no claim, is a class of its own."""
_UPSTREAM = 2.33
"""In standard errors."""
_MOST_BANDS = 30
_FEWEST_IN_BAND = 10
_MOST_PARTS = 12
_MOST_SUMMED = 200
_MOST_DECISIVE = 3
_RATIO_NAME = re.compile(r"(?i)(?<![a-z])(per|ratio|pp\w{1,4})(?![a-z])|(?-i:Per[A-Z])|/")


def suspects(data: Dataset, target: str) -> list[Suspect]:
    """Return the columns that tell the number almost alone, or that were made from it."""
    sample = probing.sample(data)
    values = probing.as_numbers(sample.features)
    numbers = sample.target.numbers.standardised()
    in_order = probing.rows_by_value(numbers[:, None])[:, 0]
    found = []
    for column, name in zip(values[in_order].T, data.features, strict=True):
        explained = _explained(column, numbers[in_order])
        if how := _cut_from_it(column, numbers[in_order]):
            found.append(Suspect(name, Sign.PRESENCE, f"{name!r} {how} of {target}"))
        elif explained >= DECIDES:
            sign = Sign.MIRROR if explained >= MIRRORS else Sign.THRESHOLD
            found.append(Suspect(name, sign, f"{name!r} mirrors {target}"))
    return found


def find(data: Dataset, found: Sequence[Suspect], target: str) -> list[Finding]:
    """Judge the suspects together, since each would hide the others."""
    plain = {each.name: each.reason for each in found if each.sign is Sign.PRESENCE}
    plain |= _of_the_common_value(data, target)
    sample = probing.sample(data.without(plain))
    mirrors = [each for each in found if each.name not in plain]
    copies = [each.name for each in mirrors if _explained_by(sample, each.name) >= COPIES]
    terms = _terms_of_a_formula(sample.without(copies), target)
    judged = _judged(sample, [each for each in mirrors if each.name not in terms], terms, target)
    return [Finding("leak", [name], reason) for name, reason in plain.items()] + judged


def _judged(
    sample: Dataset, mirrors: list[Suspect], terms: dict[str, str], target: str
) -> list[Finding]:
    """Tell the leaks from the decisive columns, by how well all others predict."""
    names = [*terms, *(each.name for each in mirrors)]
    if not 0 < len(names) < sample.features.shape[1]:
        return []
    rest = probing.best_quick_fit(sample.without(names))
    spread = sample.target.numbers.spread
    unexplained = probing.losses(rest).mean() / spread**2
    mirrors = [
        each
        for each in mirrors
        if unexplained >= FAR_WORSE * (1 - _explained_by(sample, each.name))
    ]
    if unexplained <= 1 - OTHERS_PREDICT:
        leaking = terms | {
            each.name: each.reason
            for each in mirrors
            if each.sign is Sign.MIRROR and not _is_a_cause(sample, each.name, rest.predicted)
        }
        if leaking:
            return [Finding("leak", [name], reason) for name, reason in leaking.items()]
    if not 0 < len(mirrors) <= _MOST_DECISIVE:
        return []
    error = amounts.rounded(spread * min(unexplained, 1) ** 0.5, 2)
    names = [each.name for each in mirrors]
    return [leaks.decisive(names, target, f"expect to be off by about {error}")]


def _explained_by(sample: Dataset, name: str) -> float:
    [column] = probing.as_numbers(sample.features[[name]]).T
    return _explained(column, sample.target.numbers.standardised())


def _explained(column: Floats, numbers: Floats) -> float:
    """Return a column's share of the variance, by how alike its neighbouring rows are.

    Gaps and zeros are left out if that tells more. Ranks count too, as a tail has few neighbours.
    """
    best = 0.0
    lined_up = probing.rows_by_value(column[:, None])[:, 0]
    is_filled = ~np.isnan(column[lined_up])
    for rows in (lined_up, lined_up[is_filled], lined_up[is_filled & (column[lined_up] != 0)]):
        if 2 * len(rows) >= len(column) and np.ptp(numbers[rows]):
            for each in (numbers[rows], np.sort(numbers[rows]).searchsorted(numbers[rows])):
                best = max(best, 1 - np.mean(np.diff(each) ** 2) / (2 * each.var()))
    return float(best)


def _is_a_cause(sample: Dataset, name: str, by_others: Floats) -> bool:
    """Tell whether the other columns' prediction goes with this one even at a given target.

    What is made from the target has only its own noise left then. A cause has what it shares with
    the other columns.
    """
    column = sample.features[name]
    if column.dtype != np.float64 or _explained_by(sample, name) >= COPIES:
        return False
    rows = np.isfinite(column.to_numpy())
    numbers = sample.target.numbers.standardised()[rows]
    knots = np.quantile(numbers, np.arange(8) / 8)
    curve = np.c_[np.ones(len(numbers)), np.maximum(numbers[:, None] - knots, 0)]
    both = np.c_[column[rows], by_others[rows]]
    own, theirs = (both - curve @ np.linalg.lstsq(curve, both)[0]).T
    products = own * theirs * np.sign(np.corrcoef(column[rows], numbers)[0, 1])
    return bool(products.sum() > _UPSTREAM * np.linalg.norm(products))


def _cut_from_it(column: Floats, numbers: Floats) -> str | None:
    """Tell whether a column's values, or its gaps, are ranges of the target, which is in order."""
    is_filled = ~np.isnan(column)
    ways = {
        "is filled in only in one range": (is_filled, numbers),
        "has each of its values only in one range": (column[is_filled], numbers[is_filled]),
        "differs from 0 only in one range": (column[is_filled] != 0, numbers[is_filled]),
    }
    return next((words for words, each in ways.items() if _are_bands(*each)), None)


def _are_bands(marks: Floats, numbers: Floats) -> bool:
    """Where a range was cut, the rows crowd up to its ends. A cause sets its groups apart."""
    starts = np.flatnonzero(marks[1:] != marks[:-1]) + 1
    if not 0 < len(starts) < _MOST_BANDS or len(starts) + 1 != len(np.unique(marks)):
        return False
    bands = [each for each in np.split(numbers, starts) if len(each) >= _FEWEST_IN_BAND]
    varying = [pair for pair in pairwise(bands) if np.ptp(pair[0]) and np.ptp(pair[1])]
    steps = np.diff(np.unique(numbers))
    return any(not leaks.lie_apart(*pair, float(np.median(steps))) for pair in varying)


def _terms_of_a_formula(sample: Dataset, target: str) -> dict[str, str]:
    """Return with reasons the parts of a total, or a ratio such as a price per square metre.

    Of the factors of a product, only the name can tell which was worked out from the target.
    """
    numeric = sample.features.select_dtypes("float64")
    values = sample.target.values
    if parts := _exact_terms(numeric, values, 1e-3):
        return {name: f"{name!r} adds up to {target} with {_others(parts, name)}" for name in parts}
    with np.errstate(divide="ignore", invalid="ignore"):
        factors = _exact_terms(np.log(numeric), np.log(values), 1e-2)
    ratios = [name for name in factors if _RATIO_NAME.search(name) or _is_named_after(name, target)]
    return {
        name: f"{name!r} gives {target} exactly with {_others(factors, name)}" for name in ratios
    }


def _exact_terms(columns: pd.DataFrame, values: Floats, rounding: float) -> list[str]:
    """Return the few columns of which the values are a weighted sum, if there are such."""
    columns = columns.where(columns.abs() < 1e100)
    columns = columns.loc[:, (columns.notna().mean() >= 0.9) & (columns.std() > 0)]
    rows = np.isfinite(values) & columns.notna().all(axis=1).to_numpy()
    if not 2 <= columns.shape[1] <= min(_MOST_SUMMED, rows.sum() // 4):
        return []
    both = np.c_[columns[rows], values[rows]]
    spreads = both.std(axis=0)
    standardised = (both - both.mean(axis=0)) / np.where(spreads > 0, spreads, 1)
    x, y = standardised[:, :-1], standardised[:, -1]
    slopes = np.linalg.lstsq(x, y)[0]
    terms: list[str] = columns.columns[np.abs(slopes) > 3 * rounding].tolist()
    is_exact = np.std(x @ slopes - y) < rounding
    return terms if is_exact and 2 <= len(terms) <= _MOST_PARTS else []


def _is_named_after(name: str, target: str) -> bool:
    return len(target) > 2 and target.lower() in name.lower()


def _others(names: list[str], own: str) -> str:
    return listed([name for name in names if name != own])


def _of_the_common_value(data: Dataset, target: str) -> dict[str, str]:
    """Return with reasons the columns that tell whether the target has its commonest value."""
    values = data.target.values
    end = max((values.min(), values.max()), key=lambda each: np.count_nonzero(values == each))
    if np.mean(values == end) < COMMON or len(np.unique(values)) < 3:
        return {}
    classes = Classes((values != end).astype(np.int64), ("at its end", "elsewhere"))
    as_classes = replace(data, target=classes)
    found = [each for each in leaks.suspects(as_classes, target) if each.sign is not Sign.THRESHOLD]
    findings = leaks.find(as_classes, found, target)
    names = [each.columns[0] for each in findings if each.kind == "leak"]
    return {name: f"{name!r} tells whether {target} is {amounts.in_full(end)}" for name in names}
