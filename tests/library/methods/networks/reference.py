"""The paper's network in float64 NumPy, on every row as it is."""

import numpy as np

from bdra.methods.networks import kernel
from bdra.methods.networks.network import ANNParameters, Training, TrainingRows


def descend(x, labels, start, *, epochs, learning_rate, momentum, min_gradient=0.0):
    """The weights of both layers, and the steps taken."""
    x = 2 * (x - x.min(axis=0)) / np.ptp(x, axis=0) - 1
    targets = np.eye(labels.max() + 1)[labels]
    layers, steps = [layer.astype(float) for layer in start], None
    for epoch in range(epochs):
        inputs = np.c_[x, np.ones(len(x))]
        hidden = np.c_[np.tanh(inputs @ layers[0].T), np.ones(len(x))]
        outputs = np.tanh(hidden @ layers[1].T)
        output_errors = 2 * (targets - outputs) * (1 - outputs**2) / targets.size
        hidden_errors = (output_errors @ layers[1] * (1 - hidden**2))[:, :-1]
        descent = [hidden_errors.T @ inputs, output_errors.T @ hidden]
        if np.sqrt(sum((part**2).sum() for part in descent)) < min_gradient:
            return layers, epoch
        new = [learning_rate * part for part in descent]
        if steps:
            new = [momentum * old + (1 - momentum) * n for old, n in zip(steps, new, strict=True)]
        steps = new
        layers = [layer + step for layer, step in zip(layers, steps, strict=True)]
    return layers, epochs


def rows(n_rows, n_inputs, n_classes, seed=0):
    random = np.random.default_rng(seed)
    x = random.normal(3, 2, (n_rows, n_inputs))
    labels = ((x - 3) @ random.normal(size=(n_inputs, n_classes))).argmax(axis=1)
    labels[:n_classes] = range(n_classes)
    return x, labels


def job(x, labels, seed=0, **settings):
    problem, parameters = TrainingRows.of(x, labels), ANNParameters(**{"epochs": 20} | settings)
    return Training(problem, problem.initial_weights(parameters.hidden, seed), parameters)


def assert_as_by_kernel(jobs, networks):
    for network, expected in zip(networks, (kernel.train(*each) for each in jobs), strict=True):
        assert (network.epochs, network.diverged) == (expected.epochs, expected.diverged)
        for layer, reference in zip(network.weights, expected.weights, strict=True):
            if not expected.diverged:
                np.testing.assert_allclose(layer, reference, atol=5e-5)
    return networks
