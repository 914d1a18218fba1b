"""What every back end shares: the training problem, the initial weights and the trained network."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from bdra.arrays import Floats, Floats32, Ints
from bdra.parameters import Parameters

_SHARPNESS = 50.0
"""How closely the soft floor under the outputs follows ``max(output, 0)``."""
_INPUTS_TO_ROTATE = 500


class ANNParameters(Parameters):
    hidden: int = Field(10, ge=1, le=10_000)
    epochs: int = Field(4000, ge=1, le=10**9)
    learning_rate: float = Field(0.5, gt=0)
    momentum: float = Field(0.1, ge=0, lt=1)
    min_gradient: float = Field(1e-10, ge=0)
    random_state: int | None = Field(None, ge=0, lt=2**32)


class Weights(NamedTuple):
    """A row per unit, its bias last."""

    hidden: NDArray[np.float32]
    """Shape (hidden, inputs + 1)."""
    output: NDArray[np.float32]
    """Shape (classes, hidden + 1)."""


@dataclass(frozen=True)
class Scaling:
    """Maps each input's training range to [-1, 1], and drops those that never varied."""

    inputs: Ints
    centre: Floats
    radius: Floats

    @classmethod
    def of(cls, inputs: Floats) -> "Scaling":
        low = inputs.min(axis=0) / 2
        high = inputs.max(axis=0) / 2
        varies = low < high
        return cls(np.flatnonzero(varies), (high + low)[varies], (high - low)[varies])

    def __call__(self, inputs: Floats) -> Floats:
        return np.asarray((inputs[:, self.inputs] - self.centre) / self.radius)


@dataclass(frozen=True, eq=False)
class TrainingRows:
    """The distinct scaled rows.

    The loss's gradient is linear in the targets, so rows with equal inputs train exactly as one row
    with their mean target, weighted by their number. ADRS leaves many such rows.
    """

    scaling: Scaling
    inputs: NDArray[np.float32]
    """Shape (distinct rows, inputs)."""
    class_counts: Floats
    """Shape (distinct rows, classes)."""

    @classmethod
    def of(
        cls, inputs: Floats, labels: NDArray[np.integer[Any]], weights: Floats | None = None
    ) -> "TrainingRows":
        """Scale the inputs and merge equal rows. ``labels`` number the classes from 0."""
        scaling = Scaling.of(inputs)
        scaled = np.ascontiguousarray(np.c_[scaling(inputs), np.ones(len(inputs))], np.float32)
        as_bytes = scaled.view(f"V{scaled[0].nbytes}").ravel()
        _, first, row_of = np.unique(as_bytes, return_index=True, return_inverse=True)
        class_counts = np.zeros((len(first), int(labels.max()) + 1))
        np.add.at(class_counts, (row_of, labels), 1 if weights is None else weights)
        return cls(scaling, scaled[first, :-1], class_counts)

    @property
    def targets(self) -> Floats:
        return np.asarray(self.class_counts / self.class_counts.sum(axis=1, keepdims=True))

    @property
    def shares(self) -> Floats:
        """Each row's factor in the gradient of the mean squared error over rows and outputs."""
        rows = self.class_counts.sum(axis=1)
        return np.asarray(2 * rows / (rows.sum() * self.class_counts.shape[1]))

    def initial_weights(self, hidden: int, seed: int | np.random.RandomState) -> Weights:
        random = seed if isinstance(seed, np.random.RandomState) else np.random.RandomState(seed)
        return Weights(
            _nguyen_widrow(hidden, self.inputs.shape[1], random),
            _nguyen_widrow(self.class_counts.shape[1], hidden, random),
        )

    def trained(self, weights: Weights, epochs: int) -> "Network":
        rows = self.class_counts.sum(axis=0)
        return Network(self.scaling, weights, epochs, rows / rows.sum())


class Training(NamedTuple):
    """All that a back end needs to train one network."""

    problem: TrainingRows
    start: Weights
    parameters: ANNParameters

    @property
    def epochs(self) -> int:
        """The most that it takes. With no input that varies, there is nothing to learn."""
        return self.parameters.epochs if self.problem.inputs.size else 0


@dataclass(frozen=True)
class Network:
    scaling: Scaling
    weights: Weights
    epochs: int
    priors: Floats

    @property
    def diverged(self) -> bool:
        return not all(np.isfinite(layer).all() for layer in self.weights)

    @property
    def learned_nothing(self) -> bool:
        return self.diverged or not len(self.scaling.inputs)

    def probabilities(self, inputs: Floats) -> Floats:
        if self.learned_nothing:
            return np.tile(self.priors, (len(inputs), 1))
        return outputs(self.weights, self.scaling(inputs))


class PerceptronSettings(NamedTuple):
    layers: tuple[int, ...]
    epochs: int
    learning_rate: float
    batch_size: int


class PerceptronTraining(NamedTuple):
    """All that is needed to train one multilayer perceptron, and to draw its learning curve."""

    settings: PerceptronSettings
    seed: int
    rows: Floats32
    labels: Ints
    weights: Floats | None
    """Their mean is 1."""
    test_rows: Floats32
    test_labels: Ints


class TrainedPerceptron(NamedTuple):
    layers: list[Floats32]
    """Each has a row per unit, with its bias last."""
    loss: list[float]
    """The training rows' mean during each epoch, up to one in which it diverged."""
    accuracy: list[float]
    """On the test rows, after each epoch."""
    diverged: bool


def outputs(layers: Iterable[NDArray[np.floating[Any]]], activations: Floats) -> Floats:
    """Return the outputs as probabilities: raised above 0 in the same order, and summing to 1."""
    for layer in layers:
        activations = np.tanh(activations @ layer[:, :-1].T + layer[:, -1])
    positive = np.logaddexp(0, _SHARPNESS * activations)
    return np.asarray(positive / positive.sum(axis=1, keepdims=True))


def _nguyen_widrow(units: int, inputs: int, random: np.random.RandomState) -> NDArray[np.float32]:
    """Return weights of one length in random directions, and biases that spread the units out."""
    if not inputs:
        return np.zeros((units, 1), np.float32)
    length = 0.7 * units ** (1 / inputs)
    directions = random.uniform(-1, 1, (units, inputs))
    weights = length * directions / np.linalg.norm(directions, axis=1, keepdims=True)
    spread = np.linspace(-1, 1, units) if units > 1 else np.zeros(1)
    biases = length * spread * np.sign(weights[:, 0])
    return np.asarray(np.c_[weights, biases], np.float32)


def rotation_pays(rows: float, inputs: float) -> bool:
    """Tell whether a table has so many more inputs than rows that `train_rotated` is quicker."""
    return inputs >= max(_INPUTS_TO_ROTATE, 2 * rows)


def train_rotated(
    problem: TrainingRows, start: Weights, run: Callable[[TrainingRows, Weights], Network]
) -> Network:
    """Train on a table with far more inputs than rows at the cost of a square one.

    Every step of a hidden unit's weights is a sum of training rows, so the weights only ever change
    within the space that the rows span. Training in that space takes the same steps.
    """
    axes, coordinates = np.linalg.qr(problem.inputs.T.astype(np.float64))
    before = np.c_[start.hidden[:, :-1] @ axes, start.hidden[:, -1]].astype(np.float32)
    network = run(
        replace(problem, inputs=coordinates.T.astype(np.float32)), start._replace(hidden=before)
    )
    with np.errstate(invalid="ignore", over="ignore"):  # It may have diverged.
        moved = network.weights.hidden - before
        hidden = (start.hidden + np.c_[moved[:, :-1] @ axes.T, moved[:, -1]]).astype(np.float32)
    return replace(network, weights=network.weights._replace(hidden=hidden))
