"""Ways to score a test part, from the stored predictions and class scores.

scikit-learn has them all, but a report scores tens of thousands of parts, at a millisecond each.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from bdra.arrays import Floats32, Ints
from bdra.errors import InputError
from bdra.parameters import suggest


@dataclass(frozen=True)
class Metric:
    name: str
    title: str
    score: Callable[[Ints, Ints, Floats32], float]
    """Of the true classes, the predicted ones and the scores. It averages over the true classes."""
    lower_is_better: bool


def _error(truth: Ints, predicted: Ints, _: Floats32) -> float:
    return float(np.mean(truth != predicted))


def _balanced_error(truth: Ints, predicted: Ints, _: Floats32) -> float:
    rows = np.bincount(truth)
    return float(np.mean(np.bincount(truth, truth != predicted)[rows > 0] / rows[rows > 0]))


def _macro_f1(truth: Ints, predicted: Ints, scores: Floats32) -> float:
    right, true, said = (
        np.bincount(labels, minlength=scores.shape[1])
        for labels in (truth[truth == predicted], truth, predicted)
    )
    return float(np.mean(2 * right[true > 0] / (true + said)[true > 0]))


def _auc(truth: Ints, _: Ints, scores: Floats32) -> float:
    """Each class against the rest, with a tie counting half."""
    areas = []
    for k in np.unique(truth):
        ours, others = scores[truth == k, k], np.sort(scores[truth != k, k])
        below = others.searchsorted(ours, "left") + others.searchsorted(ours, "right")
        areas.append(below.mean() / (2 * len(others)) if len(others) else 0.5)
    return float(np.mean(areas))


ERROR = Metric("error", "error", _error, lower_is_better=True)
METRICS = {
    metric.name: metric
    for metric in (
        ERROR,
        Metric("balanced-error", "balanced error", _balanced_error, lower_is_better=True),
        Metric("macro-f1", "macro F1", _macro_f1, lower_is_better=False),
        Metric("auc", "AUC", _auc, lower_is_better=False),
    )
}


def find(name: str) -> Metric:
    key = name.lower().replace("_", "-").replace(" ", "-")
    if key not in METRICS:
        raise InputError(f"There is no metric {name!r}. {suggest(key, METRICS)}")
    return METRICS[key]
