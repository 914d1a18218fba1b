"""Text with commas, semicolons, tabs, bars or runs of spaces between its cells."""

import csv
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from bdra.errors import InputError
from bdra.reading.files import open_text
from bdra.reading.layout import Rows, lay_out
from bdra.reading.names import match
from bdra.reading.source import Source

SEPARATORS = "\t;|,"  # the comma is last because it loses ties: it may be a decimal mark
SAMPLE_CHARACTERS = 100_000
BLOCK_CHARACTERS = 8 << 20


def open_delimited(
    path: Path,
    encoding: str,
    header: bool | None,
    known: Collection[str],
    part: tuple[Path, int] | None = None,
) -> Source:
    """``part`` is a later piece of the file, and its first line. Then ``path`` gives the layout."""
    with open_text(path, encoding) as stream:
        lines = stream.readlines(SAMPLE_CHARACTERS) + stream.readlines(SAMPLE_CHARACTERS)
    sample = [line for line in lines if line.strip()]
    if any("\0" in line for line in sample):
        raise InputError("it holds NUL bytes. Save it as CSV, or give --encoding if it is UTF-16.")
    one_column = sample and match(sample[0].strip(), list(known))
    separator = "\t" if one_column else _separator(sample)
    return lay_out(
        lambda: _blocks(path, encoding, separator),
        header,
        known,
        usual_mark="," if separator == ";" else ".",
        part=None if part is None else lambda: _blocks(part[0], encoding, separator, part[1]),
    )


def _separator(lines: Sequence[str]) -> str:
    """The separator that cuts the most lines into equally many cells."""
    fits = {separator: _fit(lines, separator) for separator in SEPARATORS + " "}
    best = max(SEPARATORS, key=lambda separator: fits[separator][0])
    (count, width), (spaced_count, spaced_width) = fits[best], fits[" "]
    # Spaces occur inside cells too, so they must do better on both scores.
    spaced = spaced_count > max(count, len(lines) / 2)
    return " " if spaced and (spaced_width >= width or count < len(lines) / 2) else best


def _fit(lines: Sequence[str], separator: str) -> tuple[int, int]:
    """How many lines have the commonest number of cells, and that number."""
    rows = csv.reader(_tidy(lines, separator), delimiter=separator, skipinitialspace=True)
    widths: Counter[int] = Counter()
    with suppress(csv.Error):  # an open quote is reported, with its line, when the rows are read
        for row in rows:
            widths[len(row)] += 1
    count, width = max(((count, width) for width, count in widths.items()), default=(0, 1))
    return (count if width > 1 else 0), width


def _tidy(lines: Iterable[str], separator: str) -> Iterator[str]:
    if separator == " ":
        return (" ".join(line.split()) + "\n" for line in lines)
    return (line.rstrip(" \n") + "\n" for line in lines)


def _blocks(path: Path, encoding: str, separator: str, line: int = 1) -> Iterator[Rows]:
    with open_text(path, encoding) as stream:
        while texts := stream.readlines(BLOCK_CHARACTERS):
            if separator == " " or any('"' in text for text in texts):
                tidy = _tidy(chain(texts, stream), separator)
                rows, line = _split_quoted(tidy, len(texts), line, separator)
                yield rows
            else:
                yield np.arange(line, line + len(texts)), pc.split_pattern(texts, separator)
                line += len(texts)


def _split_quoted(texts: Iterable[str], count: int, line: int, separator: str) -> tuple[Rows, int]:
    """Split ``count`` lines, and more to finish a quoted cell. Also give the next line's number."""
    reader = csv.reader(texts, delimiter=separator, skipinitialspace=True, strict=True)
    lines, rows = [], []
    try:
        while reader.line_num < count:
            lines.append(line + reader.line_num)
            rows.append(next(reader))
    except csv.Error as error:
        raise InputError(
            f"line {lines[-1]} has a quote that does not close at the end of its cell ({error}). "
            'Close it, and write a quote inside a cell as "".'
        ) from None
    return (np.array(lines), pa.array(rows, pa.list_(pa.string()))), line + reader.line_num
