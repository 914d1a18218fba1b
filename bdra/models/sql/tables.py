"""An ADRS table as nested CASE expressions, one level of nesting per feature."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bdra.arrays import Ints
from bdra.data.target import least_costly
from bdra.errors import InputError
from bdra.messages import Option
from bdra.methods.adrs.feature import Feature
from bdra.methods.adrs.levels import NO_LEVEL
from bdra.methods.adrs.table import Table
from bdra.models.sql.writer import Writer, double

MAX_CASES = 200_000
"""Of combinations of levels, with a missing value's among them."""


def decision(table: Table, writer: Writer, labels: Sequence[str], costs: Sequence[float]) -> str:
    posteriors = table.posteriors_of(_cases(table, writer))
    values = np.array(labels, object)[least_costly(posteriors, costs)]
    return _nested(table.features, values.reshape(_shape(table)), writer)


def probability(table: Table, writer: Writer, label: int) -> str:
    probabilities = table.probabilities_of(_cases(table, writer))
    values = np.array([*map(double, probabilities[:, label])], object)
    return _nested(table.features, values.reshape(_shape(table)), writer)


def _shape(table: Table) -> list[int]:
    """A feature with no level for a missing value gets one more, where `NO_LEVEL` points."""
    return [feature.size + (not feature.has_pseudo_bin) for feature in table.features]


def _cases(table: Table, writer: Writer) -> Ints:
    """Return every combination of levels, a row each."""
    shape = _shape(table)
    if math.prod(shape) > MAX_CASES or len(shape) > writer.dialect.deepest_case:
        raise InputError(
            f"A table on {len(shape)} features with {math.prod(shape):,} cases is too large for "
            "this SQL. Train it with a lower ",
            Option("max_cells"),
            ", or with ",
            Option("method", "scorecard"),
            ".",
        )
    levels = np.array(list(np.ndindex(*shape)), np.int64).reshape(math.prod(shape), len(shape))
    sizes = [feature.size for feature in table.features]
    return np.where(levels == sizes, NO_LEVEL, levels)


def _nested(
    features: Sequence[Feature], values: NDArray[Any], writer: Writer, indent: str = ""
) -> str:
    """A feature is tested only where it matters."""
    if not features:
        return str(values.item())
    feature, *rest = features
    if (values == values[:1]).all():
        return _nested(rest, values[0, ...], writer, indent)
    by_level = [
        _nested(rest, values[level, ...], writer, f"{indent}  ") for level in range(len(values))
    ]
    *by_slot, otherwise = (by_level[level] for level in feature.levels)
    lines = [
        f"WHEN {test} THEN {value}"
        for test, value in _branches(feature, by_slot, writer)
        if value != otherwise
    ]
    return f"\n{indent}  ".join(["CASE", *lines, f"ELSE {otherwise}"]) + f"\n{indent}END"


def _branches(feature: Feature, by_slot: list[str], writer: Writer) -> Iterator[tuple[str, str]]:
    if feature.bins.numeric:
        edges = (None, *feature.bins.cuts, None)
        for value, run in groupby(range(len(by_slot)), by_slot.__getitem__):
            slots = list(run)
            yield writer.within(feature.name, (edges[slots[0]], edges[slots[-1] + 1])), value
        return
    alike = defaultdict(list)
    for category, value in zip(feature.bins.categories, by_slot, strict=True):
        alike[value].append(category)
    yield from ((writer.among(feature.name, each), value) for value, each in alike.items())
