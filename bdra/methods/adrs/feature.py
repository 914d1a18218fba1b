"""A feature that the search kept: its levels, and how they read."""

import json
import math
import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from bdra.arrays import Ints
from bdra.data.derived import words
from bdra.data.derived.calendar import NAMES
from bdra.methods.adrs.bins import Bins
from bdra.methods.adrs.levels import NO_LEVEL

_OF_A_WORD = {(1.0, None): "has", (None, 1.0): "lacks"}


@dataclass(frozen=True)
class Condition:
    """Some levels of a feature, in the data's own terms. It holds if any of its parts does."""

    name: str
    span: tuple[float | None, float | None] | None
    """``low <= value < high``, where None is no bound."""
    categories: tuple[str, ...]
    missing: bool
    quotes: bool = False
    """Whether a category is quoted where it could be misread."""

    def __str__(self) -> str:
        present = self._span() if self.span else self._categories() if self.categories else ""
        if not present:
            return f"{self.name} is missing"
        return f"{present} or missing" if self.missing else present

    def _span(self) -> str:
        if (word := words.NAME.fullmatch(self.name)) and self.span in _OF_A_WORD:
            return f"{word[1]} {_OF_A_WORD[self.span]} {word[2]}"
        match self.span:
            case (None, None):
                return f"{self.name} is present"
            case (None, float(high)):
                return f"{self.name} {below(high)}"
            case (float(low), None):
                return f"{self.name} {at_least(low)}"
            case (float(low), float(high)):
                sign, number = at_least(low).split()
                return f"{number} {sign.replace('>', '<')} {self.name} {below(high)}"
        raise AssertionError(self.span)

    def _categories(self) -> str:
        texts = in_calendar_order(self.categories)
        if self.quotes:
            texts = [*map(unmistakable, texts)]
        if len(texts) == 1:
            return f"{self.name} = {texts[0]}"
        return f"{self.name} in {{{', '.join(texts)}}}"


def in_calendar_order(categories: Sequence[str]) -> list[str]:
    """Put weekdays or months in their order. Any other categories stay as they are."""
    for names in NAMES.values():
        if set(categories) <= set(names):
            return sorted(categories, key=names.index)
    return list(categories)


def unmistakable(category: str) -> str:
    """Quote a category if it could pass for several, or for a rule's own words."""
    misleads = re.search(r'^$|^\s|\s$|[,;{}"]| (and|or) ', category)
    return json.dumps(category, ensure_ascii=False) if misleads else category


def short(cut: float) -> str:
    """Return the shortest text that reads back as this number."""
    return repr(cut).removesuffix(".0")


def below(cut: float) -> str:
    """Write a comparison. A cut that is the next float after a whole number is written by that."""
    whole = _whole_number_before(cut)
    return f"< {short(cut)}" if whole is None else f"<= {short(whole)}"


def at_least(cut: float) -> str:
    whole = _whole_number_before(cut)
    return f">= {short(cut)}" if whole is None else f"> {short(whole)}"


def _whole_number_before(cut: float) -> float | None:
    before = math.nextafter(cut, -math.inf)
    return before if before.is_integer() and not cut.is_integer() else None


@dataclass(frozen=True)
class Feature:
    bins: Bins
    """A numeric feature keeps only the cuts between its levels."""
    levels: tuple[int, ...]
    """The level of each slot. The last is for missing values, and may be `NO_LEVEL`."""

    @classmethod
    def of(cls, bins: Bins, of_slot: Ints) -> "Feature":
        *present, missing = of_slot.tolist()
        if not bins.numeric:
            return cls(bins, (*present, missing))
        sides = zip(bins.cuts, pairwise(present), strict=True)
        cuts = tuple(cut for cut, (below, above) in sides if below != above)
        return cls(Bins(bins.name, cuts), (*range(len(cuts) + 1), missing))

    @property
    def name(self) -> str:
        return self.bins.name

    @property
    def size(self) -> int:
        return max(self.levels) + 1

    @property
    def has_pseudo_bin(self) -> bool:
        return self.levels[-1] != NO_LEVEL

    def renamed(self, name: str) -> "Feature":
        return replace(self, bins=replace(self.bins, name=name))

    def level_names(self) -> list[str]:
        return [str(self.condition([level])) for level in range(self.size)]

    def assign(self, column: pd.Series) -> Ints:
        """Return each row's level, or `NO_LEVEL`."""
        return np.array(self.levels)[self.bins.slots(column)]

    def can_join(self, levels: Collection[int]) -> bool:
        """Tell whether these levels read as one condition: numbers must have no gap."""
        slots = self._slots(levels)
        return not self.bins.numeric or not slots or slots[-1] - slots[0] == len(slots) - 1

    def condition(self, levels: Collection[int]) -> Condition:
        slots = self._slots(levels)
        missing = self.levels[-1] in levels
        if not self.bins.numeric:
            categories = tuple(self.bins.categories[slot] for slot in slots)
            return Condition(self.name, None, categories, missing)
        edges = (None, *self.bins.cuts, None)
        span = (edges[slots[0]], edges[slots[-1] + 1]) if slots else None
        return Condition(self.name, span, (), missing)

    def _slots(self, levels: Collection[int]) -> list[int]:
        return [slot for slot, level in enumerate(self.levels[:-1]) if level in levels]


@dataclass(frozen=True)
class LevelsOf:
    """Gives each row's levels, of shape (rows, features), or `NO_LEVEL` where it has none."""

    features: Sequence[Feature]

    def __call__(self, rows: pd.DataFrame) -> Ints:
        levels = np.empty((len(rows), len(self.features)), np.int64)
        for axis, feature in enumerate(self.features):
            levels[:, axis] = feature.assign(rows[feature.name])
        return levels

    def of_one(self, case: Mapping[str, Any]) -> Ints:
        levels = [each.levels[each.bins.slot_of_one(case[each.name])] for each in self.features]
        return np.array([levels], np.int64)
