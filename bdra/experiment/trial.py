"""Run methods on one split. Everything is fitted on the training part, and scored on the rest."""

from dataclasses import dataclass, replace
from functools import cache, cached_property
from itertools import product
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from bdra.experiment import baselines, registry
from bdra.experiment.data import Data, Ints
from bdra.experiment.inputs import Inputs
from bdra.experiment.method import Context, Predicted, Reduced
from bdra.experiment.resampling import Use, deal, stream
from bdra.experiment.step import Step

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


class Trial:
    """A split, and the preprocessor's output on it, which its models share."""

    def __init__(self, data: Data, held_out: NDArray[np.bool_], seed: int, iteration: int) -> None:
        self._data, self._held_out = data, held_out
        self._seed, self._iteration = seed, iteration
        self._random_state = int(stream(seed, iteration, Use.ESTIMATOR).random_raw()) % 2**32
        self._classes, labels = np.unique(data.labels[~held_out], return_inverse=True)
        train, test = (data.features.take(np.flatnonzero(rows)) for rows in (~held_out, held_out))
        self._inputs = Inputs(train, test, labels)
        self._last: tuple[Step, Reduced, float] | None = None

    def run(self, preprocessor: Step, model: Step) -> Outcome:
        if preprocessor.search or model.search:
            return self._search(preprocessor, model)
        reduced, preprocess_seconds = self._reduce(preprocessor)
        predicted, seconds = reduced.inputs.timed(lambda: self._predict(model, reduced.inputs))
        best = predicted.scores.argmax(axis=1) if predicted.labels is None else predicted.labels
        predictions = self._classes[best]
        lowest = min(0.0, predicted.scores.min())
        scores = np.full((len(best), len(self._data.classes)), lowest, np.float32)
        scores[:, self._classes] = predicted.scores
        return Outcome(
            predictions=predictions,
            scores=scores,
            error=float(np.mean(predictions != self._data.labels[self._held_out])),
            n_train=len(self._inputs.train),
            n_features=reduced.inputs.train.shape[1],
            preprocess_seconds=preprocess_seconds,
            train_seconds=seconds,
            epochs=predicted.epochs,
            diverged=predicted.diverged,
            kept=predicted.kept if preprocessor.kind == "none" else reduced.kept,
            measures=reduced.measures | predicted.measures,
            backend=predicted.backend,
            device=predicted.device,
        )

    def _reduce(self, step: Step) -> tuple[Reduced, float]:
        if self._last is None or self._last[0] != step:
            self._last = None  # Frees the last output before the next one is made.
            method, context = registry.preprocessor(step.kind), self._context(step)
            self._last = (
                step,
                *self._inputs.timed(lambda: method.run(step.params, self._inputs, context)),
            )
        return self._last[1:]

    def _predict(self, step: Step, inputs: Inputs) -> Predicted:
        if inputs.train.empty or len(self._classes) == 1:
            return baselines.majority(inputs)
        return registry.model(step.kind).run(step.params, inputs, self._context(step))

    def _context(self, step: Step) -> Context:
        return Context(self._random_state, step.raw)

    def _search(self, preprocessor: Step, model: Step) -> Outcome:
        """Run the first of the choices with the fewest errors within the training part."""
        choices = list(product(preprocessor.choices(), model.choices()))
        errors, seconds = np.zeros(len(choices)), 0.0
        for fold, (place, choice) in product(self._folds, enumerate(choices)):
            outcome = fold.run(*choice)
            errors[place] += round(outcome.error * len(outcome.predictions))
            seconds += outcome.preprocess_seconds + outcome.train_seconds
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
        labels = self._data.labels[~self._held_out]
        groups = np.unique(self._data.groups[~self._held_out], return_inverse=True)[1]
        training = Data(self._inputs.train, self._data.classes, labels, groups)
        n_folds = min(SEARCH_FOLDS, int(groups.max()) + 1)
        folds = deal(groups, labels, n_folds, stream(self._seed, self._iteration, Use.SEARCH))
        parts = range(n_folds) if n_folds > 1 else []
        return [Trial(training, folds == fold, self._seed, self._iteration) for fold in parts]


def warm_up(preprocessor: Step, model: Step) -> None:
    """Compile what these steps need, so that no result's time includes it."""
    for role, step in (("preprocessor", preprocessor), ("model", model)):
        if getattr(registry, role)(step.kind).compiles:
            _compile(role, step.kind)


@cache
def _compile(role: str, kind: str) -> None:
    rows = np.arange(32)
    features = pd.DataFrame({"a": rows // 16, "b": rows % 2, "c": rows % 3}, dtype=float)
    method = getattr(registry, role)(kind)
    method.run(method.resolve({}), Inputs(features, features, rows // 16), Context(0))
