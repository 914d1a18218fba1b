"""Preprocessors that rank the user's columns, and keep the best few as they are."""

import math
import warnings
from abc import abstractmethod
from collections.abc import Sequence
from functools import partial
from typing import Annotated, Literal

import numpy as np
import pandas as pd
from pydantic import Field

from bdra.arrays import Floats, Ints, totals
from bdra.data.dataset import Shape
from bdra.data.target import Numbers, Target
from bdra.methods.adrs.method import ADRSReduction
from bdra.methods.forest import Forest, importances
from bdra.methods.method import Context, Inputs, Preprocessor, Selection
from bdra.reading.names import find

Size = Annotated[int, Field(ge=1)] | Literal["adrs"]
SIZES = 'a whole number from 1, or "adrs" for as many as ADRS keeps'
_LASSO_STRENGTHS = 40
_ELIMINATED_SHARE = 0.1
_RANGES = 8


class Sized(Preprocessor):
    """A preprocessor that passes on a given number of columns, or as many as ADRS keeps."""

    targets = (Target,)

    @property
    @abstractmethod
    def size(self) -> Size | None: ...

    @abstractmethod
    def own_seconds(self, shape: Shape) -> float:
        """Estimate a fit's time, once the size is known."""

    def seconds(self, shape: Shape) -> float:
        asking = ADRSReduction().seconds(shape) if self.size == "adrs" else 0
        return self.own_seconds(shape) + asking

    @property
    def dependencies(self) -> list[str]:
        return [self.kind, "adrs"] if self.size == "adrs" else [self.kind]

    @property
    def most_columns(self) -> int | None:
        return ADRSReduction().most_columns if self.size == "adrs" else self.size

    def check_target(self, kind: type[Target]) -> None:
        super().check_target(kind)
        if self.size == "adrs":
            ADRSReduction().check_target(kind)

    def size_on(self, inputs: Inputs, target: Target, context: Context) -> int:
        if isinstance(self.size, int):
            return self.size

        def ask_adrs() -> int:
            return len(inputs.columns_of(ADRSReduction().fit(inputs, target, context).kept or ()))

        return inputs.shared("adrs", ask_adrs, small=True)


class Selector(Sized):
    keeps_directions = True
    warms_up = False

    columns: Size = Field(10, description=SIZES)

    @property
    def size(self) -> Size:
        return self.columns

    @abstractmethod
    def rank(self, inputs: Inputs, target: Target, context: Context) -> Floats:
        """Return a score for each feature: the higher, the more it tells."""

    def fit(self, inputs: Inputs, target: Target, context: Context) -> Selection:
        """One ranking serves every number of columns. The univariate test breaks its ties."""
        names = inputs.columns
        size = self.size_on(inputs, target, context)
        if len(names) > size:
            scores = [
                inputs.shared(each.kind, partial(each.rank, inputs, target, context), small=True)
                for each in (Univariate(), self)
            ]
            ranked = inputs.features.columns[np.lexsort(-np.array(scores))]
            best = set(required_first(inputs.columns_of(ranked), size, target))
            names = [name for name in names if name in best]
        return Selection(names)


class Only(Preprocessor):
    """The columns that it is told to keep."""

    kind = "only"
    title = "the named columns"
    keeps_directions = True
    targets = (Target,)
    one_hot = False
    warms_up = False

    columns: list[str] = Field([], description='a list of names, such as ["age", "income"]')

    @property
    def most_columns(self) -> int:
        return len(self.columns)

    def seconds(self, shape: Shape) -> float:
        return 0.0005

    def fit(self, inputs: Inputs, target: Target, context: Context) -> Selection:
        names = inputs.columns
        kept = {find(name, names) for name in self.columns}.union(target.rules.required)
        return Selection([name for name in names if name in kept])


class Univariate(Selector):
    """Each column is tested alone: numbers by the analysis of variance, categories by Pearson."""

    kind = "univariate"
    title = "a test"
    one_hot = False

    def own_seconds(self, shape: Shape) -> float:
        return shape.columns * (1e-4 + 2e-8 * shape.rows)

    def rank(self, inputs: Inputs, target: Target, context: Context) -> Floats:
        columns = (column for _, column in inputs.features.items())
        weights = target.all_cases
        if isinstance(target, Numbers):
            values = target.standardised()
            return np.array([_test_against_number(column, values, weights) for column in columns])
        return np.array([_test(column, target.values, weights) for column in columns])


class Lasso(Selector):
    """The sooner a column enters a least-squares lasso, the better. A class is its indicator."""

    kind = "lasso"
    title = "the lasso"

    def own_seconds(self, shape: Shape) -> float:
        return 0.01 + 1e-7 * shape.rows * shape.width * shape.classes

    def rank(self, inputs: Inputs, target: Target, context: Context) -> Floats:
        from sklearn.exceptions import ConvergenceWarning
        from sklearn.linear_model import lasso_path

        encoded, owners = _encoded(inputs)
        shares = target.all_cases / target.all_cases.sum()
        x = _standardised(encoded, shares)
        y = _standardised(target.ideal_scores(), shares)
        scores = np.zeros(owners.max() + 1)
        strongest = np.linalg.norm(x.T @ y, axis=1).max() / len(x)
        if not strongest:
            return scores
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            alphas = strongest * np.geomspace(1, 0.01, _LASSO_STRENGTHS)
            path = lasso_path(x, y, alphas=alphas, max_iter=100, tol=1e-3)[1]
        sizes = np.linalg.norm(path, axis=0)
        entry = (sizes > 0).argmax(axis=1)
        first = sizes[np.arange(len(sizes)), entry]
        earliness = np.where(first > 0, _LASSO_STRENGTHS - entry + first / (1 + first), 0)
        np.maximum.at(scores, owners, earliness)
        return scores


class Importance(Selector):
    """A forest's loss of impurity. Leaves of three rows keep it from crediting pure chance."""

    kind = "importance"
    title = "a forest"

    def own_seconds(self, shape: Shape) -> float:
        return Forest().seconds(shape)

    def rank(self, inputs: Inputs, target: Target, context: Context) -> Floats:
        encoded, owners = _encoded(inputs)
        grown = Forest(min_leaf=3).grow(encoded, target, target.all_cases, context.seed)
        return totals(owners, importances(grown))


class Elimination(Selector):
    """A linear model is fitted again and again, each time without the columns it needed least."""

    kind = "elimination"
    title = "recursive elimination"

    def own_seconds(self, shape: Shape) -> float:
        fits = min(shape.columns, 10 * math.log(shape.columns + 1))
        per_cell = 4e-7 + 4e-10 * min(shape.rows, shape.width)
        return fits * 2e-3 + shape.rows * shape.width * per_cell

    def rank(self, inputs: Inputs, target: Target, context: Context) -> Floats:
        from sklearn.preprocessing import StandardScaler

        encoded, owners = _encoded(inputs)
        x = StandardScaler().fit(encoded, sample_weight=target.all_cases).transform(encoded)
        left = np.unique(owners)
        dropped: list[int] = []
        while len(left):
            parts = np.isin(owners, left)
            strengths = _strengths(x[:, parts], owners[parts], target)
            count = max(int(_ELIMINATED_SHARE * len(left)), 1)
            weakest = np.argsort(strengths, kind="stable")[:count]
            dropped += left[weakest].tolist()
            left = np.delete(left, weakest)
        scores = np.zeros(owners.max() + 1)
        scores[dropped] = np.arange(len(dropped))
        return scores


def required_first(ranking: Sequence[str], size: int, target: Target) -> list[str]:
    """Return the best columns, so many in all or just the required ones."""
    required = target.rules.required
    return list(dict.fromkeys([*required, *ranking]))[: max(size, len(required))]


def _encoded(inputs: Inputs) -> tuple[Floats, Ints]:
    """Return the encoded columns, and for each the place of the table's column that it is from."""
    encoding = inputs.encoding()
    return inputs.encoded(encoding), inputs.features.columns.get_indexer(encoding.sources)


def _standardised(values: Floats, shares: Floats) -> Floats:
    """Centre and scale, with each row multiplied so that plain least squares weighs it."""
    centred = (values - shares @ values) * np.sqrt(shares * len(shares))[:, None]
    spreads = np.sqrt((centred**2).mean(axis=0))
    return np.asarray(centred / np.where(spreads > 1e-9, spreads, np.inf))


def _strengths(x: Floats, owners: Ints, target: Target) -> Floats:
    """Return the variance of what each column adds to a ridge regression's fit.

    For a number that is its squared coefficient. The penalty suits inputs that together explain
    half of the variance, so a table that is wider than it is long is not fitted exactly.
    """
    from sklearn.linear_model import Ridge

    weights = target.all_cases
    ridge = Ridge(alpha=x.shape[1]).fit(x, target.ideal_scores(), weights)
    coefficients = np.atleast_2d(ridge.coef_).T
    order = np.argsort(owners, kind="stable")
    by_column = np.split(order, np.flatnonzero(np.diff(owners[order])) + 1)
    return np.array([weights @ ((x[:, at] @ coefficients[at]) ** 2).sum(1) for at in by_column])


def _test(column: pd.Series, labels: Ints, weights: Floats) -> float:
    """Test one column against the class. Being missing is a category, and may tell more."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        return _pearson(column.array.codes.astype(np.int64) + 1, labels, weights)
    numbers = column.to_numpy()
    usable = np.isfinite(numbers)
    if usable.all():
        return _anova(numbers, labels, weights)
    by_value = _anova(numbers[usable], labels[usable], weights[usable])
    return max(by_value, _pearson(usable.astype(np.int64), labels, weights))


def _test_against_number(column: pd.Series, values: Floats, weights: Floats) -> float:
    """Compare the target's means by category or by range. Numbers are also tested for a line."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        return _anova(values, column.array.codes.astype(np.int64) + 1, weights)
    numbers = column.to_numpy()
    usable = np.isfinite(numbers)
    if not usable.any():
        return -np.inf
    cuts = np.quantile(numbers[usable], np.arange(1, _RANGES) / _RANGES, method="lower")
    by_range = _anova(values, np.where(usable, cuts.searchsorted(numbers), _RANGES), weights)
    both = np.c_[numbers[usable] / (np.abs(numbers[usable]).max() or 1), values[usable]]
    x, y = _standardised(both, weights[usable] / weights[usable].sum()).T
    return max(by_range, _deviate(weights[usable].sum() * np.mean(x * y) ** 2, int(x.any())))


def _anova(numbers: Floats, labels: Ints, weights: Floats) -> float:
    if not len(numbers) or numbers.min() == numbers.max():
        return -np.inf
    centred = numbers / np.abs(numbers).max()
    centred -= centred @ weights / weights.sum()
    sizes = totals(labels, weights)
    sums = totals(labels, weights * centred)
    explained = (sums[sizes > 0] ** 2 / sizes[sizes > 0]).sum() / (weights @ centred**2)
    return _deviate(weights.sum() * explained, np.count_nonzero(sizes) - 1)


def _pearson(codes: Ints, labels: Ints, weights: Floats) -> float:
    n_classes = int(labels.max()) + 1
    table = totals(codes * n_classes + labels, weights, (codes.max() + 1) * n_classes)
    table = table.reshape(-1, n_classes)
    table = table[table.any(axis=1)]
    expected = np.outer(table.sum(axis=1), table.sum(axis=0)) / table.sum()
    return _deviate(((table - expected) ** 2 / expected).sum(), (len(table) - 1) * (n_classes - 1))


def _deviate(chi_squared: float, freedom: int | np.intp) -> float:
    """Return Wilson and Hilferty's normal deviate, which compares any degrees of freedom.

    Unlike a p-value it never underflows, so strong columns do not tie.
    """
    if not freedom:
        return -np.inf
    variance = 2 / (9 * freedom)
    return float((np.cbrt(chi_squared / freedom) - 1 + variance) / np.sqrt(variance))
