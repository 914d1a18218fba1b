"""An ADRS table as one CASE, with a line per rule.

A row that has no level of some feature meets no rule, and is given what the cells that it may be
in say together. Where such cases are many, their values are looked up in one text.
"""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bdra.arrays import Ints
from bdra.data.target import least_costly
from bdra.errors import InputError
from bdra.messages import Option
from bdra.methods.adrs import joining
from bdra.methods.adrs.feature import Feature
from bdra.methods.adrs.levels import NO_LEVEL
from bdra.methods.adrs.table import Table
from bdra.models.sql.writer import Writer, double

MAX_CASES = 200_000
"""Of combinations of levels, with a missing value's among them."""
_FEW_CASES = 50
"""So many that meet no rule are written as rules too."""


def decision(table: Table, writer: Writer, labels: Sequence[str], costs: Sequence[float]) -> str:
    chosen = least_costly(table.posteriors_of(_cases(table)), costs).tolist()
    branches = " ".join(f"WHEN {n} THEN {label}" for n, label in enumerate(labels))
    found = _looked_up(table, [*map(str, chosen)], writer)
    return _rules(table, [labels[n] for n in chosen], f"CASE {found} {branches} END", writer)


def probability(table: Table, writer: Writer, label: int) -> str:
    chances = table.probabilities_of(_cases(table))[:, label].tolist()
    found = _looked_up(table, [f"{each:.10e}" for each in chances], writer)
    return _rules(table, [*map(double, chances)], found, writer)


def _with_missing(table: Table) -> list[Feature]:
    """Give a feature that has no level for a missing value one more, which is its last."""
    return [
        each if each.has_pseudo_bin else replace(each, levels=(*each.levels[:-1], each.size))
        for each in table.features
    ]


def _shape(table: Table) -> list[int]:
    return [feature.size for feature in _with_missing(table)]


def _cases(table: Table) -> Ints:
    """Return every combination of levels, a row each."""
    shape = _shape(table)
    if math.prod(shape) > MAX_CASES:
        raise InputError(
            f"A table on {len(shape)} features with {math.prod(shape):,} cases is too large for "
            "SQL. Train it with a lower ",
            Option("max_cells"),
            ", or with ",
            Option("method", "scorecard"),
            ".",
        )
    levels = np.array(list(np.ndindex(*shape)), np.int64).reshape(math.prod(shape), len(shape))
    sizes = [feature.size for feature in table.features]
    return np.where(levels == sizes, NO_LEVEL, levels)


def _rules(table: Table, by_case: Sequence[str], looked_up: str, writer: Writer) -> str:
    """``looked_up`` is an expression that gives any case's value too."""
    if len(set(by_case)) == 1:
        return by_case[0]
    features = _with_missing(table)
    values = np.array(by_case, object).reshape(_shape(table))
    of_cells = values[tuple(slice(each.size) for each in table.features)]
    if values.size - of_cells.size <= _FEW_CASES:
        return "\n  ".join(["CASE", *_branches(features, values, writer)]) + "\nEND"
    lacks_a_level = " OR ".join(
        _has(extended, [own.size], writer)
        for own, extended in zip(table.features, features, strict=True)
        if not own.has_pseudo_bin
    )
    first = f"WHEN {lacks_a_level}\n    THEN {looked_up}"
    return "\n  ".join(["CASE", first, *_branches(table.features, of_cells, writer)]) + "\nEND"


def _branches(features: Sequence[Feature], values: NDArray[Any], writer: Writer) -> list[str]:
    distinct, groups = np.unique(values, return_inverse=True)
    groups = groups.reshape(values.shape)
    boxes = joining.by_group(features, groups)
    of_boxes = [distinct[groups[np.ix_(*box)].flat[0]] for box in boxes]
    [(usual, _)] = Counter(of_boxes).most_common(1)
    lines = []
    for box, value in zip(boxes, of_boxes, strict=True):
        if value != usual:
            tests = (
                _has(feature, levels, writer)
                for feature, levels in zip(features, box, strict=True)
                if len(levels) < feature.size
            )
            lines.append(f"WHEN {' AND '.join(tests)} THEN {value}")
    return [*lines, f"ELSE {usual}"]


def _looked_up(table: Table, by_case: Sequence[str], writer: Writer) -> str:
    """Return a case's number, cut out of a text that has those of all cases in one width."""
    width = max(map(len, by_case))
    places = ["1"]
    step = width
    for feature in reversed(_with_missing(table)):
        otherwise = feature.levels[-1]
        tests = (
            f"WHEN {_has(feature, [level], writer)} THEN {level * step}"
            for level in range(feature.size)
            if level != otherwise
        )
        places.append(f"CASE {' '.join(tests)} ELSE {otherwise * step} END")
        step *= feature.size
    text = "".join(each.zfill(width) for each in by_case)
    place = "\n      + ".join(places)
    return writer.as_double(f"SUBSTRING('{text}', {place}, {width})")


def _has(feature: Feature, levels: Sequence[int], writer: Writer) -> str:
    """Test for these levels. A category that training did not have counts as missing."""
    condition = feature.condition(levels)
    if feature.bins.numeric:
        return writer.in_range(feature.name, condition.span, or_missing=condition.missing)
    if not condition.missing:
        return writer.among(feature.name, condition.categories)
    others = sorted({*feature.bins.categories} - {*condition.categories})
    return writer.among(feature.name, others, negated=True)
