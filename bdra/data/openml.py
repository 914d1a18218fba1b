"""OpenML's data sets and suites by id. Each is downloaded once."""

import contextlib
import hashlib
import json
import shutil
import tempfile
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from http.client import HTTPException
from pathlib import Path
from typing import Any
from urllib.error import HTTPError
from urllib.request import urlopen

from bdra.data.catalogue import cache_folder
from bdra.errors import InputError

_API = "https://www.openml.org/api/v1/json"
_SILENT_SECONDS = 30


@dataclass(frozen=True)
class Fetched:
    name: str
    file: Path
    targets: list[str]
    ignored: list[str]
    """The columns that OpenML marks as identifiers or as to be ignored."""


def fetch(data_id: int) -> Fetched:
    try:
        about = _asked(f"data/{data_id}", lambda reply: reply["data_set_description"])
        columns = _asked(
            f"data/features/{data_id}", lambda reply: reply["data_features"]["feature"]
        )
        file = _download(about["url"], f"{data_id}.arff", partial(_check, about["md5_checksum"]))
    except (OSError, ValueError, KeyError, HTTPException) as error:
        _cached(f"data/{data_id}.json").unlink(missing_ok=True)  # Its file may have moved.
        raise InputError(f"it could not be fetched. {_cause(error)}") from error
    if about["status"] != "active":
        warnings.warn(f"OpenML marks its set {data_id} as {about['status']}.", stacklevel=2)

    def marked(*flags: str) -> list[str]:
        return [each["name"] for each in _listed(columns) if "true" in map(each.get, flags)]

    targets = marked("is_target")
    return Fetched(about["name"], file, targets, marked("is_ignore", "is_row_identifier"))


def suite(suite_id: int) -> list[int]:
    """Return the ids of its data sets."""
    try:
        ids = _asked(f"study/{suite_id}", lambda reply: reply["study"]["data"]["data_id"])
    except (OSError, ValueError, KeyError, HTTPException) as error:
        raise InputError(
            f"OpenML's suite {suite_id} could not be listed. {_cause(error)} "
            "Check the id and the connection."
        ) from error
    return [*map(int, _listed(ids))]


def _listed(value: Any) -> list[Any]:
    """A list of one comes as its only member."""
    return value if isinstance(value, list) else [value]


def _asked(question: str, pick: Callable[[Any], Any]) -> Any:
    def read(file: Path) -> Any:
        return pick(json.loads(file.read_bytes()))

    return read(_download(f"{_API}/{question}", f"{question}.json", read))


def _cached(name: str) -> Path:
    return cache_folder() / "openml" / name


def _download(url: str, name: str, check: Callable[[Path], object]) -> Path:
    """Return the cache's file. A download becomes that only if ``check`` does not raise."""
    file = _cached(name)
    if file.exists():
        return file
    file.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=file.parent) as folder:
        draft = Path(folder, file.name)
        with urlopen(url, timeout=_SILENT_SECONDS) as reply, draft.open("wb") as stream:
            shutil.copyfileobj(reply, stream)
        check(draft)
        return draft.replace(file)


def _check(checksum: str, file: Path) -> None:
    with file.open("rb") as stream:
        found = hashlib.file_digest(stream, partial(hashlib.md5, usedforsecurity=False))
    if found.hexdigest() != checksum:
        raise ValueError("its file does not have the md5 checksum that OpenML gives for it")


def _cause(error: Exception) -> str:
    if isinstance(error, HTTPError):
        with contextlib.suppress(ValueError, KeyError), error:
            return f"OpenML says: {json.load(error)['error']['message']}."
    return f"{type(error).__name__}: {str(error).rstrip('.')}."
