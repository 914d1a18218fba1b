"""Tested rows by their true and their predicted class."""

from dataclasses import dataclass

from bdra.arrays import Ints
from bdra.statistics.intervals import Interval, wilson


@dataclass(frozen=True)
class Confusion:
    classes: list[str]
    counts: Ints
    """A row per true class, and a column per predicted one."""

    @property
    def rows(self) -> int:
        return int(self.counts.sum())

    @property
    def error(self) -> float:
        return float((self.rows - self.counts.trace()) / self.rows)

    @property
    def ci(self) -> Interval:
        """If every row is another case."""
        return wilson(self.error, self.rows)

    @property
    def recalls(self) -> list[float | None]:
        return _right(self.counts)

    @property
    def precisions(self) -> list[float | None]:
        return _right(self.counts.T)


def _right(counts: Ints) -> list[float | None]:
    return [float(row[k] / row.sum()) if row.any() else None for k, row in enumerate(counts)]
