"""The network kernel beside JAX and scikit-learn: one core, float32, 4,000 epochs."""

from benchmarks.measuring import fastest, print_table, use_cores

use_cores(1)

import statistics
import warnings
from functools import partial

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier

from bdra import ANNClassifier
from bdra.methods.networks import kernel
from bdra.methods.networks.network import ANNParameters, TrainingRows
from bdra.methods.networks.vectors import LANES
from benchmarks.jax_networks import EPOCHS, HIDDEN, MOMENTUM, RATE, SHAPES, best_jax, table

BATCHES = (1, 4, 16, 64)


def as_in_a_sweep(x, y):
    """The rows are prepared once for a split's networks, and scikit-learn's checks are not made."""
    problem = TrainingRows.of(x.astype(float), y)
    parameters = ANNParameters(
        hidden=HIDDEN, epochs=EPOCHS, learning_rate=RATE, momentum=MOMENTUM, min_gradient=0
    )
    return lambda: kernel.train(problem, problem.initial_weights(HIDDEN, 0), parameters)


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
    x, y = table(shape, random)
    ours = ANNClassifier(HIDDEN, EPOCHS, RATE, MOMENTUM, min_gradient=0, random_state=0)
    mlp = scikit_learns(len(x))
    (batch, rows_last), run_jax = best_jax(x, y, random, BATCHES)
    calls = {
        "scikit-learn": partial(mlp.fit, x, y),
        "JAX": run_jax,
        "`fit`": partial(ours.fit, x, y),
        "In a sweep": as_in_a_sweep(x, y),
    }
    times = dict(zip(calls, fastest([*calls.values()], 5), strict=True))
    assert ours.n_iter_ == mlp.n_iter_ == EPOCHS
    times["JAX"] /= batch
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
