"""A table or a card as one SQL expression, which gives what `classify` gives on every row."""

from collections.abc import Sequence

from bdra.methods.adrs.table import Table
from bdra.methods.scorecard.card import Card
from bdra.models.sql import cards, tables
from bdra.models.sql.printed import rules_as_printed
from bdra.models.sql.writer import Writer

__all__ = ["Writer", "decision", "probability", "rules_as_printed"]


def decision(
    model: Table | Card, writer: Writer, classes: Sequence[str], costs: Sequence[float]
) -> str:
    labels = [writer.text(name) for name in classes]
    if isinstance(model, Card):
        return cards.decision(model, writer, labels, costs)
    return tables.decision(model, writer, labels, costs)


def probability(model: Table | Card, writer: Writer, label: int) -> str:
    if isinstance(model, Card):
        return writer.as_double(cards.probability(model, writer, label))
    return writer.as_double(tables.probability(model, writer, label))
