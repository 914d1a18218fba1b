"""The scorecard as a method."""

from bdra.data.dataset import Shape
from bdra.data.target import Numbers, Target
from bdra.methods.method import Context, Inputs, Learner
from bdra.methods.scorecard import number_fitting
from bdra.methods.scorecard.card import CardOfTerms
from bdra.methods.scorecard.fitting import SAMPLE_ROWS, ScorecardParameters, fit_card
from bdra.methods.scorecard.rows import Demands


class Scorecard(ScorecardParameters, Learner):
    kind = "scorecard"
    title = "a scorecard"
    version = "2"
    targets = (Target,)
    keeps_directions = True
    one_hot = False

    def seconds(self, shape: Shape) -> float:
        logits = shape.classes if shape.classes > 2 else 1
        searched = min(shape.rows, SAMPLE_ROWS)
        if shape.is_of_a_number:  # It has more kinds of row, and may try two forms.
            logits = 3
            searched = min(shape.rows, number_fitting.SAMPLE_ROWS)
        searching = searched * logits * (3e-5 + 1e-6 * shape.columns)
        return 0.04 + 5e-4 * shape.columns + searching

    def fit(self, inputs: Inputs, target: Target, context: Context) -> CardOfTerms:
        features = inputs.features
        if not self.interactions:
            features = features[[name for name in features if len(inputs.columns_of([name])) == 1]]
        required = [
            [name for name in features if column in inputs.columns_of([name])]
            for column in target.rules.required
        ]
        demands = Demands(target.directions, required)
        card: CardOfTerms
        if isinstance(target, Numbers):
            card = number_fitting.fit_card(features, target, self, demands)
        else:
            card = fit_card(features, target.classes, self, demands)
        context.details.measures["rows"] = len(card.terms)
        return card
