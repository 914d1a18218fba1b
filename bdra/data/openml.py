"""OpenML's data sets and suites by id. Each is downloaded once."""

import json
from dataclasses import dataclass
from http.client import HTTPException
from urllib.request import urlopen

import pandas as pd

from bdra.data.catalogue import cache_folder
from bdra.errors import InputError

_SUITE = "https://www.openml.org/api/v1/json/study/{}"


@dataclass(frozen=True)
class Fetched:
    name: str
    table: pd.DataFrame
    """Without the columns that OpenML marks as identifiers or as to be ignored."""
    targets: list[str]


def fetch(data_id: int) -> Fetched:
    from sklearn.datasets import fetch_openml

    try:
        bunch = fetch_openml(data_id=data_id, data_home=cache_folder())
    except (OSError, ValueError, KeyError, HTTPException) as error:
        raise InputError(f"it could not be fetched. {_cause(error)}") from error
    if bunch.frame is None:
        raise InputError(f"it is sparse. Give path = {bunch.details['url']!r} and its target.")
    return Fetched(bunch.details["name"], bunch.frame, bunch.target_names)


def suite(suite_id: int) -> list[int]:
    """The ids of its data sets. scikit-learn's client does not know suites."""
    file = cache_folder() / "openml" / f"suite-{suite_id}.json"
    if not file.exists():
        try:
            with urlopen(_SUITE.format(suite_id), timeout=30) as answer:
                listed = json.load(answer)["study"]["data"]["data_id"]
        except (OSError, ValueError, KeyError, HTTPException) as error:
            raise InputError(
                f"OpenML's suite {suite_id} could not be listed. {_cause(error)} "
                "Check the id and the connection."
            ) from error
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(json.dumps(listed), "utf-8")
    # A list of one comes as its only member.
    ids = json.loads(file.read_text("utf-8"))
    return [*map(int, ids if isinstance(ids, list) else [ids])]


def _cause(error: Exception) -> str:
    return f"{type(error).__name__}: {str(error).rstrip('.')}."
