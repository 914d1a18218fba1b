"""Which of a file's columns are learned from, and as what."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from bdra.errors import InputError
from bdra.reading.columns import case_warnings, categories, inferred
from bdra.reading.leave_out import is_named_as_identifier, reason_to_leave_out
from bdra.reading.names import find, find_all, listed
from bdra.reading.source import Source, Table, load

Columns = Sequence[str | int]


@dataclass(frozen=True)
class Choice:
    """What the user said, in the file's own names."""

    target: str
    dropped: set[str]
    text: set[str]
    forced: set[str]
    """Kept even if they look like identifiers, dates or free text."""

    @classmethod
    def of(
        cls, source: Source, target: str | int, drop: Columns, use: Columns, categorical: Columns
    ) -> "Choice":
        name = find(target, source.names)
        dropped, used, declared = (set(find_all(c, source.names)) for c in (drop, use, categorical))
        if name in dropped:
            raise InputError(f"{name!r} is the target, so it cannot be dropped. Mend --drop.")
        if both := sorted(dropped & used):
            raise InputError(f"{listed(both)} cannot be both used and dropped. Mend --drop.")
        return cls(name, dropped, {*declared, *source.categorical}, used | declared)

    def load(self, source: Source) -> Table:
        return load(source, set(source.names) - self.dropped, {self.target, *self.text})

    def features(self, table: Table) -> pd.DataFrame:
        """Type the columns of a table from which the target has been taken."""
        features, left_out = {}, defaultdict(list)
        for name, cells in table.columns.items():
            # Identifiers such as 536365 and C536379 are not numbers with a typing mistake.
            may_be_codes = is_named_as_identifier(name) and not isinstance(cells, np.ndarray)
            as_text = name in self.text or (
                may_be_codes and reason_to_leave_out(name, categories(cells))
            )
            column = categories(cells) if as_text else inferred(table, name)
            if name not in self.forced and (reason := reason_to_leave_out(name, column)):
                left_out[reason].append(name)
            else:
                features[name] = column
                table.source.warnings += case_warnings(name, column)
        told = [
            f"Left out {listed(names)} ({reason}). To keep a column, name it with --use."
            for reason, names in left_out.items()
        ]
        if not features:
            advice = " ".join(told) or "Check the separator and --drop."
            raise InputError(f"there is no feature left beside the target. {advice}")
        table.source.warnings += told
        return pd.DataFrame(features, copy=False)
