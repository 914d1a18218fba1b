"""A scorecard as sums of points, with a line per row."""

from collections.abc import Sequence

import numpy as np

from bdra.arrays import Floats
from bdra.methods.adrs.feature import short
from bdra.methods.scorecard.card import DOUBLING, MAX_POINTS, TIE, Card, CardOfTerms
from bdra.methods.scorecard.number_card import NumberCard
from bdra.methods.scorecard.terms import Among, Conditions, Range, Slope, SlopeWhere, Term
from bdra.models.sql.writer import Writer, double

_MOST_ARGUMENTS = 100
"""SQLite's functions take 127."""


def decision(card: Card, writer: Writer, labels: Sequence[str], costs: Sequence[float]) -> str:
    """A cost is so many points more for its class. The first of classes that tie wins."""
    points = card.points
    points[0] += DOUBLING * np.log2(costs or 1)
    last = len(labels) - 1
    functions = writer.dialect.greatest_and_least
    if functions and 2 < len(labels) <= _MOST_ARGUMENTS:
        points[0] -= np.arange(len(labels)) * TIE
        totals = [_total(card, each, writer) for each in points.T]
        head = f"CASE {functions[0]}({', '.join(totals)})"
        tests = totals[:last]
    else:
        head = "CASE"
        tests = [_beats_the_later(card, points, k, writer) for k in range(last)]
    lines = [f"WHEN {test} THEN {label}" for test, label in zip(tests, labels, strict=False)]
    return "\n".join([head, *lines, f"ELSE {labels[last]} END"])


def probability(card: Card, writer: Writer, label: int) -> str:
    leads = np.delete(card.points - card.points[:, [label]], label, axis=1)
    odds = [f"POWER(2e0, {_total(card, each, writer)} / {double(DOUBLING)})" for each in leads.T]
    return f"1e0 / (1 + {' + '.join(odds)})"


def number(card: NumberCard, writer: Writer) -> str:
    """A card that multiplies sums logarithms, so that a line per row is all that it takes."""
    if card.multiplies:
        logs = _total(card, np.r_[0, card.effects], writer)
        total = f"{double(card.base)} * EXP{logs}"
    else:
        total = _total(card, np.r_[card.base, card.effects], writer)
    return writer.as_double(writer.held(total, card.least, card.most))


def _beats_the_later(card: Card, points: Floats, label: int, writer: Writer) -> str:
    leads = (later - points[:, label] for later in points.T[label + 1 :])
    return " AND ".join(f"{_total(card, each, writer)} < {double(TIE / 2)}" for each in leads)


def _total(card: CardOfTerms, points: Floats, writer: Writer) -> str:
    base, *others = points.tolist()
    rows = zip(card.terms[1:], others, strict=True)
    lines = [_row(term, each, writer) for term, each in rows if each]
    return "(" + "\n  + ".join([double(base), *lines]) + "\n)"


def _row(term: Term, points: float, writer: Writer) -> str:
    if isinstance(term, Slope):
        return f"{_steps(term, writer)} * {double(points)}"
    if isinstance(term, SlopeWhere):
        steps = _steps(term.slope, writer, falls=term.falls)
        return f"CASE WHEN {_all(term.where, writer)} THEN {steps} * {double(points)} ELSE 0 END"
    is_small_and_whole = points.is_integer() and abs(points) <= MAX_POINTS
    written = short(points) if is_small_and_whole else double(points)
    return f"CASE WHEN {_all(term, writer)} THEN {written} ELSE 0 END"


def _all(conditions: Conditions, writer: Writer) -> str:
    return " AND ".join(_test(each, writer) for each in conditions.all) or "1 = 1"


def _steps(slope: Slope, writer: Writer, *, falls: bool = False) -> str:
    number = writer.number(slope.column)
    low, high, fill = map(double, (slope.low, slope.high, slope.fill))
    held = (
        f"CASE WHEN {number} < {low} THEN {low} WHEN {number} > {high} THEN {high} ELSE "
        f"COALESCE({number}, {fill}) END"
    )
    distance = f"{high} - {held}" if falls else f"{held} - {low}"
    return f"({distance}) / {double(slope.per)}"


def _test(condition: Range | Among, writer: Writer) -> str:
    if isinstance(condition, Among):
        return writer.among(condition.column, condition.categories, negated=condition.negated)
    tests = [writer.within(condition.column, condition.span)] if condition.span else []
    if condition.missing:
        tests.append(f"{writer.number(condition.column)} IS NULL")
    if not tests:
        return "1 = 0"
    return f"({' OR '.join(tests)})" if len(tests) > 1 else tests[0]
