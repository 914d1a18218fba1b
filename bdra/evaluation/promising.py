"""Give a model its promise: from a comparison, or from more fits on parts of its rows."""

from collections.abc import Callable
from dataclasses import replace
from typing import TypeVar, get_args

import numpy as np
import pandas as pd

from bdra.arrays import Floats
from bdra.data.dataset import Dataset
from bdra.data.target import Numbers
from bdra.data.weights import as_evidence
from bdra.devices import CPU, Device
from bdra.evaluation.metrics import AVERAGE_PRECISION
from bdra.evaluation.predictions import Predictions
from bdra.evaluation.trial import Trial
from bdra.evaluation.validation.figures import Figure
from bdra.evaluation.validation.tally import Basis, Judged, Tally
from bdra.methods.pipeline import Pipeline
from bdra.models import held_out, making
from bdra.models.classifier import Classifier
from bdra.models.held_out import HeldOut
from bdra.models.inputs import SAMPLE_ROWS, Spread
from bdra.models.making import AnyTrained
from bdra.models.promise import Promise, Promised, as_stored
from bdra.models.regressor import Regressor

Made = TypeVar("Made", bound=AnyTrained)
PROMISED: tuple[str, ...] = get_args(Promised)
_LEARNED_ROWS = 30_000
"""Of a fit that only tests a method, unless more rows go on helping it."""
_SECONDS = 10.0
"""No further fold is begun once the estimates of the fits add up to this."""


def fit(
    pipeline: Pipeline,
    data: Dataset,
    *,
    seed: int = 0,
    device: Device = CPU,
    progress: Callable[[float], None] = lambda _: None,
) -> AnyTrained:
    """Fit on all rows, as `making.fit` does, and promise what held-out rows show."""
    if isinstance(data.target, Numbers):
        tested = held_out.numbers(pipeline, data, seed)
        regressor = making.fit(
            pipeline, data, seed=seed, device=device, progress=progress, tested=tested
        )
        assert isinstance(regressor, Regressor)
        return of_a_number(regressor, pipeline, data, tested)
    classifier = making.fit(pipeline, data, seed=seed, device=device, progress=progress)
    assert isinstance(classifier, Classifier)
    return of_classes(classifier, pipeline, data, seed, device)


def of_a_number(
    regressor: Regressor, pipeline: Pipeline, data: Dataset, tested: HeldOut
) -> Regressor:
    """The fits are those that calibrate its ranges."""
    target = data.target.take(tested.rows).numbers
    basis = Basis(0, centre=target.mean, unit=target.spread or 1)
    judged = Judged(
        target.values, tested.predicted, np.empty((len(target), 0)), as_evidence(target.all_cases)
    )
    figure = Tally.of(basis, judged).metrics["rmse"]
    outputs = tested.predicted if pipeline.learner.memorises else None
    return promised(regressor, "rmse", figure, data.features, outputs)


def of_classes(
    classifier: Classifier, pipeline: Pipeline, data: Dataset, seed: int, device: Device = CPU
) -> Classifier:
    memorises = pipeline.learner.memorises
    seconds = pipeline.learner.seconds(data.shape) + pipeline.preprocessor.seconds(data.shape)
    parts: list[Predictions] = []
    for fold, (divided, is_tested) in enumerate(held_out.folds(data, seed)):
        trial = Trial(
            divided, is_tested, seed, fold, device, most_rows=None if memorises else _LEARNED_ROWS
        )
        parts.append(trial.run(pipeline).predictions)
        if sum(map(len, parts)) >= held_out.ENOUGH_ROWS or len(parts) * seconds > _SECONDS:
            break
    tested = Predictions.joined(parts)
    target = data.classes
    weights = as_evidence(tested.weights) * target.row_worth
    basis = Basis(len(target.names), target.positive, target.costs)
    metrics = Tally.of(
        basis, Judged(tested.truth, tested.predicted, tested.scores.astype(float), weights)
    ).metrics
    metric = target.default_metric
    if target.is_to_be_ranked and AVERAGE_PRECISION.name in metrics:
        metric = AVERAGE_PRECISION.name
    outputs = tested.scores[:, target.positive].astype(float) if memorises else None
    return promised(classifier, metric, metrics[metric], data.features, outputs)


def promised(
    trained: Made,
    metric: str,
    figure: Figure,
    features: pd.DataFrame,
    outputs: Floats | None = None,
) -> Made:
    """Return the model with this promise, and with the spread of its scores on these rows.

    A model that memorises is far surer of those, so give its ``outputs`` for held-out rows.
    """
    if outputs is None:
        outputs = trained.outputs(features.iloc[:: len(features) // SAMPLE_ROWS + 1])
    scores = Spread.of(as_stored(outputs))
    return replace(
        trained, promise=Promise(metric=metric, value=figure.value, ci=figure.ci, scores=scores)
    )
