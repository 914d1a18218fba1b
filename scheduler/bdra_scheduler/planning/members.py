"""The data sets that an entry stands for: itself, the files of a pattern, or OpenML's."""

import glob
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field

from bdra.data import openml
from bdra.errors import InputError
from bdra.parameters import Parameters
from bdra_scheduler.planning.sweep_file import DatasetEntry, stem_of

_Id = Annotated[int, Field(ge=1)]
_SOURCES = ("each", "openml", "openml_suite", "path", "data")
_OF_ONE_SET = ("name", "test_path", "published")


class _Several(Parameters):
    each: str | None = Field(None, description='a pattern, such as "folder/*.arff"')
    openml: _Id | Annotated[list[_Id], Field(min_length=1)] | None = Field(
        None, description="a data set's id, or a list of them"
    )
    openml_suite: _Id | None = Field(None, description="a suite's id, such as 99")
    skip_unreadable: bool | None = None


@dataclass(frozen=True)
class Member:
    label: str
    """What a message adds to the entry's place. It is empty where reading names the file."""
    entry: Callable[[], DatasetEntry]
    """It may download."""
    may_skip: bool


def of(values: dict[str, Any], folder: Path, *, skip_unreadable: bool) -> list[Member]:
    """The keys are checked here, so that a mistake in them is never skipped as a bad file."""
    own = {key: v for key, v in values.items() if key in _Several.model_fields}
    several = _Several.check({k: str(v) if isinstance(v, Path) else v for k, v in own.items()})
    shared = {key: v for key, v in values.items() if key not in own}
    may_skip = skip_unreadable if several.skip_unreadable is None else several.skip_unreadable
    if not own.keys() & _SOURCES:
        entry = DatasetEntry.of(shared)
        return [Member("", lambda: entry, may_skip)]

    source, *others = (key for key in _SOURCES if key in values)
    if others:
        raise InputError(f'it has both "{source}" and "{others[0]}". Keep one.')
    if not isinstance(several.openml, int) and (stray := [k for k in _OF_ONE_SET if k in shared]):
        raise InputError(f'the key "{stray[0]}" is for one data set, not for several. Remove it.')
    entry = DatasetEntry.of({"name": source} | shared)
    if several.each is not None:
        if entry.target is None:
            raise InputError('the key "target" is missing. Add one, such as target = "last".')
        return [
            Member("", partial(DatasetEntry.of, shared | {"path": path}), may_skip)
            for path in _files(several.each, folder)
        ]
    return [
        Member(f"OpenML {each}", partial(_from_openml, each, shared), may_skip)
        for each in _ids(several)
    ]


def _files(pattern: str, folder: Path) -> list[str]:
    found = glob.glob(str(Path(pattern).expanduser()), root_dir=folder, recursive=True)  # noqa: PTH207
    if not found:
        raise InputError(f"each = {pattern!r} matches no file on this machine, from {folder}.")
    by_name: dict[str, str] = {}
    for path in sorted(Path(each).as_posix() for each in found):
        if (first := by_name.setdefault(name := stem_of(path), path)) != path:
            raise InputError(
                f"{first} and {path} would both be called {name!r}. "
                "Rename one, or narrow the pattern."
            )
    return [*by_name.values()]


def _ids(several: _Several) -> list[int]:
    if several.openml_suite:
        ids = openml.suite(several.openml_suite)
    else:
        ids = [several.openml] if isinstance(several.openml, int) else several.openml or []
    return [*dict.fromkeys(ids)]


def _from_openml(data_id: int, shared: dict[str, Any]) -> DatasetEntry:
    """The id is in the name, since OpenML has many versions under one."""
    found = openml.fetch(data_id)
    if "target" not in shared and len(found.targets) != 1:
        raise InputError('OpenML names no single column to predict. Add the key "target".')
    known = {"name": f"{found.name}-{data_id}", "path": found.file}
    entry = DatasetEntry.of(known | {"target": next(iter(found.targets), None)} | shared)
    wanted = entry.target, *entry.chosen["use"], *entry.chosen["categorical"]
    ignored = [name for name in found.ignored if name not in wanted]
    return entry.model_copy(update={"drop": [*entry.drop, *ignored]})
