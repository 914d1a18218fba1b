"""The model file. docs/reference/model-file.md describes the format."""

import json
import os
from collections.abc import Iterator
from functools import reduce
from operator import or_
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from bdra.data.derived import Derivation, Derived
from bdra.data.target import MAX_CLASSES
from bdra.errors import InputError
from bdra.messages import Message, Option
from bdra.methods import registry  # noqa: F401  It defines every form that a file can hold.
from bdra.methods.adrs.stored import StoredTable
from bdra.methods.adrs.table import Table
from bdra.methods.method import Adjustment, Model, Transform
from bdra.models.inputs import InputColumn
from bdra.models.promise import Promise
from bdra.models.ranges import Ranges
from bdra.models.upgrade import upgrade
from bdra.reading.dates import Spelling
from bdra.reading.numerals import Mark
from bdra.reading.schema import Column, Schema
from bdra.stored import Stored, require

FORMAT = "bdra-classifier"
VERSION = 4
_MAX_BYTES = 10**9


def _stored_forms(base: type[object]) -> Iterator[type]:
    """Find the classes that are both ``base`` and `Stored`, so that a new one needs no listing."""
    for each in base.__subclasses__():
        if issubclass(each, Stored):
            yield each
        yield from _stored_forms(each)


if TYPE_CHECKING:
    _AnyModel = Model | StoredTable
    _AnyStep = Transform
else:
    _AnyModel = reduce(or_, _stored_forms(Model), StoredTable)
    _AnyStep = reduce(or_, _stored_forms(Transform))


class _Part(BaseModel):
    model_config = ConfigDict(strict=True, allow_inf_nan=False, defer_build=True)


class _Column(_Part):
    kind: Literal["dates", "text"] | None = None
    """The inputs say which of the others are numbers."""
    as_spelled: str | None = None
    dates: Spelling | None = Field(None, strict=False)
    unit: str = ""
    decimal_mark: Mark | None = None
    value_labels: dict[str, str] = {}
    captions: list[str] = []

    @model_validator(mode="after")
    def _check(self) -> Self:
        require((self.kind == "dates") == (self.dates is not None), "dates need their spelling")
        return self


class _Reading(_Part):
    """The schema, less what other keys say: names, kinds and categories."""

    decimal_mark: Mark | None = None
    exact_float32: bool = False
    columns: dict[str, _Column] = {}


class _File(_Part):
    version: Literal[4]
    method: str
    target: str
    columns: list[str]
    checks: list[Message] = []
    reading: _Reading = Field(alias="schema")
    parameters: dict[str, Any]
    inputs: list[InputColumn]
    derived: list[Derived] = []
    typical: dict[str, float | str | None] = {}
    promise: Promise | None = None
    adjustment: Adjustment | None = None
    steps: list[Annotated[_AnyStep, Field(discriminator="kind")]]
    model: Annotated[_AnyModel, Field(discriminator="kind")]

    def parts(self) -> dict[str, Any]:
        """Return the fields of `Trained`."""
        return {
            "method": self.method,
            "parameters": self.parameters,
            "model": self.model.as_table() if isinstance(self.model, StoredTable) else self.model,
            "inputs": tuple(self.inputs),
            "schema": self._schema(),
            "derivation": Derivation(features=self.derived),
            "typical": self.typical,
            "steps": tuple(self.steps),
            "cures": tuple(self.checks),
            "promise": self.promise,
            "adjustment": self.adjustment,
        }

    def _schema(self) -> Schema:
        def column(name: str, numeric: bool) -> Column:
            own = self.reading.columns.get(name, _Column()).model_dump()
            own["kind"] = own["kind"] or ("numbers" if numeric else "categories")
            return Column(name=name, **own)

        return Schema(
            names=self.columns,
            target=column(self.target, numeric=isinstance(self, RegressorFile)),
            features=[column(each.name, each.numeric) for each in self.inputs],
            **self.reading.model_dump(exclude={"columns"}),
        )


class ClassifierFile(_File):
    classes: list[str] = Field(min_length=1, max_length=MAX_CLASSES)
    class_rows: list[Annotated[int, Field(ge=0)]]
    costs: list[Annotated[float, Field(gt=0)]]
    top: float | None = Field(None, gt=0, lt=1)
    positive: str | None = None
    text_labels: bool = False

    @model_validator(mode="after")
    def _check(self) -> Self:
        n_classes = len(self.classes)
        require(len(set(self.classes)) == n_classes, "a class repeats")
        require(len(self.costs) in (0, n_classes), "every class needs a cost")
        require(self.top is None or len(self.costs) == 2, "a cut-off needs two costs")
        require(len(self.class_rows) == n_classes, "every class needs its rows")
        return self


class RegressorFile(_File):
    task: Literal["regression"]
    rows: int = Field(ge=1)
    ranges: Ranges


def parse(text: str | bytes) -> ClassifierFile | RegressorFile:
    """Read a file of this or any earlier version."""
    try:
        content = json.loads(text)
    except (ValueError, RecursionError):
        content = None
    if not isinstance(content, dict) or content.get("format") != FORMAT:
        raise InputError(
            "it is not a whole model file. `bdra train --out` writes one.", kind="no-model"
        )
    version = content.get("version")
    if isinstance(version, int) and version > VERSION:
        raise InputError(
            f"it was written by a newer bdra: its format is version {version}, and this "
            f"release reads up to {VERSION}. Upgrade bdra."
        )
    form = RegressorFile if "task" in content else ClassifierFile
    try:
        return form.model_validate(upgrade(content))
    except ValidationError as error:
        first = error.errors()[0]
        raise damaged(f"{'.'.join(map(str, first['loc']))} {first['msg']}".strip()) from None


def part_keys(part: Model | Transform) -> dict[str, Any]:
    """Return the keys that hold a portable model or step."""
    stored = StoredTable.of(part) if isinstance(part, Table) else part
    assert isinstance(stored, Stored)
    return stored.model_dump()


def schema_keys(schema: Schema) -> dict[str, Any]:
    def keys(column: Column) -> dict[str, Any]:
        elsewhere = {"name", "categories", "typical"}
        if column.kind in ("numbers", "categories"):
            elsewhere.add("kind")
        return column.model_dump(exclude=elsewhere, exclude_defaults=True)

    own = {column.name: keys(column) for column in schema.columns}
    shared = schema.model_dump(exclude={"names", "target", "features"}, exclude_defaults=True)
    return shared | {"columns": {name: keys for name, keys in own.items() if keys}}


def damaged(problem: object) -> InputError:
    return InputError(f"the model is damaged ({problem}). Train it again.")


def read(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            return file.read(_MAX_BYTES)
    except OSError as error:
        raise InputError(f"{error.strerror}. `bdra train` writes a model.") from None


def write(path: Path, text: str) -> None:
    """Whatever happens, the file is the old one or the new one, whole."""
    check_writable(path)
    if len(text) >= _MAX_BYTES:
        raise InputError(
            f"The model takes {len(text) / 1e6:,.0f} MB, and a file may have "
            f"{_MAX_BYTES / 1e6:,.0f}. Use a smaller method, or ",
            Option("sample"),
            ".",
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
    """Nothing but a model is ever overwritten."""
    if path.is_dir() or not os.access(path.parent, os.W_OK) or not path.parent.is_dir():
        raise InputError(f"{path} cannot be written. Name a file in a folder that exists.")
    if path.is_file() and path.stat().st_size:
        with path.open("rb") as file:
            if FORMAT.encode() not in file.read(200):
                raise InputError(f"{path} is not a model, and would be lost. Name another file.")
