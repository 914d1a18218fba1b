"""The paper's network in JAX, as `jit(vmap)`, and the shapes that it is timed on."""

from functools import partial

import jax
import jax.numpy as jnp
import numpy as np

from benchmarks.measuring import fastest

SHAPES = [(135, 4, 3), (691, 8, 2), (1336, 8, 10), (316, 34, 2)]
HIDDEN, EPOCHS, RATE, MOMENTUM = 10, 4000, 0.5, 0.1


def table(shape, random):
    n_rows, n_inputs, n_classes = shape
    x = random.uniform(-1, 1, (n_rows, n_inputs)).astype(np.float32)
    y = (x @ random.normal(size=(n_inputs, n_classes))).argmax(axis=1)
    y[:n_classes] = range(n_classes)
    return x, y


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


def best_jax(x, y, random, batches):
    """The quickest batch size and layout in a short trial, compiled and ready to call."""
    n_classes, calls = y.max() + 1, {}
    for batch in batches:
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
