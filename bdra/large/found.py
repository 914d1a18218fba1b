"""What a method's rounds over the shards end in."""

from dataclasses import dataclass

from bdra.methods.adrs.bins import Bins
from bdra.methods.adrs.table import Table
from bdra.methods.scorecard.card import Card


@dataclass(frozen=True)
class Found:
    model: Table | Card
    present: tuple[int, ...]
    """The classes that the training rows have."""
    class_rows: tuple[int, ...]
    cache_key: str
    """What the workers keep its shards under."""
    bins: tuple[Bins, ...] = ()
    """Of ADRS: every feature's."""
    missing_cells: int | None = None
