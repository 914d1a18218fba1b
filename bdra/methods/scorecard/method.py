"""The scorecard as a method."""

from bdra.data.dataset import Shape
from bdra.data.target import Numbers, Target
from bdra.methods.method import Context, Inputs, Learner
from bdra.methods.scorecard import number_fitting
from bdra.methods.scorecard.card import CardOfTerms
from bdra.methods.scorecard.fitting import SAMPLE_ROWS, ScorecardParameters, fit_card


class Scorecard(ScorecardParameters, Learner):
    kind = "scorecard"
    title = "a scorecard"
    targets = (Target,)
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
        card: CardOfTerms
        if isinstance(target, Numbers):
            card = number_fitting.fit_card(inputs.features, target, self)
        else:
            card = fit_card(inputs.features, target.values, self, target.cases)
        context.details.measures["rows"] = len(card.terms)
        return card
