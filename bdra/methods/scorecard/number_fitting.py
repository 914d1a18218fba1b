"""From parameters and training rows to a card for a number."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd

from bdra.arrays import Floats
from bdra.data.resampling import in_sample
from bdra.data.target import Numbers
from bdra.errors import InputError
from bdra.methods.scorecard import fitting
from bdra.methods.scorecard.binning import Binned, near, round_down, round_up
from bdra.methods.scorecard.cases import NumberCases
from bdra.methods.scorecard.fitting import ScorecardParameters
from bdra.methods.scorecard.number_card import Amount, NumberCard
from bdra.methods.scorecard.points import Summing, Sums, Unrounded, in_reading_order
from bdra.methods.scorecard.search import Draft, Search
from bdra.methods.scorecard.terms import Term, design

SAMPLE_ROWS = 30_000
"""A number tells more than a class does, so fewer rows will do for the search."""
SKEWED = 1.0
"""From this skewness, a card that multiplies is tried, if no value is negative."""
_CLEARLY_BETTER = 0.01
"""The share of the RMSE that it must save, since adding is easier."""
_TRIAL_STEPS = 20
"""After so many, only the better of the two searches goes on."""
_ROUNDING_SHARE = 2e-4
_ROUNDING_NATS = 0.1
"""Rounding a row may add that share to the squared error or, if it is more, cost so many nats."""
_LAST_DIGITS = 1e-9
"""The error that arithmetic may leave in points that were round."""
_CASES_PER_ROW = 4


class Scale(NamedTuple):
    """How the target's values become the labels that a card is fitted to."""

    centre: float
    unit: float
    multiplies: bool

    def cases(self, values: Floats, weights: Floats) -> NumberCases:
        return NumberCases((values - self.centre) / self.unit, weights, self.multiplies)

    def shortest(self, points: float, reach: float, *, is_base: bool) -> float:
        """Return the shortest figure to print for fitted points that may move so far."""
        figure = self._figure(points, is_base=is_base)
        room = figure - self._figure(points - reach, is_base=is_base)
        return near(figure, room) if room else figure

    def points(self, figure: float, *, is_base: bool) -> float:
        if self.multiplies:
            return math.log(figure / self.unit) if is_base else math.log1p(figure / 100)
        return (figure - self.centre if is_base else figure) / self.unit

    def _figure(self, points: float, *, is_base: bool) -> float:
        if self.multiplies:
            return self.unit * math.exp(points) if is_base else 100 * math.expm1(points)
        return points * self.unit + (self.centre if is_base else 0)


class AllCases(NamedTuple):
    """The training rows of which a sample was taken, wherever they are."""

    sums: Callable[[Scale, Sequence[Term], Floats, bool], Sums]
    """At a dispersion of 1."""
    weight: float


def fit_card(
    features: pd.DataFrame, target: Numbers, parameters: ScorecardParameters
) -> NumberCard:
    """Choose a card's rows and points. On a large table, a sample chooses the rows."""
    limits = target.values.min(), target.values.max()
    rate = sampling_rate(*features.shape)
    rows = np.flatnonzero(in_sample(0, len(target), rate))
    sample = features if rate == 1 else features.take(rows)

    def on_all_rows(scale: Scale, terms: Sequence[Term], points: Floats, blocks: bool) -> Sums:
        cases = replace(scale.cases(target.values, target.all_cases), dispersion=1.0)
        return fitting.sums(terms, features, cases, points, blocks)

    sampled = replace(target.take(rows), weights=target.all_cases[rows], counted=True, row_worth=1)
    all_cases = None if rate == 1 else AllCases(on_all_rows, target.all_cases.sum())
    return from_sample(sample, sampled, parameters, limits, all_cases)


def sampling_rate(n_rows: int, n_features: int) -> float:
    room = min(SAMPLE_ROWS, fitting.SAMPLE_CELLS // max(n_features, 1))
    return min(max(room, fitting.LEAST_SAMPLE) / n_rows, 1.0)


def from_sample(
    features: pd.DataFrame,
    target: Numbers,
    parameters: ScorecardParameters,
    limits: tuple[float, float],
    all_cases: AllCases | None,
) -> NumberCard:
    """Choose the rows on a sample, and set the points from ``all_cases`` if there are more.

    ``limits`` are the least and the greatest value of all cases.
    """
    with fitting.one_thread():
        scale, terms, found = _best_draft(features, target, parameters, may_multiply=limits[0] >= 0)
        values = design(terms, features)
        cases = scale.cases(target.values, target.all_cases)
        card = Unrounded.of(terms, values, cases, found.points)
        dispersion = cases.loss(card.points @ values).dispersion
        on_sample = partial(Sums.of, values, replace(cases, dispersion=dispersion))
        card = card.refitted(on_sample)
        if all_cases is None:
            blocks = on_sample(card.points, True).blocks
            return _held_to(_rounded(card, blocks, scale, cases.weights.sum()), *limits)
    on_all = partial(_at_dispersion, partial(all_cases.sums, scale, terms), dispersion)
    card = card.refitted(on_all, steps=12, enough=0.5)
    blocks = on_all(card.points, True).blocks
    return _held_to(_rounded(card.confirmed(blocks), blocks, scale, all_cases.weight), *limits)


def _at_dispersion(summing: Summing, dispersion: float, points: Floats, blocks: bool) -> Sums:
    return Sums._make(each / dispersion for each in summing(points, blocks))


def _best_draft(
    features: pd.DataFrame, target: Numbers, parameters: ScorecardParameters, *, may_multiply: bool
) -> tuple[Scale, list[Term], Draft]:
    weights = target.all_cases
    scales = _scales(target, parameters.form, may_multiply=may_multiply)
    binned = Binned.of(features, weights, exactly=True)
    # With nearly a row for each case, any card would fit exactly.
    max_rows = min(parameters.max_rows, max(int(weights.sum()) // _CASES_PER_ROW, 2))
    searches = {
        scale: Search(binned, scale.cases(target.values, weights), max_rows) for scale in scales
    }
    scale = min(scales, key=lambda each: _cost(each, searches[each].run(_TRIAL_STEPS).best))
    found = searches[scale].run().simplify()
    return scale, found.terms, found.best


def _scales(target: Numbers, form: str, *, may_multiply: bool) -> list[Scale]:
    """List the cards to try: one that adds and, for a skewed target, one that multiplies."""
    adding = Scale(target.mean, target.spread or 1, multiplies=False)
    multiplying = Scale(0.0, target.mean, multiplies=True)
    if form == "multiply" and not may_multiply:
        raise InputError(
            "A card that multiplies cannot predict a number below 0, and the target has some. "
            "Use form=add."
        )
    if form == "add" or not (may_multiply and target.mean > 0):
        return [adding]
    if form == "multiply":
        return [multiplying]
    skewness = np.average(target.standardised() ** 3, weights=target.all_cases)
    return [adding, multiplying] if skewness >= SKEWED else [adding]


def _cost(scale: Scale, draft: Draft) -> float:
    """Return the logarithm of its RMSE, with the price of its rows."""
    cases = draft.cases
    errors = (draft.fit.expected[0] - cases.labels) * scale.unit
    squared = np.average(errors**2, weights=cases.weights)
    price = (draft.cost() - draft.loss) / float(cases.weights.sum())
    return math.log(squared or math.ulp(0)) / 2 + price + _CLEARLY_BETTER * scale.multiplies


def _rounded(card: Unrounded, blocks: Floats, scale: Scale, count: float) -> NumberCard:
    """Give each row the shortest figure that costs next to nothing on so many cases."""
    nats = max(_ROUNDING_NATS, _ROUNDING_SHARE * count / 2)

    def nearest(row: int, points: Floats, variances: Floats) -> Floats:
        reach = math.sqrt(2 * nats * max(variances[0], 0))
        figure = scale.shortest(points[0], reach, is_base=row == 0)
        return np.array([scale.points(figure, is_base=row == 0)])

    [points] = card.rounded_by(nearest, card.points, blocks)
    figures = (
        scale.shortest(each, _LAST_DIGITS, is_base=row == 0) for row, each in enumerate(points)
    )
    base, *rows = (Amount(term=t, points=n) for t, n in zip(card.terms, figures, strict=True))
    others = in_reading_order([each for each in rows if each.points])
    return NumberCard(rows=[base, *others], multiplies=scale.multiplies and bool(others))


def _held_to(card: NumberCard, least: float, most: float) -> NumberCard:
    """Hold the results to about the range that training saw, if the rows could pass it."""
    ends = np.array([term.largest for term in card.terms[1:]]) * card.effects
    lowest, highest = ends[ends < 0].sum(), ends[ends > 0].sum()
    if card.multiplies:
        lowest, highest = card.base * np.exp([lowest, highest])
    else:
        lowest, highest = card.base + lowest, card.base + highest
    room = (most - least) / 20
    least = round_down(least, room)
    most = round_up(most, room)
    update = {"least": least if lowest < least else None, "most": most if highest > most else None}
    return card.model_copy(update=update)
