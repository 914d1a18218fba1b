"""The types of the arrays that are passed around."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Bools = NDArray[np.bool_]
Floats = NDArray[np.float64]
Floats32 = NDArray[np.float32]
Ints = NDArray[np.int64]


def totals(places: NDArray[np.integer[Any]], weights: Floats, at_least: int = 0) -> Floats:
    """The sum of the weights at each place."""
    return np.asarray(np.bincount(places, weights, at_least), np.float64)


def log_losses(probabilities: NDArray[np.floating[Any]], labels: Ints) -> Floats:
    """Return -ln of each row's probability for its own class, which is taken as never quite 0."""
    own = probabilities[np.arange(len(labels)), labels].astype(float)
    return np.asarray(-np.log(own.clip(float(np.finfo(np.float32).eps), 1)))


def softmax(logits: Floats) -> Floats:
    """Along the last axis. SciPy's is the same, and takes longer to load than most predictions."""
    powers = np.exp(logits - logits.max(axis=-1, keepdims=True))
    return np.asarray(powers / powers.sum(axis=-1, keepdims=True))
