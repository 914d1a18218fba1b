"""The matrix products of one epoch, as vector code with a data row in each lane.

Each works on the first ``used`` vectors of its tiles. A unit's last weight is its bias.
"""

from collections.abc import Callable, Iterator
from itertools import product

from bdra.methods.networks.vectors import (
    LANES,
    REGISTERS,
    Code,
    Index,
    Matrix,
    Sum,
    Tile,
    Vector,
    vector_function,
)

# A block of sums, and the operands that feed it, must fit in the registers.
_UNITS = 5
_ACROSS = 4 if REGISTERS == 32 else 2

# A minimax fit of tanh(x) = x P(x^2) / Q(x^2), good to 1.5e-6, which reaches 1 at the limit.
_TANH_LIMIT = 7.19
_TANH_P = (0.0274730915, 16.0445438, 868.985827, 7066.63607)
_TANH_Q = (1.0, 148.730295, 3224.468, 7066.64509)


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
            sums = [(u, v, Sum(bias(u))) for u, v in product(units, vectors)]
            for i in code.loop(n_inputs):
                for u, v, running in sums:
                    running.add(weight(u, i) * tile[i, v])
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
def activate(code: Code, used: Index, inputs: Tile, weights: Matrix, hidden: Tile) -> None:
    """Fill ``hidden`` with the first layer's outputs."""
    for unit, v, total in _layer(code, used, inputs, weights):
        hidden[unit, v] = total
    # In the loop above, the sums would leave no registers for the constants.
    for unit in code.loop(hidden.height):
        for v in code.loop(used):
            hidden[unit, v] = _tanh(hidden[unit, v])


@vector_function
def output_errors(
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
        output = _tanh(total)
        errors[unit, v] = (targets[unit, v] - output) * shares[0, v] * (1.0 - output * output)


@vector_function
def hidden_errors(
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
def accumulate(code: Code, used: Index, inputs: Tile, errors: Tile, descent: Matrix) -> None:
    """Add ``errors[unit] * inputs[i]`` to ``descent[unit, i]``, lane by lane."""
    for units in code.blocks(descent.height, _UNITS):
        biases = [(u, Sum(descent[u, inputs.height])) for u in units]
        for v in code.loop(used):
            for u, running in biases:
                running.add(errors[u, v])
        for u, running in biases:
            descent[u, inputs.height] = running.total
        # Few units take more columns, since a sum must wait for its last addition.
        for columns in code.blocks(inputs.height, min(_UNITS * _ACROSS // len(units), 4)):
            sums = [(u, i, Sum(descent[u, i])) for u, i in product(units, columns)]
            for v in code.loop(used):
                for u, i, running in sums:
                    running.add(errors[u, v] * inputs[i, v])
            for u, i, running in sums:
                descent[u, i] = running.total


@vector_function
def drain(code: Code, by_lane: Matrix, totals: Matrix) -> None:
    """Add up the lanes of each vector into one lane of ``totals``, and set the vector to 0."""
    for group in code.loop(by_lane.height):
        vectors = [by_lane[group, lane] for lane in range(LANES)]
        while len(vectors) > 1:
            pairs = zip(vectors[::2], vectors[1::2], strict=True)
            vectors = [a.fold(b, len(vectors) // 2) for a, b in pairs]
        totals[group, 0] = vectors[0]
        for lane in range(LANES):
            by_lane[group, lane] = code.zero()
