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
from bdra.methods.scorecard import by_column, fitting
from bdra.methods.scorecard.binning import Binned, near, round_down, round_up
from bdra.methods.scorecard.by_column import Sample
from bdra.methods.scorecard.cases import NumberCases
from bdra.methods.scorecard.draft import Draft
from bdra.methods.scorecard.fitting import ScorecardParameters
from bdra.methods.scorecard.number_card import Amount, NumberCard
from bdra.methods.scorecard.points import Summing, Sums, Unrounded
from bdra.methods.scorecard.rows import Demands
from bdra.methods.scorecard.search import Search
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
_LAST_DIGITS = 1e-8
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
    features: pd.DataFrame, target: Numbers, parameters: ScorecardParameters, demands: Demands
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
    return from_sample(sample, sampled, parameters, demands, limits, all_cases)


def sampling_rate(n_rows: int, n_features: int) -> float:
    room = min(SAMPLE_ROWS, fitting.SAMPLE_CELLS // max(n_features, 1))
    return min(max(room, fitting.LEAST_SAMPLE) / n_rows, 1.0)


def from_sample(
    features: pd.DataFrame,
    target: Numbers,
    parameters: ScorecardParameters,
    demands: Demands,
    limits: tuple[float, float],
    all_cases: AllCases | None,
) -> NumberCard:
    """Choose the rows on a sample, and set the points from ``all_cases`` if there are more.

    ``limits`` are the least and the greatest value of all cases.
    """
    parameters.check_scale(1)
    sample = Sample(features, target.values, target.all_cases)
    with fitting.one_thread():
        scales = _scales(target, parameters.form, may_multiply=limits[0] >= 0)
        scale, search = _best_search(features, target, parameters, demands, scales)
        rows, totals = search.run().simplify().result(sample)
        terms = [row.term for row in rows]
        values = design(terms, features)
        cases = scale.cases(target.values, target.all_cases)
        card = Unrounded.of(rows, values, cases, totals)
        dispersion = cases.loss(card.points @ values).dispersion
        on_sample = partial(Sums.of, values, replace(cases, dispersion=dispersion))
        card = card.refitted(on_sample)
        if all_cases is None:
            blocks = on_sample(card.points, True).blocks
            return _held_to(_rounded(card, blocks, scale, cases.weights.sum(), sample), *limits)
    on_all = partial(_at_dispersion, partial(all_cases.sums, scale, terms), dispersion)
    card = card.refitted(on_all, steps=12, enough=0.5)
    blocks = on_all(card.points, True).blocks
    rounded = _rounded(card.confirmed(blocks), blocks, scale, all_cases.weight, sample)
    return _held_to(rounded, *limits)


def _at_dispersion(summing: Summing, dispersion: float, points: Floats, blocks: bool) -> Sums:
    return Sums._make(each / dispersion for each in summing(points, blocks))


def _best_search(
    features: pd.DataFrame,
    target: Numbers,
    parameters: ScorecardParameters,
    demands: Demands,
    scales: list[Scale],
) -> tuple[Scale, Search]:
    weights = target.all_cases
    binned = Binned.of(features, weights, exactly=True)
    # With nearly a row for each case, any card would fit exactly.
    max_rows = min(parameters.max_rows, max(int(weights.sum()) // _CASES_PER_ROW, 2))
    searches = {
        scale: parameters.search(binned, scale.cases(target.values, weights), demands, max_rows)
        for scale in scales
    }
    scale = min(scales, key=lambda each: _cost(each, searches[each].run(_TRIAL_STEPS).best))
    return scale, searches[scale]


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


def _rounded(
    card: Unrounded, blocks: Floats, scale: Scale, count: float, sample: Sample
) -> NumberCard:
    """Give each row the shortest figure that costs next to nothing on so many cases."""
    nats = max(_ROUNDING_NATS, _ROUNDING_SHARE * count / 2)

    def nearest(row: int, points: Floats, variances: Floats) -> Floats:
        reach = math.sqrt(2 * nats * max(variances[0], 0))
        if row and card.rows[row].is_demanded:
            reach = min(reach, abs(points[0]) / 2)
        figure = scale.shortest(points[0], reach, is_base=row == 0)
        return np.array([scale.points(figure, is_base=row == 0)])

    [points] = card.rounded_by(nearest, card.points, blocks)
    rows = []
    for place, line in enumerate(by_column.lines(card.terms, points[:, None], sample)):
        figure = scale.shortest(line.points[0], _LAST_DIGITS, is_base=place == 0)
        if scale.multiplies and by_column.only_condition(line.term):
            figure = _percentage(figure)
        elif scale.multiplies and place == 0:
            figure = float(f"{figure:.5g}")
        if figure or place == 0:
            rows.append(Amount(term=line.term, points=figure, share=line.share, mean=line.mean))
    return NumberCard(rows=rows, multiplies=scale.multiplies and len(rows) > 1)


def _percentage(figure: float) -> float:
    """Shorten a product of short percentages, in a way that keeps the order of any two."""
    left = float(f"{100 + figure:.3g}")
    return round(left - 100, 12) if left < 10 else round(figure, 1)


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
