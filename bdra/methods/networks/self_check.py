"""Whether a device is there, and trains a network as the CPU kernel does.

It loads numerical libraries only for an accelerator: a worker must first limit their threads.
"""

from typing import TYPE_CHECKING

from bdra.devices import INSTALL_TORCH, Device, has_torch
from bdra.errors import InputError
from bdra.messages import Message, Option

if TYPE_CHECKING:
    from bdra.methods.networks.network import Training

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
    except Exception as error:  # torch, Triton and its compiler each have their own.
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


def warm_up(device: Device) -> None:
    """Train the test networks, so that no result's time includes starting the device."""
    from bdra.methods.networks import accelerator

    accelerator.train(_trainings(), device)


def disagreement(device: Device) -> float:
    """Return the largest difference from the CPU kernel's weights, after a short training."""
    import numpy as np

    from bdra.methods.networks import accelerator, kernel

    trainings = _trainings()
    ours, reference = (
        np.concatenate([layer.ravel() for network in networks for layer in network.weights])
        for networks in (
            accelerator.train(trainings, device),
            [kernel.train(*each) for each in trainings],
        )
    )
    return float(np.abs(ours - reference).max())


def _trainings() -> list["Training"]:
    """The last is too wide for the fused kernel, so both ways of training are used."""
    import numpy as np

    from bdra.methods.networks.network import ANNParameters, Training, TrainingRows

    random = np.random.default_rng(0)
    parameters = ANNParameters(epochs=20)
    trainings = []
    for rows, inputs, classes in ((60, 4, 3), (27, 9, 2), (37, 200, 2)):
        problem = TrainingRows.of(random.normal(size=(rows, inputs)), np.arange(rows) % classes)
        start = problem.initial_weights(parameters.hidden, 0)
        trainings.append(Training(problem, start, parameters))
    return trainings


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
