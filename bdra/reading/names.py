"""Name a table's columns, and find a column or a sheet by what the user typed."""

import difflib
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from functools import lru_cache

from bdra.errors import InputError
from bdra.reading.limits import MAX_COLUMNS


@lru_cache(maxsize=2 * MAX_COLUMNS)
def fold(name: str) -> str:
    """Return a name without its letter case, spaces and underscores."""
    return "".join(unicodedata.normalize("NFKC", name).casefold().replace("_", " ").split())


def match(wanted: str, names: Collection[str]) -> str | None:
    """Return the name itself, or else the only one that folds alike, or else None."""
    if wanted in names:
        return wanted
    alike = [name for name in names if fold(name) == fold(wanted)]
    return alike[0] if len(alike) == 1 else None


def find(wanted: str | int, names: Sequence[str], kind: str = "column") -> str:
    """Return the name that is meant by a name or, failing that, by a number from 1."""
    text = str(wanted).strip()
    name = match(text, names) if isinstance(wanted, str) else None
    if name:
        return name
    if text.isdecimal() and 1 <= int(text) <= len(names):
        return names[int(text) - 1]
    near = difflib.get_close_matches(text, names)
    hint = f"Did you mean {listed(near)}?" if near else f"It has {listed(names)}."
    raise InputError(
        f"there is no {kind} {wanted!r}. {hint} Give a name, or a number from 1 to {len(names)}.",
        option="sheet" if kind == "sheet" else None,
    )


def find_all(wanted: Iterable[str | int], names: Sequence[str]) -> list[str]:
    """Find several columns. ``a,b`` is two, unless one has that name."""
    found = []
    for one in [wanted] if isinstance(wanted, str) else wanted:
        several = isinstance(one, str) and not match(one, names)
        found += [find(each, names) for each in (str(one).split(",") if several else [one])]
    return found


def column_names(header: Iterable[str]) -> list[str]:
    """Return tidy, unique names: ``column3`` for a blank third, and ``a.1`` for a second ``a``."""
    tidy = [" ".join(unicodedata.normalize("NFC", cell).split()) for cell in header]
    names: dict[str, None] = {}
    written = set(tidy)
    repeats = Counter[str]()
    for number, own in enumerate(tidy, 1):
        name = stem = own or f"column{number}"
        while name in names or (name != own and name in written):
            repeats[stem] += 1
            name = f"{stem}.{repeats[stem]}"
        names[name] = None
    return list(names)


def respaced(names: Sequence[str], header: Sequence[str]) -> dict[str, str]:
    """Return by tidy name the header's cells that were tidied. A database has those."""
    tidied = set(names).difference(header)
    found = {column_names([cell])[0]: cell for cell in set(header).difference(names)}
    return {name: found[name] for name in tidied & found.keys() if found[name].strip()}


def listed(names: Sequence[str], most: int = 8) -> str:
    rest = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(repr(name) for name in names[:most]) + rest
