"""The metrics. Each is computed from stored predictions, so a new one works on old results too.

scikit-learn has them all, but a report scores tens of thousands of parts, at a millisecond each.
"""

import numpy as np

from bdra.arrays import Floats, softmax, totals
from bdra.errors import InputError
from bdra.evaluation.predictions import Metric, Predictions
from bdra.parameters import suggest

_LEAST_PROBABILITY = float(np.finfo(np.float32).eps)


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
    own = scores[np.arange(len(scores)), part.truth].clip(_LEAST_PROBABILITY, 1)
    return np.asarray(-np.log(own))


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
    areas = []
    for ours, others in (_by_score(part, k) for k in np.unique(part.truth)):
        above = ours.cumsum() - ours / 2
        areas.append(above @ others / (ours.sum() * others.sum()) if others.any() else 0.5)
    return float(np.mean(areas))


def _average_precision(part: Predictions) -> float:
    ours, others = _by_score(part, part.target.classes.rarest)
    return float(ours @ (ours.cumsum() / (ours + others).cumsum()) / (ours.sum() or 1))


def _by_score(part: Predictions, k: int) -> tuple[Floats, Floats]:
    """Return the weights of a class's rows and of the others, at each score from the highest."""
    places = np.unique(-part.scores[:, k], return_inverse=True)[1]
    ours = np.where(part.truth == k, part.weights, 0)
    return totals(places, ours), totals(places, part.weights - ours)


ERROR = Metric("error", "error", by_row=_errors)
AVERAGE_PRECISION = Metric(
    "average-precision", "average precision", of_all=_average_precision, lower_is_better=False
)
METRICS = {
    metric.name: metric
    for metric in (
        ERROR,
        Metric("balanced-error", "balanced error", of_all=_balanced_error),
        Metric("macro-f1", "macro F1", of_all=_macro_f1, lower_is_better=False),
        Metric("auc", "AUC", of_all=_auc, lower_is_better=False),
        AVERAGE_PRECISION,
        Metric("log-loss", "log-loss", by_row=_log_losses, is_share=False),
        Metric("cost", "cost per row", by_row=_costs, is_share=False),
    )
}


def find(name: str) -> Metric:
    key = name.lower().replace("_", "-").replace(" ", "-")
    if key not in METRICS:
        raise InputError(f"There is no metric {name!r}. {suggest(key, METRICS)}")
    return METRICS[key]
