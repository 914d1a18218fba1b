import os
import platform
import subprocess
import sys
import threading

import numpy as np
import pytest
from sklearn.datasets import load_iris
from sklearn.utils.estimator_checks import parametrize_with_checks

from bdra import ANNClassifier, InputError, compiled
from bdra.methods.networks import kernel
from bdra.methods.networks.network import ANNParameters, TrainingRows
from tests.library.methods.networks.reference import descend, rows

SHAPES = [
    (135, 4, 3, 10),
    (691, 8, 2, 10),
    (1336, 8, 10, 10),
    (316, 34, 2, 10),
    (2, 1, 2, 1),
    (17, 3, 2, 3),
    (256, 5, 7, 16),
    (257, 70, 26, 33),
    (40, 700, 3, 10),
]


def assert_agrees(x, labels, hidden, **settings):
    problem = TrainingRows.of(x, labels)
    start = problem.initial_weights(hidden, 0)
    network = kernel.train(problem, start, ANNParameters(hidden=hidden, **settings))
    expected, epochs = descend(x, labels, start, **settings)
    assert network.epochs == epochs
    assert np.abs(expected[1] - start.output).max() > 1e-2
    for layer, reference in zip(network.weights, expected, strict=True):
        np.testing.assert_allclose(layer, reference, atol=5e-5)
    return epochs


@pytest.mark.parametrize(("n_rows", "n_inputs", "n_classes", "hidden"), SHAPES)
@pytest.mark.libraries
def test_weights_agree_with_float64(n_rows, n_inputs, n_classes, hidden):
    x, labels = rows(n_rows, n_inputs, n_classes)
    assert_agrees(x, labels, hidden, epochs=20, learning_rate=0.5, momentum=0.4)


def test_identical_rows_train_as_they_would_one_by_one():
    x, labels = rows(300, 2, 3)
    assert len(TrainingRows.of(x // 2, labels).inputs) < 50
    assert_agrees(x // 2, labels, 10, epochs=20, learning_rate=0.9, momentum=0.6)


def test_training_stops_when_the_gradient_is_small():
    settings = {"epochs": 500, "learning_rate": 0.5, "momentum": 0.1, "min_gradient": 0.03}
    assert 0 < assert_agrees(*rows(50, 3, 2), 10, **settings) < 500


@pytest.mark.skipif(platform.machine() != "x86_64", reason="these are x86 targets")
@pytest.mark.parametrize("target", ["haswell", "generic"])
@pytest.mark.slow
def test_weights_agree_on_narrower_vectors(target, tmp_path):
    env = {"NUMBA_CPU_NAME": target, "NUMBA_CPU_FEATURES": "", "NUMBA_CACHE_DIR": str(tmp_path)}
    tests = f"{__file__}::test_weights_agree_with_float64"
    command = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", tests]
    done = subprocess.run(command, env=os.environ | env, capture_output=True, text=True)
    assert f"{len(SHAPES)} passed" in done.stdout


def test_other_threads_run_while_it_trains():
    x, labels = rows(500, 8, 2)
    ANNClassifier(epochs=1).fit(x, labels)
    training = threading.Thread(target=ANNClassifier(epochs=30_000).fit, args=(x, labels))
    inside = False
    training.start()
    while training.is_alive():
        frame = sys._current_frames().get(training.ident)
        code = frame and frame.f_code
        # Twice at the same instruction, around a wait: it was in the kernel, and we ran.
        if code is compiled._Kernel.__call__.__code__:
            place = frame.f_lasti
            training.join(0.01)
            inside |= training.is_alive() and frame.f_lasti == place
    assert inside


def test_it_learns_iris():
    x, y = load_iris(return_X_y=True)
    assert ANNClassifier(random_state=0).fit(x[::2], y[::2]).score(x[1::2], y[1::2]) > 0.92


def test_a_diverged_network_says_so_and_predicts_the_majority():
    x, labels = rows(100, 3, 3)
    network = ANNClassifier(learning_rate=1e300, epochs=5, random_state=0).fit(x, labels)
    assert network.diverged_
    assert set(network.predict(x)) == {np.bincount(labels).argmax()}


def test_a_bad_parameter_is_named():
    with pytest.raises(InputError, match=r"momentum must be less than 1, not 1.5"):
        ANNClassifier(momentum=1.5).fit(*rows(10, 2, 2))


@parametrize_with_checks([ANNClassifier(epochs=300)])
@pytest.mark.libraries
def test_scikit_learn_checks(estimator, check):
    check(estimator)
