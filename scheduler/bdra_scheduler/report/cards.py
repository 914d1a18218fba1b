"""A card or an equation as a table, with how to work it by hand."""

import math
from collections.abc import Iterator, Sequence
from itertools import groupby

from bdra import amounts
from bdra.data.derived.words import NAME
from bdra.methods.equation import Equation
from bdra.methods.scorecard.by_column import only_condition
from bdra.methods.scorecard.card import Card, CardOfTerms, Row
from bdra.methods.scorecard.number_card import NumberCard
from bdra.methods.scorecard.terms import Conditions, PerUnit, Range, Slope, SlopeWhere
from bdra.models.classifier import Classifier
from bdra.models.making import AnyTrained
from bdra.models.regressor import Regressor
from bdra.reading.numerals import is_numeral
from bdra_scheduler.report.sheet import Sheet, Strong
from bdra_scheduler.wording import counted, percent

_MOST_TERMS = 200
_NO_ROWS = 1e-5
"""Shares are stored with six digits."""
_OF_SLOPES = (
    "Half a step counts half. A value past the end gets all the steps, and a missing one counts as "
    "the value in brackets."
)
_OF_SHARES = (
    ' The last columns are no part of the sum: "rows" is the share of the training rows that a '
    'rule covers (for a "per" with no condition, those between its start and end), and the rest '
    "describes those."
)


def size_of(trained: AnyTrained) -> str:
    return counted(len(trained.inputs), "column")


def of_classes(card: Card, classifier: Classifier) -> Sheet:
    classes = classifier.classes
    is_classic = card.scale or classifier.parameters.get("interactions") is False
    is_described = card.rows[0].share is not None
    lines = [(str(row.term), row) for row in card.rows]
    if is_classic and is_described and card.has_one_total:
        lines = [*_with_zeros(card.rows)]
    headings = ["rule", *classes]
    if card.has_one_total:
        headings = ["rule", "points" if card.scale else f"points for {classes[1]}"]
    rows = [[rule, *(Strong(f"{n:+}") if n else "0" for n in row.points)] for rule, row in lines]
    if is_described:
        headings.append("rows")
        for cells, (_, row) in zip(rows, lines, strict=True):
            cells.append(_share(row.share))
    if is_described and card.has_one_total:
        headings.append(f"rate of {classes[card.positive]}")
        for cells, (_, row) in zip(rows, lines, strict=True):
            cells.append(_share(row.rate))
    how = "Add up the points of the rows that hold."
    if any(isinstance(term, Slope) for term in card.terms):
        how += (
            ' A row with "per" gives its points for each such step above its start, up to '
            f"its end. {_OF_SLOPES}"
        )
    how += f" {_meaning(card, classifier)}{_OF_SHARES if is_described else ''}"
    return Sheet(_title(card, classifier), headings, rows, how)


def _meaning(card: Card, classifier: Classifier) -> str:
    """Say what a total means, and where the prediction changes."""
    classes = classifier.classes
    doubling = f"{card.doubling:g}"
    if not card.has_one_total:
        return f"Each class's probability is in proportion to 2^(its total / {doubling})."
    scored = _named(classes[card.scored], classifier)
    other = _named(classes[1 - card.scored], classifier)
    points = card.cut_off(classifier.costs)
    cut_off = f"The cut-off is {points:z.1f} points: a higher total gives {scored}."
    if card.scale:
        return (
            f"{card.scale.base_score:g} points are odds of {card.scale.base_odds:g} to 1 against "
            f"{other}, and {doubling} more double them: its probability is "
            f"1 / (1 + 2^((total - {card.even:.2f}) / {doubling})). {cut_off}"
        )
    even = (
        f"A total of 0 is an even chance, and {doubling} more double the odds of {scored}: its "
        f"probability is 1 / (1 + 2^(-total / {doubling})), and the rest is that of {other}."
    )
    return f"{even} {cut_off}" if classifier.costs else even


def _named(label: str, classifier: Classifier) -> str:
    """Among a sentence's figures, a label that is a number needs its column."""
    return f"{classifier.target} = {label}" if is_numeral(label) else label


def _with_zeros(rows: Sequence[Row]) -> Iterator[tuple[str, Row]]:
    """Yield the rows with, for each column, a line for the values that get no points."""

    def column_of(row: Row) -> str | None:
        condition = only_condition(row.term)
        return condition.column if condition else None

    for column, group in groupby(rows, column_of):
        own = list(group)
        lines = [(str(row.term), row) for row in own]
        share = 1 - sum(row.share or 0 for row in own)
        if column is not None and share > _NO_ROWS and not NAME.fullmatch(column):
            positives = (rows[0].rate or 0) - sum((r.share or 0) * (r.rate or 0) for r in own)
            rest = Row(term=Conditions(), points=[0], share=share, rate=max(positives / share, 0))
            place, rule = _left_over(column, own)
            lines.insert(place, (rule, rest))
        yield from lines


def _left_over(column: str, rows: Sequence[Row]) -> tuple[int, str]:
    """Return where the values that no row names belong, and what to call them."""
    conditions = (only_condition(row.term) for row in rows)
    spans = [each.span for each in conditions if isinstance(each, Range) and each.span]
    ends = [None, *(end for span in spans for end in span), None]
    gaps = [
        (place, gap)
        for place, gap in enumerate(zip(ends[::2], ends[1::2], strict=True))
        if gap[0] != gap[1]
    ]
    if len(gaps) != 1:
        return len(rows), f"any other {column}"
    [(place, gap)] = gaps
    return place, str(Range(column=column, span=gap))


def of_a_number(card: NumberCard, regressor: Regressor) -> Sheet:
    rows = [
        [str(row.term), Strong(card.written(place, row.points))]
        for place, row in enumerate(card.rows)
    ]
    headings = ["rule", _target_with_unit(regressor)]
    if card.rows[0].share is not None:
        headings += ["rows", "their mean"]
        for cells, row in zip(rows, card.rows, strict=True):
            cells += [
                _share(row.share),
                "" if row.mean is None else amounts.rounded(row.mean, 4, trim=True),
            ]
    blanks = [""] * (len(headings) - 2)
    rows += [[words, amounts.in_full(limit), *blanks] for words, limit in card.limits.items()]
    how = "Add up the rows that hold. A value that no row names adds nothing."
    if card.multiplies:
        how = "Start from the base, and change it by each row that holds: +10% multiplies by 1.1."
    if not all(isinstance(term, Conditions) for term in card.terms):
        how += (
            ' A row with "per" counts once for each such step from its start, up to its end. '
            f"{_OF_SLOPES}"
        )
        if any(isinstance(term, SlopeWhere) for term in card.terms):
            how += " With a condition before a colon, it counts only where that holds."
        if card.multiplies:
            how += " So 2.5 steps of +10% multiply by 1.1 to the power of 2.5."
    if card.limits:
        limits = (f"{words} {amounts.in_full(limit)}" for words, limit in card.limits.items())
        how += f" Last, hold the result to {' and '.join(limits)}."
    if card.rows[0].share is not None:
        how += _OF_SHARES
    return Sheet(_title(card, regressor), headings, rows, how)


def of_an_equation(equation: Equation, trained: AnyTrained) -> Sheet:
    classes = trained.classes
    coefficients = equation.points[:, equation.shown]
    rows = [
        [str(term), *(Strong(f"{n:+.6g}") for n in own)]
        for term, own in zip(equation.terms[:_MOST_TERMS], coefficients, strict=False)
    ]
    how = "Multiply each column's value by the number beside it, and add the others that hold."
    if not classes:
        headings = ["term", _target_with_unit(trained)]
        limits = (f"{words} {limit:.6g}" for words, limit in equation.limits.items())
        how += f" Last, hold the result to {' and '.join(limits)}."
    elif len(classes) == 2:
        headings = ["term", f"log-odds of {classes[equation.scored]}", "odds ratio"]
        for cells, term, [n] in zip(rows, equation.terms, coefficients, strict=False):
            step = term.step if isinstance(term, PerUnit) else 1
            ratio = amounts.rounded(math.exp(min(n * step, 700)))
            cells.append(
                f"{ratio} per {amounts.in_full(step)}" if isinstance(term, PerUnit) else ratio
            )
        rows[0][-1] = ""
        how = (
            "Multiply each column's value by its log-odds, and add those of the other terms that "
            f"hold. The probability of {classes[equation.scored]} is 1 / (1 + e^-total). A term "
            "multiplies the odds by its odds ratio, so one above 1 raises the probability."
        )
    else:
        headings = ["term", *classes[1:]]
        how += (
            f" Each class's probability is in proportion to e^(its total), and {classes[0]} has 0."
        )
    if any(each.kind == "categories" for each in trained.schema.features):
        how += " A category that has no row adds 0."
    if len(equation.terms) > _MOST_TERMS:
        how = f"The first {_MOST_TERMS} are shown, and the model's file has all. {how}"
    terms = counted(len(equation.terms), "term")
    title = f"An equation of {terms} for {trained.target}, on {size_of(trained)}"
    return Sheet(title, headings, rows, how)


def _title(card: CardOfTerms, trained: AnyTrained) -> str:
    rows = counted(len(card.terms), "row")
    return f"A card of {rows} for {trained.target}, on {size_of(trained)}"


def _target_with_unit(trained: AnyTrained) -> str:
    unit = trained.schema.target.unit
    return f"{trained.target} ({unit})" if unit else trained.target


def _share(share: float | None) -> str:
    return "" if share is None else f"{percent(share)}%"
