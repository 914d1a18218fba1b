"""Which of a table's columns are learned from, and as what."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import pandas as pd

from bdra.errors import InputError
from bdra.reading import inference, matching
from bdra.reading.categories import case_warnings
from bdra.reading.cells import Cells, Declared
from bdra.reading.leave_out import date_warnings, is_named_as_identifier, reason_to_leave_out
from bdra.reading.names import find, find_all, listed, match
from bdra.reading.numerals import BLANK
from bdra.reading.schema import Column, Schema

Columns = Sequence[str | int]
LAST = "last"
"""As a target, the last column, unless one has that name."""


@dataclass(frozen=True)
class LeftOut:
    reason: str
    dates: pd.Series | None


@dataclass(frozen=True)
class Selection:
    """What the user said, in the table's own names."""

    target: str
    dropped: set[str]
    categorical: set[str]
    forced: set[str]
    """Kept even if they look like identifiers, dates or free text."""

    @classmethod
    def of(
        cls, cells: Cells, target: str | int, drop: Columns, use: Columns, categorical: Columns
    ) -> "Selection":
        if target == LAST and not match(LAST, cells.columns):
            target = len(cells.names)
        is_there = str(target).isdecimal() or match(str(target), cells.columns)
        if not is_there and (advice := matching.transposed(cells, str(target))):
            raise InputError(f"there is no column {target!r}, but {advice}")
        name = find(target, cells.names)
        dropped, used, coded = (set(find_all(c, cells.names)) for c in (drop, use, categorical))
        if name in dropped:
            raise InputError(f"{name!r} is the target, so it cannot be dropped. Mend --drop.")
        if both := sorted(dropped & used):
            raise InputError(f"{listed(both)} cannot be both used and dropped. Mend --drop.")
        declared = {n for n, kind in cells.declared.items() if kind is Declared.CATEGORIES}
        return cls(name, dropped, coded | declared, used | coded)

    def labels(self, pieces: list[Cells]) -> tuple[Column, pd.Series]:
        """As they are written."""
        return inference.as_categories(pieces, self.target, BLANK)

    def infer(
        self, pieces: list[Cells], target: Column
    ) -> tuple[Schema, pd.DataFrame, pd.DataFrame]:
        """The schema, its features, and the dates left out. The cells are let go on the way."""
        first, mark = pieces[0], inference.settle_marks(pieces)
        names, columns, features, left_out = first.names, [], {}, defaultdict(list)
        dates: dict[str, pd.Series] = {}
        row_names = names[0] if first.has_row_names else None
        used = [name for name in names if name != self.target and name not in self.dropped]
        for name, found in inference.by_column(
            pieces, used, partial(self.feature, row_names)
        ).items():
            if isinstance(found, LeftOut):
                left_out[found.reason].append(name)
                dates |= {} if found.dates is None else {name: found.dates}
            else:
                columns.append(found[0])
                features[name] = found[1]
                first.warnings += case_warnings(name, found[1])
                first.warnings += [] if name in self.forced else date_warnings(name, found[1])
        told = [
            f"Left out {listed(names)} ({reason}). To keep a column, name it with --use."
            for reason, names in left_out.items()
        ]
        if not features:
            advice = " ".join(told) or "Check the separator and --drop."
            raise InputError(f"there is no feature left beside the target. {advice}")
        first.warnings += told
        schema = Schema(names=names, target=target, features=columns, decimal_mark=mark)
        return schema, pd.DataFrame(features, copy=False), pd.DataFrame(dates, copy=False)

    def feature(
        self, row_names: str | None, pieces: list[Cells], name: str
    ) -> tuple[Column, pd.Series] | LeftOut:
        """The column and its values, or the reason to leave it out."""
        forced, declared = name in self.forced, pieces[0].declared.get(name)
        names_rows = name == row_names
        if not forced and declared in (Declared.DATES, Declared.NO_FEATURE):
            dates = inference.as_categories(pieces, name)[1] if declared is Declared.DATES else None
            return LeftOut(str(declared), dates)
        if name in self.categorical or inference.is_declared(pieces, name):
            found = inference.as_categories(pieces, name)
        else:
            try:
                found = inference.infer(pieces, name)
            except InputError:  # Identifiers such as 536365 and C536379 have no typing mistake.
                found = inference.as_categories(pieces, name)
                may_be_codes = names_rows or is_named_as_identifier(name)
                if not (may_be_codes and reason_to_leave_out(name, found[1], names_rows)):
                    raise
        reason = None if forced else reason_to_leave_out(name, found[1], names_rows)
        return LeftOut(reason, found[1] if reason == "dates" else None) if reason else found
