"""Samples, counts and quick models, by which a suspicion is raised and then tested."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cache
from typing import NamedTuple

import numpy as np
import pandas as pd
from threadpoolctl import ThreadpoolController

from bdra.arrays import Bools, Floats, Ints
from bdra.data.dataset import Dataset
from bdra.data.derived import Sources
from bdra.data.resampling import Use, deal, stream
from bdra.data.target import Classes, Numbers
from bdra.evaluation.predictions import Predictions
from bdra.evaluation.trial import Trial
from bdra.methods.forest import Forest
from bdra.methods.linear import Linear, Logistic
from bdra.methods.method import Learner
from bdra.methods.pipeline import Pipeline
from bdra.methods.selectors import Univariate
from bdra.reading.schema import Kind, kind_of

ROWS = 2400
FOLDS = 3
CELLS = 2_000_000
FOREST = Forest(trees=20)
_FEWEST_ROWS = 300
_SELECTION = Univariate(columns=50)


@dataclass(frozen=True)
class Finding:
    kind: str
    columns: list[str]
    reason: str
    """A clause that says what was seen."""


class Agreement(NamedTuple):
    """How far some pairs of rows share a class, beyond chance."""

    kappa: float
    """Cohen's: 0 by chance, and 1 if all do."""
    pairs: int
    is_sure: bool

    @classmethod
    def of(cls, first: Ints, second: Ints) -> "Agreement":
        """Take the classes of each pair's two rows."""
        sizes = np.bincount(np.concatenate([first, second]), minlength=1)
        if np.count_nonzero(sizes) < 2:
            return cls(0.0, len(first), False)
        kappa = float(1 - np.mean(first != second) / chance_to_differ(sizes))
        # With a rare class, one or two pairs of it would give a large value by luck.
        rarer = np.count_nonzero((first == second) & (first != sizes.argmax()))
        return cls(kappa, len(first), bool(kappa * math.sqrt(len(first)) >= 4 and rarer >= 5))


def chance_to_differ(sizes: Ints) -> float:
    """Return how often two rows differ in class. It is also a guess's Brier score."""
    return float(1 - ((sizes / sizes.sum()) ** 2).sum())


def classes_of(data: Dataset) -> Classes:
    """Return the classes by which rows are screened. A number's are its lower and upper half."""
    if isinstance(data.target, Classes):
        return data.target
    values = data.target.values
    median = np.median(values)
    is_high = values >= median if median == values.max() else values > median
    return Classes(is_high.astype(np.int64), ("low", "high"))


def quick_learners(data: Dataset) -> tuple[Learner, Learner]:
    return Linear() if isinstance(data.target, Numbers) else Logistic(), FOREST


def lots(numbers: Ints) -> Floats:
    """Return a value from 0 to 1 for each number, as if drawn at random."""
    return np.asarray(pd.util.hash_array(numbers + 1) / 2.0**64)


def rates(data: Dataset, rows: int = ROWS) -> Floats:
    """Return each class's share to take for a sample that has as much of a rare one as it can."""
    rows = min(rows, max(CELLS // max(data.features.shape[1], 1), _FEWEST_ROWS))
    classes = classes_of(data)
    sizes = np.bincount(classes.values, minlength=len(classes.names))
    if len(data) <= rows or isinstance(data.target, Numbers):
        return np.full(len(sizes), min(rows / len(data), 1))
    return np.asarray(np.minimum(rows / np.count_nonzero(sizes) / np.maximum(sizes, 1), 1))


def sampled_rows(data: Dataset, rows: int = ROWS) -> Ints:
    return np.flatnonzero(lots(np.arange(len(data))) <= rates(data, rows)[classes_of(data).values])


def sample(data: Dataset, rows: int = ROWS) -> Dataset:
    return data.take(sampled_rows(data, rows))


def as_numbers(features: pd.DataFrame) -> Floats:
    """Return a matrix in which all but a number is its place in order, and a gap is NaN."""
    coded = {
        name: np.where(column.isna(), np.nan, _places(column))
        for name, column in features.select_dtypes(exclude="float64").items()
    }
    return np.asarray(features.assign(**coded).to_numpy(np.float64))


def _places(column: pd.Series) -> Ints:
    is_coded = isinstance(column.dtype, pd.CategoricalDtype)
    return np.asarray(column.array.codes if is_coded else pd.factorize(column, sort=True)[0])


def without_kinds(data: Dataset, *kinds: Kind) -> Dataset:
    return data.without(
        [name for name, column in data.features.items() if kind_of(column) in kinds]
    )


def rows_by_value(values: Floats) -> Ints:
    """Return each column's rows in order, with the missing last. Ties are in random order."""
    mixed = lots(np.arange(len(values))).argsort()  # The file may be sorted by class.
    by_column = np.ascontiguousarray(values[mixed].T)
    return np.asarray(mixed[by_column.argsort(kind="stable")].T)


def row_hashes(features: pd.DataFrame) -> Ints:
    texts = {name: pd.factorize(features[name])[0] for name in Sources.of(features).texts}
    hashes = pd.util.hash_pandas_object(features.assign(**texts), index=False)
    return np.asarray(hashes).view(np.int64)


def predict(data: Dataset, held_out: Iterable[Bools], learner: Learner) -> Predictions:
    """Predict each part when it is held out. The rows come back in their own order."""
    pipeline = Pipeline(preprocessor=_SELECTION, learner=learner)
    parts = []
    places = []
    with _libraries().limit(limits=1):  # On so few rows, threads only wait for each other.
        for rows in held_out:
            parts.append(Trial(data, rows, 0, 0).run(pipeline).predictions)
            places.append(np.flatnonzero(rows))
    tested = Predictions.joined(parts)
    order = np.argsort(np.concatenate(places))
    rows_in_order = np.concatenate(places)[order]
    return Predictions.of(data.target, rows_in_order, tested.predicted[order], tested.scores[order])


@cache
def _libraries() -> ThreadpoolController:
    import sklearn.linear_model  # noqa: F401  Only what is loaded can be limited.

    return ThreadpoolController()


def cross_validate(data: Dataset, learner: Learner) -> Predictions:
    """Predict every row, with its group held out."""
    if data.n_groups < FOLDS:
        data = replace(data, groups=np.arange(len(data)))
    dealt = deal(data.groups, data.target.strata, FOLDS, stream(0, 0, Use.SEARCH))
    return predict(data, (dealt == fold for fold in range(FOLDS)), learner)


def best_quick_fit(data: Dataset) -> Predictions:
    both = (cross_validate(data, each) for each in quick_learners(data))
    return min(both, key=lambda each: losses(each).sum())


def restored(predictions: Predictions, rates: Floats) -> Predictions:
    """Return what a sample's predictions would be with the classes at their true shares."""
    if isinstance(predictions.target, Numbers):
        return predictions
    scores = predictions.scores / rates
    scores = (scores / scores.sum(axis=1, keepdims=True)).astype(np.float32)
    weights = 1 / rates[predictions.truth]
    return replace(predictions, predicted=scores.argmax(axis=1), scores=scores, weights=weights)


def losses(predictions: Predictions) -> Floats:
    """Return each row's squared error. Of classes it tells more than a mistake does."""
    if isinstance(predictions.target, Numbers):
        return np.asarray((predictions.predicted - predictions.truth) ** 2)
    wrong_by = predictions.scores.astype(float)
    wrong_by[np.arange(len(wrong_by)), predictions.truth] -= 1
    return np.asarray((wrong_by**2).sum(axis=1))


def is_more(more: Floats, less: Floats, standard_errors: float = 3) -> bool:
    """Compare two models' losses on the same rows."""
    differences = more - less
    return bool(differences.mean() > standard_errors * differences.std() / math.sqrt(len(more)))
