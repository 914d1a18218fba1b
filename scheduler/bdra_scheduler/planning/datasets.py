"""Read a sweep's data set, apply its options, and note what a reader of its results should know."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from bdra.data import catalogue, weights
from bdra.data.dataset import Dataset
from bdra.data.derived import Sources
from bdra.data.resampling import Resampling
from bdra.data.target import MAX_CLASSES, Classes, Numbers
from bdra.data.wild import Limits
from bdra.errors import InputError, at
from bdra.evaluation import metrics
from bdra.evaluation.predictions import Predictions
from bdra.large.dataset import Shards
from bdra.messages import Message, Option
from bdra.models.inputs import SAMPLE_ROWS, Spread
from bdra.reading import read_labelled
from bdra.reading.cells import Hints
from bdra.reading.labelled import Labelled
from bdra.reading.names import find, listed
from bdra.reading.sampling import Limit
from bdra.reading.schema import Kind, Rows, kind_of
from bdra.reading.schema.categories import unseen, unseen_warning
from bdra.reading.source import Source
from bdra_scheduler.options import NONE
from bdra_scheduler.planning import arranging
from bdra_scheduler.planning.arranging import Arranged
from bdra_scheduler.planning.plan import DatasetProfile
from bdra_scheduler.planning.sweep_file import DatasetEntry, Published

_FILE_KEYS = (
    *("target", "task", "use", "categorical", "test_path"),
    *("sheet", "header", "encoding", "decimal", "transpose"),
)


def source(table: Any, folder: Path) -> Source:
    """Open a DataFrame, a URL, or a path that starts from this folder."""
    is_local = isinstance(table, str) and "://" not in table
    return Source(folder / Path(table).expanduser() if is_local else table)


def load(entry: DatasetEntry, folder: Path, seed: int) -> Arranged:
    if not entry.path and entry.data is None:
        return arrange(_from_catalogue(entry), entry, folder, seed)
    if entry.target is None:
        raise InputError('the key "target" is missing. Add the column to predict.')
    return arrange(read(entry, source(entry.path or entry.data, folder)), entry, folder, seed)


def read(entry: DatasetEntry, table: Source, most_cells: int | None = None) -> Labelled:
    """Read the rows as the source has them, with the group column still among the features."""
    assert entry.target is not None
    has_weights = entry.weight is not None or entry.count is not None
    limit = Limit(most_cells, keeps_rare_rows=not has_weights) if most_cells else None
    return read_labelled(table, entry.target, hints=entry.hints, limit=limit, **entry.chosen)


def arrange(labelled: Labelled, entry: DatasetEntry, folder: Path, seed: int) -> Arranged:
    """Read the test file, if there is one, and apply the options."""
    labelled = arranging.sampled(labelled, entry.sample, seed)
    tested = None
    if entry.has_test_rows:
        labelled, tested = _test_rows(labelled, entry, folder)
    return arranging.arrange(labelled, tested, entry)


def profile(
    table: Arranged, entry: DatasetEntry, resampling: Resampling, seed: int
) -> DatasetProfile:
    dataset = table.dataset
    _check(dataset, resampling)
    with at("published"):
        published = {name: Published.check(values) for name, values in entry.published.items()}
    target = dataset.target
    schema = table.labelled.schema
    effective_share = 1.0
    if target.weights is not None:
        tested = target.weights[-dataset.fixed_test_rows :]
        effective_share = weights.effective_rows(tested) / len(tested)
    return DatasetProfile(
        name=entry.name,
        digest=dataset.digest(),
        rows=len(dataset),
        features=dataset.features.columns.tolist(),
        width=dataset.shape.width,
        extra=dataset.shape.extra,
        terms=dataset.shape.terms,
        classes=target.rows,
        splits=resampling.n_splits(dataset),
        test_rows=int(resampling.held_out(dataset, seed, 0).sum()),
        fixed_test=bool(dataset.fixed_test_rows),
        group=table.group,
        groups=dataset.n_groups if table.group else None,
        time=table.time,
        cuts=table.cuts,
        weight=table.weight,
        unit=schema.target.unit if schema else "",
        effective_share=effective_share,
        guess_error=_guess_error(dataset, resampling),
        warnings=table.labelled.warnings,
        checks=table.checks,
        published=published,
        rules=target.rules,
        **(_of_classes(target) if isinstance(target, Classes) else {}),
    )


def _of_classes(target: Classes) -> dict[str, Any]:
    keys: dict[str, Any] = {"costs": target.costs, "top": target.top}
    if target.weights is not None:
        relative = target.weights / target.weights.max()
        keys["class_weights"] = np.bincount(target.values, relative).tolist()
    return keys


def _from_catalogue(entry: DatasetEntry) -> Labelled:
    if stray := [key for key in _FILE_KEYS if key in entry.model_fields_set]:
        raise InputError(f'the key "{stray[0]}" is for a file. Add its "path", or remove the key.')
    labelled = catalogue.load(entry.name)
    names = labelled.features.columns.tolist()
    with at("drop"):
        dropped = [find(column, names) for column in entry.drop]
    return replace(labelled, features=labelled.features.drop(columns=dropped), columns=tuple(names))


def _test_rows(training: Labelled, entry: DatasetEntry, folder: Path) -> tuple[Labelled, Rows]:
    """Read the test rows as `classify` would, and add what that tells to the description."""
    assert training.schema
    table = source(entry.test_path, folder)
    known = {}
    for name, column in training.features.items():
        known[name] = column.cat.categories.tolist() if column.dtype == "category" else []
    schema = training.schema.knowing(known, [*getattr(training.labels.dtype, "categories", ())])
    numbers = training.features.select_dtypes("float64")[:SAMPLE_ROWS]
    schema = schema.sized({name: Spread.of(column).typical for name, column in numbers.items()})
    hints = entry.hints.model_copy(update={"sheet": None, "header": None})
    rows = table.all_rows(schema, Hints() if table.is_frame else hints)
    if rows.labels is None or rows.labels.isna().all():
        raise InputError(
            f"{'test_path' if table.is_frame else table.name} has no labels to test against. "
            f"Give it the column {schema.target.name!r}."
        )
    warnings = [*table.warnings, *rows.warnings]
    many_valued = Sources.of(training.features).many_valued
    new_values = schema.unseen(rows.features).items()
    warnings += (unseen_warning(name, new) for name, new in new_values if name not in many_valued)
    new = [] if schema.target.numeric else sorted(unseen(rows.labels, schema.target.categories))
    if new:
        warnings.append(f"Training did not have the labels {listed(new)}, so they count as errors.")
    return replace(
        training,
        notes=(*training.notes, *(Message("Test rows: ", note) for note in rows.notes)),
        warnings=(*training.warnings, *(Message("Test rows: ", each) for each in warnings)),
    ), rows


def _check(dataset: Dataset, resampling: Resampling) -> None:
    if dataset.features.empty:
        raise InputError("no feature is left. Drop fewer columns.", option="drop")
    if isinstance(dataset.target, Numbers):
        if not dataset.target.varies:
            raise InputError("its rows have one value. Take a larger sample.", option="sample")
    elif not 2 <= len(dataset.classes.names) <= MAX_CLASSES:
        raise InputError(
            f"it has {len(dataset.classes.names):,} classes, and needs from 2 to {MAX_CLASSES:,}. "
            "Check the target, and any sample.",
            option="target",
        )
    if dataset.periods is not None:
        _check_periods(dataset, resampling)
    needed = resampling.folds if resampling.kind == "kfold" else 2
    if dataset.n_groups < needed and not dataset.has_own_splits:
        raise InputError(
            f"{dataset.n_groups} rows or groups cannot be divided into {needed} parts. "
            "Use fewer folds, or another group."
        )


def _check_periods(dataset: Dataset, resampling: Resampling) -> None:
    for split in range(resampling.n_splits(dataset)):
        if not len(dataset.training_rows(resampling.held_out(dataset, 0, split))):
            raise InputError(
                "the later rows' groups have all the earlier rows, so none is left to learn from. "
                "Give ",
                Option("group", NONE),
                " or ",
                Option("time", NONE),
                ".",
            )


def _guess_error(dataset: Dataset, resampling: Resampling) -> float | None:
    """Return a guess's error on the tested rows, unless every row is as likely to be tested."""
    target = dataset.target
    if not dataset.has_own_splits:
        return target.spread if isinstance(target, Numbers) else None
    splits = range(1 if dataset.fixed_test_rows else resampling.n_splits(dataset))
    if isinstance(target, Classes):
        target = replace(target, costs=())
    parts = []
    for split in splits:
        held_out = resampling.held_out(dataset, 0, split)
        rows = np.flatnonzero(held_out)
        parts.append(Predictions.guessed(target, dataset.training_rows(held_out), rows))
    return Predictions.joined(parts).score(metrics.error_of(type(target)))


@dataclass(frozen=True)
class Description:
    name: str
    rows: int
    class_rows: Mapping[str, int]
    span: Limits | None
    """Of a number: the least and the greatest."""
    kinds: dict[str, Kind]
    missing_cells: int | None
    """None if they were not counted."""
    notes: tuple[str, ...]
    warnings: tuple[str, ...]

    @classmethod
    def of(cls, name: str, labelled: Labelled) -> "Description":
        labels = labelled.labels
        missing_cells = int(labelled.features.isna().sum().sum())
        if labels.dtype == np.float64:
            span = labels.min(), labels.max()
            return cls._of(name, labelled, len(labels), {}, span, missing_cells)
        class_rows = labels.value_counts(sort=False).to_dict()
        return cls._of(name, labelled, len(labels), class_rows, None, missing_cells)

    @classmethod
    def of_shards(
        cls, name: str, head: Labelled, shards: Shards, missing_cells: int | None
    ) -> "Description":
        """For large data: ``head`` is the first rows, and the counts are of all."""
        counted = shards.dataset
        return cls._of(name, head, counted.n_rows, shards.class_rows, counted.kept, missing_cells)

    @classmethod
    def _of(
        cls,
        name: str,
        head: Labelled,
        rows: int,
        class_rows: Mapping[str, int],
        span: Limits | None,
        missing_cells: int | None,
    ) -> "Description":
        return cls(
            name,
            rows,
            class_rows,
            span,
            {column: kind_of(values) for column, values in head.features.items()},
            missing_cells,
            head.notes,
            head.warnings,
        )
