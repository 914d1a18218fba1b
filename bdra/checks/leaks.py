"""A column that gives the answer away."""

import shlex
from collections.abc import Collection
from dataclasses import replace

import numpy as np
import pandas as pd

from bdra.arrays import Ints
from bdra.checks import probing
from bdra.checks.check import Check
from bdra.experiment.dataset import Dataset
from bdra.experiment.step import Step

ALMOST_PERFECT = 0.15
"""Of the majority's error."""
FAR_WORSE = 4
"""Times the column's error. The rest must also have `POOR` of the majority's."""
POOR = 0.2
_SUSPECTS = 2
_TABLE = Step(kind="adrs")


def find(sample: Dataset, cleared: Collection[str]) -> Check | None:
    labels, floor = sample.labels, probing.majority_error(sample.labels)
    rough = {
        name: _rough_error(column, labels)
        for name, column in sample.features.items()
        if name not in cleared
    }
    suspects = sorted(
        (name for name in rough if rough[name] < 2.2 * ALMOST_PERFECT * floor),
        key=rough.__getitem__,
    )
    for name in suspects[:_SUSPECTS] if sample.features.shape[1] > 1 else ():
        folds, rest = (
            probing.folds(sample),
            replace(sample, features=sample.features.drop(columns=name)),
        )
        alone = probing.mistakes(replace(sample, features=sample.features[[name]]), folds, _TABLE)
        if alone.mean() > ALMOST_PERFECT * floor:
            continue
        models = probing.FOREST, probing.LOGISTIC
        without = min((probing.mistakes(rest, folds, model) for model in models), key=np.sum)
        if without.mean() >= max(
            FAR_WORSE * alone.mean(), POOR * floor
        ) and probing.is_plainly_more(without, alone):
            gaps = sample.features[name].isna().to_numpy(np.int64)
            by_gaps = (
                gaps.any() and probing.disagreement(gaps, labels)[0] < 2 * ALMOST_PERFECT * floor
            )
            text = (
                f"Is {name!r} known before the class is? "
                f"{'Whether it is filled in' if by_gaps else 'It'} "
                f"alone predicts the class with {alone.mean():.1%} error, and the other columns "
                f"together have about {without.mean():.0%}. If it only follows from the class, "
                "that "
                f"is the honest figure: give --drop {shlex.quote(name)}."
            )
            return Check(kind="leak", columns=[name], text=text)
    return None


def _rough_error(column: pd.Series, labels: Ints) -> float:
    """Of predicting a row by its neighbour in the column's order. It is up to twice the best."""
    values = (
        column.array.codes if isinstance(column.dtype, pd.CategoricalDtype) else column.to_numpy()
    )
    ties = pd.util.hash_array(np.arange(len(labels)))  # The file may be sorted by class.
    return float(np.mean(np.diff(labels[np.lexsort((ties, values))]) != 0))
