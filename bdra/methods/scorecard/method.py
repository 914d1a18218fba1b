"""The scorecard as a method."""

from bdra.data.dataset import Shape
from bdra.data.target import Target
from bdra.methods.method import Context, Inputs, Learner
from bdra.methods.scorecard.card import Card
from bdra.methods.scorecard.fitting import SAMPLE_ROWS, ScorecardParameters, fit_card


class Scorecard(ScorecardParameters, Learner):
    kind = "scorecard"
    title = "a scorecard"
    one_hot = False

    def seconds(self, shape: Shape) -> float:
        logits = shape.classes if shape.classes > 2 else 1
        searching = min(shape.rows, SAMPLE_ROWS) * logits * (3e-5 + 1e-6 * shape.columns)
        return 0.04 + 5e-4 * shape.columns + searching

    def fit(self, inputs: Inputs, target: Target, context: Context) -> Card:
        card = fit_card(inputs.features, target.values, self, target.cases)
        context.details.measures["rows"] = len(card.rows)
        return card
