"""The torch back end, on the CPU and on a GPU if there is one. It needs only the library."""

import numpy as np
import pytest
import torch
from sklearn import datasets

from bdra import InputError
from bdra.devices import Device
from bdra.methods import pca as decomposition
from bdra.methods.networks import batched, kernel, self_check
from bdra.methods.networks.network import ANNParameters, TrainingRows
from bdra.methods.networks.perceptron import Perceptron
from bdra.methods.pca import Decomposition
from tests.library.methods.networks.reference import rows

NO_GPU = pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no GPU")


@pytest.fixture(params=["torch-cpu", pytest.param("cuda", marks=NO_GPU)])
def device(request):
    return Device(request.param)


def job(x, labels, seed=0, **settings):
    problem, parameters = TrainingRows.of(x, labels), ANNParameters(**{"epochs": 20} | settings)
    return batched.Training(problem, problem.initial_weights(parameters.hidden, seed), parameters)


def assert_as_by_kernel(jobs, device):
    networks = batched.train(jobs, device)
    for network, expected in zip(networks, (kernel.train(*each) for each in jobs), strict=True):
        assert (network.epochs, network.diverged) == (expected.epochs, expected.diverged)
        for layer, reference in zip(network.weights, expected.weights, strict=True):
            if not expected.diverged:
                np.testing.assert_allclose(layer, reference, atol=5e-5)
    return networks


def test_a_block_of_unlike_networks_agrees_with_the_kernel_and_each_stops_by_itself(device):
    jobs = [
        job(*rows(135, 4, 3)),
        job(*rows(31, 20, 2), learning_rate=0.9, momentum=0.6, epochs=7),
        job(*rows(400, 8, 10), hidden=3),
        job(*rows(50, 3, 2), epochs=500, min_gradient=0.03),
        job(*rows(50, 3, 2), learning_rate=1e300),
        job(np.ones((10, 2)), np.arange(10) % 2),
    ]
    networks = assert_as_by_kernel(jobs, device)
    assert 20 < networks[3].epochs < 500
    assert [network.diverged for network in networks] == [False] * 4 + [True, False]


@pytest.mark.parametrize("load", [datasets.load_iris, datasets.load_wine])
def test_mean_errors_agree_with_the_kernels_on_real_sets(device, load):
    x, labels = load(return_X_y=True)
    tests = [np.random.default_rng(seed).random(len(x)) < 0.2 for seed in range(12)]
    jobs = [job(x[~test], labels[~test], seed, epochs=4000) for seed, test in enumerate(tests)]

    def mean_error(networks):
        parts = zip(networks, tests, strict=True)
        return np.mean([(n.probabilities(x[t]).argmax(1) != labels[t]).mean() for n, t in parts])

    by_kernel = mean_error(kernel.train(*each) for each in jobs)
    assert mean_error(batched.train(jobs, device)) == pytest.approx(by_kernel, abs=0.005)


@pytest.mark.slow
def test_the_host_does_not_wait_for_the_device_at_each_epoch(device):
    def waits(epochs):
        with torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CPU]) as profile:
            batched.train([job(*rows(20, 2, 2), epochs=epochs)], device)
        return sum(e.count for e in profile.key_averages() if e.key == "aten::_local_scalar_dense")

    assert waits(500) == waits(10) + 1


def test_running_out_of_memory_halves_the_block(device, monkeypatch):
    sizes, train_block = [], batched._train_block

    def small_card(jobs, *rest):
        sizes.append(len(jobs))
        if len(jobs) > 2:
            raise torch.cuda.OutOfMemoryError
        return train_block(jobs, *rest)

    monkeypatch.setattr(batched, "_train_block", small_card)
    assert_as_by_kernel([job(*rows(20, 2, 2, seed)) for seed in range(5)], device)
    assert sizes == [5, 2, 3, 1, 2]


def test_a_device_that_computes_wrongly_fails_its_check(device, monkeypatch):
    self_check.check(device)
    descent = batched._descent
    monkeypatch.setattr(batched, "_descent", lambda *a: [1.01 * part for part in descent(*a)])
    with pytest.raises(InputError, match="differ from the reference"):
        self_check.check(device)


@pytest.mark.parametrize(
    "error",
    [
        RuntimeError("The NVIDIA driver on your system is too old (found version 11040)."),
        RuntimeError("CUDA error: no kernel image is available for execution on the device\nMore."),
        torch.cuda.DeferredCudaCallError("CUDA call failed lazily at initialization"),
    ],
)
def test_a_card_that_is_counted_but_cannot_compute_fails_its_check(monkeypatch, error):
    def start_cuda():
        raise error

    monkeypatch.setattr(torch.version, "cuda", "13.0")
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 1)
    monkeypatch.setattr(batched, "train", lambda *_: start_cuda())
    with pytest.raises(
        InputError, match=r"cannot compute on cuda: .* Upgrade the driver"
    ) as caught:
        self_check.check(Device("cuda"))
    assert str(error)[:30] in str(caught.value)


def test_pca_and_the_perceptron_agree_with_the_cpu(device, monkeypatch):
    monkeypatch.setattr(decomposition, "DEVICE_CELLS", 0)
    x, labels = datasets.load_digits(return_X_y=True)
    losses = []
    for each in (Device(), device):
        reduced = Decomposition.of(x, scale=False, device=each).project(x, 20)
        losses.append(Perceptron(reduced, labels, [32], 0.01, 0, each).train_epoch(64))
    assert losses[0] == pytest.approx(losses[1], rel=1e-3)
    assert losses[0] < np.log(10)
