"""How far each column has moved since training, and what that does to the predictions."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd
import scipy

from bdra.arrays import Floats, Ints
from bdra.models.inputs import Spread
from bdra.models.making import AnyTrained

NOTABLE = 0.1
"""The index from which a move is usually looked into."""
FALSE_ALARMS = 0.01
_IN_AN_EMPTY_BIN = 0.5
_ROWS = 1000
_MOST_TRIED = 50


class Drift(NamedTuple):
    column: str
    psi: float | None
    """None if the model keeps no distribution of it, as for dates and text."""
    effect: float | None = None
    """How far a prediction moves, on average, if the column is put back as it was."""
    has_moved: bool = False


def stability(name: str, spread: Spread, counts: Ints, n_tests: int) -> Drift:
    """Return the population stability index. A move must be notable, and beyond chance."""
    of_slot = spread.bins[1]
    both = np.array([np.bincount(of_slot, each) for each in (spread.rows, counts)])
    both = both[:, both.any(axis=0)]
    filled = np.where(both, both, _IN_AN_EMPTY_BIN)
    # An empty bin is not to count as more than the other side's, however few the rows are.
    shares = filled / both.sum(axis=1, keepdims=True)
    then, now = np.where(both, shares, shares.min(axis=0))
    psi = float((now - then) @ np.log(now / then))
    expected = np.outer(both.sum(axis=1), both.sum(axis=0)) / both.sum()
    surprise = 2 * scipy.special.xlogy(both, both / expected).sum()
    p = scipy.special.chdtrc(max(both.shape[1] - 1, 1), surprise)
    return Drift(name, psi, None, bool(psi >= NOTABLE and p * n_tests < FALSE_ALARMS))


def of_columns(
    trained: AnyTrained, counts: Mapping[str, Ints], sample: pd.DataFrame
) -> list[Drift]:
    """Return each of the model's columns, with the largest effect first."""
    spreads = {each.name: each.spread for each in trained.inputs if each.spread}
    found = [stability(name, spreads[name], counts[name], len(spreads) + 1) for name in spreads]
    found.sort(key=lambda each: -(each.psi or 0))
    rows = sample.iloc[:: len(sample) // _ROWS + 1].reset_index(drop=True)
    now = trained.outputs(rows)
    for place, each in enumerate(found[:_MOST_TRIED]):
        restored = rows.copy()
        restored[each.column] = _as_in_training(
            rows[each.column], spreads[each.column], counts[each.column]
        )
        found[place] = each._replace(effect=float(np.abs(trained.outputs(restored) - now).mean()))
    found.sort(key=lambda each: -(each.effect or 0))
    return found + [Drift(each.name, None) for each in trained.inputs if not each.spread]


def _as_in_training(column: pd.Series, spread: Spread, counts: Ints) -> pd.Series:
    """Move as few values as it takes to give the column training's distribution."""
    slots = spread.slots(column)
    now, then = counts / counts.sum(), spread.rows / spread.rows.sum()
    lots = np.random.RandomState(0).random_sample((2, len(column)))
    if len(spread.cuts) and np.isclose(now[-1], then[-1], atol=0.02):  # Numbers keep their order.
        places = (now.cumsum() - now)[slots] + lots[0] * now[slots]
        present = places * (1 - then[-1]) / max(1 - now[-1], 1e-12)
        moved = np.where(
            column.isna(), slots, then.cumsum().searchsorted(present).clip(0, len(then) - 2)
        )
    else:
        lacking = np.maximum(then - now, 0).cumsum()
        stays = lots[0] * now[slots] <= then[slots]
        moved = np.where(stays, slots, lacking.searchsorted(lots[1] * lacking[-1]))
    values = np.where(moved == slots, column.astype(object), _stand_ins(spread)[moved])
    return pd.Series(values).astype(float if len(spread.cuts) else "category")


def _stand_ins(spread: Spread) -> Floats:
    """Return a value for each slot."""
    cuts = spread.cuts
    if not len(cuts):
        return np.array([*spread.categories, None, None], object)
    between = np.r_[cuts[0], cuts[:-1] / 2 + cuts[1:] / 2]
    return np.append(np.c_[between, cuts].ravel(), [cuts[-1], np.nan])
