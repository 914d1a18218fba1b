"""Find a text's separator, and split it into rows whatever their shape."""

import csv
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from bdra.errors import InputError
from bdra.reading.layout.layout import Numbered
from bdra.reading.names import match
from bdra.reading.numerals import is_numeral

SEPARATORS = "\t;|,"  # The comma is last because it loses ties: it may be a decimal mark.
_SAMPLE_CHARACTERS = 200_000
_SAMPLE_LINES = 1000

# Its default refuses a long remark. Pieces of text are bounded already.
csv.field_size_limit(max(csv.field_size_limit(), 1 << 25))


def separator_of(head: str, known: Sequence[str]) -> str:
    """The one that cuts the most lines into equally many cells."""
    lines = [
        line + "\n" for line in head.split("\n", _SAMPLE_LINES)[:_SAMPLE_LINES] if line.strip()
    ]
    sizes = np.cumsum([len(line) for line in lines])
    lines = lines[: max(int(np.searchsorted(sizes, _SAMPLE_CHARACTERS)), 5)]
    first, *rest = [line.strip() for line in lines] or [""]
    if match(first, known) or (first.isidentifier() and all(map(is_numeral, rest))):
        return "\t"  # One column.
    fits = {separator: _fit(lines, separator) for separator in SEPARATORS + " "}
    best = max(SEPARATORS, key=lambda separator: fits[separator][0])
    (count, width), (spaced_count, spaced_width) = fits[best], fits[" "]
    # Spaces occur inside cells too, so they must do better on both scores.
    spaced = spaced_count > max(count, len(lines) / 2)
    return " " if spaced and (spaced_width >= width or count < len(lines) / 2) else best


def split(text: str, separator: str, first_line: int) -> Iterator[Numbered]:
    """A row may span lines inside quotes, but only if those are in perfect order."""
    lines = tidy_lines([*text.split("\n"), ""], separator)
    reader, done = _reader(lines, separator), 0
    for row in reader:
        if reader.line_num > done + 1:
            try:
                next(_reader(lines[done : reader.line_num], separator, strict=True))
            except csv.Error:
                raise InputError(
                    f"line {first_line + done} has a quote that does not close at the end of its "
                    'cell. Close it, and write a quote inside a cell as "".'
                ) from None
        yield first_line + done, row
        done = reader.line_num


def _fit(lines: Sequence[str], separator: str) -> tuple[int, int]:
    """How many lines have the commonest number of cells, and that number."""
    if separator != " " and not any(separator in line for line in lines):
        return 0, 1
    widths = Counter(map(len, _reader(tidy_lines(lines, separator), separator)))
    count, width = max(((count, width) for width, count in widths.items()), default=(0, 1))
    return (count if width > 1 else 0), width


def tidy_lines(lines: Sequence[str], separator: str) -> list[str]:
    if separator == " ":
        return [" ".join(line.split()) + "\n" for line in lines]
    return [line.rstrip(" \n") + "\n" for line in lines]


def _reader(lines: Sequence[str], separator: str, strict: bool = False) -> Any:
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)
