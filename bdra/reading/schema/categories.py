"""Read a column as categories, or as a target's classes. One value in two spellings is one."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence, Set
from decimal import Decimal
from functools import cache, partial

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from bdra.errors import InputError
from bdra.messages import Option
from bdra.reading.cells import Cells
from bdra.reading.names import listed
from bdra.reading.numerals import ABSENT, BLANK, is_numeral

FEW_FRACTIONS = 10
FEW_CLASSES = 20
_WHOLE = re.compile(r"([-+]?\d+)[.,]00?")
_DECIMAL = re.compile(r"[-+]?\d{0,30}[.,]?\d{1,30}(e[-+]?\d{1,3})?", re.ASCII | re.IGNORECASE)
_NO_TIME = re.compile(r"(?<=\d{4}-\d\d-\d\d)[ T]00:00:00(\.0+)?$|(?<=:\d\d)\.0+$")
_CODE = re.compile(r"(?i:([a-z])\1)+|[a-z][A-Z]|(?=.*\d)\S*([a-z]\S*[A-Z]|[A-Z]\S*\d\S*[a-z])\S*")
"""Genotypes, units, and keys of digits and mixed letters."""
_INITIALS = {"y", "n"}, {"m", "f"}, {"t", "f"}
_MOST_UNIFIED = 100_000
"""A column with more spellings is no categories, unless they are numbers."""
_SHOWN = 8


def read(
    pieces: Sequence[Cells],
    name: str,
    missing: Collection[str] | None = None,
    known: Collection[str] = (),
    value_labels: Mapping[str, str] | None = None,
) -> pd.Series:
    """Return a column with sorted categories, spelled as the ``known`` ones wherever one fits.

    ``missing`` is given for a column that may hold labels.
    """
    codes = []
    spelled = list[str | None]()
    respell = speller(known, as_labels=missing is not None)
    absent = set(ABSENT if missing is None else missing)
    has_nulls = any(cells.is_typed and cells.columns[name].null_count for cells in pieces)
    if has_nulls and missing is None and not known:
        absent = set()
    for cells in pieces:
        rows, written = cells.distinct(name)
        codes.append(np.where(rows < 0, -1, rows + len(spelled)))
        shown = written
        if labels := cells.value_labels.get(name) or value_labels:
            shown = [labels.get(_plainest(cell.strip()), cell) for cell in written]
        own = {""} if cells.literal else absent | _empty(cells, name)
        tidy = map(partial(unicodedata.normalize, "NFC"), map(str.strip, shown))
        texts = [None if text in own else text for text in tidy]
        if known:
            each = zip(shown, written, texts, strict=True)
            texts = [respell(label) or respell(cell) or text for label, cell, text in each]
            if "" in known and not _empty(cells, name):
                texts = [
                    text if cell.strip() else "" for cell, text in zip(shown, texts, strict=True)
                ]
        spelled += texts
    rows = np.concatenate(codes)
    by_place = np.array([*spelled, None], object)
    counts = np.roll(np.bincount(rows + 1, minlength=len(by_place)), -1)
    by_place[counts == 0] = None
    whole = pa.array(by_place, pa.string())
    n_rows = pd.Series(counts).groupby(by_place, sort=False).sum().to_dict()
    same = unified(n_rows, as_labels=missing is not None)
    if same := {old: new for old, new in same.items() if old not in known}:
        whole = pa.array([same.get(text, text) for text in by_place], pa.string())
    names = whole.drop_null().unique().sort()
    places = np.asarray(pc.index_in(whole, names).fill_null(-1))
    dtype = pd.CategoricalDtype(names.to_numpy(zero_copy_only=False).tolist())
    return pd.Series(pd.Categorical.from_codes(places[rows], dtype=dtype, validate=False))


def _empty(cells: Cells, name: str) -> set[str]:
    """Return the empty text, unless the file can tell that from a missing value."""
    kind = cells.coded(name).dictionary.type
    return set() if cells.is_typed and pa.types.is_string(kind) else {""}


def unified(spellings: Collection[str], *, as_labels: bool = False) -> dict[str, str]:
    """Map each value's other spellings to one that occurs: ``3.0`` to ``3``, ``yes`` to ``Yes``.

    It is the shortest and, if ``spellings`` gives their rows, the commonest.
    """
    rows = spellings if isinstance(spellings, Mapping) else {}
    if len(spellings) > _MOST_UNIFIED:
        spellings = [text for text in spellings if text[-1:].isdecimal()]
    groups = _grouped(set(spellings), partial(_caseless, as_labels=as_labels))
    if any(_are_codes(group, groups.keys()) for group in groups.values() if len(group) > 1):
        groups = _grouped(set(spellings), _plainest)
    respelled: dict[str, str] = {}
    for group in groups.values():
        if len(group) > 1:
            shortest = min(group, key=lambda text: (len(text), -rows.get(text, 0), text))
            respelled |= {text: shortest for text in group if text != shortest}
    return respelled


def _caseless(text: str, *, as_labels: bool = False) -> str:
    """Some files end each row, and so its label, with a full stop."""
    return _plainest(text.removesuffix(".") if as_labels else text).lower()


def _are_codes(twins: Sequence[str], all_folded: Set[str]) -> bool:
    """Tell whether letter case is what sets these spellings apart, as in Aa and aa or mW and MW."""
    if len({_plainest(text.removesuffix(".")) for text in twins}) == 1:
        return False
    if len(twins[0]) == 1:
        return not any(all_folded - {"u"} <= pair for pair in _INITIALS)
    return any(_CODE.fullmatch(text) for text in twins)


def ignores_case(known: Collection[str]) -> bool:
    """Tell whether a later cell may have another letter case than a category."""
    are_apart = len({text.lower() for text in known}) == len(known)
    return are_apart and not any(map(_CODE.fullmatch, known))


def speller(known: Collection[str], *, as_labels: bool = False) -> Callable[[str], str | None]:
    """Return a function from a cell, however a program saved it, to the known category meant."""
    exact = set(known)

    @cache
    def keys() -> list[tuple[Callable[[str], str], dict[str, list[str]]]]:
        ways: list[Callable[[str], str]] = [str, _plainest, _meaning]
        if ignores_case(known):
            ways.append(partial(_caseless, as_labels=as_labels))
        return [(key, _grouped(known, key)) for key in ways]

    def respell(cell: str) -> str | None:
        if cell in exact:
            return cell
        text = unicodedata.normalize("NFC", cell.strip())
        fitting = (groups.get(key(text), []) for key, groups in keys())
        return next((each[0] for each in fitting if len(each) == 1), None)

    return respell


def other_spellings(
    known: Collection[str], value_labels: Mapping[str, str]
) -> dict[str, list[str]]:
    """Return, by known category, what else a database may show for it when cast to text."""
    respell = speller(known)
    tried = [*value_labels]
    for text in (*known, *value_labels):
        tried += [unicodedata.normalize("NFD", text), f"{text} 00:00:00", _NO_TIME.sub("", text)]
        if _is_boolean(text) or text in ("0", "1", "0.0", "1.0"):
            tried += ["true", "false", "True", "False", "TRUE", "FALSE", "1", "0", "1.0", "0.0"]
        elif _DECIMAL.fullmatch(text):
            number = repr(float(text.replace(",", ".")))
            tried += [number, number.removesuffix(".0")]
    found = defaultdict(list)
    for text in dict.fromkeys(tried):
        meant = respell(value_labels.get(_plainest(text), text))
        if meant is not None and meant != text:
            found[meant].append(text)
    return found


def unseen(column: pd.Series, known: Collection[str]) -> set[str]:
    """Return the first few of a column's categories that are not known."""
    return set(sorted(set(column.cat.categories).difference(known))[:_SHOWN])


def unseen_warning(name: str, values: set[str]) -> str:
    shown = ", ".join(map(repr, sorted(values)[:_SHOWN]))
    return f"Taken as missing, since training did not have them in {name!r}: {shown}."


def case_warnings(name: str, column: pd.Series) -> list[str]:
    """Warn of categories that look alike and stay apart, as the genotypes Aa and AA must."""
    if not isinstance(column.dtype, pd.CategoricalDtype):
        return []
    groups = _grouped(
        column.cat.categories.tolist(),
        lambda text: unicodedata.normalize("NFKC", text).casefold().rstrip("."),
    )
    alike = [text for group in groups.values() if len(group) > 1 for text in group]
    advice = "They differ only in letter case or typing; if they mean the same, spell them alike."
    return [f"Column {name!r} has the values {listed(alike)}. {advice}"] if alike else []


def _is_boolean(text: str) -> bool:
    return text.lower() in ("true", "false")


def _plainest(text: str) -> str:
    """Return ``3`` for ``3.0``, and ``true`` for ``TRUE``."""
    whole = text.endswith("0") and _WHOLE.fullmatch(text)
    if whole:
        return whole[1]
    return text.lower() if _is_boolean(text) else text


def _meaning(text: str) -> str:
    """Return what survives a program that drops leading zeros, or lacks Booleans or plain dates."""
    text = unicodedata.normalize("NFC", text.strip())
    if _DECIMAL.fullmatch(text):
        return str(Decimal(text.replace(",", ".")).as_integer_ratio())
    if _is_boolean(text):
        return _meaning("1" if text.lower() == "true" else "0")
    return _NO_TIME.sub("", text)


def _grouped(texts: Iterable[str], key: Callable[[str], str]) -> dict[str, list[str]]:
    groups = defaultdict(list)
    for text in texts:
        groups[key(text)].append(text)
    return groups


def no_label(classes: Collection[str]) -> Collection[str]:
    """Return the spellings of no label. ``NA`` is one only among numbers or Booleans."""
    coded = len(classes) >= 2 and all(is_numeral(each) or _is_boolean(each) for each in classes)
    return ABSENT if coded else BLANK


def classes_of(written: Collection[str]) -> dict[str, str]:
    """Return the class of each spelling that is a label."""
    words = set(written) - set(ABSENT)
    labels = words if no_label(words) is ABSENT else written
    counts = Counter(written)
    rows = {label: counts[label] for label in labels}
    return {label: label for label in labels} | unified(rows, as_labels=True)


def check_classes(target: str, classes: list[str], rows: int, declared: bool) -> None:
    """Refuse labels that leave nothing to learn. ``declared`` ones are never too many."""
    column = f"the target {target!r}"
    if len(classes) < 2:
        found = f"only the value {classes[0]!r}" if classes else "no labels"
        raise InputError(
            f"{column} has {found}. Choose a column whose values differ.", option="target"
        )
    if not declared and 2 * len(classes) > rows and len(classes) > FEW_CLASSES:
        raise InputError(
            f"{column} has {len(classes):,} different values in {rows:,} rows, "
            "too many to be classes. Choose another column. If each value is a class, give ",
            Option("task", "classification"),
            ".",
            option="target",
        )


def is_measurement(numerals: Iterable[str], distinct: int, rows: int) -> bool:
    """Tell whether numbers that are so written have too many values to be classes."""
    if any(re.search(r"[.,]\d*[1-9]", each) for each in numerals):
        return distinct > min(FEW_FRACTIONS, max(2, rows // 2))
    return distinct > FEW_CLASSES
