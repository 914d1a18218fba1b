"""Load a sweep's data set, and note what a reader of its results should know."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from bdra import catalogue
from bdra.adrs.bins import MAX_CATEGORIES
from bdra.adrs.fitting import MAX_CLASSES
from bdra.dataset import Dataset
from bdra.errors import InputError, at
from bdra.experiment.data import Data, Ints
from bdra.experiment.resampling import Resampling, Use, draw, stream
from bdra.reading import read_cases, read_dataset
from bdra.reading.labels import respell
from bdra.reading.names import find
from bdra_scheduler.plan import PlannedData
from bdra_scheduler.sweep_file import DatasetEntry, Published

DUPLICATES = "duplicates"
_FILE_KEYS = ("target", "use", "categorical", "sheet", "header", "encoding", "test_path")


def read(entry: DatasetEntry, folder: Path) -> Dataset:
    """The rows as the source has them, with the group column still among the features."""
    if entry.path is None:
        return _from_catalogue(entry)
    if entry.target is None:
        raise InputError('the key "target" is missing. Add the column to predict.')
    group = [] if entry.group in (None, DUPLICATES) else [str(entry.group)]
    return read_dataset(
        folder / Path(entry.path).expanduser(),
        entry.target,
        drop=entry.drop,
        use=entry.use,
        categorical=[*entry.categorical, *group],
        sheet=entry.sheet,
        header=entry.header,
        encoding=entry.encoding,
    )


def arrange(dataset: Dataset, entry: DatasetEntry, folder: Path, seed: int) -> Data:
    """Apply ``sample``, ``group`` and ``test_path``."""
    features, labels = dataset.features, dataset.labels
    if entry.sample and entry.sample < len(labels):
        rows, strata = np.arange(len(labels)), labels.cat.codes.to_numpy(np.int64)
        chosen = draw(rows, strata, entry.sample, stream(seed, 0, Use.SAMPLE))
        features, labels = features[chosen], labels[chosen]
    groups = np.arange(len(labels))
    if entry.group is not None:
        if entry.test_path:
            raise InputError("a fixed test file leaves nothing for group to do. Remove one.")
        with at("group"):
            features, groups = _grouped(features, entry.group, dataset)
    n_training = len(labels)
    if entry.test_path:
        features, labels = _with_test_rows(features, labels, dataset, entry, folder)
        groups = np.arange(len(labels))
    labels = labels.cat.remove_unused_categories()
    return Data(
        features.reset_index(drop=True),
        tuple(labels.cat.categories),
        labels.cat.codes.to_numpy(np.int64),
        groups,
        len(labels) - n_training,
    )


def describe(
    data: Data, entry: DatasetEntry, warnings: list[str], resampling: Resampling, seed: int
) -> PlannedData:
    _check(data, resampling)
    widths = [len(getattr(dtype, "categories", [0])) for dtype in data.features.dtypes]
    with at("published"):
        published = {name: Published.check(values) for name, values in entry.published.items()}
    return PlannedData(
        name=entry.name,
        digest=data.digest(),
        rows=len(data.labels),
        features=data.features.columns.tolist(),
        width=sum(widths),
        classes=dict(zip(data.classes, np.bincount(data.labels).tolist(), strict=True)),
        splits=resampling.n_splits(data),
        test_rows=int(resampling.held_out(data, seed, 0).sum()),
        fixed_test=bool(data.fixed_test_rows),
        group=None if entry.group is None else str(entry.group),
        groups=None if entry.group is None else int(data.groups.max()) + 1,
        twins=_twins(data),
        warnings=warnings,
        published=published,
    )


def _from_catalogue(entry: DatasetEntry) -> Dataset:
    if stray := [key for key in _FILE_KEYS if key in entry.model_fields_set]:
        raise InputError(f'the key "{stray[0]}" is for a file. Add its "path", or remove the key.')
    dataset = catalogue.load(entry.name)
    names = dataset.features.columns.tolist()
    with at("drop"):
        dropped = [find(column, names) for column in entry.drop]
    return replace(dataset, features=dataset.features.drop(columns=dropped), columns=tuple(names))


def _grouped(
    features: pd.DataFrame, group: str | int, source: Dataset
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
    features: pd.DataFrame, labels: pd.Series, source: Dataset, entry: DatasetEntry, folder: Path
) -> tuple[pd.DataFrame, pd.Series]:
    path = folder / Path(str(entry.test_path)).expanduser()
    numeric = {name: dtype == np.float64 for name, dtype in features.dtypes.items()}
    cases = read_cases(
        path, numeric, columns=source.columns, target=labels.name, encoding=entry.encoding
    )
    if cases.labels is None or cases.labels.isna().all():
        raise InputError(
            f"{path} has no labels to test against. Give it the column {labels.name!r}."
        )
    known = labels.cat.categories.tolist()
    tested = cases.labels.map(lambda label: respell(label, known), na_action="ignore")
    labelled = tested.notna()
    both = pd.concat([features, cases.features[labelled]], ignore_index=True)
    both_labels = pd.concat([labels, tested[labelled]], ignore_index=True)
    text = {name: "category" for name, is_numeric in numeric.items() if not is_numeric}
    return both.astype(text), both_labels.astype("category")


def _check(data: Data, resampling: Resampling) -> None:
    if data.features.empty:
        raise InputError("no feature is left. Drop fewer columns.")
    if not 2 <= len(data.classes) <= MAX_CLASSES:
        raise InputError(
            f"it has {len(data.classes):,} classes, and needs from 2 to {MAX_CLASSES:,}. "
            "Check the target, and any sample."
        )
    for name, dtype in data.features.dtypes.items():
        if len(getattr(dtype, "categories", ())) > MAX_CATEGORIES:
            raise InputError(f"{name!r} has more than {MAX_CATEGORIES:,} categories. Drop it.")
    n_groups = int(data.groups.max()) + 1
    needed = resampling.folds if resampling.kind == "kfold" else 2
    if n_groups < needed and not data.fixed_test_rows:
        raise InputError(
            f"{n_groups} rows or groups cannot be divided into {needed} parts. "
            "Use fewer folds, or another group."
        )


def _identical_rows(features: pd.DataFrame) -> Ints:
    return np.asarray(pd.factorize(pd.util.hash_pandas_object(features, index=False))[0])


def _twins(data: Data) -> float:
    kinds = _identical_rows(data.features)
    if n_test := data.fixed_test_rows:
        return float(np.isin(kinds[-n_test:], kinds[:-n_test]).mean())
    return float((pd.Series(data.groups).groupby(kinds).transform("nunique") > 1).mean())
