"""The target column: classes spelled as in the file."""

import re
from collections.abc import Collection

import numpy as np

from bdra.errors import InputError
from bdra.reading.categories import is_boolean, unified
from bdra.reading.numerals import ABSENT, BLANK, is_numeral

FEW_FRACTIONS = 10
FEW_CLASSES = 20
MAX_NUMBERED_CLASSES = 100


def no_label(classes: Collection[str]) -> Collection[str]:
    """What stands for no label. ``NA`` does among numbers or Booleans, and is one among words."""
    coded = len(classes) >= 2 and all(is_numeral(each) or is_boolean(each) for each in classes)
    return ABSENT if coded else BLANK


def classes_of(written: Collection[str]) -> dict[str, str]:
    """The class of each spelling that is a label."""
    words = set(written) - set(ABSENT)
    labels = words if no_label(words) is ABSENT else written
    return {label: label for label in labels} | unified(labels)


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


def _is_measurement(classes: list[str], rows: int) -> bool:
    if any(re.search(r"[.,]\d*[1-9]", label) for label in classes):
        return len(classes) > min(FEW_FRACTIONS, max(2, rows // 2))
    return len(classes) > int(np.clip(rows // 10, FEW_CLASSES, MAX_NUMBERED_CLASSES))
