"""A table as methods see it, so that a leak is found in what is derived from a column too."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Self

from bdra.data.dataset import Dataset
from bdra.data.derived import Derivation
from bdra.data.derived.calendar import Gap
from bdra.data.derived.words import Has
from bdra.evaluation.checks.leaks import Sign, Suspect
from bdra.evaluation.checks.probing import Finding
from bdra.methods.method import Inputs

_WORDS = 20


@dataclass(frozen=True)
class View:
    data: Dataset
    derivation: Derivation

    @classmethod
    def of(cls, data: Dataset) -> Self:
        inputs = Inputs.to_learn(data.features, data.target, _WORDS)
        return cls(replace(data, features=inputs.features), inputs.derivation)

    def column(self, feature: str) -> str:
        """Return the column that answers for a feature. Of two dates, the later is known last."""
        return self.derivation.columns_of([feature])[-1]

    def one_for_each_column(self, suspects: Iterable[Suspect]) -> list[Suspect]:
        """Keep each column's gravest suspect."""
        every = list(suspects)
        derived = self.derivation.by_name
        of_one_column = (each for each in every if not isinstance(derived.get(each.name), Gap))
        empty = {self.column(each.name) for each in of_one_column if each.sign is Sign.PRESENCE}
        found: dict[str, Suspect] = {}
        for suspect in sorted(every, key=lambda each: (not each.is_plain, each.sign.value)):
            feature = derived.get(suspect.name)
            if isinstance(feature, Gap) and empty.intersection(feature.columns):
                continue  # It is empty where one of its dates is.
            found.setdefault(self.column(suspect.name), suspect)
        kept = {each.name for each in found.values()}
        return [each for each in every if each.name in kept]

    def narrowed(self, data: Dataset, suspects: Sequence[Suspect]) -> Dataset:
        """Return the features of the columns that ``data`` has. A suspect stands for its column."""
        names = {each.name for each in suspects}
        suspected = set(map(self.column, names))
        gone = []
        for name in self.data.features:
            columns = self.derivation.columns_of([name])
            if name not in names and any(c in suspected or c not in data.features for c in columns):
                gone.append(name)
        return replace(self.data, groups=data.groups).without(gone)

    def of_columns(self, findings: Iterable[Finding]) -> list[Finding]:
        """Restate findings in the table's own columns, each of which is named once."""
        found: dict[tuple[str, ...], Finding] = {}
        for finding in findings:
            columns = list(dict.fromkeys(map(self.column, finding.columns)))
            reason = finding.reason
            for name in self.derivation.by_name.keys() & finding.columns:
                reason = self._plainly(name, reason)
            found.setdefault((finding.kind, *columns), Finding(finding.kind, columns, reason))
        return list(found.values())

    def _plainly(self, name: str, reason: str) -> str:
        column = repr(self.column(name))
        for words in ("is filled in", "is empty"):
            reason = reason.replace(f"{name!r} {words}", f"{column} {words}")
        if isinstance(self.derivation.by_name[name], Has):
            term = name.rpartition(" has ")[2]
            reason = reason.replace(f"{name!r} differs from 0", f"{column} has {term}")
            reason = reason.replace(f"{name!r} is 0", f"{column} lacks {term}")
            reason = reason.replace(repr(name), f"whether {column} has {term}")
        return reason
