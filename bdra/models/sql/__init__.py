"""A readable model as one SQL expression, which gives what `classify` gives on every row."""

from collections.abc import Sequence

from bdra.methods.method import Readable
from bdra.models.sql import cards, tables
from bdra.models.sql.writer import Writer

_FORMS = {"card": cards, "equation": cards, "table": tables}


def decision(
    model: Readable, writer: Writer, classes: Sequence[str], costs: Sequence[float]
) -> str:
    labels = [writer.text(name) for name in classes]
    return writer.checked(_FORMS[model.noun].decision(model, writer, labels, costs))


def probability(model: Readable, writer: Writer, label: int) -> str:
    return writer.checked(writer.as_double(_FORMS[model.noun].probability(model, writer, label)))
