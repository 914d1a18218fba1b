"""Where networks are trained. torch is imported only by what uses it."""

import importlib.util
import re
from dataclasses import dataclass

from bdra.errors import InputError

INSTALL_TORCH = "Install it with `pip install torch`, or install bdra with its extra `[torch]`."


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


CPU = Device()


def has_torch() -> bool:
    return importlib.util.find_spec("torch") is not None
