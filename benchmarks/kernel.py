"""The network kernel beside JAX and scikit-learn: one core, float32, 4,000 epochs."""

from benchmarks.measuring import fastest, print_table, use_cores

use_cores(1)

import statistics
import warnings
from functools import partial

import jax
import jax.numpy as jnp
import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier

from bdra import ANNClassifier
from bdra.methods.networks import kernel
from bdra.methods.networks.network import ANNParameters, TrainingRows
from bdra.methods.networks.vectors import LANES

SHAPES = [(135, 4, 3), (691, 8, 2), (1336, 8, 10), (316, 34, 2)]
HIDDEN, EPOCHS, RATE, MOMENTUM = 10, 4000, 0.5, 0.1
BATCHES = (1, 4, 16, 64)
SIDE = 1500
"""Of the matrices whose product shows how fast this core can multiply."""


@partial(jax.jit, static_argnames="rows_last")
def train_jax(weights, x, targets, epochs, rows_last):
    """A batch of networks, each on its own rows, as a sweep's splits are."""

    def loss(layers, activations, target):
        for w, b in layers:
            total = w @ activations + b[:, None] if rows_last else activations @ w.T + b
            activations = jnp.tanh(total)
        return jnp.mean((activations - target) ** 2)

    def one(layers, rows, target):
        def epoch(_, state):
            gradient = jax.grad(loss)(state[0], rows, target)
            step = jax.tree.map(
                lambda s, g: MOMENTUM * s - (1 - MOMENTUM) * RATE * g, state[1], gradient
            )
            return jax.tree.map(jnp.add, state[0], step), step

        return jax.lax.fori_loop(0, epochs, epoch, (layers, jax.tree.map(jnp.zeros_like, layers)))

    return jax.vmap(one)(weights, x, targets)[0]


def best_jax(x, y, random):
    """The quickest batch size and layout in a short trial, compiled and ready to call."""
    n_classes, calls = y.max() + 1, {}
    for batch in BATCHES:
        sizes = [((batch, HIDDEN, x.shape[1]), (batch, HIDDEN))]
        sizes += [((batch, n_classes, HIDDEN), (batch, n_classes))]
        weights = [[jnp.float32(random.normal(0, 0.3, size)) for size in layer] for layer in sizes]
        for rows_last in (True, False):
            parts = [part.T if rows_last else part for part in (x, np.eye(n_classes)[y])]
            stacked = [jnp.float32(np.stack([part] * batch)) for part in parts]
            calls[batch, rows_last] = partial(train_jax, weights, *stacked, rows_last=rows_last)
    trials = [partial(_finish, call, 100 + 400 // batch) for (batch, _), call in calls.items()]
    times = zip(calls, fastest(trials, 4), strict=True)
    best, _ = min(times, key=lambda pair: pair[1] / (100 * pair[0][0] + 400))
    return best, partial(_finish, calls[best], EPOCHS)


def _finish(call, epochs):
    jax.block_until_ready(call(epochs))


def as_in_a_sweep(x, y):
    """The rows are prepared once for a split's networks, and scikit-learn's checks are not made."""
    problem = TrainingRows.of(x.astype(float), y)
    parameters = ANNParameters(
        hidden=HIDDEN, epochs=EPOCHS, learning_rate=RATE, momentum=MOMENTUM, min_gradient=0
    )
    return lambda: kernel.train(problem, problem.initial_weights(HIDDEN, 0), parameters)


def multiplications(n_rows, n_inputs, n_classes):
    """In the five matrix products, in tanh (8, with its division), and in its derivative."""
    products = 2 * n_inputs * HIDDEN + 3 * HIDDEN * n_classes
    return EPOCHS * n_rows * (products + (8 + 2) * HIDDEN + (8 + 3) * n_classes)


def scikit_learns(n_rows):
    return MLPClassifier(
        (HIDDEN,),
        "tanh",
        solver="sgd",
        alpha=0,
        batch_size=n_rows,
        learning_rate_init=RATE,
        momentum=MOMENTUM,
        nesterovs_momentum=False,
        max_iter=EPOCHS,
        n_iter_no_change=EPOCHS,
        shuffle=False,
    )


def measure(shape, random):
    """Seconds for one network by each way, and JAX's batch size and layout."""
    n_rows, n_inputs, n_classes = shape
    x = random.uniform(-1, 1, (n_rows, n_inputs)).astype(np.float32)
    y = (x @ random.normal(size=(n_inputs, n_classes))).argmax(axis=1)
    y[:n_classes] = range(n_classes)
    ours = ANNClassifier(HIDDEN, EPOCHS, RATE, MOMENTUM, min_gradient=0, random_state=0)
    mlp, square = scikit_learns(n_rows), np.ones((SIDE, SIDE), np.float32)
    (batch, rows_last), run_jax = best_jax(x, y, random)
    calls = {
        "scikit-learn": partial(mlp.fit, x, y),
        "JAX": run_jax,
        "`fit`": partial(ours.fit, x, y),
        "In a sweep": as_in_a_sweep(x, y),
        "Floor": lambda: square @ square,
    }
    times = dict(zip(calls, fastest([*calls.values()], 5), strict=True))
    assert ours.n_iter_ == mlp.n_iter_ == EPOCHS
    times["JAX"] /= batch
    times["Floor"] *= multiplications(*shape) / SIDE**3
    return times, f"{batch}, rows {'last' if rows_last else 'first'}"


def main():
    warnings.simplefilter("ignore", ConvergenceWarning)
    random = np.random.default_rng(0)
    times, layouts = zip(*(measure(shape, random) for shape in SHAPES), strict=True)
    rows = [
        [", ".join(map(str, shape)), *(f"{1000 * x:.1f}" for x in each.values()), layout]
        for shape, each, layout in zip(SHAPES, times, layouts, strict=True)
    ]
    leads = [statistics.geometric_mean(t["JAX"] / t[way] for t in times) for way in times[0]]
    print_table(
        ["Milliseconds, by rows, inputs and classes", *times[0], "JAX's batch and layout"],
        [*rows, ["Times as fast as JAX (geometric mean)", *(f"**{x:.2f}**" for x in leads), ""]],
    )
    print(f"{LANES} lanes.")


if __name__ == "__main__":
    main()
