"""Rows to classify, read with the types that their columns had in training."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import pandas as pd

from bdra.errors import InputError
from bdra.reading.columns import categories, numeric
from bdra.reading.files import errors_naming
from bdra.reading.formats import open_source
from bdra.reading.labels import as_labels
from bdra.reading.layout import NO_HEADER
from bdra.reading.names import column_names, find_all, listed, match
from bdra.reading.source import Source, load


@dataclass(frozen=True)
class Cases:
    features: pd.DataFrame
    """Typed as in a ``Labelled``, under the names used in training."""
    labels: pd.Series | None
    """NaN for a row with no label, and None for a file with no target column."""
    text: pd.DataFrame
    """The columns asked for as text, as written but for the spaces around a cell."""
    notes: tuple[str, ...] = ()


def read_cases(
    path: object,
    features: Mapping[str, bool],
    *,
    columns: Sequence[str],
    text: Sequence[str | int] = (),
    target: str | None = None,
    sheet: str | int | None = None,
    header: bool | None = None,
    encoding: str | None = None,
) -> Cases:
    """Read ``features``, which maps each name to whether it is numeric.

    ``columns`` are all of the training file's names in order. They match a file with no header
    by position, with or without the ``target``.
    """
    with errors_naming(path):
        source = open_source(path, sheet, header, encoding, known=columns)
        return cases_of(source, features, columns=columns, text=text, target=target)


def cases_of(
    source: Source,
    features: Mapping[str, bool],
    *,
    columns: Sequence[str],
    text: Sequence[str | int],
    target: str | None,
) -> Cases:
    if not source.has_header or _named_since_training(source, columns):
        _name_by_position(source, columns, target)
    found = _find_features(source, list(features))
    label = match(target, source.names) if target else None
    kept = find_all(text, source.names)
    as_text = [*kept, *(found[name] for name in features if not features[name])]
    as_text += [label] if label else []
    table = load(source, [*source.names[:1], *found.values(), *as_text], as_text)
    typed = {
        name: numeric(table, own) if features[name] else categories(table.columns[own])
        for name, own in found.items()
    }
    index = pd.RangeIndex(len(table.lines))
    return Cases(
        pd.DataFrame(typed, index, copy=False),
        as_labels(table.columns[label], target) if label and target else None,
        pd.DataFrame({name: table.columns[name].to_pandas() for name in kept}, index),
        tuple(source.notes),
    )


def _named_since_training(source: Source, columns: Sequence[str]) -> bool:
    """Whether this file has names of its own where the training file had none."""
    unnamed = list(columns) == column_names([""] * len(columns))
    return unnamed and set(columns).isdisjoint(source.names)


def _name_by_position(source: Source, columns: Sequence[str], target: str | None) -> None:
    layouts = [list(columns), [name for name in columns if name != target]]
    fitting = [names for names in layouts if len(names) == len(source.names)]
    if not fitting:
        raise InputError(
            f"it has none of the training file's column names, and {len(source.names)} columns "
            f"where that had {len(columns)}: {listed(columns)}. Add a header with those names."
        )
    source.names = fitting[0]
    source.notes = [note for note in source.notes if note != NO_HEADER]
    source.notes.append("Matched the columns to the training file's by position.")


def _find_features(source: Source, features: Sequence[str]) -> dict[str, str]:
    """Each feature's name in this file."""
    found = {name: own for name in features if (own := match(name, source.names))}
    if missing := [name for name in features if name not in found]:
        raise InputError(
            f"the classifier needs {listed(missing)}, but the file has only "
            f"{listed(source.names)}. Add or rename the columns."
        )
    return found
