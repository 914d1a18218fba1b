"""The metrics. Each is computed from stored predictions, so a new one works on old results too.

scikit-learn has them all, but a report scores tens of thousands of parts, at a millisecond each.
"""

import math
from functools import partial

import numpy as np

from bdra.arrays import Floats, log_losses, softmax, totals
from bdra.data.target import Numbers, Target
from bdra.errors import InputError
from bdra.evaluation.predictions import Metric, Predictions
from bdra.evaluation.ranking import Ranking
from bdra.parameters import suggest
from bdra.reading.sampling import is_rare


def _errors(part: Predictions) -> Floats:
    return np.asarray(part.truth != part.predicted, float)


def _costs(part: Predictions) -> Floats:
    costs = part.target.classes.costs
    return _errors(part) * np.array(costs)[part.truth] if costs else _errors(part)


def _log_losses(part: Predictions) -> Floats:
    """An estimator with no ``predict_proba`` has stored margins, which are taken as logits."""
    scores = part.scores.astype(float)
    if scores.min() < 0 or np.abs(scores.sum(axis=1) - 1).max() > 1e-3:
        scores = softmax(scores)
    return log_losses(scores, part.truth)


def _balanced_error(part: Predictions) -> float:
    true = totals(part.truth, part.weights)
    wrong = totals(part.truth, part.weights * _errors(part))
    return float(np.mean(wrong[true > 0] / true[true > 0]))


def _macro_f1(part: Predictions) -> float:
    n_classes = part.scores.shape[1]
    true = totals(part.truth, part.weights, n_classes)
    said = totals(part.predicted, part.weights, n_classes)
    right = totals(part.truth, part.weights * (1 - _errors(part)), n_classes)
    return float(np.mean(2 * right[true > 0] / (true + said)[true > 0]))


def _auc(part: Predictions) -> float:
    """Average each class against the rest, with a tie counting half."""
    areas = [Ranking.of(part, k).auc for k in np.unique(part.truth)]
    known = [area for area in areas if not math.isnan(area)]
    return float(np.mean(known)) if known else math.nan


def _average_precision(part: Predictions) -> float:
    """A split with few cases would flatter any order, so a rare class's splits go together."""
    target = part.target.classes
    ranking = Ranking.of(part, target.positive)
    if part.splits is not None and is_rare(target.sizes)[target.positive]:
        ranking = ranking.by_places()
    return ranking.average_precision


def _squared_errors(part: Predictions) -> Floats:
    return np.asarray((part.predicted - part.truth) ** 2)


def _absolute_errors(part: Predictions) -> Floats:
    return np.asarray(np.abs(part.predicted - part.truth))


def _explained(mean_square: Floats, part: Predictions) -> Floats:
    """Rows of one value have no variance to explain, so the whole table's stands in."""
    variance = Numbers(part.truth, weights=part.weights, counted=True).spread ** 2
    return 1 - mean_square / (variance if np.ptp(part.truth) else part.target.numbers.spread**2)


def captured(share: float) -> Metric:
    """Return the metric of how many of the positive cases are in this top share of the scores."""

    def of_all(part: Predictions) -> float:
        return Ranking.of(part, part.target.classes.positive).captured(share)

    name = f"captured-{share:g}"
    return Metric(name, name, of_all=of_all, ranks=True, lower_is_better=False)


ERROR = Metric("error", "error", by_row=_errors)
AUC = Metric("auc", "AUC", of_all=_auc, ranks=True, lower_is_better=False)
AVERAGE_PRECISION = Metric(
    "average-precision",
    "average precision",
    of_all=_average_precision,
    ranks=True,
    lower_is_better=False,
)
_of_numbers = partial(Metric, target=Numbers, is_share=False)
RMSE = _of_numbers("rmse", "RMSE", _squared_errors, lambda mean, _: np.sqrt(mean), is_a_root=True)
MAE = _of_numbers("mae", "MAE", _absolute_errors)
R2 = _of_numbers("r2", "R²", _squared_errors, _explained, lower_is_better=False)
METRICS = {
    metric.name: metric
    for metric in (
        ERROR,
        Metric("balanced-error", "balanced error", of_all=_balanced_error),
        Metric("macro-f1", "macro F1", of_all=_macro_f1, lower_is_better=False),
        AUC,
        AVERAGE_PRECISION,
        Metric("log-loss", "log-loss", by_row=_log_losses, is_share=False),
        Metric("cost", "cost per row", by_row=_costs, is_share=False),
        RMSE,
        MAE,
        R2,
    )
}


def find(name: str) -> Metric:
    key = name.lower().replace("_", "-").replace(" ", "-").replace("²", "2")
    if key not in METRICS:
        raise InputError(f"There is no metric {name!r}. {suggest(key, METRICS)}")
    return METRICS[key]


def error_of(kind: type[Target]) -> Metric:
    """Return the metric that results call their error."""
    return METRICS[kind.error_metric]


def check_target(metric: Metric, kind: type[Target]) -> None:
    if metric.target is not kind:
        names = ", ".join(name for name, each in METRICS.items() if each.target is kind)
        raise InputError(
            f"The metric {metric.name} is for {metric.target.noun}, and the target is {kind.noun}. "
            f"Use one of {names}.",
            option="metric",
        )
