"""A table that is named on the command line: its flags, and what was understood of it."""

import logging
import re
from argparse import Namespace
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from bdra.adrs.fitting import ADRSParameters
from bdra.dataset import Dataset
from bdra.large import shards
from bdra_scheduler.sheet import counted, joined
from bdra_scheduler.sweep_file import DatasetEntry

log = logging.getLogger("bdra")


def entry(arguments: Namespace) -> DatasetEntry:
    """The flags as a sweep file's data set."""
    given = given_flags(arguments, *(DatasetEntry.model_fields.keys() - {"name"}))
    stem = Path(arguments.file.removesuffix(".gz")).stem
    name = re.sub(r"^\W+|[\x00-\x1f/\\*?]", "", stem)[:100] or "table"
    return DatasetEntry.check(given | {"name": name, "path": arguments.file})


def adrs_flags(arguments: Namespace) -> dict[str, Any]:
    given = given_flags(arguments, *ADRSParameters.model_fields)
    ADRSParameters.check(given)
    return given


def given_flags(arguments: Namespace, *names: str) -> dict[str, Any]:
    return {name: value for name, value in vars(arguments).items() if name in names}


def find_shards(place: str) -> list[shards.Shard]:
    found, warnings = shards.find(place)
    for warning in warnings:
        log.warning("%s", warning)
    return found


def describe(name: str, dataset: Dataset) -> None:
    classes = dataset.labels.value_counts(sort=False).to_dict()
    tell(name, dataset, classes, int(dataset.features.isna().sum().sum()))


def tell(
    name: str, dataset: Dataset, classes: Mapping[str, int], missing_cells: int | None
) -> None:
    """For large data, ``dataset`` is the first rows, and the counts are of all."""
    features = dataset.features
    size = [counted(sum(classes.values()), "row"), counted(features.shape[1], "feature")]
    size += [] if missing_cells is None else [counted(missing_cells, "missing cell")]
    log.info("%s: %s.", name, ", ".join(size))
    for kind, dtype in (("Numeric", "float64"), ("Categorical", "category")):
        if names := features.select_dtypes(dtype).columns.tolist():
            log.info("  %s (%d): %s.", kind, len(names), joined(names, 12))
    sizes = [f"{label} ({n:,})" for label, n in classes.items()]
    log.info("  Classes (%d): %s.", len(sizes), joined(sizes, 12))
    for note in dataset.notes:
        log.info("  %s", note)
    for warning in dataset.warnings:
        log.warning("%s", warning)
