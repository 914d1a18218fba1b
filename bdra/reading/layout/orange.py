"""Orange's header: below the names, a row of types and a row of roles."""

import re
from collections.abc import Sequence

from bdra.reading.cells import Declared
from bdra.reading.layout.header import Row

_UNTYPED = {"", "c", "n", "s", "continuous", "numeric", "string", "text"}
_DECLARED = dict.fromkeys(["d", "discrete", "categorical"], Declared.CATEGORIES)
_DECLARED |= dict.fromkeys(["t", "time"], Declared.DATES)
_NO_FEATURE = {"i", "m", "w", "ignore", "meta", "weight"}
_ROLES = {"", "c", "class", *_NO_FEATURE}


def find(
    names: list[str], rows: Sequence[Row], lines: Sequence[int]
) -> tuple[int, dict[str, Declared]] | None:
    """How many rows it takes, and what it declares. A list of values is a type too."""
    if len(rows) < 2:
        return None
    types, roles = rows[0], [_roles(cell) for cell in rows[1]]
    words = {each for each in types if " " not in each}
    if not words <= {*_UNTYPED, *_DECLARED}:
        return None
    if all(each <= _ROLES for each in roles):
        # A table of single letters may look the same, but then has no blank roles or long ones.
        height, sure = 2, any(len(cell) != 1 for cell in rows[1])
    else:  # The row of roles may be empty.
        height, roles = 1, [set()] * len(names)
        sure = (
            words >= set(types) and lines[1] == lines[0] + 2 and lines[-1] <= lines[0] + len(lines)
        )
    if not (sure and (words - {""} or any("class" in each for each in roles))):
        return None
    declared = {}
    for name, kind, role in zip(names, types, roles, strict=True):
        if role & _NO_FEATURE:
            declared[name] = Declared.NO_FEATURE
        elif kind not in _UNTYPED:
            declared[name] = _DECLARED.get(kind, Declared.CATEGORIES)
    return height, declared


def _roles(cell: str) -> set[str]:
    """Without the notes of the form key=value."""
    return {word for word in re.split(r"(?<!\\) ", cell) if "=" not in word}
