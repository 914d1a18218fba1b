"""How a text's rows are written, and splitting the regular ones by Arrow, which is far quicker."""

import codecs
import contextlib
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

import pyarrow as pa
import pyarrow.csv

from bdra.errors import InputError
from bdra.reading import numerals
from bdra.reading.cells import Hints
from bdra.reading.formats.delimited import rows
from bdra.reading.formats.delimited.cutting import count
from bdra.reading.formats.opened import with_newlines
from bdra.reading.layout.layout import Layout
from bdra.reading.names import find_all
from bdra.reading.numerals import ABSENT, OTHER_MARK, Mark

_MANY = 20
_MEASUREMENTS = {
    mark: re.compile(
        rf"(?=.*(\b0[{mark}]|[{mark}](\d\d?\b|\d{{4}})))(-?\d{{1,14}}([{mark}]\d+)?(e[-+]?\d+)? )+"
    )
    for mark in OTHER_MARK
}
"""Plain numbers, one of which no thousands sign would explain."""
_BARE_IN_R = re.compile(r"NaN|NA|TRUE|FALSE|Inf|(?<=\d)[eETZ]")
_PADDED_QUOTE = re.compile(rb' "(?<=[\s,;|] ")')


class NotANumberError(Exception):
    """A column that began as measurements has something else."""


@dataclass(frozen=True)
class Dialect:
    separator: str
    width: int
    bare_na_is_missing: bool = False
    measured: frozenset[int] = frozenset()
    """The columns to give as numbers at once, since their text takes three times the memory."""
    mark: Mark = "."

    def by_arrow(self, content: bytes) -> pa.Table | None:
        """Only if each line is one row of the usual number of cells."""
        if self.separator == " ":
            lines = with_newlines(content.decode()).removesuffix("\n").split("\n")
            content = "".join(rows.tidy_lines(lines, " ")).encode()
        if (quotes := count(content, b'"')) % 2 or content.startswith((codecs.BOM_UTF8, b" ")):
            return None
        if quotes and self.separator != " " and _PADDED_QUOTE.search(content):
            return None
        types = {str(at): pa.string() for at in range(self.width)}
        types |= {str(at): pa.float64() for at in self.measured}
        with contextlib.suppress(pa.ArrowInvalid):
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
                    null_values=["", "NA"] if self.bare_na_is_missing else numerals.ABSENT,
                    strings_can_be_null=self.bare_na_is_missing,
                    quoted_strings_can_be_null=False,
                ),
            )
            n_lines = count(content, b"\n") + (not content.endswith(b"\n"))
            return table if len(table) == n_lines else None
        return None

    def as_table(self, split: Sequence[Sequence[str]]) -> pa.Table:
        by_column = zip(*split, strict=True) if split else [()] * self.width
        columns = [pa.array(cells, pa.string()) for cells in by_column]
        for at in self.measured:
            if not (parsed := numerals.plainly(columns[at], self.mark)):
                raise NotANumberError
            columns[at] = pa.array(parsed.numbers, from_pandas=True)
        return pa.table({str(at): column for at, column in enumerate(columns)})


def with_measurements(dialect: Dialect, layout: Layout, hints: Hints) -> Dialect:
    """Those that begin as many different decimals, unless their spelling is needed."""
    if hints.as_written is None or layout.header is None or hints.decimal:
        return dialect
    try:
        spelled = {*find_all(hints.as_written, layout.names), *layout.declared}
    except InputError:
        return dialect
    by_mark = defaultdict[str, list[int]](list)
    for at, name, *cells in zip(layout.positions, layout.names, *layout.sample, strict=True):
        present = set(cells).difference(ABSENT)
        if name not in spelled and len(present) > _MANY:
            for mark, pattern in _MEASUREMENTS.items():
                by_mark[mark] += [at] * bool(pattern.fullmatch(" ".join(present) + " "))
    mark = max(_MEASUREMENTS, key=lambda each: len(by_mark[each]))
    return replace(dialect, measured=frozenset(by_mark[mark]), mark=mark)


def quotes_all_text(head: str) -> bool:
    """As R does. Then a bare NA is surely missing, and a quoted one may be a label."""
    if '"' not in head.partition("\n")[0]:
        return False
    bare = _BARE_IN_R.sub("", " ".join(head[:100_000].rpartition("\n")[0].split('"')[::2]))
    return not re.search(r"[^\W\d_]", bare)
