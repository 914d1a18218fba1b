"""Print a card column by column: no two of a column's ranges or sets hold for the same case."""

import math
from collections import defaultdict
from collections.abc import Sequence
from itertools import groupby, pairwise
from typing import NamedTuple

import numpy as np
import pandas as pd

from bdra.arrays import Floats
from bdra.data import columns
from bdra.methods.scorecard.terms import Among, Conditions, Range, Slope, Term, design

_DIGITS = 9
"""Points that agree so far are equal."""

Points = tuple[float, ...]


class Sample(NamedTuple):
    """The training cases, or some that stand for them."""

    features: pd.DataFrame
    outcomes: Floats
    """The number, or whether the case has the class whose rate is printed."""
    weights: Floats


class Line(NamedTuple):
    term: Term
    points: Points
    share: float
    """Of the cases, those for which it holds. For a slope, those between its ends."""
    mean: float | None
    """Of their outcomes."""


def lines(terms: Sequence[Term], points: Floats, sample: Sample) -> list[Line]:
    """Restate a card, whose ``points`` have a row per term, with the same total for every case.

    The base comes first, then the columns from the most important, then the rows on several.
    """
    base, *rows = _disjoint(terms, points, sample)
    groups: dict[frozenset[str], list[tuple[Term, Points]]] = defaultdict(list)
    for row in rows:
        groups[frozenset(row[0].names)].append(row)
    ordered = [base]
    for key in sorted(groups, key=lambda key: (len(key) > 1, -_importance(groups[key], sample))):
        ordered += sorted(groups[key], key=lambda row: _place(*row))
    return [Line(term, each, *_share_and_mean(term, sample)) for term, each in ordered]


def count(terms: Sequence[Term], sample: Sample) -> int:
    """Return the most lines that these terms can come to."""
    return len(_disjoint(terms, np.eye(len(terms)), sample))


def only_condition(term: object) -> Range | Among | None:
    return term.all[0] if isinstance(term, Conditions) and len(term.all) == 1 else None


def _disjoint(terms: Sequence[Term], points: Floats, sample: Sample) -> list[tuple[Term, Points]]:
    base = points[0].copy()
    rows: list[tuple[Term, Points]] = []
    places = defaultdict(list)
    for place, term in enumerate(terms[1:], 1):
        if condition := only_condition(term):
            places[condition.column].append(place)
        else:
            rows.append((term, _points(points[place])))
    for own in places.values():
        conditions = [only_condition(terms[place]) for place in own]
        if ranges := [each for each in conditions if isinstance(each, Range)]:
            pieces, shift = _ranges(ranges, points[own], sample)
        else:
            pieces, shift = _sets([c for c in conditions if isinstance(c, Among)], points[own])
        base += shift
        rows += [(Conditions(all=[condition]), each) for condition, each in pieces]
    return [(terms[0], _points(base)), *((term, each) for term, each in rows if any(each))]


def _ranges(
    ranges: list[Range], points: Floats, sample: Sample
) -> tuple[list[tuple[Range | Among, Points]], Floats]:
    """Return disjoint ranges, and the points that the commonest leaves to the base."""
    column = ranges[0].column
    values = columns.as_numbers(sample.features[column])
    is_missing = np.isnan(values)
    cuts = sorted({cut for each in ranges for cut in each.span or () if cut is not None})
    spans = list(pairwise([None, *cuts, None]))
    numbers = [-math.inf, *cuts, None]
    *totals, of_missing = np.array([[r.holds_for(n) for r in ranges] for n in numbers]) @ points
    places = np.searchsorted(cuts, values[~is_missing], "right")
    shift = totals[np.bincount(places, sample.weights[~is_missing], 1).round(6).argmax()]
    missing = _points(of_missing - shift) if is_missing.any() else None
    pieces: list[tuple[Range | Among, Points]] = []
    for own, run in groupby(zip(spans, totals, strict=True), lambda each: _points(each[1] - shift)):
        joined = [span for span, _ in run]
        span = joined[0][0], joined[-1][1]
        pieces.append((Range(column=column, span=span, missing=own == missing), own))
        if own == missing:
            missing = None
    if missing:
        pieces.append((Range(column=column, span=None, missing=True), missing))
    return pieces, shift


def _sets(sets: list[Among], points: Floats) -> tuple[list[tuple[Range | Among, Points]], Floats]:
    """The same for categories. None stands for all that no set names."""
    named = sorted({category for each in sets for category in each.categories})
    categories = [*named, None]
    totals = np.array([[each.holds_for(c) for each in sets] for c in categories]) @ points
    shift = totals[-1] if totals.any(axis=1).all() else np.zeros(points.shape[1])
    groups = defaultdict(list)
    for category, total in zip(categories, totals, strict=True):
        groups[_points(total - shift)].append(category)
    pieces: list[tuple[Range | Among, Points]] = []
    for own, members in groups.items():
        negated = None in members
        if listed := [each for each in named if (each in members) != negated]:
            every = any(each.every and len(each.categories) == len(listed) for each in sets)
            among = Among(column=sets[0].column, categories=listed, negated=negated, every=every)
            pieces.append((among, own))
    return pieces, shift


def _points(points: Floats) -> Points:
    return tuple((points.round(_DIGITS) + 0.0).tolist())


def _importance(rows: list[tuple[Term, Points]], sample: Sample) -> float:
    """Return the variance of the points that these rows give."""
    terms, points = zip(*rows, strict=True)
    totals = design(terms, sample.features).T @ np.array(points)
    if totals.shape[1] > 1:
        totals -= totals.mean(axis=1, keepdims=True)
    totals -= np.average(totals, axis=0, weights=sample.weights)
    return float(f"{np.average((totals**2).sum(axis=1), weights=sample.weights):.9g}")


def _place(term: Term, points: Points) -> tuple[int, float]:
    """Slopes come first. Numbers go up, and other rows down by their points."""
    if isinstance(term, Slope):
        return 0, term.low
    condition = only_condition(term)
    if not isinstance(condition, Range):
        return 1, -max(points)
    if condition.span is None:
        return 2, 0
    low = condition.span[0]
    return 1, -math.inf if low is None else low


def _share_and_mean(term: Term, sample: Sample) -> tuple[float, float | None]:
    if isinstance(term, Slope):
        holds = sample.features[term.column].between(term.low, term.high).to_numpy()
    else:
        conditions = term if isinstance(term, Conditions) else term.where
        holds = conditions.values(sample.features)
    weights = sample.weights[holds]
    if not len(weights):
        return 0.0, None
    mean = np.average(sample.outcomes[holds], weights=weights)
    return float(f"{weights.sum() / sample.weights.sum():.6g}"), float(f"{mean:.6g}")
