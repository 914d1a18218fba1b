"""Quick errors on a sample, by which a suspicion is raised and then tested."""

import math
from collections.abc import Iterable

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from bdra.arrays import Floats, Ints
from bdra.data.dataset import Dataset
from bdra.data.resampling import Use, deal, stream
from bdra.data.sampling import in_sample
from bdra.evaluation.trial import Trial
from bdra.experiment.step import Step

ROWS = 4000
FOLDS = 4
_COLUMNS = 50
_SELECTION = Step(kind="univariate", params={"columns": _COLUMNS})
FOREST = Step(kind="forest", params={"trees": 30})
LOGISTIC = Step(kind="logistic")

Mask = NDArray[np.bool_]


def sample(data: Dataset, rows: int = ROWS) -> Dataset:
    """Without weights and costs: a check is about the columns."""
    taken = data.take(np.flatnonzero(in_sample(0, len(data.labels), rows / len(data.labels))))
    return Dataset(taken.features, taken.classes, taken.labels, taken.groups)


def majority_error(labels: Ints) -> float:
    return float(1 - np.bincount(labels).max() / len(labels))


def codes_of(column: pd.Series) -> Ints:
    """Equal values have equal codes. So have missing ones."""
    return np.asarray(pd.factorize(column, use_na_sentinel=False)[0])


def by_each_column(data: Dataset) -> tuple[Floats, Ints]:
    """Each column's values in order, with the missing last, and the labels in those orders."""
    coded = {
        name: np.where(column.isna(), np.nan, column.array.codes)
        for name, column in data.features.select_dtypes("category").items()
    }
    mixed = pd.util.hash_array(np.arange(len(data.labels))).argsort()  # The file may be by class.
    values = data.features.assign(**coded).to_numpy(np.float64)[mixed]
    order = values.argsort(axis=0, kind="stable")
    return np.take_along_axis(values, order, axis=0), data.labels[mixed][order]


def folds(data: Dataset) -> list[Mask]:
    dealt = deal(data.groups, data.labels, FOLDS, stream(0, 0, Use.SEARCH))
    return [dealt == fold for fold in range(FOLDS) if 0 < (dealt == fold).sum() < len(dealt)]


def mistakes(data: Dataset, held_out: Iterable[Mask], model: Step = FOREST) -> Mask:
    """Whether each row is wrong when it is held out."""
    wrong = np.zeros(len(data.labels), np.bool_)
    for rows in held_out:
        wrong[rows] = (
            Trial(data, rows, 0, 0).run(_SELECTION, model).predictions != data.labels[rows]
        )
    return wrong


def is_plainly_more(more: Mask, fewer: Mask) -> bool:
    """McNemar's test, at three standard errors."""
    ahead, behind = int((more & ~fewer).sum()), int((fewer & ~more).sum())
    return ahead - behind > 3 * math.sqrt(ahead + behind)
