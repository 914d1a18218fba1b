"""A table for people to read, before it is laid out for a terminal, a page or LaTeX."""

from collections.abc import Sequence
from dataclasses import dataclass

from rich.cells import cell_len


class Strong(str):
    """A cell that stands out."""


@dataclass(frozen=True)
class Sheet:
    title: str
    headings: Sequence[str]
    rows: Sequence[Sequence[str]]
    note: str = ""
    words: int = 1
    """The columns at the left that hold words. The others hold numbers."""
    name: str = ""
    """For its files."""

    def column_groups(self, width: int) -> list[list[int]]:
        """The columns in groups that are at most so many characters wide. Each has the first."""
        if self.words > 1:  # Words mean little apart from their row.
            return [[*range(len(self.headings))]]
        columns = zip(self.headings, *self.rows, strict=True)
        widths, groups = [max(map(cell_len, column)) + 2 for column in columns], [[0]]
        for at in range(1, len(widths)):
            if len(groups[-1]) > 1 and sum(widths[each] for each in [*groups[-1], at]) > width:
                groups.append([0])
            groups[-1].append(at)
        return groups
