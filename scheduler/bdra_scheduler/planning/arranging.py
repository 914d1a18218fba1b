"""Apply the options that say which rows of a table are used, what they weigh and how they split."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from typing import Self, TypeVar

import numpy as np
import pandas as pd

from bdra.arrays import Floats, Ints
from bdra.data import weights
from bdra.data.dataset import Dataset
from bdra.data.resampling import Use, draw, periods_of, stream
from bdra.data.rules import ColumnRules
from bdra.data.target import Classes, Target, costs_by_class, find_class
from bdra.errors import InputError, at
from bdra.evaluation.checks.probing import row_hashes
from bdra.evaluation.checks.repeats import groups_of
from bdra.messages import Message, Option
from bdra.reading.labelled import Labelled
from bdra.reading.names import find, find_all, match
from bdra.reading.schema import Rows, joined_weights, kind_of, stacked, stacked_labels, times
from bdra_scheduler.options import DUPLICATES, NONE, ROW_ORDER, TableOptions
from bdra_scheduler.wording import counted, joined

MOST_COUNTED_ROWS = 200_000
MOST_COUNTED_CELLS = 10_000_000
"""Up to both, every case of a table of counts gets a row of its own."""
MOST_CASES = 10**9
Value = TypeVar("Value")


@dataclass(frozen=True)
class Arranged:
    """A table as it is learned from."""

    labelled: Labelled
    """Without a test file, its rows are those of ``dataset``."""
    dataset: Dataset
    group: str | None = None
    time: str | None = None
    cuts: tuple[str, ...] = ()
    """When each tested period starts."""
    weight: str | None = None
    origins: Ints | None = None
    """Of a table of counts: the row that each case comes from."""
    checks: tuple[Message, ...] = ()

    def without(self, columns: Collection[str]) -> Self:
        labelled = self.labelled.without(columns)
        return replace(self, labelled=labelled, dataset=self.dataset.without(columns))

    def grouped(self, name: str, groups: Ints) -> Self:
        return replace(self, dataset=replace(self.dataset, groups=groups), group=name)

    def timed(self, column: pd.Series | None, order: Ints) -> Self:
        """Test on later rows, by a column or else by the order of the rows."""
        periods = periods_of(order)
        tested = (np.flatnonzero(periods == each) for each in range(1, periods.max() + 1))
        cuts = tuple(_time_of(column, rows[order[rows].argmin()]) for rows in tested)
        name = ROW_ORDER if column is None else str(column.name)
        return replace(self, dataset=replace(self.dataset, periods=periods), time=name, cuts=cuts)

    def telling(self, *checks: Message) -> Self:
        return replace(self, checks=(*self.checks, *checks))

    def noting(self, note: str) -> Self:
        return replace(self, labelled=replace(self.labelled, notes=(*self.labelled.notes, note)))

    def take(self, rows: Ints) -> Self:
        """Return these rows, which are in order, with the classes that they have."""
        n_training = len(self.dataset) - self.dataset.fixed_test_rows
        data = self.dataset.take(rows).narrowed()
        data = replace(
            data,
            features=data.features.reset_index(drop=True),
            fixed_test_rows=int(np.count_nonzero(rows >= n_training)),
        )
        taken = replace(self, labelled=self.labelled.take(rows[rows < n_training]), dataset=data)
        if self.origins is not None:
            taken = replace(taken, origins=np.unique(self.origins[rows], return_inverse=True)[1])
        if data.periods is not None and self.dataset.periods is not None:
            tested = np.unique(self.dataset.periods[rows])[1:]
            taken = replace(taken, cuts=tuple(self.cuts[period - 1] for period in tested))
        return taken


def sampled(labelled: Labelled, rows: int | None, seed: int) -> Labelled:
    if not rows or rows >= len(labelled.labels):
        return labelled
    strata = Target.of(labelled.labels).strata
    chosen = draw(np.arange(len(strata)), strata, rows, stream(seed, 0, Use.SAMPLE))
    return labelled.take(np.flatnonzero(chosen))


def arrange(labelled: Labelled, tested: Rows | None, options: TableOptions) -> Arranged:
    """Add a test file's rows, and apply the options."""
    table = _with_test_rows(labelled, tested)
    if options.group not in (None, NONE):
        with at("group", option="group"):
            table = _grouped(table, options.group)
    if options.weight is not None and options.count is not None:
        raise InputError("Give ", Option("weight"), " or ", Option("count"), ", not both.")
    if options.count is not None:
        with at("count", option="count"):
            table = _counted(*_take_numbers(table, options.count))
    elif options.weight is not None:
        with at("weight", option="weight"):
            table = _weighted(*_take_numbers(table, options.weight))
    elif labelled.sampled_from:
        table = _with_weights(table, table.dataset.target.weights, counted=True)
    elif table.dataset.target.weights is not None:
        table = _weighted(table, "the file's weights", table.dataset.target.weights)
    if options.time not in (None, NONE):
        with at("time", option="time"):
            table = _timed(table, options.time)
    target = _with_stakes(table.dataset.target, options)
    target = _with_rules(target, _rules(table, options))
    if target.rules.monotone and isinstance(target, Classes):
        table = table.noting(_about_directions(target, options))
    return replace(table, dataset=replace(table.dataset, target=target))


def _about_directions(target: Classes, options: TableOptions) -> str:
    label, other = (target.names[k] for k in (target.positive, 1 - target.positive))
    ways = [
        f"never {'falls' if way == 'up' else 'rises'} as {name} rises"
        for name, way in target.rules.monotone.items()
    ]
    told = f"The chance of {label} {joined(ways)}."
    if options.positive is not None:
        return told
    return Message(f"{told} If you meant that of {other}, give ", Option("positive", other), ".")


def refuse_stakes(options: TableOptions) -> None:
    """For a number, refuse the options that are about classes."""
    for name in ("cost", "positive", "top"):
        if name in options.table_keys:
            raise InputError(
                Option(name, subject=True),
                " is for classes, and the target is a number. Remove it, or give ",
                Option("task", "classification"),
                ".",
            )


def _with_stakes(target: Target, options: TableOptions) -> Target:
    """Apply ``cost``, ``positive`` and ``top``."""
    if not isinstance(target, Classes):
        refuse_stakes(options)
        return target
    with at("cost", option="cost"):
        target = replace(target, costs=costs_by_class(options.cost, target.names))
    if options.positive is not None:
        with at("positive", option="positive"):
            target = replace(target, named_positive=find_class(options.positive, target.names))
    if options.top is None:
        return target
    if target.costs:
        raise InputError("Give ", Option("top"), " or ", Option("cost"), ", not both.")
    if len(target.names) != 2:
        raise InputError(
            Option("top", subject=True),
            f" is for two classes, and there are {len(target.names):,}. Give ",
            Option("cost"),
            " instead.",
        )
    return replace(target, named_positive=target.names[target.positive], top=options.top)


def _rules(table: Arranged, options: TableOptions) -> ColumnRules:
    """Apply ``monotone``, ``price`` and ``require``."""
    features = table.dataset.features

    def by_feature(option: str, given: Mapping[str, Value]) -> dict[str, Value]:
        found: dict[str, Value] = {}
        with at(option, option=option):
            for written, value in given.items():
                for name in find_all([written], table.labelled.columns):
                    if name == table.labelled.labels.name:
                        raise InputError(f"{name!r} is the target. Name another column.")
                    if found.setdefault(name, value) != value:
                        raise InputError(f"{name!r} is given two values. Keep one.")
        return {name: found[name] for name in features if name in found}

    monotone = by_feature("monotone", options.monotone)
    for name in monotone:
        if (kind := kind_of(features[name])) != "numbers":
            raise InputError(
                Option("monotone", subject=True),
                f" is for a column of numbers, and {name!r} holds {kind}. Remove it, or write "
                "the column as numbers.",
            )
    with at("require", option="require"):
        named = find_all([*map(str, options.require)], table.labelled.columns)
        required = [str(_take(table, name)[1].name) for name in dict.fromkeys(named)]
    prices = {name: price for name, price in by_feature("price", options.price).items() if price}
    return ColumnRules(monotone=monotone, prices=prices, required=required)


def _with_rules(target: Target, rules: ColumnRules) -> Target:
    if rules.monotone and isinstance(target, Classes):
        if len(target.names) != 2:
            raise InputError(
                Option("monotone", subject=True),
                f" is for a number or two classes, and there are {len(target.names):,}. Remove it.",
            )
        # In a part of the rows, the other class might be the rarer.
        target = replace(target, named_positive=target.names[target.positive])
    return replace(target, rules=rules)


def _with_test_rows(labelled: Labelled, tested: Rows | None) -> Arranged:
    features = labelled.features
    labels = labelled.labels
    given = labelled.weights
    if tested is not None:
        assert tested.labels is not None
        usable = tested.labels.notna().to_numpy()
        theirs = None if tested.weights is None else tested.weights[usable]
        given = joined_weights([(given, len(labels)), (theirs, int(usable.sum()))])
        features = stacked([features, tested.features[usable]])
        labels = stacked_labels([labels, tested.labels[usable]])
    target = replace(Target.of(labels).narrowed(), weights=given)
    data = Dataset.of(features.reset_index(drop=True), target)
    return Arranged(labelled, replace(data, fixed_test_rows=len(labels) - len(labelled.labels)))


def _take(table: Arranged, column: str | int) -> tuple[Arranged, pd.Series]:
    """Take a column out of the features."""
    name = find(column, table.labelled.columns)
    if name not in table.dataset.features:
        raise InputError(
            f"{name!r} is the target, is dropped, or has another use. Name another column."
        )
    return table.without([name]), table.dataset.features[name]


def _grouped(table: Arranged, group: str | int) -> Arranged:
    if table.dataset.fixed_test_rows:
        raise InputError("a fixed test file leaves nothing for group to do. Remove one.")
    if group == DUPLICATES:
        return table.grouped(DUPLICATES, pd.factorize(row_hashes(table.dataset.features))[0])
    table, column = _take(table, group)
    return table.grouped(str(group), groups_of(column))


def _timed(table: Arranged, time: str | int) -> Arranged:
    if table.dataset.fixed_test_rows:
        raise InputError("it decides the splits, and so does test_path. Keep one.")
    if time == ROW_ORDER and not match(ROW_ORDER, table.labelled.columns):
        return table.timed(None, np.arange(len(table.dataset)))
    without, column = _take(table, str(time))
    if column.dtype.kind != "M":  # A date stays for its calendar parts.
        table = without
    order = times.in_order(column)
    if not order.any():
        raise InputError(f"every row has the same {column.name!r}. Name another column.")
    return table.timed(column, order)


def _time_of(column: pd.Series | None, row: int) -> str:
    if column is None:
        return f"row {row + 1:,}"
    value = column.iloc[row]
    if isinstance(value, pd.Timestamp):
        return str(value.floor("s")).removesuffix(":00").removesuffix(" 00:00")
    return f"{value:.15g}" if isinstance(value, float) else str(value)


def _take_numbers(table: Arranged, column: str | int) -> tuple[Arranged, str, Floats]:
    """Take a column of weights or counts out of the features. Returns its quoted name too."""
    table, values = _take(table, column)
    name = repr(values.name)
    if values.dtype != np.float64:
        raise InputError(f"{name} holds {kind_of(values)}, and not numbers. Name another column.")
    numbers = np.array(values)
    faults = np.flatnonzero(~weights.is_weight(numbers))
    if len(faults):
        found = "no value" if np.isnan(numbers[faults[0]]) else f"{numbers[faults[0]]:g}"
        raise InputError(
            f"{name} has {found} in labelled row {faults[0] + 1:,}. "
            "Every row needs a number of 0 or more."
        )
    return table, name, numbers


def _weighted(table: Arranged, name: str, given: Floats) -> Arranged:
    used = given > 0
    table = _with_weights(_taken(table, name, np.flatnonzero(used)), given[used], counted=False)
    equal_rows = counted(round(weights.effective_rows(given[used])), "row")
    note = (
        f"Took {name} as relative weights. They tell as much as {equal_rows} of equal weight would."
    )
    if not used.all():
        note += f" Left out {counted(int((~used).sum()), 'row')} of weight 0."
    return replace(table, weight=name.strip("'")).noting(note)


def _counted(table: Arranged, name: str, counts: Floats) -> Arranged:
    """Give each case a row, so that a split divides the cases of one row as it would any others.

    Where that would be too many, a row stands for several cases of the same kind.
    """
    fractions = np.flatnonzero(counts != counts.round())
    if len(fractions):
        raise InputError(
            f"{name} has {counts[fractions[0]]:g} in labelled row {fractions[0] + 1:,}, and a "
            "count is a whole number. For relative weights, give ",
            Option("weight"),
            ".",
        )
    if counts.sum() > MOST_CASES:
        raise InputError(f"{name} adds up to more than the limit of {MOST_CASES:,} cases.")
    room = min(MOST_COUNTED_ROWS, MOST_COUNTED_CELLS // table.dataset.shape.columns)
    pieces = np.ceil(counts * min(room / max(counts.sum(), 1), 1)).astype(np.int64)
    rows = np.repeat(np.arange(len(counts)), pieces)
    places = np.arange(len(rows)) - (pieces.cumsum() - pieces)[rows]
    cases = (counts[rows] + places) // pieces[rows]
    table = _taken(table, name, rows)
    table = _with_weights(table, cases if cases.max() > 1 else None, counted=True)
    if not table.group:
        table = replace(table, dataset=replace(table.dataset, groups=np.arange(len(rows))))
    weight = name.strip("'") if cases.max() > 1 else None
    note = f"Took {name} as the number of cases in each row, {counts.sum():,.0f} in all."
    return replace(table, weight=weight, origins=np.unique(rows, return_inverse=True)[1]).noting(
        note
    )


def _taken(table: Arranged, name: str, rows: Ints) -> Arranged:
    """Take the rows that count for something, if there are enough."""
    n_training = len(table.dataset) - table.dataset.fixed_test_rows
    has_test_rows = (rows >= n_training).any() or not table.dataset.fixed_test_rows
    if not (rows < n_training).any() or not has_test_rows:
        raise InputError(f"every row has 0 in {name}. Name another column.")
    if np.array_equal(rows, np.arange(len(table.dataset))):
        return table
    table = table.take(rows)
    if not table.dataset.target.varies:
        only = str(table.labelled.labels.iloc[0])
        raise InputError(f"only the value {only!r} has rows above 0 in {name}. Check that column.")
    return table


def _with_weights(table: Arranged, given: Floats | None, *, counted: bool) -> Arranged:
    meaning = None if given is None else counted
    target = replace(table.dataset.target, weights=given, counted=meaning)
    return replace(table, dataset=replace(table.dataset, target=target))
