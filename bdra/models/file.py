"""The classifier file. docs/reference/classifier-file.md describes the format."""

import json
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from bdra.errors import InputError
from bdra.methods.adrs.fitting import MAX_CLASSES
from bdra.methods.adrs.table import Table
from bdra.methods.scorecard.card import Card
from bdra.models.inputs import Input
from bdra.models.layered import Shares, Softmax, Tanh
from bdra.models.steps import Preprocessing
from bdra.models.stored_table import StoredTable
from bdra.models.trees import Trees
from bdra.reading.numerals import Mark
from bdra.reading.schema import Column, Schema
from bdra.stored import require

FORMAT, VERSION = "bdra-classifier", 3
_MAX_BYTES = 10**9


Model = Card | Shares | Softmax | Tanh | Trees
"""What a file holds under ``model``. A table has keys of its own, as in the first version."""


def parse(text: str | bytes) -> tuple["File", Table | Model]:
    content = _of_this_version(text)
    try:
        saved = File.model_validate(content)
        return saved, saved.model or StoredTable.model_validate(content).as_table()
    except ValidationError as error:
        first = error.errors()[0]
        raise damaged(f"{'.'.join(map(str, first['loc']))} {first['msg']}".strip()) from None


def damaged(problem: object) -> InputError:
    return InputError(f"the classifier is damaged ({problem}). Train it again.")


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
    if len(text) >= _MAX_BYTES:
        raise InputError(
            f"The classifier takes {len(text) / 1e6:,.0f} MB, and a file may have "
            f"{_MAX_BYTES / 1e6:,.0f}. Use a smaller method, or --sample."
        )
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


class _Part(BaseModel):
    model_config = ConfigDict(strict=True, allow_inf_nan=False)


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
    version: Literal[1, 2, 3]
    target: str
    classes: list[str] = Field(min_length=1, max_length=MAX_CLASSES)
    columns: list[str]
    text_labels: bool = False
    reading: _Schema = Field(_Schema(exact_float32=True), alias="schema")
    """Version 1 has none, and reads rows as its release did."""
    method: str = "none+adrs"
    parameters: dict[str, Any]
    class_rows: list[Annotated[int, Field(ge=0)]] = []
    costs: list[Annotated[float, Field(gt=0)]] = []
    inputs: list[Input] = []
    steps: list[Preprocessing] = []
    model: Annotated[Model, Field(discriminator="kind")] | None = None

    def whole_schema(self, inputs: Sequence[Input]) -> Schema:
        def column(name: str, numeric: bool) -> Column:
            own = self.reading.columns.get(name, _Column()).model_dump()
            return Column(name=name, kind="numbers" if numeric else "categories", **own)

        return Schema(
            names=self.columns,
            target=column(self.target, numeric=False),
            features=[column(each.name, each.numeric) for each in inputs],
            **self.reading.model_dump(exclude={"columns"}),
        )

    @model_validator(mode="after")
    def _check(self) -> Self:
        given, n_classes = self.model_fields_set, len(self.classes)
        require(self.version == 1 or "reading" in given, "the schema is missing")
        require(len(set(self.classes)) == n_classes, "a class repeats")
        require(len(self.costs) in (0, n_classes), "every class needs a cost")
        if self.version > 2 or self.model:
            require(self.version > 2 and {"method", "inputs"} <= given, "a key is missing")
            require(len(self.class_rows) == n_classes, "every class needs its rows")
        return self
