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
from bdra.networks.vectors import LANES

SHAPES = [(135, 4, 3), (691, 8, 2), (1336, 8, 10), (316, 34, 2)]
HIDDEN, EPOCHS, RATE, MOMENTUM = 10, 4000, 0.5, 0.1
BATCHES = (1, 4, 16, 64)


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


def sgemm_rate():
    square = np.ones((1500, 1500), np.float32)
    return 2 * 1500**3 / fastest([lambda: square @ square], 8)[0] / 1e9


def main():
    warnings.simplefilter("ignore", ConvergenceWarning)
    random, rows, over_jax, over_sklearn = np.random.default_rng(0), [], [], []
    ours = ANNClassifier(HIDDEN, EPOCHS, RATE, MOMENTUM, min_gradient=0, random_state=0)
    for n_rows, n_inputs, n_classes in SHAPES:
        x = random.uniform(-1, 1, (n_rows, n_inputs)).astype(np.float32)
        y = (x @ random.normal(size=(n_inputs, n_classes))).argmax(axis=1)
        y[:n_classes] = range(n_classes)
        mlp = MLPClassifier(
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
        (batch, rows_last), run_jax = best_jax(x, y, random)
        times = fastest([partial(ours.fit, x, y), run_jax, partial(mlp.fit, x, y)], 5)
        assert ours.n_iter_ == mlp.n_iter_ == EPOCHS
        kernel, by_jax, by_sklearn = times[0], times[1] / batch, times[2]
        over_jax.append(by_jax / kernel)
        over_sklearn.append(by_sklearn / kernel)
        flops = EPOCHS * n_rows * (4 * (n_inputs + 1) * HIDDEN + 6 * (HIDDEN + 1) * n_classes)
        layout = f"{batch}, rows {'last' if rows_last else 'first'}"
        rows.append(
            [
                f"{n_rows}, {n_inputs}, {n_classes}",
                f"{1000 * kernel:.1f}",
                f"{flops / kernel / 1e9:.0f}",
                f"{1000 * by_jax:.0f} ({layout})",
                f"{1000 * by_sklearn:.0f}",
                f"{over_jax[-1]:.1f}",
                f"{over_sklearn[-1]:.0f}",
            ]
        )
    means = [f"**{statistics.geometric_mean(ratios):.1f}**" for ratios in (over_jax, over_sklearn)]
    print_table(
        [
            "Rows, inputs, classes",
            "bdra ms",
            "GFLOP/s",
            "JAX ms (batch, layout)",
            "scikit-learn ms",
            "Times JAX",
            "Times scikit-learn",
        ],
        [*rows, ["Geometric mean", "", "", "", "", *means]],
    )
    print(f"{LANES} lanes; sgemm reaches {sgemm_rate():.0f} GFLOP/s on the same core.")


if __name__ == "__main__":
    main()
