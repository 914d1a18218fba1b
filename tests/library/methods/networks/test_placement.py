"""With no GPU, torch's meta device stands in for one: it has shapes and a place, but no numbers."""

from types import SimpleNamespace

import numpy as np
import pytest

from bdra.methods import pca as decomposition
from tests.library.methods.networks.reference import rows

pytestmark = pytest.mark.torch
CARD = SimpleNamespace(for_torch="meta", kind="cuda", is_accelerator=True)


@pytest.fixture
def on_card(monkeypatch):
    """As CUDA does, it refuses tensors of two devices in one step. What is read back is ones."""
    import torch
    from torch.utils._python_dispatch import TorchDispatchMode
    from torch.utils._pytree import tree_leaves

    aten, steps, adam = torch.ops.aten, [], torch.optim.Adam

    class Strict(TorchDispatchMode):
        def __torch_dispatch__(self, step, types, args=(), kwargs=None):
            kwargs = kwargs or {}
            tensors = [each for each in tree_leaves((args, kwargs)) if torch.is_tensor(each)]
            if any(each.is_meta for each in tensors):
                steps.append(step)
                if step is aten._local_scalar_dense.default:
                    return torch.ones((), dtype=args[0].dtype).item()
                if step is aten._to_copy.default and kwargs.get("device") == torch.device("cpu"):
                    return torch.ones(args[0].shape, dtype=args[0].dtype)
                if step is not aten.copy_.default and any(t.is_cpu and t.dim() for t in tensors):
                    raise RuntimeError(f"{step} was given tensors of two devices")
            return step(*args, **kwargs)

    monkeypatch.setattr(
        torch.optim, "Adam", lambda *given, fused: adam(*given)
    )  # It has no meta form.
    with Strict():
        yield steps


def test_a_tensor_left_on_the_host_is_noticed(on_card):
    import torch

    with pytest.raises(RuntimeError, match="two devices"):
        torch.ones(2, device="meta") * torch.ones(2)


def test_a_block_of_networks_stays_on_the_device(on_card):
    from bdra.methods.networks import batched
    from tests.library.methods.networks.test_torch import job

    networks = batched.train([job(*rows(20, 4, 3), epochs=3), job(*rows(9, 2, 2), epochs=2)], CARD)
    assert [network.weights.hidden.shape for network in networks] == [(10, 5), (10, 3)]
    assert any("bmm" in str(step) for step in on_card)


@pytest.mark.parametrize("weights", [None, np.arange(1.0, 21)])
def test_the_perceptron_stays_on_the_device(on_card, weights):
    from bdra.methods.networks.perceptron import Perceptron

    x, labels = rows(20, 4, 3)
    network = Perceptron(x, labels, [5], 0.01, 0, CARD, weights)
    network.train_epoch(8)
    assert network.probabilities(network.load(x)).shape == (20, 3)
    assert [layer.shape for layer in network.layers] == [(5, 5), (3, 6)]
    assert any("backward" in str(step) for step in on_card)


def test_pca_stays_on_the_device(on_card, monkeypatch):
    monkeypatch.setattr(decomposition, "DEVICE_CELLS", 0)
    decomposition.Decomposition.of(rows(20, 4, 2)[0], scale=True, device=CARD)
    assert any("eigh" in str(step) for step in on_card)
