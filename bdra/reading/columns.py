"""A column's type: numbers or categories."""

import unicodedata
from collections import defaultdict
from collections.abc import Collection

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from bdra.arrays import Floats
from bdra.errors import InputError
from bdra.reading.names import listed
from bdra.reading.numerals import ABSENT, OTHER_MARK, parse, unit_of
from bdra.reading.source import Table

MAX_CODES = 12
STRAY_SHARE = 0.1
STRAY_SPELLINGS = 3


def categories(cells: pa.Array, missing: Collection[str] = ABSENT) -> pd.Series:
    coded = cells.dictionary_encode()
    present = pc.if_else(pc.is_in(coded.dictionary, pa.array(missing)), None, coded.dictionary)
    distinct = pc.utf8_normalize(present, "NFC").to_pandas().astype("category")
    codes = distinct.array.codes.take(np.asarray(coded.indices))
    return pd.Series(pd.Categorical.from_codes(codes, dtype=distinct.dtype, validate=False))


def inferred(table: Table, name: str, missing: Collection[str] = ABSENT) -> pd.Series:
    """Numbers or categories, whichever the column holds. A few words among numbers are an error."""
    cells = table.columns[name]
    if isinstance(cells, np.ndarray):
        return pd.Series(cells, copy=False)
    numbers, words = _parsed(table, name)
    present = numbers[~np.isnan(numbers)]
    if not len(present) and (column := categories(cells, missing)).notna().any():
        return column
    if not words.any():
        return pd.Series(numbers, copy=False)
    strays = np.asarray(pc.value_counts(cells.filter(words)).field("counts"))
    is_coded = len(np.unique(present)) <= MAX_CODES and strays.min() > 1
    is_few = len(strays) <= STRAY_SPELLINGS or strays.sum() <= STRAY_SHARE * len(present)
    if len(present) > strays.sum():
        if is_few and not is_coded:
            fix = "Correct or empty the cell, or name the column with --categorical or --drop."
            raise InputError(f"{_first_word(table, name, words)}. {fix}")
        table.source.warnings.append(f"Read as categories: {_first_word(table, name, words)}.")
    return categories(cells, missing)


def numeric(table: Table, name: str) -> pd.Series:
    """A column that has to be numbers."""
    if isinstance(table.columns[name], np.ndarray):
        return pd.Series(table.columns[name], copy=False)
    numbers, words = _parsed(table, name)
    if words.any():
        raise InputError(f"{_first_word(table, name, words)}. Correct or empty the cell.")
    return pd.Series(numbers, copy=False)


def case_warnings(name: str, column: pd.Series) -> list[str]:
    """Letter case can matter, as in genotypes Aa and AA, so such spellings are never merged."""
    spellings = defaultdict(list)
    for category in column.cat.categories if column.dtype == "category" else ():
        spellings[unicodedata.normalize("NFKC", category).casefold().rstrip(".")].append(category)
    alike = [spelling for group in spellings.values() if len(group) > 1 for spelling in group]
    advice = "They differ only in letter case or typing; if they mean the same, spell them alike."
    return [f"Column {name!r} has the values {listed(alike)}. {advice}"] if alike else []


def _parsed(table: Table, name: str) -> tuple[Floats, NDArray[np.bool_]]:
    """Parse with the file's decimal mark, or with the other if that explains every cell."""
    source, cells = table.source, table.columns[name]
    mark, unit = source.numerals.get(name) or (source.decimal_mark, unit_of(cells))
    cells = pc.replace_substring(cells, unit, "") if unit else cells
    numbers, words = parse(cells, mark)
    if words.any() and not (other := parse(cells, OTHER_MARK[mark]))[1].any():
        (numbers, words), mark = other, OTHER_MARK[mark]
        source.notes.append(f"Read {name!r} with {mark!r} as its decimal mark.")
    if unit and not words.any():
        source.notes.append(f"Read {name!r} as numbers without the unit {unit.strip()!r}.")
    source.numerals[name] = mark, unit
    return numbers, words


def _first_word(table: Table, name: str, words: NDArray[np.bool_]) -> str:
    row = int(words.argmax())
    word = table.columns[name][row].as_py()
    return f"{table.place(row)} has {word[:40]!r} in column {name!r}, where a number is expected"
