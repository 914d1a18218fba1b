"""Read ARFF files, dense or sparse, cutting them into values as Weka does.

Commas and white space both separate, ``%`` starts a comment, and only a bare ``?`` is missing.
"""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import Enum
from itertools import pairwise
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from bdra.arrays import Ints
from bdra.errors import InputError
from bdra.reading import numerals
from bdra.reading.cells import Cells, Declared, Hints
from bdra.reading.files import Opened
from bdra.reading.formats.text import Decoder
from bdra.reading.limits import check_size, check_stream
from bdra.reading.names import column_names

_TOKEN = re.compile(r"""(['"])((?:\\.|(?!\1)[^\\])*+)\1?|%.*|([{}]|[^\x00-\x20,%{}'"]+)""")
_PLAIN = re.compile(r"""[^\x00-\x08\x0e-\x1b%{}'"\x80-\U0010ffff]*""")
_ESCAPE = re.compile(r"\\([0-3][0-7]{2}|.)")
_ESCAPED = {"n": "\n", "r": "\r", "t": "\t"}
_KINDS = {"numeric": "numeric", "real": "numeric", "integer": "numeric", "string": "string"}
_KINDS["date"] = Declared.DATES


class _Brace(Enum):
    OPEN = "{"
    CLOSE = "}"


_Token = str | _Brace | None
_BARE: dict[str, _Token] = {"{": _Brace.OPEN, "}": _Brace.CLOSE, "?": None}


@dataclass
class _Attribute:
    name: str
    kind: str
    values: list[str] = field(default_factory=list)


def read(source: Opened, hints: Hints) -> Cells:
    check_stream(source.stream)
    decoder = Decoder(hints.encoding)
    texts = decoder.text(source.stream.read()).split("\n")
    lines = ((line, tokens) for line, tokens in enumerate(map(_tokens, texts), 1) if tokens)
    attributes = list(_header(lines))
    check_size(rows=sum(text[:1] not in "%@" for text in texts), columns=len(attributes))
    row_lines = []
    indexes = []
    values = []
    weights = []
    dense = np.arange(len(attributes))
    for line, tokens in lines:
        if len(tokens) > 3 and (tokens[-3], tokens[-1]) == (_Brace.OPEN, _Brace.CLOSE):
            weights.append(_weight(line, tokens[-2]))
            tokens = tokens[:-3]
        else:
            weights.append(1.0)
        at, own = _sparse(line, tokens, len(dense)) if tokens[0] is _Brace.OPEN else (dense, tokens)
        if len(own) != len(at) or _Brace.OPEN in own or _Brace.CLOSE in own:
            raise _fault(line, f"does not have one value for each of the {len(dense):,} attributes")
        row_lines.append(line)
        indexes.append(at)
        values += own
    cells = _cells(attributes, np.array(row_lines, np.int64), indexes, values)
    cells.notes += decoder.notes
    if any(weight != 1 for weight in weights):
        cells.weights = np.array(weights)
    return cells


def _weight(line: int, token: Any) -> float:
    try:
        weight = float(token)
    except (TypeError, ValueError):
        weight = math.nan
    if not 0 <= weight < math.inf:
        raise _fault(line, "has a weight that is no number of 0 or more")
    return weight


def _cells(
    attributes: list[_Attribute], lines: Ints, indexes: list[Ints], values: list[str | None]
) -> Cells:
    """Sort all rows' ``values`` into columns. ``indexes`` has the attributes of each row's."""
    index = np.concatenate([np.empty(0, np.int64), *indexes])
    order = np.argsort(index, kind="stable")
    rows = np.repeat(np.arange(len(lines)), [len(each) for each in indexes])[order]
    written = pa.array(values, pa.string()).take(order)
    starts = np.searchsorted(index[order], range(len(attributes) + 1))
    cells = Cells({}, lines, "line", has_integers=False, literal=True)
    names = column_names(attribute.name for attribute in attributes)
    for name, attribute, (start, stop) in zip(names, attributes, pairwise(starts), strict=True):
        cells.columns[name] = _column(attribute, written[start:stop], rows[start:stop], lines)
        if isinstance(attribute.kind, Declared):
            cells.declared[name] = attribute.kind
    return cells


def _tokens(text: str) -> list[Any]:
    if _PLAIN.fullmatch(text):
        return [None if word == "?" else word for word in text.replace(",", " ").split()]
    return [
        _ESCAPE.sub(_unescaped, quoted) if quote else _BARE.get(bare, bare)
        for quote, quoted, bare in _TOKEN.findall(text)
        if quote or bare
    ]


def _unescaped(escape: re.Match[str]) -> str:
    return chr(int(escape[1], 8)) if len(escape[1]) == 3 else _ESCAPED.get(escape[1], escape[1])


def _header(lines: Iterator[tuple[int, list[Any]]]) -> Iterator[_Attribute]:
    for line, (keyword, *rest) in lines:
        if str(keyword).lower() == "@data":
            return
        if str(keyword).lower() != "@attribute":
            if not str(keyword).startswith("@"):
                raise _fault(line, "comes before @data, and is no @attribute")
            continue
        name, kind, *values = [*rest, None, None]
        if not isinstance(name, str) or kind is None:
            raise _fault(line, "does not give an attribute's name and type")
        if kind is _Brace.OPEN:
            if _Brace.CLOSE not in values:
                raise _fault(line, "has a list of values that does not close")
            listed = values[: values.index(_Brace.CLOSE)]
            yield _Attribute(name, Declared.CATEGORIES, [v for v in listed if isinstance(v, str)])
        elif known := _KINDS.get(str(kind).lower().partition("[")[0]):
            yield _Attribute(name, known)
        else:
            raise _fault(line, "declares a type other than numeric, nominal, string or date")
    raise InputError("it is not valid ARFF: there is no line @data. Mend it, or save it as CSV.")


def _sparse(line: int, tokens: list[Any], width: int) -> tuple[Ints, list[Any]]:
    """Return a sparse row's indexes and its values."""
    try:
        indexes = np.array(list(map(int, tokens[1:-1:2])), np.int64)
    except (TypeError, ValueError, OverflowError):
        raise _fault(line, "has a value with no index before it") from None
    in_range = ((indexes >= 0) & (indexes < width)).all() and len(set(indexes)) == len(indexes)
    if tokens[-1] is not _Brace.CLOSE or len(tokens) % 2 or not in_range:
        raise _fault(line, f"is not {{index value, ...}} with indexes from 0 to {width - 1:,}")
    return indexes, tokens[2:-1:2]


def _column(attribute: _Attribute, written: Any, rows: Ints, lines: Ints) -> Any:
    """Return one column. What a sparse row leaves out is 0, or the attribute's first value."""
    if attribute.kind == "numeric":
        parsed = numerals.parse(written, ".")
        wrong = parsed.words if parsed.units is None else parsed.words | (parsed.units != "")
        fault = "has a word in the numeric attribute"
        column = np.zeros(len(lines))
        column[rows] = parsed.numbers
        if not (np.abs(column) >= 2**53).any() or len(rows) < len(lines):  # Else digits count.
            written = pa.array(column, from_pandas=True)
    else:
        listed = pc.is_in(written, pa.array([*attribute.values, None], pa.string()))
        wrong = ~np.asarray(listed) & (attribute.kind == Declared.CATEGORIES)
        fault = "has a value that is not listed for"
        places = np.full(len(lines), len(rows))
        places[rows] = np.arange(len(rows))
        left_out = pa.array([*attribute.values, None][:1], pa.string())
        written = pa.concat_arrays([written, left_out]).take(places)
    if wrong.any():
        raise _fault(lines[rows[wrong.argmax()]], f"{fault} {attribute.name!r}")
    return written


def _fault(line: int, what: str) -> InputError:
    return InputError(f"line {line} {what}. Mend it, or save the table as CSV.")
