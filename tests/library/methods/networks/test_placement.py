"""With no GPU, torch's meta device stands in for one: it has shapes and a place, but no numbers."""

from types import SimpleNamespace

import numpy as np
import pytest

from tests.library.methods.networks.reference import job, rows

pytestmark = pytest.mark.torch
CARD = SimpleNamespace(for_torch="meta")
WAIT = "the host waits"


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
                    steps.append(WAIT)
                    return torch.ones((), dtype=args[0].dtype).item()
                if step is aten._to_copy.default and kwargs.get("device") == torch.device("cpu"):
                    steps.append(WAIT)
                    return torch.ones(args[0].shape, dtype=args[0].dtype)
                if step is not aten.copy_.default and any(t.is_cpu and t.dim() for t in tensors):
                    raise RuntimeError(f"{step} was given tensors of two devices")
            return step(*args, **kwargs)

    # The fused one has no meta form.
    monkeypatch.setattr(torch.optim, "Adam", lambda *given, fused: adam(*given))
    with Strict():
        yield steps


def test_a_tensor_left_on_the_host_is_noticed(on_card):
    import torch

    with pytest.raises(RuntimeError, match="two devices"):
        torch.ones(2, device="meta") * torch.ones(2)


def test_a_block_of_networks_stays_on_the_device(on_card):
    from bdra.methods.networks import eager

    jobs = [job(*rows(20, 4, 3), epochs=3), job(*rows(9, 2, 2), epochs=2)]
    networks = eager.train(jobs, "meta", lambda _: None)
    assert [network.weights.hidden.shape for network in networks] == [(10, 5), (10, 3)]
    assert any("bmm" in str(step) for step in on_card)


@pytest.mark.parametrize("weights", [None, np.linspace(0.5, 1.5, 40)])
@pytest.mark.parametrize("trials", [1, 3])
def test_perceptrons_stay_on_the_device_and_the_host_waits_once_an_epoch(on_card, weights, trials):
    from bdra.methods.networks import perceptron
    from tests.library.methods.networks.test_torch import perceptron_job

    jobs = [perceptron_job(*rows(40, 4 + k, 3), k, 5, 4, weights) for k in range(trials)]
    waits = []
    trained = perceptron.train(jobs, CARD, lambda _: waits.append(on_card.count(WAIT)))
    assert waits == [1, 2, 3, 4, 5]
    assert [layer.shape for layer in trained[0].layers] == [(8, 5), (5, 9), (3, 6)]
    assert sum("nll_loss_backward" in str(step) for step in on_card) == 5 * 10
