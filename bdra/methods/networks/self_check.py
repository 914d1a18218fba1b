"""Whether a device is there, and trains a network as the CPU kernel does.

It loads numerical libraries only for an accelerator: a worker must first limit their threads.
"""

from bdra.devices import INSTALL_TORCH, Device, has_torch
from bdra.errors import InputError
from bdra.messages import Message, Option

TOLERANCE = 1e-4
_USE_THE_CPU = Message("or use ", Option("device", "cpu"), ".")


def check(device: Device) -> None:
    """Raise `InputError` if it cannot be relied on."""
    if not device.is_accelerator:
        return
    if not has_torch():
        raise InputError(f"The device {device.name} needs torch. {INSTALL_TORCH}")
    if device.kind == "cuda":
        _check_card(int(device.name.partition(":")[2] or 0))
    import torch

    try:
        gap = disagreement(device)
    except (RuntimeError, torch.cuda.DeferredCudaCallError) as error:
        # A card is counted even if its driver is too old, or this torch has no code for it.
        cause = str(error).strip().partition("\n")[0].rstrip(".")
        raise InputError(
            f"torch {torch.__version__} cannot compute on {device.name}: {cause}. Upgrade the "
            "driver, install a build of torch for this driver and card (see pytorch.org), ",
            _USE_THE_CPU,
        ) from error
    if not gap < TOLERANCE:  # NaN fails too.
        raise InputError(
            f"On {device.name}, a test network's weights differ from the reference by {gap:.1g}. "
            "Check the driver and the torch build, ",
            _USE_THE_CPU,
        )


def disagreement(device: Device) -> float:
    """Return the largest difference from the CPU kernel's weights, after a short training."""
    import numpy as np

    from bdra.methods.networks import batched, kernel
    from bdra.methods.networks.network import ANNParameters, TrainingRows

    random = np.random.default_rng(0)
    parameters = ANNParameters(epochs=20)
    trainings = []
    for rows, inputs, classes in ((100, 4, 3), (37, 9, 2)):
        problem = TrainingRows.of(random.normal(size=(rows, inputs)), np.arange(rows) % classes)
        start = problem.initial_weights(parameters.hidden, 0)
        trainings.append(batched.Training(problem, start, parameters))
    ours, reference = (
        np.concatenate([layer.ravel() for network in networks for layer in network.weights])
        for networks in (
            batched.train(trainings, device),
            [kernel.train(*each) for each in trainings],
        )
    )
    return float(np.abs(ours - reference).max())


def _check_card(number: int) -> None:
    import torch

    if torch.version.cuda is None:
        raise InputError(
            f"torch {torch.__version__} was built without CUDA. Install a CUDA build of it "
            "(see pytorch.org), ",
            _USE_THE_CPU,
        )
    found = torch.cuda.device_count()
    if number >= found:
        raise InputError(
            f"There is no GPU number {number}: torch finds {found}. Check `nvidia-smi` and that "
            "the container was given one, ",
            _USE_THE_CPU,
        )
