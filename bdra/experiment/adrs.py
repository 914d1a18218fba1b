"""ADRS in a sweep, in front of a model or as the model."""

from bdra.experiment.kind import Context, Kind, Params, Predicted, Reduced, Shape
from bdra.methods.adrs.fitting import ADRSParameters, fit_table
from bdra.methods.adrs.outputs import TransformerParameters, reduce
from bdra.methods.inputs import Inputs
from bdra.models.steps import Levelling, Preprocessing
from bdra.models.stored_table import StoredFeature

VERSION = "2"


def _reduce(params: Params, inputs: Inputs, _: Context) -> Reduced:
    parameters = TransformerParameters(**params)
    table, output = (
        fit_table(inputs.train, inputs.labels, parameters, inputs.weights),
        parameters.output,
    )

    def steps() -> list[Preprocessing]:
        features = [*map(StoredFeature.of, table.features)]
        return [] if output == "select" else [Levelling(output=output, features=features)]

    train, test = (reduce(table.features, part, output) for part in (inputs.train, inputs.test))
    return Reduced(inputs.with_features(train, test), kept=table.names, steps=steps)


def _predict(params: Params, inputs: Inputs, _: Context) -> Predicted:
    table = fit_table(inputs.train, inputs.labels, ADRSParameters(**params), inputs.weights)
    scores, cells = table.probabilities(inputs.test), table.counts[..., 0].size
    return Predicted(scores, lambda: table, kept=table.names, measures={"cells": cells})


def _seconds(params: Params, shape: Shape) -> float:
    forward = TransformerParameters(**params).direction == "forward"
    rounds = 10 if forward else 20 * shape.columns
    return 0.002 + rounds * (3e-4 + shape.columns * (1e-8 * shape.rows + 3e-5))


PREPROCESSOR = Kind(
    "adrs",
    VERSION,
    TransformerParameters.resolve,
    _reduce,
    _seconds,
    True,
    most_columns=lambda _: 8,
)
MODEL = Kind("adrs", VERSION, ADRSParameters.resolve, _predict, _seconds, True)
