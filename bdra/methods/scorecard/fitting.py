"""From parameters and training rows to a card for classes."""

import math
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from dataclasses import replace
from functools import cache, partial
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd
from pydantic import Field
from threadpoolctl import ThreadpoolController

from bdra.arrays import Floats, Ints
from bdra.data.resampling import in_sample
from bdra.data.target import Classes, check_class_count
from bdra.errors import InputError
from bdra.methods.scorecard import by_column
from bdra.methods.scorecard.binning import Binned
from bdra.methods.scorecard.by_column import Sample
from bdra.methods.scorecard.card import DOUBLING, MAX_POINTS, MAX_ROWS, Card, PointScale, Row
from bdra.methods.scorecard.cases import Cases, ClassCases
from bdra.methods.scorecard.points import Summing, Sums, Unrounded
from bdra.methods.scorecard.rows import Demands
from bdra.methods.scorecard.search import Search
from bdra.methods.scorecard.terms import Term, design
from bdra.parameters import Parameters

SAMPLE_ROWS = 60_000
SAMPLE_CELLS = 10_000_000
LEAST_SAMPLE = 10_000
_ROWS_AT_ONCE = 25_000


class ScorecardParameters(Parameters):
    max_rows: int = Field(40, ge=1, le=MAX_ROWS, description=f"a whole number from 1 to {MAX_ROWS}")
    form: Literal["auto", "add", "multiply"] = "auto"
    """Of a card for a number."""
    interactions: bool = Field(True, description="true or false")
    base_score: float | None = Field(None, ge=-1e4, le=1e4, description="from -10000 to 10000")
    base_odds: float | None = Field(
        None, ge=1e-6, le=1e6, description="a number above 0, up to a million"
    )
    pdo: float | None = Field(None, ge=1, le=1000, description="a number from 1 to 1000")

    @property
    def scale(self) -> PointScale | None:
        """One of its three parameters is enough to ask for one."""
        given = {name: getattr(self, name) for name in PointScale.model_fields}
        given = {name: value for name, value in given.items() if value is not None}
        return PointScale(**given) if given else None

    def check_scale(self, n_classes: int) -> None:
        if self.scale and n_classes != 2:
            found = f"there are {n_classes:,}" if n_classes > 2 else "the target is a number"
            raise InputError(f"A scale of points is for two classes, and {found}. Remove it.")

    def search(self, binned: Binned, cases: Cases, demands: Demands, max_rows: int) -> Search:
        return Search(binned, cases, max_rows, demands, interactions=self.interactions)


def fit_card(
    features: pd.DataFrame, target: Classes, parameters: ScorecardParameters, demands: Demands
) -> Card:
    """Choose a card's rows and points. On a large table, a sample chooses the rows.

    Every class of ``target`` occurs, and every weight is above 0.
    """
    labels = target.values
    cases = ClassCases(labels, target.all_cases, len(target.names))
    rates = sampling_rates(np.bincount(labels), features.shape[1])
    sampled = slice(None) if rates.min() == 1 else in_sample(0, len(labels), rates[labels])

    def on_all_rows(terms: Sequence[Term]) -> Summing:
        return partial(sums, terms, features, cases)

    sample = ClassSample(features[sampled], cases.take(sampled), rates, target.positive)
    return from_sample(sample, parameters, demands, on_all_rows)


def sampling_rates(class_rows: Ints, n_features: int) -> Floats:
    """Return the share of each class that the search samples. A rare class is taken whole."""
    check_class_count(len(class_rows))
    room = min(SAMPLE_ROWS * 2 // max(len(class_rows), 2), SAMPLE_CELLS // max(n_features, 1))
    room = max(room, LEAST_SAMPLE)
    for taken, size in enumerate(np.sort(class_rows).tolist()):
        most = room / (len(class_rows) - taken)
        if size > most:
            return np.asarray(np.minimum(max(most, 50) / class_rows, 1))
        room -= size
    return np.ones(len(class_rows))


class ClassSample(NamedTuple):
    features: pd.DataFrame
    cases: ClassCases
    rates: Floats
    """The share of each class that it has."""
    positive: int

    @property
    def described(self) -> Sample:
        labels = self.cases.labels
        weights = self.cases.weights / self.rates[labels]
        return Sample(self.features, 1.0 * (labels == self.positive), weights)


def from_sample(
    sample: ClassSample,
    parameters: ScorecardParameters,
    demands: Demands,
    on_all_rows: Callable[[Sequence[Term]], Summing],
) -> Card:
    """Choose the rows on a sample, and set the points from all cases if there are more."""
    features, cases, rates, _ = sample
    parameters.check_scale(cases.n_classes)
    with one_thread():
        binned = Binned.of(features, cases.weights)
        rows, totals = (
            parameters.search(binned, cases, demands, parameters.max_rows)
            .run()
            .result(sample.described)
        )
        values = design([row.term for row in rows], features)
        summing: Summing = partial(Sums.of, values, cases)
        card = Unrounded.of(rows, values, cases, totals)
        card = card.without_luck(summing(card.points, True).blocks, cases)
        card = card.refitted(summing).thinned(summing)
        if rates.min() == 1:
            return _rounded(card, summing(card.points, True).blocks, sample, parameters.scale)
    shifts = -np.log(rates)  # Sampling classes unequally has moved only the base.
    points = card.points.copy()
    points[:, 0] += shifts if len(rates) > 2 else np.diff(shifts)
    summing = on_all_rows(card.terms)
    card = replace(card, points=points).refitted(summing, steps=12, enough=0.5)
    blocks = summing(card.points, True).blocks
    return _rounded(card.confirmed(blocks), blocks, sample, parameters.scale)


def _rounded(
    card: Unrounded, blocks: Floats, sample: ClassSample, scale: PointScale | None
) -> Card:
    """Return the card with whole points, column by column."""
    positive = sample.positive
    has_two = sample.cases.n_classes == 2
    points = card.points * (scale.pdo if scale else DOUBLING) / math.log(2)
    sign = -1 if scale and positive == 1 else 1
    if scale:
        points[0, 0] += sign * scale.even

    def nearest(row: int, points: Floats, _: Floats) -> Floats:
        must_show = row and card.rows[row].is_demanded and not points.round().any()
        return (np.sign(points.round(6)) if must_show else points).round()

    points = sign * card.rounded_by(nearest, points, blocks).round()
    rows = [
        Row(
            term=line.term,
            points=np.clip(line.points, -MAX_POINTS, MAX_POINTS).astype(int).tolist(),
            share=line.share,
            rate=line.mean if has_two else None,
        )
        for line in by_column.lines(card.terms, points.T, sample.described)
    ]
    return Card(rows=rows, positive=positive if has_two else 1, scale=scale)


def sums(
    terms: Sequence[Term], features: pd.DataFrame, cases: Cases, points: Floats, with_blocks: bool
) -> Sums:
    parts = []
    for start in range(0, max(len(features), 1), _ROWS_AT_ONCE):
        rows = slice(start, start + _ROWS_AT_ONCE)
        values = design(terms, features.iloc[rows])
        parts.append(Sums.of(values, cases.take(rows), points, with_blocks))
    return Sums._make(np.sum(each, axis=0) for each in zip(*parts, strict=True))


def one_thread() -> AbstractContextManager[object]:
    """The products are small, so a second thread would only spin."""
    limit: AbstractContextManager[object] = _threads().limit(limits=1, user_api="blas")
    return limit


@cache
def _threads() -> ThreadpoolController:
    return ThreadpoolController()
