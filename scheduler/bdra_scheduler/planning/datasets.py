"""Read a sweep's data set, and note what a reader of its results should know."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from bdra import catalogue
from bdra.adrs.bins import MAX_CATEGORIES
from bdra.adrs.fitting import MAX_CLASSES
from bdra.arrays import Ints
from bdra.errors import InputError, at
from bdra.experiment.dataset import Dataset
from bdra.experiment.resampling import Resampling, Use, draw, stream
from bdra.reading import read_cases, read_labelled
from bdra.reading.labelled import Labelled
from bdra.reading.labels import respell
from bdra.reading.names import find
from bdra_scheduler.planning.plan import DatasetProfile
from bdra_scheduler.planning.sweep_file import DatasetEntry, Published

DUPLICATES = "duplicates"
_FILE_KEYS = ("target", "use", "categorical", "sheet", "header", "encoding", "test_path")


def read(entry: DatasetEntry, folder: Path) -> Labelled:
    """The rows as the source has them, with the group column still among the features."""
    if not entry.path and entry.data is None:
        return _from_catalogue(entry)
    if entry.target is None:
        raise InputError('the key "target" is missing. Add the column to predict.')
    group = [] if entry.group in (None, DUPLICATES) else [str(entry.group)]
    return read_labelled(
        _located(entry.path or entry.data, folder),
        entry.target,
        drop=entry.drop,
        use=entry.use,
        categorical=[*entry.categorical, *group],
        sheet=entry.sheet,
        header=entry.header,
        encoding=entry.encoding,
    )


def arrange(labelled: Labelled, entry: DatasetEntry, folder: Path, seed: int) -> Dataset:
    """Apply ``sample``, ``group`` and ``test_path``."""
    features, labels = labelled.features, labelled.labels
    if entry.sample and entry.sample < len(labels):
        rows, strata = np.arange(len(labels)), labels.cat.codes.to_numpy(np.int64)
        chosen = draw(rows, strata, entry.sample, stream(seed, 0, Use.SAMPLE))
        features, labels = features[chosen], labels[chosen]
    groups = np.arange(len(labels))
    if entry.group is not None:
        if entry.has_test_rows:
            raise InputError("a fixed test file leaves nothing for group to do. Remove one.")
        with at("group"):
            features, groups = _grouped(features, entry.group, labelled)
    n_training = len(labels)
    if entry.has_test_rows:
        features, labels = _with_test_rows(features, labels, labelled, entry, folder)
        groups = np.arange(len(labels))
    labels = labels.cat.remove_unused_categories()
    return Dataset(
        features.reset_index(drop=True),
        tuple(labels.cat.categories),
        labels.cat.codes.to_numpy(np.int64),
        groups,
        len(labels) - n_training,
    )


def profile(
    dataset: Dataset, entry: DatasetEntry, warnings: list[str], resampling: Resampling, seed: int
) -> DatasetProfile:
    _check(dataset, resampling)
    widths = [len(getattr(dtype, "categories", [0])) for dtype in dataset.features.dtypes]
    with at("published"):
        published = {name: Published.check(values) for name, values in entry.published.items()}
    return DatasetProfile(
        name=entry.name,
        digest=dataset.digest(),
        rows=len(dataset.labels),
        features=dataset.features.columns.tolist(),
        width=sum(widths),
        classes=dict(zip(dataset.classes, np.bincount(dataset.labels).tolist(), strict=True)),
        splits=resampling.n_splits(dataset),
        test_rows=int(resampling.held_out(dataset, seed, 0).sum()),
        fixed_test=bool(dataset.fixed_test_rows),
        group=None if entry.group is None else str(entry.group),
        groups=None if entry.group is None else int(dataset.groups.max()) + 1,
        twins=_twins(dataset),
        warnings=warnings,
        published=published,
    )


def _located(table: Any, folder: Path) -> Any:
    return folder / Path(table).expanduser() if isinstance(table, str) else table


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


def _with_test_rows(
    features: pd.DataFrame, labels: pd.Series, source: Labelled, entry: DatasetEntry, folder: Path
) -> tuple[pd.DataFrame, pd.Series]:
    table = _located(entry.test_path, folder)
    encoding = entry.encoding if isinstance(table, Path) else None
    numeric = {name: dtype == np.float64 for name, dtype in features.dtypes.items()}
    cases = read_cases(
        table, numeric, columns=source.columns, target=labels.name, encoding=encoding
    )
    if cases.labels is None or cases.labels.isna().all():
        raise InputError(
            f"{table if isinstance(table, Path) else 'test_path'} has no labels to test against. "
            f"Give it the column {labels.name!r}."
        )
    known = labels.cat.categories.tolist()
    tested = cases.labels.map(lambda label: respell(label, known), na_action="ignore")
    usable = tested.notna()
    both = pd.concat([features, cases.features[usable]], ignore_index=True)
    both_labels = pd.concat([labels, tested[usable]], ignore_index=True)
    text = {name: "category" for name, is_numeric in numeric.items() if not is_numeric}
    return both.astype(text), both_labels.astype("category")


def _check(dataset: Dataset, resampling: Resampling) -> None:
    if dataset.features.empty:
        raise InputError("no feature is left. Drop fewer columns.")
    if not 2 <= len(dataset.classes) <= MAX_CLASSES:
        raise InputError(
            f"it has {len(dataset.classes):,} classes, and needs from 2 to {MAX_CLASSES:,}. "
            "Check the target, and any sample."
        )
    for name, dtype in dataset.features.dtypes.items():
        if len(getattr(dtype, "categories", ())) > MAX_CATEGORIES:
            raise InputError(f"{name!r} has more than {MAX_CATEGORIES:,} categories. Drop it.")
    n_groups = int(dataset.groups.max()) + 1
    needed = resampling.folds if resampling.kind == "kfold" else 2
    if n_groups < needed and not dataset.fixed_test_rows:
        raise InputError(
            f"{n_groups} rows or groups cannot be divided into {needed} parts. "
            "Use fewer folds, or another group."
        )


def _identical_rows(features: pd.DataFrame) -> Ints:
    return np.asarray(pd.factorize(pd.util.hash_pandas_object(features, index=False))[0])


def _twins(dataset: Dataset) -> float:
    kinds = _identical_rows(dataset.features)
    if n_test := dataset.fixed_test_rows:
        return float(np.isin(kinds[-n_test:], kinds[:-n_test]).mean())
    return float((pd.Series(dataset.groups).groupby(kinds).transform("nunique") > 1).mean())
