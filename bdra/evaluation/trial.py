"""Run pipelines on splits. Everything is fitted on the training part, and scored on the rest."""

import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from itertools import product

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from bdra.arrays import Floats
from bdra.compiled import one_at_a_time
from bdra.data.dataset import Dataset
from bdra.data.resampling import Use, deal, random_state, stream, training_part
from bdra.data.target import Classes, Numbers, Target
from bdra.devices import CPU, Device
from bdra.evaluation.metrics import ERROR, METRICS
from bdra.evaluation.predictions import Predictions
from bdra.methods import registry
from bdra.methods.method import (
    Context,
    Details,
    Fit,
    Inputs,
    Learner,
    Method,
    Model,
    Monitor,
    Params,
    Preprocessor,
    Shared,
)
from bdra.methods.pipeline import Pipeline, combinations

SEARCH_FOLDS = 5
OnProgress = Callable[[float], None]


@dataclass(frozen=True)
class Outcome:
    """What one pipeline made of one split's test rows."""

    predictions: Predictions
    n_train: int
    n_features: int
    preprocess_seconds: float
    train_seconds: float
    kept: list[str] | None
    """The table's columns that it chose, if it chooses."""
    details: Details

    @property
    def error(self) -> float:
        return self.predictions.score(METRICS[self.predictions.target.error_metric])


@dataclass(frozen=True)
class _Reduction:
    """A preprocessor's output on both parts."""

    preprocessor: Preprocessor
    train: Inputs
    test: Inputs
    kept: list[str] | None
    seconds: float
    measures: Params


class Trial:
    """One split. Pipelines that are run on it in a row share the fit of their preprocessor."""

    def __init__(
        self,
        data: Dataset,
        held_out: NDArray[np.bool_],
        seed: int,
        iteration: int,
        device: Device = CPU,
        remembered: Shared | None = None,
        most_rows: int | None = None,
    ) -> None:
        """With ``most_rows``, pipelines learn from a sample of the training part."""
        self._whole_target = data.target
        self._training = training_part(data, held_out, most_rows, random_state(seed, iteration))
        self._target = self._training.target.narrowed()
        self._test_rows = np.flatnonzero(held_out)
        start = time.perf_counter()
        self._train = Inputs.to_learn(self._training.features, self._target)
        self._train.remembered = {} if remembered is None else remembered
        self._test = self._train.alike(data.features.take(self._test_rows))
        self._deriving_seconds = time.perf_counter() - start
        self._seed = seed
        self._iteration = iteration
        self._context = Context(random_state(seed, iteration), device)
        self._last: _Reduction | None = None

    def run(self, pipeline: Pipeline, progress: OnProgress = lambda _: None) -> Outcome:
        if pipeline.search:
            return self._search(pipeline, progress)
        fit = self.prepare(pipeline, progress)
        return self.test(pipeline, fit, *fit.inputs.timed(fit.run))

    def prepare(self, pipeline: Pipeline, progress: OnProgress) -> Fit:
        """Fit the preprocessor, and return the learner's fit, ready to run."""
        reduction = self._reduce(pipeline)
        monitor = Monitor(reduction.test, self._accuracy)
        context = replace(self._context, progress=progress, monitor=monitor, details=Details())
        return pipeline.learning(reduction.train, self._target, context)

    def test(self, pipeline: Pipeline, fit: Fit, model: Model, fit_seconds: float) -> Outcome:
        """Have the model of a `prepare`d fit predict the test rows."""
        reduction = self._reduce(pipeline)

        def predict() -> Predictions:
            scores = model.predict(reduction.test)
            weights = self._whole_target.take(self._test_rows).weights
            target = self._target.with_cut_off(model.weighed(reduction.test, scores), weights)
            predicted = model.decide(reduction.test, scores, target)
            widened = self._training.target.widen(predicted, scores)
            return Predictions.of(self._whole_target, self._test_rows, *widened)

        predictions, predict_seconds = reduction.test.timed(predict)
        details = fit.context.details
        kept = model.kept if pipeline.preprocessor.kind == "none" else reduction.kept
        if kept is not None:
            kept = [*kept, *self._target.rules.required]
        return Outcome(
            predictions,
            n_train=len(self._training),
            n_features=len(reduction.train.columns),
            preprocess_seconds=reduction.seconds,
            train_seconds=fit_seconds + predict_seconds,
            kept=kept and self._train.columns_of(kept),
            details=replace(details, measures=reduction.measures | details.measures),
        )

    def _reduce(self, pipeline: Pipeline) -> _Reduction:
        if self._last is None or self._last.preprocessor != pipeline.preprocessor:
            self._last = None  # Frees the last output before the next one is made.
            transform, fitting = self._train.timed(
                lambda: pipeline.preprocess(self._train, self._target, self._context)
            )
            train, on_train = self._train.timed(lambda: transform.apply(self._train))
            test, on_test = self._test.timed(lambda: transform.apply(self._test))
            seconds = self._deriving_seconds + fitting + on_train + on_test
            measures = transform.measures(self._test)
            self._last = _Reduction(
                pipeline.preprocessor, train, test, transform.kept, seconds, measures
            )
        return self._last

    def _accuracy(self, scores: Floats) -> float:
        widened = self._training.target.widen(scores.argmax(axis=1), scores)
        predictions = Predictions.of(self._whole_target, self._test_rows, *widened)
        return float(np.mean(1 - predictions.losses(ERROR)))

    def _search(self, pipeline: Pipeline, progress: OnProgress) -> Outcome:
        """Run the first of the choices that lose least within the training part."""
        points = combinations(pipeline.search)
        choices = [pipeline.choose(point) for point in points]
        metric = METRICS[pipeline.metric or self._whole_target.default_metric]
        fits = list(product(self._folds, enumerate(choices)))
        parts: list[list[Predictions]] = [[] for _ in choices]
        seconds = 0.0
        for done, (fold, (place, choice)) in enumerate(fits, 1):
            outcome = fold.run(choice)
            parts[place].append(outcome.predictions)
            seconds += outcome.preprocess_seconds + outcome.train_seconds
            progress(done / (len(fits) + 1))
        values = [Predictions.joined(each).score(metric) if each else 0.0 for each in parts]
        best = int(np.argmin([metric.sign * float(f"{value:.12g}") for value in values]))
        outcome = self.run(choices[best])
        outcome.details.measures["chosen"] = points[best]
        return replace(outcome, train_seconds=outcome.train_seconds + seconds)

    @cached_property
    def _folds(self) -> list["Trial"]:
        training = replace(self._training, periods=None)
        n_folds = min(SEARCH_FOLDS, training.n_groups)
        if n_folds < 2:
            return []
        random = stream(self._seed, self._iteration, Use.SEARCH)
        folds = deal(training.groups, training.target.strata, n_folds, random)
        return [
            Trial(training, folds == fold, self._seed, self._iteration, self._context.device)
            for fold in range(n_folds)
        ]


def outcomes(
    trials: Iterable[Trial], pipelines: Sequence[Pipeline], device: Device, progress: OnProgress
) -> Iterator[Outcome]:
    """Run every pipeline on each split in turn. ``progress`` counts in outcomes still to come."""
    for kind in pipelines[0].dependencies:
        _warm_up(registry.PREPROCESSORS.get(kind), device)
    for pipeline in pipelines:
        _warm_up(registry.MODELS.get(pipeline.learner.kind), device)
    if device.is_accelerator and all(map(fits_together, pipelines)):
        yield from _all_at_once(list(trials), pipelines, progress)
        return
    for trial in trials:
        for pipeline in pipelines:
            yield trial.run(pipeline, progress)


def fits_together(pipeline: Pipeline) -> bool:
    """Tell whether an accelerator can train its learner on many splits at once."""
    return pipeline.learner.fits_together and not pipeline.search


def _all_at_once(
    trials: list[Trial], pipelines: Sequence[Pipeline], progress: OnProgress
) -> Iterator[Outcome]:
    """The time that the fits and their predictions take is divided evenly among them."""
    [learner] = {type(pipeline.learner) for pipeline in pipelines}
    pairs = list(product(trials, pipelines))
    fits = [trial.prepare(each, lambda done: progress(done * len(pairs))) for trial, each in pairs]
    together = [fit for fit in fits if fit.learner.fits_together]  # The others are only guesses.
    start = time.perf_counter()
    models = iter(learner.fit_all(together) if together else [])
    seconds = time.perf_counter() - start
    tested = {
        place: trial.test(pipeline, fit, next(models), 0)
        for place, ((trial, pipeline), fit) in enumerate(zip(pairs, fits, strict=True))
        if fit.learner.fits_together
    }
    seconds += sum(outcome.train_seconds for outcome in tested.values())
    for place, (trial, pipeline) in enumerate(pairs):
        if place in tested:
            yield replace(tested[place], train_seconds=seconds / len(tested))
        else:
            yield trial.run(pipeline)


@cache
def _warm_up(kind: type[Method] | None, device: Device) -> None:
    """Compile and import what a built-in method needs, so that no result's time includes that."""
    if kind is None or not kind.warms_up:
        return
    method = kind.check({"epochs": 1} if "epochs" in kind.model_fields else {})
    rows = np.arange(32)
    inputs = Inputs(pd.DataFrame({"a": rows // 16, "b": rows % 2, "c": rows % 3}, dtype=float))
    target: Target = Classes(rows // 16, ("no", "yes"))
    if kind.targets == (Numbers,):
        target = Numbers(target.values.astype(float))
    context = Context(0, device)
    with one_at_a_time(method.kind):
        fitted = method.fit(inputs, target, context)
        if isinstance(fitted, Model):
            fitted.predict(inputs)
    if device.is_accelerator and isinstance(method, Learner) and method.fits_together:
        method.fit_all([Fit(method, inputs, target, context)])
