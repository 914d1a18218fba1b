"""Run methods on one split. Everything is fitted on the training part, and scored on the rest."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bdra.arrays import Ints
from bdra.data.costs import decide
from bdra.data.dataset import Dataset
from bdra.data.resampling import Use, deal, random_state, stream
from bdra.devices import CPU, Device
from bdra.experiment import baselines
from bdra.experiment.kind import Call, Context, Predicted, Reduced
from bdra.experiment.step import Step
from bdra.methods import registry
from bdra.methods.inputs import Inputs, Shared

SEARCH_FOLDS = 5


@dataclass(frozen=True)
class Outcome:
    """What one model made of one split's test rows."""

    predictions: Ints
    scores: NDArray[np.float32]
    """Shape (test rows, the data set's classes). One that training lacked gets the lowest."""
    error: float
    n_train: int
    n_features: int
    preprocess_seconds: float
    train_seconds: float
    epochs: int | None
    diverged: bool
    kept: list[str] | None
    measures: dict[str, Any]
    backend: str
    device: str


@dataclass(frozen=True)
class _Reduction:
    step: Step
    output: Reduced
    seconds: float
    measures: dict[str, Any]


class Trial:
    """A split, and the preprocessor's output on it, which its models share."""

    def __init__(
        self,
        data: Dataset,
        held_out: NDArray[np.bool_],
        seed: int,
        iteration: int,
        device: Device = CPU,
        remembered: Shared | None = None,
    ) -> None:
        self._training = training = data.take(np.flatnonzero(~held_out))
        self._seed, self._iteration, self._device = seed, iteration, device
        self._random_state = random_state(seed, iteration)
        self._classes, labels = np.unique(training.labels, return_inverse=True)
        self._truth = data.labels[held_out]
        self._test_weights = None if data.weights is None else data.weights[held_out]
        test = data.features.take(np.flatnonzero(held_out))
        self._inputs = Inputs(
            training.features,
            test,
            labels,
            training.cases,
            {} if remembered is None else remembered,
        )
        self._last: _Reduction | None = None

    def run(
        self, preprocessor: Step, model: Step, progress: Callable[[float], None] = lambda _: None
    ) -> Outcome:
        """``progress`` is told now and then what share of a long fit is done."""
        if preprocessor.search or model.search:
            return self._search(preprocessor, model, progress)
        call = self.call(preprocessor, model, progress)
        method = registry.model(model.kind) if call.can_learn else baselines.MAJORITY
        return self.outcome(preprocessor, *call.inputs.timed(lambda: method.run(*call)))

    def call(
        self, preprocessor: Step, model: Step, progress: Callable[[float], None] = lambda _: None
    ) -> Call:
        """What the model is to be run on."""
        context = replace(self._context(model), accuracy=self._accuracy, progress=progress)
        return Call(model.params, self._reduce(preprocessor).output.inputs, context)

    def outcome(self, preprocessor: Step, predicted: Predicted, seconds: float) -> Outcome:
        reduction = self._reduce(preprocessor)
        costs = [self._training.costs[k] for k in self._classes if self._training.costs]
        best = predicted.labels
        if best is None or costs:
            best = decide(predicted.scores, costs)
        lowest = min(0.0, predicted.scores.min())
        scores = np.full((len(best), len(self._training.classes)), lowest, np.float32)
        scores[:, self._classes] = predicted.scores
        return Outcome(
            predictions=self._classes[best],
            scores=scores,
            error=float(np.average(self._classes[best] != self._truth, weights=self._test_weights)),
            n_train=len(self._inputs.train),
            n_features=reduction.output.inputs.train.shape[1],
            preprocess_seconds=reduction.seconds,
            train_seconds=seconds,
            epochs=predicted.epochs,
            diverged=predicted.diverged,
            kept=predicted.kept if preprocessor.kind == "none" else reduction.output.kept,
            measures=reduction.measures | predicted.measures,
            backend=predicted.backend,
            device=predicted.device,
        )

    def _reduce(self, step: Step) -> _Reduction:
        if self._last is None or self._last.step != step:
            self._last = None  # Frees the last output before the next one is made.
            call = Call(step.params, self._inputs, self._context(step))
            output, seconds = self._inputs.timed(
                lambda: registry.preprocessor(step.kind).run(*call)
            )
            self._last = _Reduction(step, output, seconds, output.measure())
        return self._last

    def _context(self, step: Step) -> Context:
        return Context(self._random_state, step.raw, self._device, bool(self._training.costs))

    def _accuracy(self, predicted: Ints) -> float:
        return float(np.mean(self._classes[predicted] == self._truth))

    def _cost_of(self, outcome: Outcome) -> float:
        """With no weights and no costs, the number of errors."""
        each = np.take(self._training.costs or 1.0, self._truth, mode="clip")
        each *= 1.0 if self._test_weights is None else self._test_weights
        return float(each[outcome.predictions != self._truth].sum())

    def _search(
        self, preprocessor: Step, model: Step, progress: Callable[[float], None]
    ) -> Outcome:
        """Run the first of the choices with the fewest errors within the training part."""
        choices = list(product(preprocessor.choices(), model.choices()))
        fits = list(product(self._folds, enumerate(choices)))
        errors, seconds = np.zeros(len(choices)), 0.0
        for done, (fold, (place, choice)) in enumerate(fits, 1):
            outcome = fold.run(*choice)
            errors[place] += fold._cost_of(outcome)
            seconds += outcome.preprocess_seconds + outcome.train_seconds
            progress(done / (len(fits) + 1))
        best = choices[errors.argmin()]
        chosen = {
            f"{role}.{name}": step.params[name]
            for role, step, asked in zip(
                ("preprocessor", "model"), best, (preprocessor, model), strict=True
            )
            for name in asked.search
        }
        outcome = self.run(*best)
        return replace(
            outcome,
            train_seconds=outcome.train_seconds + seconds,
            measures=outcome.measures | {"chosen": chosen},
        )

    @cached_property
    def _folds(self) -> list["Trial"]:
        training = self._training
        groups, labels = training.groups, training.labels
        n_folds = min(SEARCH_FOLDS, int(groups.max()) + 1)
        folds = deal(groups, labels, n_folds, stream(self._seed, self._iteration, Use.SEARCH))
        return [
            Trial(training, folds == fold, self._seed, self._iteration, self._device)
            for fold in (range(n_folds) if n_folds > 1 else [])
        ]
