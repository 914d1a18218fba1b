"""Preprocessors that keep the best few of the user's columns, as they are."""

import math
from collections.abc import Callable
from functools import partial

import numpy as np
from pydantic import Field

from bdra.arrays import Floats, Ints
from bdra.experiment import rivals, sizes
from bdra.experiment.kind import Context, Kind, Params, Reduced, Shape
from bdra.methods.inputs import Inputs
from bdra.methods.selectors import by_model, elimination, univariate
from bdra.parameters import Parameters

Scoring = Callable[[Inputs, Context], Floats]


class SelectorParameters(Parameters):
    columns: sizes.Size = Field(10, description=sizes.ALLOWED)


def _select(scoring: Scoring, params: Params, inputs: Inputs, context: Context) -> Reduced:
    """One ranking serves every number of columns. The univariate test breaks its ties."""
    places = np.arange(inputs.train.shape[1])
    if len(places) > (most := sizes.on(inputs, SelectorParameters(**params).columns)):
        scores = [
            inputs.shared(each, partial(each, inputs, context), small=True)
            for each in (_univariate, scoring)
        ]
        places = np.sort(np.lexsort(-np.array(scores))[:most])
    train, test = (part.take(places, axis=1) for part in (inputs.train, inputs.test))
    return Reduced(inputs.with_features(train, test), kept=train.columns.tolist())


def _univariate(inputs: Inputs, _: Context) -> Floats:
    return univariate.scores(inputs.train, inputs.labels, _weights(inputs))


def _lasso(inputs: Inputs, _: Context) -> Floats:
    return by_model.lasso(*_encoded(inputs), inputs.labels, _weights(inputs))


def _importance(inputs: Inputs, context: Context) -> Floats:
    return by_model.importance(*_encoded(inputs), inputs.labels, _weights(inputs), context.seed)


def _elimination(inputs: Inputs, _: Context) -> Floats:
    return elimination.scores(*_encoded(inputs), inputs.labels, _weights(inputs))


def _weights(inputs: Inputs) -> Floats:
    return np.ones(len(inputs.labels)) if inputs.weights is None else inputs.weights


def _encoded(inputs: Inputs) -> tuple[Floats, Ints]:
    train, _, encoding = inputs.encoded(as_in_papers=False)
    return train, inputs.train.columns.get_indexer(encoding.sources)


def _lasso_seconds(_: Params, shape: Shape) -> float:
    return 0.01 + 1e-7 * shape.rows * shape.width * shape.classes


def _elimination_seconds(_: Params, shape: Shape) -> float:
    fits = min(shape.columns, 10 * math.log(shape.columns + 1))
    return fits * 2e-3 + shape.rows * shape.width * (4e-7 + 4e-10 * min(shape.rows, shape.width))


def _univariate_seconds(_: Params, shape: Shape) -> float:
    return shape.columns * (1e-4 + 2e-8 * shape.rows)


def _kind(name: str, scoring: Scoring, seconds: Callable[[Params, Shape], float]) -> Kind[Reduced]:
    def with_size(params: Params, shape: Shape) -> float:
        return seconds(params, shape) + sizes.seconds(SelectorParameters(**params).columns, shape)

    return Kind(
        name,
        "1",
        SelectorParameters.resolve,
        partial(_select, scoring),
        with_size,
        most_columns=lambda params: sizes.expected(SelectorParameters(**params).columns),
    )


UNIVARIATE = _kind("univariate", _univariate, _univariate_seconds)
LASSO = _kind("lasso", _lasso, _lasso_seconds)
ELIMINATION = _kind("elimination", _elimination, _elimination_seconds)
IMPORTANCE = _kind("importance", _importance, lambda _, shape: rivals.FOREST.seconds({}, shape))
