"""The target column: classes spelled as in the file."""

import re
from collections.abc import Collection

import numpy as np
import pandas as pd
import pyarrow as pa

from bdra.errors import InputError
from bdra.reading.columns import categories
from bdra.reading.numerals import ABSENT, BLANK, is_numeral

FEW_FRACTIONS = 10
FEW_CLASSES = 20
MAX_NUMBERED_CLASSES = 100


def as_labels(cells: pa.Array, name: str) -> pd.Series:
    """Among numbers ``NA`` is no label and ``1.0`` joins ``1``. Among words, all stay."""
    labels = categories(cells, BLANK).rename(name)
    written = set(labels.cat.categories) - set(ABSENT)
    if len(written) < 2 or not all(map(is_numeral, written)):
        return labels
    spelling = {label: _short(label) if _short(label) in written else label for label in written}
    return labels.astype(object).map(spelling).astype("category")


def respell(label: str, classes: Collection[str]) -> str | None:
    """Another file's label, as ``classes`` write it. Among numbers, ``NA`` is no label."""
    if label in classes or not all(map(is_numeral, classes)):
        return label
    alike = (name for name in classes if _short(name) == _short(label))
    return None if label in ABSENT else next(alike, label)


def check_classes(target: str, classes: list[str], rows: int, declared: bool) -> None:
    """Refuse labels that leave nothing to learn. ``declared`` ones are never a measurement."""
    column = f"the target {target!r}"
    if len(classes) < 2:
        found = f"only the class {classes[0]!r}" if classes else "no labels"
        raise InputError(f"{column} has {found}. Choose a column with two classes or more.")
    if declared:
        return
    insist = "If each value is a class, name it with --categorical too."
    rarely_repeats = 2 * len(classes) > rows
    if all(map(is_numeral, classes)) and _is_measurement(classes, rows):
        raise InputError(
            f"{column} looks continuous, with {len(classes):,} different numbers. "
            f"Group them into classes, such as low and high, or choose another column. {insist}"
        )
    if rarely_repeats and len(classes) > FEW_CLASSES:
        raise InputError(
            f"{column} has {len(classes):,} different values in {rows:,} rows, "
            f"too many to be classes. Choose another column. {insist}"
        )


def _short(numeral: str) -> str:
    return re.sub(r"[.,]0{1,2}$", "", numeral)


def _is_measurement(classes: list[str], rows: int) -> bool:
    if any(re.search(r"[.,]\d*[1-9]", label) for label in classes):
        return len(classes) > min(FEW_FRACTIONS, max(2, rows // 2))
    return len(classes) > int(np.clip(rows // 10, FEW_CLASSES, MAX_NUMBERED_CLASSES))
