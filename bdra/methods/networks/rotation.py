"""Train on a table with far more inputs than rows at the cost of a square one.

Every step of a hidden unit's weights is a sum of training rows, so the weights only ever change
within the space that the rows span. Training in that space takes the same steps.
"""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from bdra.methods.networks.network import Network, Problem, Weights

LEAST_INPUTS = 500


def pays(rows: float, inputs: float) -> bool:
    return inputs >= max(LEAST_INPUTS, 2 * rows)


def train(problem: Problem, start: Weights, run: Callable[[Problem, Weights], Network]) -> Network:
    axes, coordinates = np.linalg.qr(problem.inputs.T.astype(np.float64))
    before = np.c_[start.hidden[:, :-1] @ axes, start.hidden[:, -1]].astype(np.float32)
    network = run(
        replace(problem, inputs=coordinates.T.astype(np.float32)), start._replace(hidden=before)
    )
    with np.errstate(invalid="ignore", over="ignore"):  # It may have diverged.
        moved = network.weights.hidden - before
        hidden = (start.hidden + np.c_[moved[:, :-1] @ axes.T, moved[:, -1]]).astype(np.float32)
    return replace(network, weights=network.weights._replace(hidden=hidden))
