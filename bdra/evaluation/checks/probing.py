"""Quick errors on a sample, by which a suspicion is raised and then tested."""

import math
from collections.abc import Iterable

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from bdra.arrays import Floats, Ints
from bdra.data.dataset import Dataset
from bdra.data.resampling import Use, deal, in_sample, stream
from bdra.data.target import Classes
from bdra.evaluation.metrics import ERROR
from bdra.evaluation.trial import Trial
from bdra.methods.forest import Forest
from bdra.methods.linear import Logistic
from bdra.methods.method import Learner
from bdra.methods.pipeline import Pipeline
from bdra.methods.selectors import Univariate

ROWS = 4000
FOLDS = 4
_SELECTION = Univariate(columns=50)
FOREST = Forest(trees=30)
LOGISTIC = Logistic()
Mask = NDArray[np.bool_]


def sample(data: Dataset, rows: int = ROWS) -> Dataset:
    """Take about so many rows, without weights and costs: a check is about the columns."""
    taken = data.take(np.flatnonzero(in_sample(0, len(data), rows / len(data))))
    return Dataset(taken.features, Classes(taken.target.values, taken.classes.names), taken.groups)


def codes_of(column: pd.Series) -> Ints:
    """Number a column's distinct values. Being missing is one."""
    return np.asarray(pd.factorize(column, use_na_sentinel=False)[0])


def by_each_column(data: Dataset) -> tuple[Floats, Ints]:
    """Return each column's values in order, with the missing last, and the labels so ordered."""
    coded = {
        name: np.where(column.isna(), np.nan, column.array.codes)
        for name, column in data.features.select_dtypes("category").items()
    }
    mixed = pd.util.hash_array(np.arange(len(data))).argsort()  # The file may be by class.
    values = data.features.assign(**coded).to_numpy(np.float64)[mixed]
    order = values.argsort(axis=0, kind="stable")
    return np.take_along_axis(values, order, axis=0), data.target.values[mixed][order]


def folds(data: Dataset) -> list[Mask]:
    dealt = deal(data.groups, data.target.values, FOLDS, stream(0, 0, Use.SEARCH))
    return [dealt == fold for fold in range(FOLDS) if 0 < (dealt == fold).sum() < len(dealt)]


def mistakes(data: Dataset, held_out: Iterable[Mask], learner: Learner = FOREST) -> Mask:
    """Mark the rows that are wrong when they are held out."""
    pipeline = Pipeline(preprocessor=_SELECTION, learner=learner)
    wrong = np.zeros(len(data), np.bool_)
    for rows in held_out:
        wrong[rows] = Trial(data, rows, 0, 0).run(pipeline).predictions.losses(ERROR)
    return wrong


def is_plainly_more(more: Mask, fewer: Mask) -> bool:
    """Compare two models' mistakes by McNemar's test, at three standard errors."""
    ahead = int((more & ~fewer).sum())
    behind = int((fewer & ~more).sum())
    return ahead - behind > 3 * math.sqrt(ahead + behind)
