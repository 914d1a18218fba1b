"""Which of a later file's columns is which of training's."""

from collections.abc import Sequence

from bdra.errors import InputError
from bdra.reading.cells import Cells
from bdra.reading.grid.layout import NO_HEADER
from bdra.reading.names import column_names, fold, listed, match


def locate(
    cells: Cells, names: Sequence[str], target: str, needed: Sequence[str]
) -> dict[str, str]:
    """The file's own name for each needed column, and for the target if it has one."""
    if not cells.has_header or _cannot_match_by_name(cells, names):
        _name_by_position(cells, names, target)
    # A column that is surely one of training's is no other's, whatever the letter case.
    taken = set(names)
    free = [name for name in cells.columns if name not in taken]
    found = {
        name: own
        for name in (*needed, target)
        if (own := name if name in cells.columns else match(name, free))
    }
    if missing := [name for name in needed if name not in found]:
        advice = transposed(cells, missing[0]) or "Add or rename the columns."
        raise InputError(
            f"the classifier needs {listed(missing)}, but the table has only "
            f"{listed(cells.names)}. {advice}"
        )
    return found


def as_part_of(cells: Cells, names: Sequence[str]) -> Cells:
    """One of several files of a table, under the first one's names."""
    own = {name: name if name in cells.columns else match(name, cells.columns) for name in names}
    lacks = [name for name in names if own[name] is None]
    extra = sorted(cells.columns.keys() - own.values())
    if lacks or extra:
        faults = [f"lacks {listed(lacks)}"] * bool(lacks) + [f"has {listed(extra)}"] * bool(extra)
        raise InputError(
            f"its columns differ from the first file's: it {' and '.join(faults)}. "
            "Mend it, or leave it out with a glob."
        )
    _rename(cells, {theirs: name for name, theirs in own.items() if theirs})
    return cells


def transposed(cells: Cells, wanted: str) -> str | None:
    """Advice, if the name is a row's and not a column's."""
    first = cells.names[0]
    if fold(wanted) in map(fold, (*cells.captions.get(first, ()), *cells.distinct(first)[1])):
        return f"{wanted!r} is a row. If each column is one sample, give --transpose."
    return None


def _cannot_match_by_name(cells: Cells, names: Sequence[str]) -> bool:
    """Whether training made its names up: for a file with no header, or for numbered columns."""
    unnamed = list(names) == column_names([""] * len(names))
    numbered = names[0] == "x0" and all(name.isdecimal() for name in cells.columns)
    return (unnamed or numbered) and set(names).isdisjoint(cells.columns)


def _name_by_position(cells: Cells, names: Sequence[str], target: str) -> None:
    layouts = [list(names), [name for name in names if name != target]]
    fitting = [layout for layout in layouts if len(layout) == len(cells.columns)]
    if not fitting:
        raise InputError(
            f"it has none of the training file's column names, and {len(cells.columns)} columns "
            f"where that had {len(names)}: {listed(names)}. Add a header with those names."
        )
    _rename(cells, dict(zip(cells.names, fitting[0], strict=True)))
    cells.notes = [note for note in cells.notes if note != NO_HEADER]
    cells.notes.append("Matched the columns to the training file's by position.")


def _rename(cells: Cells, new: dict[str, str]) -> None:
    for field in ("columns", "declared", "value_labels", "captions"):
        by_name = getattr(cells, field)
        setattr(cells, field, {new[name]: by_name[name] for name in new if name in by_name})
