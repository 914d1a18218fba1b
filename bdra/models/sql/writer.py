"""Columns, values and conditions in one dialect, read as the model's schema would read them."""

import re
from collections.abc import Iterable, Sequence

from bdra.data.derived import Derivation, Derived
from bdra.data.derived.calendar import NAMES, DatePart, Gap
from bdra.data.derived.rates import Rate
from bdra.data.derived.words import JOINED, Has, Length
from bdra.errors import InputError
from bdra.messages import Option
from bdra.methods.adrs.feature import at_least, below, short
from bdra.models.inputs import InputColumn
from bdra.models.sql import derived, dialects
from bdra.reading.numerals import ABSENT
from bdra.reading.schema import Schema
from bdra.reading.schema.categories import ignores_case, other_spellings

Span = tuple[float | None, float | None]


class Writer:
    def __init__(
        self,
        dialect: str | None,
        schema: Schema,
        inputs: Sequence[InputColumn],
        derivation: Derivation,
    ) -> None:
        self.dialect = dialects.find(dialect)
        self._columns = {column.name: column for column in schema.features}
        self._derived = derivation.by_name
        self._spellings = {
            column.name: other_spellings(column.categories, column.value_labels)
            for column in schema.features
        }
        self._caseless = {
            column.name
            for column in schema.features
            if ignores_case(column.categories)
            and any(t.lower() != t.upper() for t in column.categories)
        }
        self._padded = {
            column.name
            for column in schema.features
            if any(each != each.strip() for each in column.categories)
        }
        """Estimators of earlier releases took a DataFrame's text as it was."""
        self._flags = {
            each.name for each in inputs if each.spread and each.spread.cuts.tolist() == [0, 1]
        }

    def text(self, text: str) -> str:
        from sqlglot import exp

        literal = (
            exp.National(this=text) if self.dialect.sqlglot == "tsql" else exp.Literal.string(text)
        )
        return literal.sql(self.dialect.sqlglot)

    def number(self, name: str) -> str:
        if name in self._derived:
            return self._derived_number(self._derived[name])
        if name not in self._flags:
            return self.dialect.as_number.format(self._column(name))
        # A column of 0 and 1 may be a Boolean one, which some engines cast only to text.
        text = self.dialect.as_text.format(self._column(name))
        return (
            f"CASE LOWER({text}) WHEN 'true' THEN 1 WHEN 'false' THEN 0 WHEN 'nan' THEN NULL "
            f"WHEN '' THEN NULL ELSE {self.as_double(text)} END"
        )

    def as_double(self, expression: str) -> str:
        return f"CAST({expression} AS {self.dialect.double})"

    def checked(self, expression: str) -> str:
        """Return a whole expression, or refuse it if the engine would."""
        size, most = len(expression.encode()), self.dialect.most_bytes
        if size > most:
            raise InputError(
                f"This model's SQL has {size:,} bytes, and the engine takes {most:,}. Train a "
                "smaller one, such as with ",
                Option("method", "scorecard"),
                ".",
            )
        return expression

    def held(self, expression: str, least: float | None, most: float | None) -> str:
        """Hold a number to these limits."""
        ends = [(place, double(end)) for place, end in enumerate((least, most)) if end is not None]
        functions = self.dialect.greatest_and_least
        if ends and not functions:
            tests = (f"WHEN {expression} {'<>'[place]} {end} THEN {end}" for place, end in ends)
            return f"CASE {' '.join(tests)} ELSE {expression} END"
        for place, end in ends:
            assert functions
            expression = f"{functions[place]}({end}, {expression})"
        return expression

    def in_range(self, name: str, span: Span | None, *, or_missing: bool) -> str:
        tests = [self._within(name, span)] if span else []
        if or_missing:
            tests.append(f"{self.number(name)} IS NULL")
        if not tests:
            return "1 = 0"
        return f"({' OR '.join(tests)})" if len(tests) > 1 else tests[0]

    def _within(self, name: str, span: Span) -> str:
        """NULL for a missing number."""
        feature = self._derived.get(name)
        if isinstance(feature, Has) and span in ((1, None), (None, 1)):
            return self._has(feature) if span[0] else f"NOT {self._has(feature)}"
        number = self.number(name)
        bounds = zip((at_least, below), span, strict=True)
        tests = [f"{number} {compared(cut)}" for compared, cut in bounds if cut is not None]
        return " AND ".join(tests) or f"{number} IS NOT NULL"

    def among(self, name: str, categories: Iterable[str], *, negated: bool = False) -> str:
        """A missing value is not among any."""
        feature = self._derived.get(name)
        if isinstance(feature, DatePart):
            value = nullable = self._derived_number(feature)
            names = NAMES[feature.part]
            numbers = sorted(names.index(each) + 1 for each in categories)
            listed = ", ".join(str(n % 7 if feature.part == "weekday" else n) for n in numbers)
        else:
            nullable = self._column(name)
            value, texts = self._spelled(name, categories)
            listed = ", ".join(map(self.text, texts))
        if negated:
            return f"({nullable} IS NULL OR {value} NOT IN ({listed}))"
        return f"{value} IN ({listed})"

    def _spelled(self, name: str, categories: Iterable[str]) -> tuple[str, list[str]]:
        """Return a column as text, and all that it may then be for these categories."""
        others = self._spellings[name]
        texts = [text for each in categories for text in (each, *others.get(each, ()))]
        if name not in self._caseless:
            return self._as_text(name), texts
        # Some databases lower only ASCII.
        cased = (way(text) for text in texts for way in (str.lower, str, str.upper, str.title))
        lowered = dict.fromkeys(text.encode().lower().decode() for text in cased)
        return f"LOWER({self._as_text(name)})", list(lowered)

    def _derived_number(self, feature: Derived) -> str:
        if isinstance(feature, Rate):
            tests = (
                f"WHEN {self.among(feature.column, categories)} THEN {double(rate)}"
                for rate, categories in feature.groups
            )
            return "\n    ".join(["CASE", *tests, f"ELSE {double(feature.otherwise)} END"])
        engine = derived.engine_for(self.dialect.sqlglot, feature.name)
        match feature:
            case Has():
                return f"CASE WHEN {self._has(feature)} THEN 1 ELSE 0 END"
            case Length():
                text = self._as_text(feature.column)
                is_present = f"{text} NOT IN ({', '.join(map(self.text, ABSENT))})"
                length = f"LENGTH({derived.without_returns(engine, text)})"
                return f"CASE WHEN {is_present} THEN {length} END"
            case Gap():
                times = (self._time(engine, name) for name in feature.columns)
                return derived.gap(engine, feature, *times)
        number = derived.part(engine, feature, self._time(engine, feature.column))
        if feature.latest is None:
            return number
        latest = double(feature.latest)
        return f"CASE WHEN {number} > {latest} THEN {latest} ELSE {number} END"

    def _has(self, feature: Has) -> str:
        engine = derived.engine_for(self.dialect.sqlglot, feature.name)
        text = self.dialect.as_text.format(self._column(feature.column))
        if " " in feature.term:
            text = derived.without_returns(engine, text)
        if re.search(r"nt|n\b|\bt", feature.term):
            for written, joined in JOINED.items():
                text = f"REPLACE({text}, {self.text(written)}, {self.text(joined)})"
        return derived.has(engine, text, feature.term)

    def _time(self, engine: derived.Engine, name: str) -> str:
        spelling = self._columns[name].dates
        assert spelling
        return derived.time(engine, name, self._as_text(name), spelling)

    def _as_text(self, name: str) -> str:
        text = self.dialect.as_text.format(self._column(name))
        return text if name in self._padded else self.dialect.trimmed.format(text)

    def _column(self, name: str) -> str:
        from sqlglot import exp

        # SQLite takes a name in double quotes for text if there is no such column. Not so MySQL's.
        quoting = "mysql" if self.dialect.sqlglot == "sqlite" else self.dialect.sqlglot
        return exp.Identifier(this=self._columns[name].as_spelled or name, quoted=True).sql(quoting)


def double(number: float) -> str:
    """With an exponent, so that no engine takes it for a whole number or a decimal."""
    text = short(float(number))
    if "e" not in text:
        text += "e0"
    return f"({text})" if number < 0 else text
