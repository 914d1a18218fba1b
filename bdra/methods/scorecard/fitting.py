"""From parameters and training rows to a card for classes."""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from dataclasses import replace
from functools import cache, partial
from typing import Literal

import numpy as np
import pandas as pd
from pydantic import Field
from threadpoolctl import ThreadpoolController

from bdra.arrays import Floats, Ints
from bdra.data.resampling import in_sample
from bdra.data.target import check_class_count
from bdra.methods.scorecard.binning import Binned
from bdra.methods.scorecard.card import MAX_ROWS, Card
from bdra.methods.scorecard.cases import Cases, ClassCases
from bdra.methods.scorecard.points import Summing, Sums, Unrounded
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


def fit_card(
    features: pd.DataFrame,
    labels: Ints,
    parameters: ScorecardParameters,
    weights: Floats | None = None,
) -> Card:
    """Choose a card's rows and points. On a large table, a sample chooses the rows.

    ``labels`` number the classes from 0. Every class occurs, and every weight is above 0.
    """
    class_rows = np.bincount(labels)
    cases = ClassCases(
        labels, np.ones(len(labels)) if weights is None else weights, len(class_rows)
    )
    rates = sampling_rates(class_rows, features.shape[1])
    if rates.min() == 1:
        return rounded(*draft(features, cases, parameters))
    sample = in_sample(0, len(labels), rates[labels])
    card, _ = draft(features[sample], cases.take(sample), parameters)
    return on_all_rows(card, rates, partial(sums, card.terms, features, cases))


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


def draft(
    features: pd.DataFrame, cases: Cases, parameters: ScorecardParameters
) -> tuple[Unrounded, Summing]:
    """Choose a card's rows and fit their points. Also return what sums over these cases."""
    with one_thread():
        found = Search(Binned.of(features, cases.weights), cases, parameters.max_rows).run()
        terms = found.terms
        values = design(terms, features)
        summing = partial(Sums.of, values, cases)
        card = Unrounded.of(terms, values, cases, found.best.points).refitted(summing)
        return card.thinned(summing), summing


def on_all_rows(card: Unrounded, rates: Floats, summing: Summing) -> Card:
    """Refit a sample's draft on all cases. Sampling classes unequally has moved only the base."""
    shifts = -np.log(rates)
    points = card.points.copy()
    points[:, 0] += shifts if len(rates) > 2 else np.diff(shifts)
    card = replace(card, points=points).refitted(summing, steps=12, enough=0.5)
    blocks = summing(card.points, True).blocks
    return card.confirmed(blocks).rounded(blocks)


def rounded(card: Unrounded, summing: Summing) -> Card:
    with one_thread():
        return card.rounded(summing(card.points, True).blocks)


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
