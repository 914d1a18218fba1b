"""Move a model's level, and if need be its slope, to what new rows show."""

from dataclasses import replace

import numpy as np
import scipy

from bdra.arrays import Floats
from bdra.errors import InputError
from bdra.evaluation.validation import Validation
from bdra.methods.method import Adjustment
from bdra.models.classifier import Classifier
from bdra.models.making import AnyTrained
from bdra.models.regressor import Regressor
from bdra.reading.names import listed

_FEWEST_ROWS = 30
_ROUNDS = 200


def obstacle(found: Validation) -> str | None:
    """Say why the model cannot be recalibrated on these rows, if that is so."""
    trained = found.trained
    if found.tally is None or found.tally.rows < _FEWEST_ROWS:
        return f"Recalibrating takes {_FEWEST_ROWS} rows or more with a value of {trained.target}."
    shares = zip(trained.classes, found.class_shares, strict=True)
    if lacking := [name for name, share in shares if not share]:
        return f"Recalibrating takes rows of every class, and these lack {listed(lacking)}."
    slope = found.tally.calibration.slope
    if slope and slope.ci[0] <= 0:
        return (
            "On these rows the predictions tell nothing clearly, so no new level would mend "
            "them. Train the model again."
        )
    return None


def recalibrated(found: Validation) -> tuple[AnyTrained, Adjustment]:
    """Return the model with no promise, and the change. A slope is new only if it is proven so."""
    if cause := obstacle(found):
        raise InputError(cause)
    trained = found.trained
    assert found.tally
    level, slope, line_intercept, _ = found.tally.calibration
    if len(trained.classes) > 2:
        change = Adjustment(
            intercepts=_for_shares(trained.scores(found.sample), found.class_shares)
        )
    else:
        assert level
        is_new = slope is not None and slope.excludes(1)
        intercept = line_intercept if is_new else level.value
        intercepts = [intercept]
        if isinstance(trained, Classifier):
            intercepts.insert(1 - trained.positive, 0.0)
        change = Adjustment(intercepts=intercepts, slope=slope.value if slope and is_new else 1.0)
    adjusted = trained.adjusted(change, found.sample)
    if isinstance(adjusted, Classifier) and adjusted.cut_off:  # It is to flag the same rows.
        positive = adjusted.classes.index(adjusted.cut_off[0])
        logit = change.slope * scipy.special.logit(adjusted.cut_off[1])
        logit += change.intercepts[positive] - change.intercepts[1 - positive]
        costs = [1.0, 1.0]
        costs[positive] = float(np.exp(-logit))
        adjusted = replace(adjusted, costs=tuple(costs))
    known = ~np.isnan(found.sample_truth)
    if isinstance(adjusted, Regressor) and adjusted.ranges and known.sum() >= _FEWEST_ROWS:
        rows = found.sample[known]
        ranges = adjusted.ranges.recalibrated(
            found.sample_truth[known], adjusted.outputs(rows), rows
        )
        adjusted = replace(adjusted, ranges=ranges)
    return replace(adjusted, promise=None), change


def _for_shares(probabilities: Floats, shares: Floats) -> Floats:
    """Return the intercepts that make the mean probabilities these shares."""
    intercepts = np.zeros(len(shares))
    for _ in range(_ROUNDS):
        means = Adjustment(intercepts=intercepts)(probabilities).mean(axis=0)
        intercepts += np.log(shares / means)
    return np.asarray(intercepts - intercepts[0])
