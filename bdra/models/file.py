"""The classifier file. docs/your-data.md describes the format."""

import json
import math
import os
from itertools import pairwise
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from bdra.adrs.bins import MAX_BINS, MAX_CATEGORIES, Bins
from bdra.adrs.feature import Feature
from bdra.adrs.fitting import MAX_CELLS, MAX_CLASSES, ADRSParameters
from bdra.adrs.levels import NO_LEVEL
from bdra.adrs.table import Table
from bdra.errors import InputError
from bdra.reading.numerals import Mark
from bdra.reading.schema import Column, Schema

FORMAT, VERSION = "bdra-classifier", 2
_MAX_COUNTS = 2**27
_MAX_BYTES = 10**9


def parse(text: str | bytes) -> "File":
    try:
        return File.model_validate(_of_this_version(text))
    except ValidationError as error:
        first = error.errors()[0]
        problem = f"{'.'.join(map(str, first['loc']))} {first['msg']}".strip()
        raise InputError(f"the classifier is damaged ({problem}). Train it again.") from None


def table_keys(table: Table) -> dict[str, Any]:
    """The part of the file that holds the table."""
    occupied = np.argwhere(table.counts.any(axis=-1)).tolist()
    return {
        "search_error": table.search_error,
        "features": [vars(each.bins) | {"levels": each.levels} for each in table.features],
        "cells": [{"levels": at, "rows": table.counts[tuple(at)].tolist()} for at in occupied],
    }


def schema_keys(schema: Schema) -> dict[str, Any]:
    """The part that holds the schema, less what other keys say: names, kinds and categories."""
    said = {"name", "kind", "categories"}
    own = {c.name: c.model_dump(exclude=said, exclude_defaults=True) for c in schema.columns}
    shared = schema.model_dump(include={"decimal_mark", "exact_float32"}, exclude_defaults=True)
    return shared | {"columns": {name: keys for name, keys in own.items() if keys}}


def read(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            return file.read(_MAX_BYTES)
    except OSError as error:
        raise InputError(f"{error.strerror}. `bdra train` writes a classifier.") from None


def write(path: Path, text: str) -> None:
    """Whatever happens, the file is the old one or the new one, whole."""
    check_writable(path)
    draft = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        with draft.open("w", encoding="utf-8") as file:
            file.write(text)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def check_writable(path: Path) -> None:
    """Nothing but a classifier is ever overwritten."""
    if path.is_dir() or not os.access(path.parent, os.W_OK) or not path.parent.is_dir():
        raise InputError(f"{path} cannot be written. Name a file in a folder that exists.")
    if path.is_file() and path.stat().st_size:
        with path.open("rb") as file:
            if FORMAT.encode() not in file.read(200):
                raise InputError(
                    f"{path} is not a classifier, and would be lost. Name another file."
                )


def _of_this_version(text: str | bytes) -> dict[str, Any]:
    try:
        content = json.loads(text)
    except (ValueError, RecursionError):
        content = None
    if not isinstance(content, dict) or content.get("format") != FORMAT:
        raise InputError("it is not a whole classifier file. `bdra train --out` writes one.")
    if isinstance(version := content.get("version"), int) and version > VERSION:
        raise InputError(
            f"it was written by a newer bdra: its format is version {version}, and this release "
            f"reads up to {VERSION}. Upgrade bdra."
        )
    return content


def _require(holds: bool, what: str) -> None:
    if not holds:
        raise ValueError(what)


class _Part(BaseModel):
    model_config = ConfigDict(strict=True, allow_inf_nan=False)


class _Feature(_Part):
    name: str
    cuts: list[float] = Field(max_length=MAX_BINS)
    categories: list[str] = Field(max_length=MAX_CATEGORIES)
    levels: list[int]

    def as_feature(self) -> Feature:
        return Feature(Bins(self.name, tuple(self.cuts), tuple(self.categories)), (*self.levels,))

    @model_validator(mode="after")
    def _check(self) -> Self:
        feature, present = self.as_feature(), self.levels[:-1]
        _require(all(low < high for low, high in pairwise(self.cuts)), "cuts must rise")
        _require(not (self.cuts and self.categories), "it has both cuts and categories")
        _require(len(set(self.categories)) == len(self.categories), "a category repeats")
        _require(len(present) == feature.bins.missing_slot, "every bin needs a level")
        used = {*present, *({self.levels[-1]} - {NO_LEVEL})}
        _require(used == set(range(len(used))) and len(used) > 1, "levels must count from 0")
        _require(bool(self.categories) or present == sorted(set(present)), "levels must rise")
        return self


class _Cell(_Part):
    levels: list[Annotated[int, Field(ge=0)]]
    rows: list[Annotated[float, Field(ge=0, le=1e18)]]


class _Column(_Part):
    unit: str = ""
    decimal_mark: Mark | None = None
    value_labels: dict[str, str] = {}
    captions: list[str] = []


class _Schema(_Part):
    decimal_mark: Mark | None = None
    exact_float32: bool = False
    columns: dict[str, _Column] = {}


class File(_Part):
    version: Literal[1, 2]
    target: str
    classes: list[str] = Field(min_length=1, max_length=MAX_CLASSES)
    columns: list[str]
    parameters: ADRSParameters
    search_error: float
    features: list[_Feature]
    cells: list[_Cell]
    text_labels: bool = False
    reading: _Schema = Field(_Schema(exact_float32=True), alias="schema")
    """Version 1 has none, and reads rows as its release did."""

    def whole_schema(self) -> Schema:
        def column(name: str, numeric: bool) -> Column:
            own = self.reading.columns.get(name, _Column()).model_dump()
            return Column(name=name, kind="numbers" if numeric else "categories", **own)

        return Schema(
            names=self.columns,
            target=column(self.target, numeric=False),
            features=[column(each.name, not each.categories) for each in self.features],
            **self.reading.model_dump(exclude={"columns"}),
        )

    def table(self) -> Table:
        features = tuple(each.as_feature() for each in self.features)
        counts = np.zeros((*(feature.size for feature in features), len(self.classes)))
        for cell in self.cells:
            counts[tuple(cell.levels)] = cell.rows
        by_evidence = self.parameters.criterion == "evidence"
        equal_priors = self.parameters.priors == "equal"
        return Table(features, counts, by_evidence, equal_priors, self.search_error)

    @model_validator(mode="after")
    def _check(self) -> Self:
        names, sizes = [f.name for f in self.features], [max(f.levels) + 1 for f in self.features]
        _require(self.version == 1 or "reading" in self.model_fields_set, "the schema is missing")
        _require(len(set(self.classes)) == len(self.classes), "a class repeats")
        _require(len(set(names) & set(self.columns)) == len(names), "a feature is not a column")
        _require(math.prod(sizes) <= min(MAX_CELLS, _MAX_COUNTS / len(self.classes)), "too large")
        for cell in self.cells:
            fits = len(cell.levels) == len(sizes) and len(cell.rows) == len(self.classes)
            _require(fits and all(np.less(cell.levels, sizes)), "a cell is not in the table")
        _require(len({(*cell.levels,) for cell in self.cells}) == len(self.cells), "a cell repeats")
        class_rows = np.sum([cell.rows for cell in self.cells], axis=0)
        _require(bool(np.all(class_rows > 0.5)), "a class has no rows")
        return self
