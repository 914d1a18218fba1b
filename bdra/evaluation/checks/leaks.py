"""A column that gives the answer away."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np
import pandas as pd

from bdra.data.dataset import Dataset
from bdra.evaluation.checks import probing
from bdra.messages import Message, Option
from bdra.methods.adrs.method import ADRS

ALMOST_PERFECT = 0.15
"""Of the majority's error."""
FAR_WORSE = 4
"""Times the column's error. The rest must also have `POOR` of the majority's."""
POOR = 0.2
_SUSPECTS = 2


def find(sample: Dataset, cleared: Collection[str]) -> Message | None:
    if sample.features.shape[1] < 2:
        return None
    floor = sample.classes.majority_error
    _, lined_up = probing.by_each_column(sample)
    # Predicting a row by its neighbour in a column's order has up to twice the least error.
    rough = pd.Series(np.mean(lined_up[1:] != lined_up[:-1], axis=0), sample.features.columns)
    rough = rough.drop([*cleared]).sort_values(kind="stable")
    suspects = rough.index[rough < 2.2 * ALMOST_PERFECT * floor]
    for name in suspects[:_SUSPECTS]:
        folds = probing.folds(sample)
        alone = probing.mistakes(replace(sample, features=sample.features[[name]]), folds, ADRS())
        if alone.mean() > ALMOST_PERFECT * floor:
            continue
        rest = replace(sample, features=sample.features.drop(columns=name))
        learners = probing.FOREST, probing.LOGISTIC
        without = min((probing.mistakes(rest, folds, each) for each in learners), key=np.sum)
        is_far_worse = without.mean() >= max(FAR_WORSE * alone.mean(), POOR * floor)
        if is_far_worse and probing.is_plainly_more(without, alone):
            return _question(sample, name, alone.mean(), without.mean())
    return None


def _question(sample: Dataset, name: str, alone: float, without: float) -> Message:
    by_gaps = pd.crosstab(sample.features[name].isna().to_numpy(), sample.target.values)
    error = 1 - by_gaps.max(axis=1).sum() / len(sample)
    only_gaps = error < ALMOST_PERFECT * sample.classes.majority_error
    return Message(
        f"Is {name!r} known before the class is? "
        f"{'Whether it is filled in' if only_gaps else 'It'} alone predicts the class with "
        f"{alone:.1%} error, and the other columns together have about {without:.0%}. If it only "
        "follows from the class, that is the honest figure: give ",
        Option("drop", name),
        ".",
        kind="leak",
        columns=[name],
    )
