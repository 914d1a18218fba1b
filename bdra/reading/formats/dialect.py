"""Work out how a delimited text's rows are written, and split them into cells.

Arrow splits a piece whose rows are regular. The csv module, which is far slower, splits any other.
"""

import codecs
import csv
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.csv

from bdra.errors import InputError
from bdra.reading import numerals
from bdra.reading.cells import Hints
from bdra.reading.formats.text import count, with_newlines
from bdra.reading.layout import Layout, NumberedRow
from bdra.reading.names import find_all, match
from bdra.reading.numerals import ABSENT, OTHER_MARK, Mark, is_numeral

SEPARATORS = "\t;|,"  # The comma is last because it loses ties: it may be a decimal mark.
_SAMPLE_CHARACTERS = 200_000
_SAMPLE_LINES = 1000
_MANY_VALUES = 20
_MEASUREMENTS = {
    mark: re.compile(
        rf"(?=.*(\b0[{mark}]|[{mark}](\d\d?\b|\d{{4}})))(-?\d{{1,14}}([{mark}]\d+)?(e[-+]?\d+)? )+"
    )
    for mark in OTHER_MARK
}
"""Plain numbers, one of which no thousands sign would explain."""
_BARE_IN_R = re.compile(r"NaN|NA|TRUE|FALSE|Inf|(?<=\d)[eETZ]")
_PADDED_QUOTE = re.compile(rb' "(?<=[\s,;|] ")')

# Its default refuses a long remark. Pieces of text are bounded already.
csv.field_size_limit(max(csv.field_size_limit(), 1 << 25))


class NotANumberError(Exception):
    """A column that began as measurements has something else."""


@dataclass(frozen=True)
class TextDialect:
    separator: str
    width: int
    bare_na_is_missing: bool = False
    measured: frozenset[int] = frozenset()
    """The columns to give as numbers at once, since their text takes three times the memory."""
    mark: Mark = "."

    def with_measurements(self, layout: Layout, hints: Hints) -> "TextDialect":
        """Mark the columns that begin as many different decimals, unless their text is needed."""
        if hints.as_written is None or layout.header is None or hints.decimal:
            return self
        try:
            as_written = {*find_all(hints.as_written, layout.names), *layout.declared}
        except InputError:
            return self
        by_mark: dict[Mark, list[int]] = {mark: [] for mark in _MEASUREMENTS}
        for at, name, *cells in zip(layout.positions, layout.names, *layout.sample, strict=True):
            present = set(cells).difference(ABSENT)
            if name not in as_written and len(present) > _MANY_VALUES:
                for mark, pattern in _MEASUREMENTS.items():
                    if pattern.fullmatch(" ".join(present) + " "):
                        by_mark[mark].append(at)
        mark = max(by_mark, key=lambda each: len(by_mark[each]))
        return replace(self, measured=frozenset(by_mark[mark]), mark=mark)

    def by_arrow(self, content: bytes) -> pa.Table | None:
        """Split UTF-8 text. Return None unless each line is one row of the usual width."""
        if self.separator == " ":
            lines = with_newlines(content.decode()).removesuffix("\n").split("\n")
            content = "".join(_tidy_lines(lines, " ")).encode()
        quotes = count(content, b'"')
        if quotes % 2 or content.startswith((codecs.BOM_UTF8, b" ")):
            return None
        if quotes and self.separator != " " and _PADDED_QUOTE.search(content):
            return None
        types = {str(at): pa.string() for at in range(self.width)}
        types |= {str(at): pa.float64() for at in self.measured}
        try:
            table = pyarrow.csv.read_csv(
                pa.BufferReader(content),
                pyarrow.csv.ReadOptions(
                    column_names=list(types), block_size=len(content) + 1, use_threads=False
                ),
                pyarrow.csv.ParseOptions(delimiter=self.separator, ignore_empty_lines=False),
                pyarrow.csv.ConvertOptions(
                    check_utf8=False,
                    column_types=types,
                    decimal_point=self.mark,
                    null_values=["", "NA"] if self.bare_na_is_missing else ABSENT,
                    strings_can_be_null=self.bare_na_is_missing,
                    quoted_strings_can_be_null=False,
                ),
            )
        except pa.ArrowInvalid:
            return None
        n_lines = count(content, b"\n") + (not content.endswith(b"\n"))
        return table if len(table) == n_lines else None

    def blank_lines(self, content: bytes) -> list[int]:
        """Return the lines, from 0, that have only white space and so no separator."""
        spaces = b" " if self.separator == "\t" else b" \t"
        if b"\r" in content:
            content = content.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
        content = content.removesuffix(b"\n")
        if not re.search(b"\n[%s]*\n" % spaces, b"\n%s\n" % content):
            return []
        return [at for at, line in enumerate(content.split(b"\n")) if not line.strip(spaces)]

    def as_table(self, rows: Sequence[Sequence[str]]) -> pa.Table:
        """Return rows of cells as a table with the same types as `by_arrow` gives."""
        by_column = zip(*rows, strict=True) if rows else [()] * self.width
        columns = [pa.array(cells, pa.string()) for cells in by_column]
        for at in self.measured:
            parsed = numerals.parse_plain(columns[at], self.mark)
            if parsed is None:
                raise NotANumberError
            columns[at] = pa.array(parsed.numbers, from_pandas=True)
        return pa.table({str(at): column for at, column in enumerate(columns)})


def separator_of(head: str, known: Sequence[str]) -> str:
    """Return the separator that cuts the most lines into equally many cells."""
    lines = head.split("\n", _SAMPLE_LINES)[:_SAMPLE_LINES]
    lines = [line + "\n" for line in lines if line.strip()]
    sizes = np.cumsum([len(line) for line in lines])
    lines = lines[: max(int(np.searchsorted(sizes, _SAMPLE_CHARACTERS)), 5)]
    first, *rest = [line.strip() for line in lines] or [""]
    if match(first, known) or (first.isidentifier() and all(map(is_numeral, rest))):
        return "\t"  # One column.
    fits = {separator: _fit(lines, separator) for separator in SEPARATORS + " "}
    best = max(SEPARATORS, key=lambda separator: fits[separator][0])
    n_lines, width = fits[best]
    spaced_lines, spaced_width = fits[" "]
    # Spaces occur inside cells too, so they must do better on both scores.
    spaces_fit_more = spaced_lines > max(n_lines, len(lines) / 2)
    return " " if spaces_fit_more and (spaced_width >= width or n_lines < len(lines) / 2) else best


def quotes_all_text(head: str) -> bool:
    """Tell whether all text is quoted, as by R. A bare NA is then missing, and "NA" a value."""
    if '"' not in head.partition("\n")[0]:
        return False
    unquoted = head[:100_000].rpartition("\n")[0].split('"')[::2]
    return not re.search(r"[^\W\d_]", _BARE_IN_R.sub("", " ".join(unquoted)))


def split_rows(text: str, separator: str, first_line: int) -> Iterator[NumberedRow]:
    """Yield rows of any width. One may span lines only inside quotes that close as they should."""
    lines = _tidy_lines([*text.split("\n"), ""], separator)
    reader = _csv_reader(lines, separator)
    done = 0
    for row in reader:
        if reader.line_num > done + 1:
            try:
                next(_csv_reader(lines[done : reader.line_num], separator, strict=True))
            except csv.Error:
                raise InputError(
                    f"line {first_line + done} has a quote that does not close at the end of its "
                    'cell. Close it, and write a quote inside a cell as "".'
                ) from None
        yield first_line + done, row
        done = reader.line_num


def _fit(lines: Sequence[str], separator: str) -> tuple[int, int]:
    """Return how many lines have the commonest number of cells, and that number."""
    if separator != " " and not any(separator in line for line in lines):
        return 0, 1
    widths = Counter(map(len, _csv_reader(_tidy_lines(lines, separator), separator)))
    n_lines, width = max(((n, width) for width, n in widths.items()), default=(0, 1))
    return (n_lines if width > 1 else 0), width


def _tidy_lines(lines: Sequence[str], separator: str) -> list[str]:
    if separator == " ":
        return [" ".join(line.split()) + "\n" for line in lines]
    return [line.rstrip(" \n") + "\n" for line in lines]


def _csv_reader(lines: Sequence[str], separator: str, strict: bool = False) -> Any:
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)
