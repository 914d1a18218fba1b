"""Where networks are trained. torch is imported only by what uses it."""

import importlib.util
import re
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from bdra.errors import InputError

INSTALL_TORCH = "Install it with `pip install torch`, or install bdra with its extra `[torch]`."

OnProgress = Callable[[float], None]
"""Told the share of the work that is done. It raises if the work should not go on."""


class Trainer(NamedTuple):
    """A function that trains many networks at once. It can be sent to another process."""

    train: Callable[[Sequence[Any], "Device", OnProgress], list[Any]]
    mixes_tasks: bool
    """Whether it gains from having the networks of several tasks in one call."""


@dataclass(frozen=True)
class Device:
    name: str = "cpu"
    """``cpu``, ``cuda``, ``cuda:N``, or ``torch-cpu``: all that a GPU does, on the CPU."""

    def __post_init__(self) -> None:
        if not re.fullmatch(r"cpu|torch-cpu|cuda(:\d+)?", self.name):
            raise InputError(
                f"The device must be cpu, cuda, cuda:N or torch-cpu, not {self.name!r}."
            )

    @property
    def is_accelerator(self) -> bool:
        return self.name != "cpu"

    @property
    def for_torch(self) -> str:
        return self.name.removeprefix("torch-")

    @property
    def kind(self) -> str:
        """What a result records: ``cpu`` or ``cuda``."""
        return self.for_torch.partition(":")[0]

    def train(
        self, trainer: Trainer, trainings: Sequence[Any], progress: OnProgress
    ) -> tuple[list[Any], float]:
        """Return the trained networks, and the seconds that the device spent on them."""
        start = time.perf_counter()
        return trainer.train(trainings, self, progress), time.perf_counter() - start


CPU = Device()


def has_torch() -> bool:
    return importlib.util.find_spec("torch") is not None
