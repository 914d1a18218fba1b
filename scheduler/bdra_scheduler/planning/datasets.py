"""Read a sweep's data set, apply its options, and note what a reader of its results should know."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from bdra.arrays import Floats, Ints
from bdra.data import catalogue, weights
from bdra.data.dataset import Dataset
from bdra.data.resampling import Resampling, Use, draw, stream
from bdra.data.target import MAX_CLASSES, Classes, costs_by_class
from bdra.errors import InputError, at
from bdra.messages import Message
from bdra.methods.adrs.bins import MAX_CATEGORIES
from bdra.reading import read_labelled
from bdra.reading.cells import Hints
from bdra.reading.labelled import Labelled
from bdra.reading.names import find, listed
from bdra.reading.schema import stacked, times
from bdra.reading.schema.categories import unseen, unseen_warning
from bdra.reading.source import Source
from bdra_scheduler.options import DUPLICATES
from bdra_scheduler.planning.plan import DatasetProfile
from bdra_scheduler.planning.sweep_file import DatasetEntry, Published
from bdra_scheduler.wording import counted

_FILE_KEYS = (
    *("target", "use", "categorical", "test_path"),
    *("sheet", "header", "encoding", "decimal", "transpose"),
)


def source(table: Any, folder: Path) -> Source:
    """Open a DataFrame, a URL, or a path that starts from this folder."""
    is_local = isinstance(table, str) and "://" not in table
    return Source(folder / Path(table).expanduser() if is_local else table)


def load(entry: DatasetEntry, folder: Path, seed: int) -> tuple[Labelled, Dataset]:
    if not entry.path and entry.data is None:
        return arrange(_from_catalogue(entry), entry, folder, seed)
    if entry.target is None:
        raise InputError('the key "target" is missing. Add the column to predict.')
    return arrange(read(entry, source(entry.path or entry.data, folder)), entry, folder, seed)


def read(entry: DatasetEntry, table: Source) -> Labelled:
    """Read the rows as the source has them, with the group column still among the features."""
    assert entry.target is not None
    return read_labelled(table, entry.target, hints=entry.hints, **entry.chosen)


def arrange(
    labelled: Labelled, entry: DatasetEntry, folder: Path, seed: int
) -> tuple[Labelled, Dataset]:
    """Apply ``sample``, ``group``, ``test_path``, ``time``, ``weight`` and ``cost``."""
    features = labelled.features
    labels = labelled.labels
    if entry.sample and entry.sample < len(labels):
        strata = Classes.of(labels).strata
        chosen = draw(np.arange(len(labels)), strata, entry.sample, stream(seed, 0, Use.SAMPLE))
        features = features[chosen]
        labels = labels[chosen]
        if labelled.dates is not None and labelled.dates.size:
            labelled = replace(labelled, dates=labelled.dates[chosen])
    groups = np.arange(len(labels))
    if entry.group is not None:
        if entry.has_test_rows:
            raise InputError("a fixed test file leaves nothing for group to do. Remove one.")
        with at("group", option="group"):
            features, groups = _grouped(features, entry.group, labelled)
    n_training = len(labels)
    if entry.has_test_rows:
        labelled, tested = _test_rows(labelled, entry, folder)
        usable = tested.labels.notna()
        features = stacked([features, tested.features[usable]])
        labels = pd.concat([labels, tested.labels[usable]], ignore_index=True).astype("category")
        groups = np.arange(len(labels))
    target = Classes.of(labels.cat.remove_unused_categories())
    dataset = Dataset(features.reset_index(drop=True), target, groups, len(labels) - n_training)
    if entry.time is not None:
        with at("time", option="time"):
            labelled, dataset = _timed(labelled, dataset, entry)
    if entry.weight is not None:
        with at("weight", option="weight"):
            labelled, dataset = _weighted(labelled, dataset, entry.weight)
    with at("cost", option="cost"):
        costs = costs_by_class(entry.cost, dataset.classes.names)
    return labelled, replace(dataset, target=replace(dataset.classes, costs=costs))


def profile(
    dataset: Dataset, entry: DatasetEntry, warnings: list[str], resampling: Resampling, seed: int
) -> DatasetProfile:
    _check(dataset, resampling)
    with at("published"):
        published = {name: Published.check(values) for name, values in entry.published.items()}
    target = dataset.classes
    class_weights = []
    effective_share = 1.0
    if target.weights is not None:
        class_weights = np.bincount(target.values, target.weights / target.weights.max()).tolist()
        tested = target.weights[-dataset.fixed_test_rows :]
        effective_share = weights.effective_rows(tested) / len(tested)
    return DatasetProfile(
        name=entry.name,
        digest=dataset.digest(),
        rows=len(dataset),
        features=dataset.features.columns.tolist(),
        width=dataset.shape.width,
        classes=target.rows,
        splits=resampling.n_splits(dataset),
        test_rows=int(resampling.held_out(dataset, seed, 0).sum()),
        fixed_test=bool(dataset.fixed_test_rows),
        group=None if entry.group is None else str(entry.group),
        groups=None if entry.group is None else dataset.n_groups,
        time=None if entry.time is None else str(entry.time),
        weight=None if entry.weight is None else str(entry.weight),
        class_weights=class_weights,
        effective_share=effective_share,
        costs=target.costs,
        twins=twins(dataset),
        warnings=warnings,
        published=published,
    )


def _from_catalogue(entry: DatasetEntry) -> Labelled:
    if stray := [key for key in _FILE_KEYS if key in entry.model_fields_set]:
        raise InputError(f'the key "{stray[0]}" is for a file. Add its "path", or remove the key.')
    labelled = catalogue.load(entry.name)
    names = labelled.features.columns.tolist()
    with at("drop"):
        dropped = [find(column, names) for column in entry.drop]
    return replace(labelled, features=labelled.features.drop(columns=dropped), columns=tuple(names))


def _grouped(
    features: pd.DataFrame, group: str | int, source: Labelled
) -> tuple[pd.DataFrame, Ints]:
    if group == DUPLICATES:
        return features, _identical_rows(features)
    name = find(group, source.columns)
    if name not in features:
        raise InputError(f"{name!r} is the target or is dropped. Name another column.")
    codes = pd.factorize(features[name])[0]
    alone = -1 - np.arange(len(codes))  # A row that names no group is one of its own.
    return features.drop(columns=name), pd.factorize(np.where(codes < 0, alone, codes))[0]


def _timed(labelled: Labelled, data: Dataset, entry: DatasetEntry) -> tuple[Labelled, Dataset]:
    if entry.has_test_rows or entry.group is not None:
        raise InputError("it decides the splits, and so do group and test_path. Keep one.")
    name = find(str(entry.time), labelled.columns)
    if name not in data.features:
        raise InputError(f"{name!r} is the target. Name another column.")
    later = times.latest(times.in_order(data.features[name]))
    if not later.any():
        raise InputError(f"every row has the same {name!r}. Name another column.")
    data = data.take(np.argsort(later, kind="stable"))
    features = data.features.drop(columns=name).reset_index(drop=True)
    described = replace(labelled, features=labelled.features.drop(columns=name))
    return described, replace(data, features=features, fixed_test_rows=int(later.sum()))


def _test_rows(training: Labelled, entry: DatasetEntry, folder: Path) -> tuple[Labelled, Any]:
    """Read the test rows as `classify` would, and add what that tells to the description."""
    assert training.schema
    table = source(entry.test_path, folder)
    known = {}
    for name, column in training.features.items():
        known[name] = column.cat.categories.tolist() if column.dtype == "category" else []
    schema = training.schema.knowing(known, training.labels.cat.categories.tolist())
    hints = entry.hints.model_copy(update={"sheet": None, "header": None})
    rows = table.all_rows(schema, Hints() if table.is_frame else hints)
    if rows.labels is None or rows.labels.isna().all():
        raise InputError(
            f"{'test_path' if table.is_frame else table.name} has no labels to test against. "
            f"Give it the column {schema.target.name!r}."
        )
    warnings = [*table.warnings, *rows.warnings]
    warnings += (unseen_warning(*each) for each in schema.unseen(rows.features).items())
    if new := sorted(unseen(rows.labels, schema.target.categories)):
        warnings.append(f"Training did not have the labels {listed(new)}, so they count as errors.")
    return replace(
        training,
        notes=(*training.notes, *(Message("Test rows: ", note) for note in rows.notes)),
        warnings=(*training.warnings, *(Message("Test rows: ", each) for each in warnings)),
    ), rows


def _check(dataset: Dataset, resampling: Resampling) -> None:
    if dataset.features.empty:
        raise InputError("no feature is left. Drop fewer columns.", option="drop")
    if not 2 <= len(dataset.classes.names) <= MAX_CLASSES:
        raise InputError(
            f"it has {len(dataset.classes.names):,} classes, and needs from 2 to {MAX_CLASSES:,}. "
            "Check the target, and any sample.",
            option="target",
        )
    for name, dtype in dataset.features.dtypes.items():
        if len(getattr(dtype, "categories", ())) > MAX_CATEGORIES:
            raise InputError(
                f"{name!r} has more than {MAX_CATEGORIES:,} categories. Drop it.", option="drop"
            )
    needed = resampling.folds if resampling.kind == "kfold" else 2
    if dataset.n_groups < needed and not dataset.fixed_test_rows:
        raise InputError(
            f"{dataset.n_groups} rows or groups cannot be divided into {needed} parts. "
            "Use fewer folds, or another group."
        )


def _identical_rows(features: pd.DataFrame) -> Ints:
    return np.asarray(pd.factorize(pd.util.hash_pandas_object(features, index=False))[0])


def twins(dataset: Dataset) -> float:
    """Return the share of rows that can be tested while an identical row is in training."""
    kinds = _identical_rows(dataset.features)
    if n_test := dataset.fixed_test_rows:
        return float(np.isin(kinds[-n_test:], kinds[:-n_test]).mean())
    return float((pd.Series(dataset.groups).groupby(kinds).transform("nunique") > 1).mean())


def _weighted(labelled: Labelled, data: Dataset, column: str | int) -> tuple[Labelled, Dataset]:
    """Move a column from the features to the weights, and leave out the rows of weight 0."""
    name = find(column, labelled.columns)
    if name not in data.features:
        raise InputError(f"{name!r} is the target or the group. Name another column.")
    given = _weights_in(data.features[name])
    n_training = len(data) - data.fixed_test_rows
    used = given > 0
    if not used[:n_training].any() or (data.fixed_test_rows and not used[n_training:].any()):
        raise InputError(f"every row has 0 in {name!r}. Name another column.")
    target = replace(data.target, weights=given)
    data = replace(data, features=data.features.drop(columns=name), target=target)
    note = _weights_note(name, given[used])
    if not used.all():
        data = data.take(np.flatnonzero(used)).narrowed()
        features = data.features.reset_index(drop=True)
        data = replace(data, features=features, fixed_test_rows=int(used[n_training:].sum()))
        if not data.target.varies:
            raise InputError(
                f"only the class {data.classes.names[0]!r} has rows above 0 in {name!r}. Check "
                "that column."
            )
        note += f" Left out {counted(int((~used).sum()), 'row')} of weight 0."
    described = replace(
        labelled, features=labelled.features.drop(columns=name), notes=(*labelled.notes, note)
    )
    return described, data


def _weights_in(column: pd.Series) -> Floats:
    if column.dtype != np.float64:
        raise InputError(
            f"{column.name!r} holds categories, and a weight is a number. Name another column."
        )
    numbers = np.array(column)
    faults = np.flatnonzero(~weights.is_weight(numbers))
    if len(faults):
        found = "no value" if np.isnan(numbers[faults[0]]) else f"{numbers[faults[0]]:g}"
        raise InputError(
            f"{column.name!r} has {found} in labelled row {faults[0] + 1:,}. "
            "Every row needs a weight of 0 or more."
        )
    return numbers


def _weights_note(name: str, given: Floats) -> str:
    if weights.are_counts(given):
        return (
            f"Took {name!r} as the number of cases in each row, {given.sum():,.0f} in all. If they "
            "are only relative, divide them by their sum."
        )
    return (
        f"Took {name!r} as relative weights. They tell as much as "
        f"{counted(round(weights.effective_rows(given)), 'row')} of equal weight would."
    )


@dataclass(frozen=True)
class Description:
    name: str
    class_rows: Mapping[str, int]
    numeric: list[str]
    categorical: list[str]
    missing_cells: int | None
    """None if they were not counted."""
    notes: tuple[str, ...]
    warnings: tuple[str, ...]

    @classmethod
    def of(cls, name: str, labelled: Labelled) -> "Description":
        class_rows = labelled.labels.value_counts(sort=False).to_dict()
        return cls.of_head(name, labelled, class_rows, int(labelled.features.isna().sum().sum()))

    @classmethod
    def of_head(
        cls, name: str, head: Labelled, class_rows: Mapping[str, int], missing_cells: int | None
    ) -> "Description":
        """For large data: ``head`` is the first rows, and the counts are of all."""
        types = head.features.dtypes.items()
        numeric = {column: dtype == "float64" for column, dtype in types}
        return cls(
            name,
            class_rows,
            [column for column in numeric if numeric[column]],
            [column for column in numeric if not numeric[column]],
            missing_cells,
            head.notes,
            head.warnings,
        )
