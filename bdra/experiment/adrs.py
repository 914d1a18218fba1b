"""ADRS in a sweep, in front of a model or as the model."""

from bdra.adrs.fitting import ADRSParameters, fit_table
from bdra.adrs.outputs import TransformerParameters, reduce
from bdra.experiment.inputs import Inputs
from bdra.experiment.kind import Context, Kind, Params, Predicted, Reduced, Shape

VERSION = "1"


def _reduce(params: Params, inputs: Inputs, _: Context) -> Reduced:
    parameters = TransformerParameters(**params)
    table = fit_table(inputs.train, inputs.labels, parameters)
    train, test = (reduce(table, part, parameters.output) for part in (inputs.train, inputs.test))
    return Reduced(inputs.with_features(train, test), kept=table.names)


def _predict(params: Params, inputs: Inputs, _: Context) -> Predicted:
    train, test = (part.rename(columns=str) for part in (inputs.train, inputs.test))
    table = fit_table(train, inputs.labels, ADRSParameters(**params))
    scores = table.probabilities(table.assign(test))
    return Predicted(scores, kept=table.names, measures={"cells": table.counts[..., 0].size})


def _seconds(params: Params, shape: Shape) -> float:
    forward = TransformerParameters(**params).direction == "forward"
    rounds = 10 if forward else 20 * shape.columns
    return 0.002 + rounds * (3e-4 + shape.columns * (1e-8 * shape.rows + 2e-5))


PREPROCESSOR = Kind("adrs", VERSION, TransformerParameters.resolve, _reduce, _seconds, True)
MODEL = Kind("adrs", VERSION, ADRSParameters.resolve, _predict, _seconds, True)
