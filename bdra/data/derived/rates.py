"""A category of very many values as one number: how its rows did in training.

A value's rate is drawn toward the rate of all rows, the more the fewer rows it has (Micci-Barreca).
A training row gets the rate that the other folds give, or a model would trust it too much.
"""

from collections.abc import Iterator, Mapping
from typing import Any, Literal

import numpy as np
import pandas as pd
from pydantic import Field

from bdra.arrays import Floats, Ints, totals
from bdra.data import columns
from bdra.data.target import Numbers, Target
from bdra.reading.names import listed
from bdra.stored import Stored

FOLDS = 5
_SHOWN = 2
_CLASSES = 8
_SURE = 2.0
"""The standard errors by which the values must differ more than chance has them."""
_STEPS_IN_A_SPREAD = 4


class Rate(Stored):
    kind: Literal["rate"] = "rate"
    name: str
    column: str
    groups: tuple[tuple[float, tuple[str, ...]], ...] = Field(min_length=1)
    """Each rate with its categories, the highest first."""
    otherwise: float
    """Of any other category, and of a missing one."""

    @property
    def columns(self) -> tuple[str, ...]:
        return (self.column,)

    @property
    def meaning(self) -> str:
        groups = (f"{rate:.15g} for {listed(names, _SHOWN)}" for rate, names in self.groups)
        return f"{self.name} is {'; '.join(groups)}; and otherwise {self.otherwise:.15g}."

    def values(self, rows: pd.DataFrame) -> pd.Series:
        known = [each for _, categories in self.groups for each in categories]
        rates = [rate for rate, categories in self.groups for _ in categories]
        codes = columns.as_codes(rows[self.column], known, unseen=len(known))
        return pd.Series(np.array([*rates, self.otherwise])[codes], rows.index)

    def of_one(self, case: Mapping[str, Any]) -> float:
        category = case[self.column]
        return next((rate for rate, known in self.groups if category in known), self.otherwise)


def features_of(column: pd.Series, target: Target) -> Iterator[tuple[Rate, pd.Series]]:
    """Yield the rates that differ beyond chance, each with its out-of-fold values."""
    categories = np.array(columns.categories_in(column), object)
    codes = columns.as_codes(column, categories.tolist(), unseen=-1).astype(np.int64)
    weights = np.where(codes < len(categories), target.all_cases, 0)
    folds = pd.util.hash_array(np.arange(len(codes))) % FOLDS
    for title, outcomes in _outcomes(target):
        usual = float(np.average(outcomes, weights=target.all_cases))
        excess = outcomes - usual
        pull = _pull(codes, excess, weights)
        if pull is None:
            continue
        rates = usual + _shrunk(codes, excess, weights, pull)
        step = 10 ** np.floor(np.log10(rates[codes].std() / _STEPS_IN_A_SPREAD))
        held_out = np.empty(len(codes))
        for fold in range(FOLDS):
            others = _shrunk(codes, excess, weights * (folds != fold), pull)
            held_out[folds == fold] = usual + others[codes[folds == fold]]
        otherwise = float(_rounded(np.array([usual]), step)[0])
        by_rate = pd.Series(categories).groupby(_rounded(rates[: len(categories)], step))
        groups = [(rate, tuple(values)) for rate, values in by_rate if rate != otherwise]
        if not groups:
            continue
        name = str(column.name)
        rate = Rate(
            name=f"{title} by {name}", column=name, groups=groups[::-1], otherwise=otherwise
        )
        yield rate, pd.Series(_rounded(held_out, step), column.index)


def _outcomes(target: Target) -> Iterator[tuple[str, Floats]]:
    if isinstance(target, Numbers):
        yield "mean", target.values
        return
    for label in target.classes.telling(_CLASSES):
        yield f"rate of {target.classes.names[label]}", (target.values == label).astype(float)


def _pull(codes: Ints, excess: Floats, weights: Floats) -> float | None:
    """Return the variance within values over that between them, as a number of cases.

    It is None if the values differ no more than by chance.
    """
    cases = totals(codes, weights)
    sums = totals(codes, weights * excess)[cases > 0]
    cases = cases[cases > 0]
    n_values = len(cases)
    spare = cases.sum() - n_values
    if n_values < 2 or spare < 1:
        return None
    explained = (sums**2 / cases).sum()
    within = max(weights @ excess**2 - explained, 0) / spare
    between = explained / (n_values - 1)
    if between <= within * (1 + _SURE * np.sqrt(2 / (n_values - 1) + 2 / spare)):
        return None
    usual_cases = (cases.sum() - (cases**2).sum() / cases.sum()) / (n_values - 1)
    return float(max(within * usual_cases / (between - within), 0.1))


def _shrunk(codes: Ints, excess: Floats, weights: Floats, pull: float) -> Floats:
    return totals(codes, weights * excess) / (totals(codes, weights) + pull)


def _rounded(rates: Floats, step: float) -> Floats:
    return np.asarray(rates.round(-round(np.log10(step))) + 0.0)
