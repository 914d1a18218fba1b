"""A scorecard or an equation as sums of points, with a line per row."""

from collections.abc import Sequence

import numpy as np

from bdra.arrays import Floats
from bdra.methods.adrs.feature import short
from bdra.methods.equation import Equation
from bdra.methods.scorecard.card import MAX_POINTS, TIE, Card, CardOfTerms
from bdra.methods.scorecard.number_card import NumberCard
from bdra.methods.scorecard.terms import (
    Among,
    AnyTerm,
    Conditions,
    PerUnit,
    Range,
    Slope,
    SlopeWhere,
)
from bdra.models.sql.writer import Writer, double

_MOST_ARGUMENTS = 100
"""SQLite's functions take 127."""
_LARGEST_LOGIT = 600.0
_LINES_IN_A_SUM = 100
"""SQLite nests an expression up to 1,000 deep, and each + is one more."""


def decision(
    card: Card | Equation, writer: Writer, labels: Sequence[str], costs: Sequence[float]
) -> str:
    """A cost is so many points more for its class. The first of classes that tie wins."""
    points = card.points.copy()
    points[0] += card.doubling * np.log2(costs or 1)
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


def probability(card: Card | Equation, writer: Writer, label: int) -> str:
    leads = np.delete(card.points - card.points[:, [label]], label, axis=1)
    totals = [_total(card, each, writer) for each in leads.T]
    if isinstance(card, Equation):  # It has no bound, and some engines refuse an overflow.
        odds = [f"EXP({writer.held(each, -_LARGEST_LOGIT, _LARGEST_LOGIT)})" for each in totals]
    else:
        odds = [f"POWER(2e0, {each} / {double(card.doubling)})" for each in totals]
    return f"1e0 / (1 + {' + '.join(odds)})"


def score(card: Card, writer: Writer) -> str:
    """The total of a card for two classes."""
    return writer.checked(writer.as_double(_total(card, card.points[:, card.scored], writer)))


def number(card: NumberCard | Equation, writer: Writer) -> str:
    """A card that multiplies sums logarithms, so that a line per row is all that it takes."""
    if isinstance(card, Equation):
        total = _total(card, card.points[:, 0], writer)
    elif card.multiplies:
        logs = _total(card, np.r_[0, card.effects], writer)
        total = f"{double(card.base)} * EXP{logs}"
    else:
        total = _total(card, np.r_[card.base, card.effects], writer)
    return writer.checked(writer.as_double(writer.held(total, card.least, card.most)))


def _beats_the_later(card: Card | Equation, points: Floats, label: int, writer: Writer) -> str:
    leads = (later - points[:, label] for later in points.T[label + 1 :])
    return " AND ".join(f"{_total(card, each, writer)} < {double(TIE / 2)}" for each in leads)


def _total(card: CardOfTerms, points: Floats, writer: Writer) -> str:
    base, *others = points.tolist()
    rows = zip(card.terms[1:], others, strict=True)
    lines = [_row(term, each, writer) for term, each in rows if each]
    if len(lines) > _LINES_IN_A_SUM:
        starts = range(0, len(lines), _LINES_IN_A_SUM)
        lines = ["(" + "\n  + ".join(lines[at : at + _LINES_IN_A_SUM]) + ")" for at in starts]
    return "(" + "\n  + ".join([double(base), *lines]) + "\n)"


def _row(term: AnyTerm, points: float, writer: Writer) -> str:
    if isinstance(term, PerUnit):
        return f"{_number(term, writer)} * {double(points)}"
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


def _number(term: PerUnit, writer: Writer) -> str:
    number = writer.number(term.column)
    low, high, fill = map(double, (*term.for_infinity, term.fill))
    finite = (
        f"CASE WHEN {number} < -1e308 THEN {low} WHEN {number} > 1e308 THEN {high} ELSE "
        f"COALESCE({number}, {fill}) END"
    )
    return writer.held(finite, term.least, term.most)


def _test(condition: Range | Among, writer: Writer) -> str:
    if isinstance(condition, Among):
        return writer.among(condition.column, condition.categories, negated=condition.negated)
    return writer.in_range(condition.column, condition.span, or_missing=condition.missing)
