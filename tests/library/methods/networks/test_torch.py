"""The torch back end, on the CPU and on a GPU if there is one. It needs only the library."""

from itertools import pairwise

import numpy as np
import pytest
import torch
from sklearn import datasets

from bdra import InputError
from bdra.devices import Device
from bdra.methods.networks import accelerator, eager, kernel, perceptron, self_check
from bdra.methods.networks.network import PerceptronSettings, PerceptronTraining
from tests.library.methods.networks.reference import assert_as_by_kernel, job, rows

NO_GPU = pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no GPU")


@pytest.fixture(params=["torch-cpu", pytest.param("cuda", marks=NO_GPU)])
def device(request):
    return Device(request.param)


@pytest.fixture
def eagerly(monkeypatch):
    monkeypatch.setattr(accelerator, "has_fused_kernel", lambda _: False)


def perceptron_job(x, labels, seed=0, epochs=3, batch_size=16, weights=None):
    settings = PerceptronSettings((8, 5), epochs, 0.01, batch_size)
    x = x.astype(np.float32)
    tested = slice(0, 10 + seed)
    return PerceptronTraining(settings, seed, x, labels, weights, x[tested], labels[tested])


def test_a_block_of_unlike_networks_agrees_with_the_kernel_and_each_stops_by_itself(
    device, eagerly
):
    jobs = [
        job(*rows(135, 4, 3)),
        job(*rows(31, 20, 2), learning_rate=0.9, momentum=0.6, epochs=7),
        job(*rows(400, 8, 10), hidden=3),
        job(*rows(40, 2, 3), seed=1, epochs=9),
        job(*rows(50, 3, 2), epochs=500, min_gradient=0.03),
        job(*rows(50, 3, 2), learning_rate=1e300),
        job(np.ones((10, 2)), np.arange(10) % 2),
    ]
    networks = assert_as_by_kernel(jobs, accelerator.train(jobs, device))
    assert 20 < networks[4].epochs < 500
    assert [network.diverged for network in networks] == [False] * 5 + [True, False]


@pytest.mark.parametrize("load", [datasets.load_iris, datasets.load_wine])
def test_mean_errors_agree_with_the_kernels_on_real_sets(device, load):
    x, labels = load(return_X_y=True)
    tests = [np.random.default_rng(seed).random(len(x)) < 0.2 for seed in range(12)]
    jobs = [job(x[~test], labels[~test], seed, epochs=4000) for seed, test in enumerate(tests)]

    def mean_error(networks):
        parts = zip(networks, tests, strict=True)
        return np.mean([(n.probabilities(x[t]).argmax(1) != labels[t]).mean() for n, t in parts])

    by_kernel = mean_error(kernel.train(*each) for each in jobs)
    assert mean_error(accelerator.train(jobs, device)) == pytest.approx(by_kernel, abs=0.005)


@pytest.mark.slow
def test_the_host_does_not_wait_for_the_device_at_each_epoch(device, eagerly):
    def waits(epochs):
        with torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CPU]) as profile:
            accelerator.train([job(*rows(20, 2, 2), epochs=epochs)], device)
        return sum(e.count for e in profile.key_averages() if e.key == "aten::_local_scalar_dense")

    assert waits(500) == waits(10) + 1


def test_running_out_of_memory_halves_the_block(device, eagerly, monkeypatch):
    sizes, train_block = [], eager.train

    def small_card(jobs, **rest):
        sizes.append(len(jobs))
        if len(jobs) > 2:
            raise torch.cuda.OutOfMemoryError
        return train_block(jobs, **rest)

    monkeypatch.setattr(eager, "train", small_card)
    jobs = [job(*rows(20, 2, 2, seed)) for seed in range(5)]
    assert_as_by_kernel(jobs, accelerator.train(jobs, device))
    assert sizes == [5, 2, 3, 1, 2]


def test_a_device_that_computes_wrongly_fails_its_check(device, monkeypatch):
    self_check.check(device)
    descent = eager._descent
    monkeypatch.setattr(eager, "_descent", lambda *a: [1.01 * part for part in descent(*a)])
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
    monkeypatch.setattr(accelerator, "train", lambda *_: start_cuda())
    with pytest.raises(
        InputError, match=r"cannot compute on cuda: .* Upgrade the driver"
    ) as caught:
        self_check.check(Device("cuda"))
    assert str(error)[:30] in str(caught.value)


def by_torchs_own_layers(training):
    """The perceptron as anyone would write it, alone. It returns each epoch's loss."""
    random = torch.Generator().manual_seed(training.seed)
    x, labels = torch.from_numpy(training.rows), torch.from_numpy(training.labels)
    sizes = [x.shape[1], *training.settings.layers, int(labels.max()) + 1]
    layers = [torch.nn.Linear(*size) for size in pairwise(sizes)]
    for layer in layers:
        for values in layer.parameters():
            bound = layer.in_features**-0.5
            torch.nn.init.uniform_(values, -bound, bound, random)
    network = torch.nn.Sequential(layers[0], torch.nn.ReLU(), layers[1], torch.nn.ReLU(), layers[2])
    adam = torch.optim.Adam(network.parameters(), training.settings.learning_rate)
    weights = torch.tensor(np.ones(len(x)) if training.weights is None else training.weights)
    curve = []
    for _ in range(training.settings.epochs):
        curve.append(0)
        for batch in torch.randperm(len(x), generator=random).split(training.settings.batch_size):
            losses = torch.nn.functional.cross_entropy(
                network(x[batch]), labels[batch], reduction="none"
            )
            adam.zero_grad()
            (losses * weights[batch]).mean().backward()
            adam.step()
            curve[-1] += float((losses.detach() * weights[batch]).sum()) / len(x)
    right = network(torch.from_numpy(training.test_rows)).argmax(1).numpy() == training.test_labels
    return curve, right.mean(), layers[0].weight.detach().numpy()


def test_perceptrons_learn_in_a_stack_what_each_learns_alone(device):
    jobs = [
        perceptron_job(*rows(50, 4, 3)),
        perceptron_job(*rows(50, 7, 3), seed=1, weights=np.linspace(0.5, 1.5, 50)),
        perceptron_job(*rows(41, 4, 3), seed=2),
        perceptron_job(*rows(50, 5, 3), seed=3),
    ]
    overflowing = jobs[0]._replace(rows=np.full_like(jobs[0].rows, np.inf))
    *trained, failed = perceptron.train([*jobs, overflowing], device, lambda _: None)

    assert (failed.diverged, len(failed.loss)) == (True, 1)
    for each, training in zip(trained, jobs, strict=True):
        curve, accuracy, first_layer = by_torchs_own_layers(training)
        assert not each.diverged
        assert each.loss == pytest.approx(curve, rel=1e-4)
        assert each.accuracy[-1] == pytest.approx(accuracy)
        np.testing.assert_allclose(each.layers[0][:, :-1], first_layer, atol=1e-4)


@NO_GPU
def test_nothing_in_an_epoch_of_perceptrons_waits_for_the_gpu():
    stack = perceptron.Stack([perceptron_job(*rows(50, 4, 3), seed) for seed in range(3)], "cuda")
    order = stack._shuffled().cuda()
    stack._train_epoch(order)
    torch.cuda.set_sync_debug_mode("error")
    try:
        figures = torch.stack([stack._train_epoch(order), stack._count_right()])
    finally:
        torch.cuda.set_sync_debug_mode("default")
    assert figures.isfinite().all()
