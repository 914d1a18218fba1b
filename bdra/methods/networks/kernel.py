"""Train one network on one core: every epoch in compiled code, without the GIL.

An epoch's matrix products are vector code with a data row in each lane. Each works on the first
``used`` vectors of its tiles. A unit's last weight is its bias.
"""

import math
from collections.abc import Callable, Iterator
from functools import lru_cache, partial
from itertools import product
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bdra.arrays import Floats32
from bdra.compiled import compiled, inner, zeros
from bdra.methods.networks.network import (
    ANNParameters,
    Network,
    TrainingRows,
    Weights,
    rotation_pays,
    train_rotated,
)
from bdra.methods.networks.vectors import (
    LANES,
    REGISTERS,
    TILE,
    Accumulator,
    Code,
    Index,
    Matrix,
    Tile,
    Vector,
    vector_function,
)

_CACHE_LINE = 64

# A block of sums, and the operands that feed it, must fit in the registers.
_UNITS = 5
_ACROSS = 4 if REGISTERS == 32 else 2

# A minimax fit of tanh(x) = x P(x^2) / Q(x^2), good to 1.5e-6, which reaches 1 at the limit.
_TANH_LIMIT = 7.19
_TANH_P = (0.0274730915, 16.0445438, 868.985827, 7066.63607)
_TANH_Q = (1.0, 148.730295, 3224.468, 7066.64509)


def train(problem: TrainingRows, start: Weights, parameters: ANNParameters) -> Network:
    if rotation_pays(*problem.inputs.shape):
        return train_rotated(problem, start, partial(train, parameters=parameters))
    n_hidden = len(start.hidden)
    n_outputs = len(start.output)
    border = start.hidden.size
    size = start.hidden.size + start.output.size
    groups = math.ceil(size / LANES)
    weights = _zeros(groups * LANES)
    by_lane = _zeros(groups * LANES, LANES)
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
def _rows_of(problem: TrainingRows) -> tuple[Floats32, Floats32, Floats32]:
    """Return the inputs, targets and shares as tiles. They are kept for the next configuration."""
    return _tiles(problem.inputs), _tiles(problem.targets), _tiles(problem.shares[:, None])


def _zeros(*shape: int) -> Floats32:
    """Return zeros that start on a cache line, since a vector across two takes twice as long."""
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
    """Train ``weights`` in place by gradient descent with momentum, and return the epochs run.

    ``first`` and ``second`` are each layer's views of ``weights`` and of ``by_lane``.
    """
    inputs, targets, shares = rows
    hidden, hidden_errors, output_errors = scratch
    first_weights, first_descent = first
    second_weights, second_descent = second
    totals = zeros((len(by_lane), 1, LANES), np.float32)
    descent = totals.reshape(-1)
    step = zeros(len(descent), np.float32)

    for epoch in range(epochs):
        for tile in range(len(inputs)):
            used = min(TILE, n_vectors - tile * TILE)
            _activate(used, inputs[tile], first_weights, hidden)
            _fill_output_errors(
                used, hidden, second_weights, targets[tile], shares[tile], output_errors
            )
            _fill_hidden_errors(used, output_errors, second_weights, hidden, hidden_errors)
            _accumulate(used, hidden, output_errors, second_descent)
            _accumulate(used, inputs[tile], hidden_errors, first_descent)
        _drain(by_lane, totals)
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
    """Tell whether the norm is under ``min_gradient``. The first term usually settles it."""
    squares = 0.0
    for slope in descent:
        squares += np.float64(slope) ** 2
        if not squares < min_gradient**2:
            return False
    return True


def _tanh(x: Vector) -> Vector:
    x = x.clip(_TANH_LIMIT)
    square = x * x
    p, q = (((square * a + b) * square + c) * square + d for a, b, c, d in (_TANH_P, _TANH_Q))
    return x * p / q


def _products(
    code: Code,
    used: Index,
    tile: Tile,
    shape: tuple[Index, Index],
    weight: Callable[[Index, Index], Vector],
    bias: Callable[[Index], Vector],
) -> Iterator[tuple[Index, Index, Vector]]:
    """Yield each unit and vector with ``bias(unit) + sum of weight(unit, i) * tile[i, vector]``."""
    n_units, n_inputs = shape
    for units in code.blocks(n_units, _UNITS):
        for vectors in code.blocks(used, _ACROSS):
            starts = product(zip(units, map(bias, units), strict=True), vectors)
            sums = [(u, v, Accumulator(start)) for (u, start), v in starts]
            for i in code.loop(n_inputs):
                factors = product([weight(u, i) for u in units], [tile[i, v] for v in vectors])
                for (_, _, running), (left, right) in zip(sums, factors, strict=True):
                    running.add(left * right)
            for u, v, running in sums:
                yield u, v, running.total


def _layer(
    code: Code, used: Index, tile: Tile, weights: Matrix
) -> Iterator[tuple[Index, Index, Vector]]:
    last = tile.height
    shape = weights.height, last
    return _products(
        code, used, tile, shape, lambda u, i: weights[u, i], lambda u: weights[u, last]
    )


@vector_function
def _activate(code: Code, used: Index, inputs: Tile, weights: Matrix, hidden: Tile) -> None:
    """Fill ``hidden`` with the first layer's outputs."""
    for unit, v, total in _layer(code, used, inputs, weights):
        hidden[unit, v] = total
    # In the loop above, the sums would leave no registers for the constants.
    for unit in code.loop(hidden.height):
        for v in code.loop(used):
            hidden[unit, v] = _tanh(hidden[unit, v])


@vector_function
def _fill_output_errors(
    code: Code,
    used: Index,
    hidden: Tile,
    weights: Matrix,
    targets: Tile,
    shares: Tile,
    errors: Tile,
) -> None:
    """Fill ``errors`` with the loss's descent by each output unit's input."""
    for unit, v, total in _layer(code, used, hidden, weights):
        errors[unit, v] = total
    for unit in code.loop(errors.height):
        for v in code.loop(used):
            output = _tanh(errors[unit, v])
            errors[unit, v] = (targets[unit, v] - output) * shares[0, v] * (1.0 - output * output)


@vector_function
def _fill_hidden_errors(
    code: Code, used: Index, above: Tile, weights: Matrix, hidden: Tile, errors: Tile
) -> None:
    """Carry the output errors ``above`` back through the second layer."""
    shape = errors.height, above.height
    for unit, v, total in _products(
        code, used, above, shape, lambda u, i: weights[i, u], lambda _: code.zero()
    ):
        output = hidden[unit, v]
        errors[unit, v] = total * (1.0 - output * output)


@vector_function
def _accumulate(code: Code, used: Index, inputs: Tile, errors: Tile, descent: Matrix) -> None:
    """Add ``errors[unit] * inputs[i]`` to ``descent[unit, i]``, lane by lane."""
    for units in code.blocks(descent.height, _UNITS):
        biases = [(u, Accumulator(descent[u, inputs.height])) for u in units]
        for v in code.loop(used):
            for u, running in biases:
                running.add(errors[u, v])
        for u, running in biases:
            descent[u, inputs.height] = running.total
        # Few units take more columns, since a sum must wait for its last addition.
        for columns in code.blocks(inputs.height, min(_UNITS * _ACROSS // len(units), 4)):
            sums = [(u, i, Accumulator(descent[u, i])) for u, i in product(units, columns)]
            for v in code.loop(used):
                factors = product([errors[u, v] for u in units], [inputs[i, v] for i in columns])
                for (_, _, running), (left, right) in zip(sums, factors, strict=True):
                    running.add(left * right)
            for u, i, running in sums:
                descent[u, i] = running.total


@vector_function
def _drain(code: Code, by_lane: Matrix, totals: Matrix) -> None:
    """Add up the lanes of each vector into one lane of ``totals``, and set the vector to 0."""
    for group in code.loop(by_lane.height):
        vectors = [by_lane[group, lane] for lane in range(LANES)]
        while len(vectors) > 1:
            pairs = zip(vectors[::2], vectors[1::2], strict=True)
            vectors = [a.fold(b, len(vectors) // 2) for a, b in pairs]
        totals[group, 0] = vectors[0]
        for lane in range(LANES):
            by_lane[group, lane] = code.zero()
