"""Train one network on one core: every epoch in compiled code, without the GIL."""

import math
from functools import lru_cache, partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bdra.arrays import Floats32
from bdra.compiled import compiled, inner
from bdra.methods.networks import layers
from bdra.methods.networks.network import (
    ANNParameters,
    Network,
    Problem,
    Weights,
    rotation_pays,
    train_rotated,
)
from bdra.methods.networks.vectors import LANES, TILE

_CACHE_LINE = 64


def train(problem: Problem, start: Weights, parameters: ANNParameters) -> Network:
    if rotation_pays(*problem.inputs.shape):
        return train_rotated(problem, start, partial(train, parameters=parameters))
    n_hidden, n_outputs = len(start.hidden), len(start.output)
    border, size = start.hidden.size, start.hidden.size + start.output.size
    groups = math.ceil(size / LANES)
    weights, by_lane = _zeros(groups * LANES), _zeros(groups * LANES, LANES)
    weights[:size] = np.concatenate(start, axis=None)
    trained = Weights(
        weights[:border].reshape(start.hidden.shape),
        weights[border:size].reshape(start.output.shape),
    )
    epochs = _descend(
        math.ceil(len(problem.inputs) / LANES),
        _rows_of(problem),
        tuple(_zeros(units, TILE, LANES) for units in (n_hidden, n_hidden, n_outputs)),
        (trained.hidden, by_lane[:border].reshape(*start.hidden.shape, LANES)),
        (trained.output, by_lane[border:size].reshape(*start.output.shape, LANES)),
        weights,
        by_lane.reshape(groups, LANES, LANES),
        parameters.epochs if problem.inputs.size else 0,
        parameters.learning_rate,
        parameters.momentum,
        parameters.min_gradient,
    )
    return problem.trained(trained, epochs)


@lru_cache(maxsize=1)
def _rows_of(problem: Problem) -> tuple[Floats32, Floats32, Floats32]:
    """Kept for the next configuration."""
    return _tiles(problem.inputs), _tiles(problem.targets), _tiles(problem.shares[:, None])


def _zeros(*shape: int) -> Floats32:
    """An array that starts on a cache line, since a vector across two takes twice as long."""
    size = math.prod(shape)
    memory = np.zeros(size + _CACHE_LINE // 4, np.float32)
    skip = -memory.ctypes.data % _CACHE_LINE // 4
    return memory[skip : skip + size].reshape(shape)


def _tiles(table: NDArray[Any]) -> Floats32:
    """Lay (rows, columns) out as (tiles, columns, TILE, LANES), padded with rows of zeros."""
    rows, columns = table.shape
    tiles = _zeros(math.ceil(rows / (TILE * LANES)), columns, TILE * LANES)
    tile, place = np.divmod(np.arange(rows), TILE * LANES)
    tiles[tile, :, place] = table
    return tiles.reshape(len(tiles), columns, TILE, LANES)


@compiled
def _descend(
    n_vectors: int,
    rows: tuple[Floats32, Floats32, Floats32],
    scratch: tuple[Floats32, ...],
    first: tuple[Floats32, Floats32],
    second: tuple[Floats32, Floats32],
    weights: Floats32,
    by_lane: Floats32,
    epochs: int,
    learning_rate: float,
    momentum: float,
    min_gradient: float,
) -> int:
    """``first`` and ``second`` are each layer's views of ``weights`` and of ``by_lane``."""
    inputs, targets, shares = rows
    hidden, hidden_errors, output_errors = scratch
    first_weights, first_descent = first
    second_weights, second_descent = second
    totals = np.zeros((len(by_lane), 1, LANES), np.float32)
    descent = totals.reshape(-1)
    step = np.zeros_like(descent)

    for epoch in range(epochs):
        for tile in range(len(inputs)):
            used = min(TILE, n_vectors - tile * TILE)
            layers.activate(used, inputs[tile], first_weights, hidden)
            layers.output_errors(
                used, hidden, second_weights, targets[tile], shares[tile], output_errors
            )
            layers.hidden_errors(used, output_errors, second_weights, hidden, hidden_errors)
            layers.accumulate(used, hidden, output_errors, second_descent)
            layers.accumulate(used, inputs[tile], hidden_errors, first_descent)
        layers.drain(by_lane, totals)
        if _is_flat(descent, min_gradient):
            return epoch

        kept = np.float32(momentum if epoch else 0.0)
        rate = np.float32((1 - momentum) * learning_rate if epoch else learning_rate)
        for i in range(len(weights)):
            step[i] = kept * step[i] + rate * descent[i]
            weights[i] += step[i]
    return epochs


@inner
def _is_flat(descent: Floats32, min_gradient: float) -> bool:
    """Whether the norm is under ``min_gradient``. The first term usually settles it."""
    squares = 0.0
    for slope in descent:
        squares += np.float64(slope) ** 2
        if not squares < min_gradient**2:
            return False
    return True
