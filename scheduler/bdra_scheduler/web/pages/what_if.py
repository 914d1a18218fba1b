"""The form on which one case is typed in. It starts from the typical case."""

from typing import NamedTuple

import numpy as np

from bdra import amounts
from bdra.models.inputs import InputColumn
from bdra.models.making import AnyTrained
from bdra.reading.schema import Column


class Box(NamedTuple):
    name: str
    typical: str
    note: str
    choices: tuple[str, ...]
    """With none, its value is typed."""


def boxes(trained: AnyTrained) -> list[Box]:
    """Return a box for each column that the model needs, in its order."""
    columns = {each.name: each for each in trained.schema.features}
    return [_box(trained, known, columns[known.name]) for known in trained.inputs]


def _box(trained: AnyTrained, known: InputColumn, column: Column) -> Box:
    middle = known.spread and known.spread.middle
    if column.kind == "dates":
        return Box(known.name, "", "Such as 2024-01-31 14:30", ())
    if not column.numeric:
        is_listed = column.kind == "categories" and known.name not in trained.derivation.sources
        return Box(known.name, str(middle or ""), "", column.categories if is_listed else ())
    if known.spread is None or not isinstance(middle, float):
        return Box(known.name, "", f"In {column.unit}" if column.unit else "", ())
    typical = np.format_float_positional(middle, precision=12, fractional=False, trim="-")
    mark = column.decimal_mark or trained.schema.decimal_mark or "."
    low, high = (  # As they would be typed.
        amounts.with_unit(end.replace(",", "").replace(".", mark), column.unit)
        for end in amounts.span(known.spread.cuts[0], known.spread.cuts[-1])
    )
    return Box(known.name, typical.replace(".", mark), f"From {low} to {high}", ())
