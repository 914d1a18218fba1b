"""Run pipelines on splits. Everything is fitted on the training part, and scored on the rest."""

import time
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import islice, product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bdra.arrays import Ints
from bdra.data.dataset import Dataset
from bdra.data.derived import Derivation
from bdra.data.resampling import Use, deal, random_state, stream, training_part
from bdra.data.target import Classes, Target
from bdra.devices import CPU, Device, OnProgress, Trainer
from bdra.evaluation.metrics import METRICS
from bdra.evaluation.predictions import Metric, Predictions
from bdra.methods.method import (
    Context,
    Details,
    Fit,
    Inputs,
    Model,
    Monitor,
    Params,
    Preprocessor,
    Shared,
    Started,
)
from bdra.methods.pipeline import Pipeline, combinations
from bdra.methods.warming import warm_up

SEARCH_FOLDS = 5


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


class _Figures(NamedTuple):
    """What a result says of its preprocessor."""

    n_features: int
    kept: list[str] | None
    seconds: float
    measures: Params


class _Reduction(NamedTuple):
    """A preprocessor's output on both parts."""

    preprocessor: Preprocessor
    train: Inputs
    test: Inputs
    figures: _Figures


@dataclass(frozen=True)
class _Test:
    """All that it takes to test a fit's model. It holds none of the training rows."""

    whole_target: Target
    rows: Ints
    training_target: Target
    learned_target: Target
    """The same, with nothing that its rows lack."""
    inputs: Inputs
    reduction: _Figures
    selects: bool
    """Whether the preprocessor chooses the columns, and not the learner."""
    derivation: Derivation
    details: Details

    def outcome(self, model: Model, fit_seconds: float) -> Outcome:
        predictions, predict_seconds = self.inputs.timed(lambda: self._predict(model))
        kept = self.reduction.kept if self.selects else model.kept
        if kept is not None:
            kept = [*kept, *self.training_target.rules.required]
        return Outcome(
            predictions,
            n_train=len(self.training_target),
            n_features=self.reduction.n_features,
            preprocess_seconds=self.reduction.seconds,
            train_seconds=fit_seconds + predict_seconds,
            kept=kept and self.derivation.columns_of(kept),
            details=replace(self.details, measures=self.reduction.measures | self.details.measures),
        )

    def _predict(self, model: Model) -> Predictions:
        scores = model.predict(self.inputs)
        weights = self.whole_target.take(self.rows).weights
        target = self.learned_target.with_cut_off(model.weighed(self.inputs, scores), weights)
        predicted = model.decide(self.inputs, scores, target)
        widened = self.training_target.widen(predicted, scores)
        return Predictions.of(self.whole_target, self.rows, *widened)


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
        fit, test = self.prepare(pipeline, progress)
        return test.outcome(*fit.inputs.timed(fit.run))

    def prepare(self, pipeline: Pipeline, progress: OnProgress) -> tuple[Fit, _Test]:
        """Fit the preprocessor. Return the learner's fit, ready to run, and its test."""
        reduction = self._reduce(pipeline)
        details = Details()
        monitor = None
        if isinstance(self._training.target, Classes):
            labels = self._training.target.as_narrowed(self._whole_target.values[self._test_rows])
            monitor = Monitor(reduction.test, labels)
        context = replace(self._context, progress=progress, monitor=monitor, details=details)
        test = _Test(
            self._whole_target,
            self._test_rows,
            self._training.target,
            self._target,
            reduction.test,
            reduction.figures,
            selects=pipeline.preprocessor.kind != "none",
            derivation=self._train.derivation,
            details=details,
        )
        return pipeline.learning(reduction.train, self._target, context), test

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
            figures = _Figures(len(train.columns), transform.kept, seconds, measures)
            self._last = _Reduction(pipeline.preprocessor, train, test, figures)
        return self._last

    def _search(self, pipeline: Pipeline, progress: OnProgress) -> Outcome:
        search = _Search(self, pipeline)
        tried = []
        for fold, choice in search.runs:
            tried.append(fold.run(choice))
            progress(len(tried) / (len(search.runs) + 1))
        return search.noted(self.run(search.best(tried)))

    def metric_of(self, pipeline: Pipeline) -> Metric:
        """Return what the pipeline's search goes by."""
        return METRICS[pipeline.metric or self._whole_target.default_metric]

    @cached_property
    def folds(self) -> list["Trial"]:
        """The splits of the training part, on which a search tries its choices."""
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


class _Search:
    """Finds the first of a pipeline's choices that lose least within a split's training part."""

    def __init__(self, trial: Trial, pipeline: Pipeline) -> None:
        self._points = combinations(pipeline.search)
        self._choices = [pipeline.choose(point) for point in self._points]
        self._metric = trial.metric_of(pipeline)
        self._best = 0
        self._seconds = 0.0
        self.runs = list(product(trial.folds, self._choices))

    def best(self, tried: Sequence[Outcome]) -> Pipeline:
        """Choose by the outcomes of its ``runs``."""
        if tried:
            parts = [each.predictions for each in tried]
            n = len(self._choices)
            joined = [Predictions.joined(parts[k::n]) for k in range(n)]
            values = [float(f"{each.score(self._metric):.12g}") for each in joined]
            self._best = int(np.argmin(self._metric.sign * np.array(values)))
        self._seconds = sum(each.preprocess_seconds + each.train_seconds for each in tried)
        return self._choices[self._best]

    def noted(self, outcome: Outcome) -> Outcome:
        """Return the best choice's outcome, with what was chosen and the time that took."""
        outcome.details.measures["chosen"] = self._points[self._best]
        return replace(outcome, train_seconds=outcome.train_seconds + self._seconds)


def outcomes(
    trials: Iterable[Trial], pipelines: Sequence[Pipeline], device: Device, progress: OnProgress
) -> Iterator[Outcome]:
    """Run every pipeline on each split in turn. ``progress`` counts in outcomes still to come."""
    names = [name for each in pipelines for name in each.dependencies]
    # It compiles what no other process is compiling, before it waits for the rest.
    warm_up(warm_up(names, device, wait=False), device, wait=True)
    if device.is_accelerator and all(each.learner.trainer for each in pipelines):
        yield from _on_accelerator(trials, pipelines, device, progress)
        return
    for trial in trials:
        for pipeline in pipelines:
            yield trial.run(pipeline, progress)


def _on_accelerator(
    trials: Iterable[Trial], pipelines: Sequence[Pipeline], device: Device, progress: OnProgress
) -> list[Outcome]:
    """Train the networks of all splits at once: first those of the searches, and then the rest."""
    runs = ((trial, pipeline) for trial in trials for pipeline in pipelines)
    if not any(each.search for each in pipelines):
        return _all_at_once(runs, device, progress)
    planned = list(runs)
    searches = {k: _Search(*run) for k, run in enumerate(planned) if run[1].search}
    inner = [run for search in searches.values() for run in search.runs]
    outcomes_per_run = len(planned) / (len(inner) + len(planned))
    tried = iter(_all_at_once(inner, device, lambda done: progress(done * outcomes_per_run)))
    for k, search in searches.items():
        planned[k] = planned[k][0], search.best(list(islice(tried, len(search.runs))))
    found = _all_at_once(
        planned, device, lambda done: progress((len(inner) + done) * outcomes_per_run)
    )
    return [searches[k].noted(each) if k in searches else each for k, each in enumerate(found)]


def _all_at_once(
    runs: Iterable[tuple[Trial, Pipeline]], device: Device, progress: OnProgress
) -> list[Outcome]:
    """The device's time is divided evenly among the networks. ``progress`` counts in runs."""
    found: dict[int, Outcome] = {}
    waiting: dict[Trainer, list[tuple[int, Started, float, _Test]]] = defaultdict(list)
    for place, (trial, pipeline) in enumerate(runs):
        fit, test = trial.prepare(pipeline, lambda _: None)
        if trainer := fit.learner.trainer:
            waiting[trainer].append((place, *fit.inputs.timed(fit.start), test))
        else:  # With no column left, it is only a guess.
            found[place] = test.outcome(*fit.inputs.timed(fit.run))
        progress(0)

    def tell(size: int, share: float) -> None:
        progress(len(found) + share * size)

    for trainer, fits in waiting.items():
        trainings = [started.training for _, started, _, _ in fits]
        networks, seconds = device.train(trainer, trainings, partial(tell, len(fits)))
        for (place, started, own_seconds, test), network in zip(fits, networks, strict=True):
            found[place] = test.outcome(started.finish(network), own_seconds + seconds / len(fits))
    return [found[place] for place in range(len(found))]
