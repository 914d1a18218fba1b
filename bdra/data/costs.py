"""Unequal costs. They move a decision, and never a probability."""

import math
from collections.abc import Mapping, Sequence
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bdra.arrays import Floats
from bdra.errors import InputError
from bdra.reading.names import listed, match
from bdra.reading.schema.categories import speller

LARGEST = 1e9


def decide(probabilities: Floats, costs: Sequence[float]) -> NDArray[np.intp]:
    """The class with the least expected cost, given what it costs to miss each, if that differs."""
    return np.asarray((probabilities * costs if costs else probabilities).argmax(axis=-1))


def parse(given: Any) -> dict[str, float]:
    """From a mapping, or from one or more texts such as ``fraud=20``."""
    if isinstance(given, Mapping):
        pairs = list(given.items())
    else:
        texts = given if isinstance(given, list | tuple) else [given]
        pairs = [str(text).rpartition("=")[::2] for text in texts]
    costs: dict[str, float] = {}
    for label, cost in pairs:
        number = _number(cost)
        if label == "" or not 1 / LARGEST <= number <= LARGEST:
            raise InputError(
                "A cost is a label and a number above 0, up to a billion, such as fraud=20, "
                f"not {f'{label}={cost}'.removeprefix('=')!r}."
            )
        if costs.setdefault(str(label), number) != number:
            raise InputError(f"{label!r} is given two costs. Keep one.")
    return costs


def by_class(costs: Mapping[str, float], classes: Sequence[str]) -> tuple[float, ...]:
    """Empty if all are 1."""
    found = {find_class(label, classes): cost for label, cost in costs.items()}
    if len(found) < len(costs):
        raise InputError(f"Some of {listed([*costs])} are one class. Give it one cost.")
    return tuple(found.get(name, 1.0) for name in classes) if set(found.values()) - {1} else ()


def find_class(label: object, classes: Sequence[str]) -> str:
    """The class that the user means, in whatever spelling."""
    if (name := speller(classes)(str(label)) or match(str(label), classes)) is None:
        raise InputError(f"There is no class {str(label)!r}. The classes are {listed(classes)}.")
    return name


def _number(cost: Any) -> float:
    try:
        return float(cost) if isinstance(cost, str | Real) else math.nan
    except ValueError:
        return math.nan
