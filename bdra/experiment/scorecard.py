"""The scorecard in a sweep."""

from bdra.experiment.kind import Context, Kind, Params, Predicted, Shape
from bdra.methods.inputs import Inputs
from bdra.methods.scorecard.fitting import SAMPLE_ROWS, ScorecardParameters, fit_card

VERSION = "1"


def _run(params: Params, inputs: Inputs, _: Context) -> Predicted:
    card = fit_card(inputs.train, inputs.labels, ScorecardParameters(**params), inputs.weights)
    scores = card.probabilities(inputs.test)
    return Predicted(scores, lambda: card, kept=card.names, measures={"rows": len(card.rows)})


def _seconds(_: Params, shape: Shape) -> float:
    logits = shape.classes if shape.classes > 2 else 1
    return (
        0.04
        + 5e-4 * shape.columns
        + min(shape.rows, SAMPLE_ROWS) * logits * (3e-5 + 1e-6 * shape.columns)
    )


MODEL = Kind("scorecard", VERSION, ScorecardParameters.resolve, _run, _seconds, compiles=True)
