"""A table for people to read, before it is laid out for a terminal, a page or LaTeX."""

from collections.abc import Sequence
from dataclasses import dataclass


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
