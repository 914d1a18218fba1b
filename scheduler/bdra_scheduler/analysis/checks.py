"""The checks that `compare`, `evaluate` and `train` make of a table before they learn from it."""

from collections.abc import Mapping

import pandas as pd

from bdra.data.dataset import Dataset
from bdra.evaluation.checks import drift, leaks, probing, repeats
from bdra.messages import Message, Option
from bdra_scheduler.options import DUPLICATES
from bdra_scheduler.planning import datasets
from bdra_scheduler.wording import counted, joined

LEAST_ROWS = 30
LEAST_SAMPLED = 50
TINY_CLASS_ROWS = 5
MANY_TWINS = 0.05
_CELLS = 2_000_000


def of_table(name: str, data: Dataset, dates: pd.DataFrame | None) -> list[Message]:
    found = of_columns(data, dates)
    if (twins := datasets.twins(data)) >= MANY_TWINS:
        found.append(twins_warning({name: twins}, fixed_test=bool(data.fixed_test_rows)))
    return found + of_classes(name, data.classes.rows)


def of_classes(name: str, class_rows: Mapping[str, int]) -> list[Message]:
    """Find the classes that have too few rows."""
    few = {label: n for label, n in class_rows.items() if n < TINY_CLASS_ROWS}
    if not few:
        return []
    tiny = [f"{label!r} ({counted(n, 'row')})" for label, n in few.items()]
    text = (
        f"{name}: Too few rows to both learn and test the class {joined(tiny)}, so the error says "
        "little about it. Add rows, or join it to another class."
    )
    return [Message(text, kind="tiny-class")]


def of_sample(whole: Dataset, sample: Dataset) -> list[Message]:
    """Find the classes that the table has enough rows of, and the sample does not."""
    taken = sample.classes.rows
    starved = [
        f"{taken.get(label, 0)} of the {n:,} rows of {label!r}"
        for label, n in whole.classes.rows.items()
        if taken.get(label, 0) < min(LEAST_SAMPLED, n / 2)
    ]
    check = Message(
        f"The sample that fits the time has only {joined(starved, 3)}, so the result says little "
        "about that. Give a larger ",
        Option("budget"),
        ", or ",
        Option("repeats", 5),
        " for as many rows as memory holds.",
        kind="tiny-class",
    )
    return [check] if starved else []


def of_columns(data: Dataset, dates: pd.DataFrame | None = None) -> list[Message]:
    """Look for a leak, an id that repeats and drift, but not where the user chose the splits."""
    by_chance = not data.fixed_test_rows
    data = data.without_fixed_test()
    if len(data) < LEAST_ROWS or data.features.empty or not data.target.varies:
        return []
    sample = probing.sample(data, min(max(_CELLS // data.features.shape[1], 300), probing.ROWS))
    ungrouped = by_chance and data.n_groups == len(data)
    repeating = repeats.find(data, sample) if ungrouped else None
    leak = leaks.find(sample, repeating.columns if repeating else ())
    has_dates = by_chance and dates is not None and len(dates) == len(data) and dates.size
    return [*filter(None, [leak, repeating]), *(drift.find(data, dates) if has_dates else ())]


def twins_warning(shares: Mapping[str, float], *, fixed_test: bool) -> Message:
    where = joined([f"{name} ({share:.0%})" for name, share in shares.items()])
    cure = Message("To keep identical rows together, give ", Option("group", DUPLICATES), ".")
    return Message(
        f"Rows can be tested while an identical twin is in training, in {where}. If they are "
        "copies, that flatters methods that memorise. ",
        "Remove them from the test file." if fixed_test else cure,
        kind="duplicates",
    )
