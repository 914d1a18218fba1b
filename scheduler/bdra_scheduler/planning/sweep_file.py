"""The keys of a sweep file, and what each may hold."""

import os
import tomllib
from pathlib import Path, PurePosixPath
from typing import Annotated, Any

from pydantic import AfterValidator, Field

from bdra.errors import InputError
from bdra.parameters import Parameters, suggest
from bdra.reading.formats import frames
from bdra_scheduler.options import DUPLICATES, NONE, ROW_ORDER, SWEEP_NAME, MetricName, TableOptions
from bdra_scheduler.planning import studies


def _frame(value: Any) -> Any:
    if value is not None and not frames.is_frame(value):
        raise ValueError
    return value


Name = Annotated[
    str, Field(pattern=r"^[^\x00-\x1f]{1,200}$", description="one line of 1 to 200 characters")
]
Settings = Annotated[dict[str, Any], Field(description="a table, such as { energy = 0.9 }")]
Candidates = Annotated[
    dict[str, Annotated[list[Any], Field(min_length=1)]],
    Field(description="a table of lists that are not empty, such as { bins = [3, 5, 8] }"),
]
Entries = Annotated[
    list[dict[str, Any]],
    Field(min_length=1, description="one or more tables, each under a heading in double brackets"),
]


class SweepFile(Parameters):
    name: Annotated[str, SWEEP_NAME]
    seed: int = Field(0, ge=0)
    metric: MetricName = None
    resampling: Settings = Field(default_factory=dict)
    datasets: Entries
    skip_unreadable: bool = False
    preprocessors: Entries = Field(default_factory=lambda: [{"kind": "none"}])
    models: Entries


class Published(Parameters):
    """Figures from elsewhere, shown as they are written beside a method's own."""

    error: str = ""
    seconds: str = ""


class DatasetEntry(TableOptions):
    """A data set: where it comes from, and the options that describe it."""

    name: Name
    path: str | None = None
    data: Annotated[Any, AfterValidator(_frame)] = Field(
        None, description="a pandas, polars or Arrow table"
    )
    published: dict[str, dict[str, Any]] = Field(default_factory=dict)

    @classmethod
    def of(cls, values: dict[str, Any]) -> "DatasetEntry":
        """Check one data set's keys. A file's name is the default for the data set's."""
        if isinstance(values.get("path"), str | os.PathLike):
            path = os.fspath(values["path"])
            values = {"name": stem_of(path)} | values | {"path": path}
        entry = cls.check(values)
        if entry.path is not None and entry.data is not None:
            raise InputError('it has both "path" and "data". Keep one.')
        return entry

    @property
    def chosen(self) -> dict[str, Any]:
        """Which columns to read, and as what. The group, weight and time are taken out later."""
        group = [] if self.group in (None, NONE, DUPLICATES) else [str(self.group)]
        use = [
            *self.use,
            *self.require,
            *(each for each in (self.weight, self.count) if each is not None),
        ]
        if self.time not in (None, NONE, ROW_ORDER):
            use.append(self.time)
        categorical = [*self.categorical, *group]
        return {"drop": self.drop, "use": use, "categorical": categorical, "task": self.task}

    @property
    def has_test_rows(self) -> bool:
        return frames.is_frame(self.test_path) or bool(self.test_path)


class PreprocessorEntry(Parameters):
    kind: str
    name: Name | None = None
    params: Settings = Field(default_factory=dict)
    grid: Candidates = Field(default_factory=dict)
    search: Candidates = Field(default_factory=dict)
    raw: bool = False


class ModelEntry(PreprocessorEntry):
    configs: Entries = Field(
        default_factory=lambda: [dict[str, Any]()],
        description="a list of tables, such as [{ momentum = 0.1 }, { momentum = 0.6 }]",
    )
    preprocessors: Annotated[list[str], Field(min_length=1)] | None = None


def stem_of(path: str) -> str:
    """What to call a table: its file's name without the suffix, or a glob's folder's."""
    parts = PurePosixPath(path.partition("::")[0].removesuffix(".gz")).parts
    plain = [part for part in parts if "*" not in part]
    return PurePosixPath(plain[-1]).stem if plain else "table"


def read(sweep: str | Path) -> tuple[dict[str, Any], Path]:
    """A file's or a built-in study's content, and the folder that its paths start from."""
    path = Path(sweep)
    if not path.is_file() and str(sweep) in studies.names():
        return tomllib.loads(studies.text(str(sweep))), Path.cwd()
    if not path.is_file():
        raise InputError(f"no such sweep file or study. {suggest(str(sweep), studies.names())}")
    try:
        content = tomllib.loads(path.read_text("utf-8-sig"))
    except tomllib.TOMLDecodeError as error:
        raise InputError(
            f"this is not valid TOML: {error}. `bdra init` writes an example."
        ) from None
    except UnicodeDecodeError:
        raise InputError("a sweep file is TOML text in UTF-8. Save it as that.") from None
    except OSError as error:
        raise InputError(f"it cannot be read: {error.strerror}.") from None
    return {"name": path.stem} | content, path.resolve().parent
