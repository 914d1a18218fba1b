"""Columns, values and conditions in one dialect, read as the model's schema would read them."""

from collections.abc import Iterable, Sequence

from bdra.methods.adrs.feature import short
from bdra.models.inputs import InputColumn
from bdra.models.sql import dialects
from bdra.reading.schema import Schema
from bdra.reading.schema.categories import other_spellings

Span = tuple[float | None, float | None]


class Writer:
    def __init__(self, dialect: str | None, schema: Schema, inputs: Sequence[InputColumn]) -> None:
        self.dialect = dialects.find(dialect)
        self._spellings = {
            column.name: other_spellings(column.categories, column.value_labels)
            for column in schema.features
        }
        self._padded = {
            column.name
            for column in schema.features
            if any(each != each.strip() for each in column.categories)
        }
        """An estimator takes a DataFrame's text as it is."""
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
        """A column of 0 and 1 may be a Boolean one in the database."""
        number = self.dialect.as_number.format(self._column(name))
        if name not in self._flags:
            return number
        return (
            f"CASE LOWER({self._as_text(name)}) WHEN 'true' THEN 1 WHEN 'false' THEN 0 ELSE "
            f"{number} END"
        )

    def as_double(self, expression: str) -> str:
        return f"CAST({expression} AS {self.dialect.double})"

    def held(self, expression: str, least: float | None, most: float | None) -> str:
        """Hold a number to these limits."""
        functions = self.dialect.greatest_and_least
        for place, (sign, limit) in enumerate((("<", least), (">", most))):
            if limit is None:
                continue
            end = double(limit)
            if functions:
                expression = f"{functions[place]}({end}, {expression})"
            else:
                expression = f"CASE WHEN {expression} {sign} {end} THEN {end} ELSE {expression} END"
        return expression

    def within(self, name: str, span: Span) -> str:
        """NULL for a missing number."""
        number = self.number(name)
        bounds = zip((">=", "<"), span, strict=True)
        tests = [f"{number} {sign} {short(cut)}" for sign, cut in bounds if cut is not None]
        return " AND ".join(tests) or f"{number} IS NOT NULL"

    def among(self, name: str, categories: Iterable[str], *, negated: bool = False) -> str:
        """A missing value is not among any."""
        others = self._spellings[name]
        listed = ", ".join(
            self.text(text) for each in categories for text in (each, *others.get(each, ()))
        )
        if negated:
            return f"({self._column(name)} IS NULL OR {self._as_text(name)} NOT IN ({listed}))"
        return f"{self._as_text(name)} IN ({listed})"

    def _as_text(self, name: str) -> str:
        text = self.dialect.as_text.format(self._column(name))
        return text if name in self._padded else self.dialect.trimmed.format(text)

    def _column(self, name: str) -> str:
        from sqlglot import exp

        # SQLite takes a name in double quotes for text if there is no such column. Not so MySQL's.
        quoting = "mysql" if self.dialect.sqlglot == "sqlite" else self.dialect.sqlglot
        return exp.Identifier(this=name, quoted=True).sql(quoting)


def double(number: float) -> str:
    """With an exponent, so that no engine takes it for a whole number or a decimal."""
    text = short(float(number))
    if "e" not in text:
        text += "e0"
    return f"({text})" if number < 0 else text
