"""Divide networks into blocks for an accelerator, and train each block in the way that suits it."""

import importlib.util
import os
import shutil
from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from contextlib import nullcontext
from functools import partial

import torch

from bdra.devices import Device, OnProgress
from bdra.methods.networks import eager
from bdra.methods.networks.network import Network, Training

_TrainBlock = Callable[[Sequence[Training]], list[Network]]


def train(
    trainings: Sequence[Training], device: Device, progress: OnProgress = lambda _: None
) -> list[Network]:
    """Train networks of any data sets and configurations, and return them in order."""
    networks: dict[int, Network] = {}
    blocks = _blocks(trainings, has_fused_kernel(device))

    def tell(size: int, share: float) -> None:
        progress((len(networks) + share * size) / len(trainings))

    # Triton launches on the current GPU, whichever holds the tensors.
    with torch.cuda.device(device.for_torch) if device.kind == "cuda" else nullcontext():
        for (train_block, *_), places in blocks.items():
            told = partial(tell, len(places))
            on_device = partial(train_block, device=device.for_torch, progress=told)
            trained = _halving([trainings[place] for place in places], on_device)
            networks.update(zip(places, trained, strict=True))
    return [networks[place] for place in range(len(trainings))]


def has_fused_kernel(device: Device) -> bool:
    """Tell whether Triton can run there. On a CPU, that takes its interpreter."""
    if importlib.util.find_spec("triton") is None:
        return False
    if device.kind != "cuda":
        return os.environ.get("TRITON_INTERPRET") == "1"
    # Triton builds its launcher with a C compiler, and older tensor cores cannot take float32.
    has_compiler = any(map(shutil.which, [os.environ.get("CC", "gcc"), "clang"]))
    return has_compiler and torch.cuda.get_device_capability(device.for_torch) >= (8, 0)


def _blocks(
    trainings: Sequence[Training], can_fuse: bool
) -> dict[tuple[Callable[..., list[Network]], Hashable], list[int]]:
    """Return the places of the networks that train together, by their function and their shape."""
    blocks = defaultdict(list)
    for place, training in enumerate(trainings):
        blocks[_block_of(training, can_fuse)].append(place)
    return blocks


def _block_of(training: Training, can_fuse: bool) -> tuple[Callable[..., list[Network]], Hashable]:
    if can_fuse:
        from bdra.methods.networks import fused

        if padded := fused.Padded.of(training):
            return fused.train, padded
    # A block is padded to its largest network, so only those of about one size share it.
    rows, inputs = training.problem.inputs.shape
    return eager.train, (training.parameters.hidden, rows.bit_length(), inputs.bit_length())


def _halving(trainings: Sequence[Training], train_block: _TrainBlock) -> list[Network]:
    """Train a block, in halves if it is too large for the memory."""
    try:
        return train_block(trainings)
    except torch.cuda.OutOfMemoryError:
        if len(trainings) == 1:
            raise
    # Outside the handler, whose traceback keeps the block's tensors alive.
    middle = len(trainings) // 2
    return _halving(trainings[:middle], train_block) + _halving(trainings[middle:], train_block)
