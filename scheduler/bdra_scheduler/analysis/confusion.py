"""Tested rows by their true and their predicted class."""

from dataclasses import dataclass
from typing import Any

from numpy.typing import NDArray

from bdra.evaluation.statistics.intervals import Interval, wilson


@dataclass(frozen=True)
class Confusion:
    classes: list[str]
    counts: NDArray[Any]
    """A row per true class, and a column per predicted one. Rows count by their weights."""

    @property
    def rows(self) -> int:
        return int(self.counts.sum())

    @property
    def error(self) -> float:
        return float((self.counts.sum() - self.counts.trace()) / self.counts.sum())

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


def _right(counts: NDArray[Any]) -> list[float | None]:
    return [float(row[k] / row.sum()) if row.any() else None for k, row in enumerate(counts)]
