"""Features that are derived from dates, from text, and from categories of very many values.

They are learned from the training rows and take the place of those columns, so that every method
gets only numbers and categories.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from functools import cached_property
from typing import Annotated, Any, NamedTuple, Self

import pandas as pd
from pydantic import Field

from bdra.data.codes import MAX_CODES
from bdra.data.derived import calendar, rates, words
from bdra.data.derived.calendar import DatePart, Gap
from bdra.data.derived.rates import Rate
from bdra.data.derived.words import Has, Length, Text
from bdra.data.target import Target
from bdra.reading.schema import text
from bdra.stored import Stored

VERSION = "1"
"""Part of the digest of a table that has such columns. Raise it with any change to the numbers."""
MOST_WORDS = 300
FEWEST_WORDS = 50
_WORD_CELLS = 8_000_000
"""Rows times chosen words."""
_SAMPLE = 500

Derived = Annotated[DatePart | Gap | Has | Length | Rate, Field(discriminator="kind")]


class Derivation(Stored):
    features: tuple[Derived, ...] = ()

    def __bool__(self) -> bool:
        return bool(self.features)

    @cached_property
    def by_name(self) -> dict[str, Derived]:
        return {each.name: each for each in self.features}

    @property
    def sources(self) -> list[str]:
        return self.columns_of(self.by_name)

    def columns_of(self, features: Iterable[str]) -> list[str]:
        """Return the table's columns that these features need, each where it is first needed."""
        derived = self.by_name
        needed = (derived[name].columns if name in derived else [name] for name in features)
        return list(dict.fromkeys(column for each in needed for column in each))

    def by_column(self, texts: Mapping[str, list[str]]) -> dict[str, list[str]]:
        """Gather what is said of each feature under the columns that it needs."""
        found: dict[str, list[str]] = {}
        for name, said in texts.items():
            for column in self.columns_of([name]):
                found[column] = list(dict.fromkeys([*found.get(column, ()), *said]))
        return found

    def only(self, features: Collection[str]) -> Self:
        return type(self)(features=[each for each in self.features if each.name in features])

    def values(
        self, table: pd.DataFrame, texts: Mapping[str, Text], known: Mapping[str, pd.Series] = {}
    ) -> pd.DataFrame:
        """Return the derived features of these rows, less the work for those that are ``known``."""
        found = dict(known)
        of_text = defaultdict(list)
        for each in self.features:
            if isinstance(each, Has):
                of_text[each.column].append(each)
            elif each.name not in found:
                found[each.name] = each.values(table)
        for column, some in of_text.items():
            found_in = texts.get(column) or Text(table[column])
            marks = found_in.has([each.term for each in some])
            found_in.release_pieces()
            found |= {each.name: row for each, row in zip(some, marks, strict=True)}
        return pd.DataFrame({name: found[name] for name in self.by_name}, table.index, copy=False)

    def of_one(self, case: Mapping[str, Any]) -> dict[str, Any]:
        """Return one row with its derived features beside its columns. None is a gap."""
        found = dict(case)
        terms = {}
        for each in self.features:
            if not isinstance(each, Has):
                found[each.name] = each.of_one(case)
                continue
            if each.column not in terms:
                terms[each.column] = words.terms_of(case[each.column])
            found[each.name] = float(each.term in terms[each.column])
        return found


class Sources(NamedTuple):
    """A table's columns that no method takes as they are."""

    dates: list[str]
    texts: list[str]
    many_valued: list[str]

    @classmethod
    def of(cls, table: pd.DataFrame) -> Self:
        found = cls([], [], [])
        for name, dtype in zip(table.columns, table.dtypes.tolist(), strict=True):
            if dtype.kind == "M":
                found.dates.append(name)
            elif isinstance(dtype, pd.CategoricalDtype):
                if len(dtype.categories) > MAX_CODES:
                    found.many_valued.append(name)
            elif isinstance(dtype, pd.ArrowDtype) and dtype == text.DTYPE:
                found.texts.append(name)
        return found

    @property
    def worded(self) -> list[str]:
        return self.texts + self.many_valued

    @property
    def names(self) -> list[str]:
        return self.dates + self.worded


class Learned(NamedTuple):
    derivation: Derivation
    held_out: dict[str, pd.Series]
    """The training rows' own values of the features that the target went into."""


def learn(
    table: pd.DataFrame, sources: Sources, texts: Mapping[str, Text], target: Target, n_words: int
) -> Learned:
    """Choose the features. The columns of text share ``n_words`` terms."""
    features: list[Derived] = [*calendar.features_of(table[sources.dates])]
    held_out = {}
    for name in sources.worded:
        if name in sources.texts:
            features.append(Length(name=f"length of {name}", column=name))
        else:
            for rate, values in rates.features_of(table[name], target):
                held_out[len(features)] = values
                features.append(rate)
        terms = words.telling(texts[name], target, -(-n_words // len(texts)))
        features += (Has.of(name, term) for term in terms)
    derivation = named_apart(features, table.columns)
    return Learned(derivation, {derivation.features[at].name: held_out[at] for at in held_out})


def named_apart(features: Iterable[Derived], columns: Iterable[str]) -> Derivation:
    """Rename any feature that has the name of a column."""
    taken = set(columns)
    renamed = []
    for each in features:
        name = each.name
        while name in taken:
            name = f"derived {name}"
        taken.add(name)
        renamed.append(each.model_copy(update={"name": name}))
    return Derivation(features=renamed)


def most_words(rows: int) -> int:
    return min(max(_WORD_CELLS // rows, FEWEST_WORDS), MOST_WORDS)


class Size(NamedTuple):
    """An estimate of what is derived from a table."""

    features: int
    width: int
    """After one-hot encoding."""
    terms: int
    """In one row."""

    @classmethod
    def of(cls, table: pd.DataFrame, sources: Sources) -> Self:
        sample = table.iloc[:: len(table) // _SAMPLE + 1]
        of_dates = calendar.features_of(sample[sources.dates])
        indicators = sum(
            len(calendar.NAMES.get(getattr(each, "part", ""), "")) for each in of_dates
        )
        texts = [Text(sample[name]) for name in sources.worded]
        n_terms = sum(len(each.terms) for each in texts)
        in_a_row = sum(each.marks(each.terms).nnz for each in texts) // max(len(sample), 1)
        chosen = min(most_words(len(table)), len(table) // 50, n_terms)
        features = len(of_dates) + len(texts) + chosen
        return cls(features, features + indicators, max(in_a_row, len(texts)))
