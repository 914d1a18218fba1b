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

    def check(self) -> None:
        """Raise `InputError` unless it is there, and trains a network as the CPU kernel does."""
        if not self.is_accelerator:
            return
        if not has_torch():
            raise InputError(f"The device {self.name} needs torch. {INSTALL_TORCH}")
        if self.kind == "cuda":
            _check_card(int(self.name.partition(":")[2] or 0))
        from bdra.ann import batched

        if not (gap := batched.disagreement(self)) < batched.TOLERANCE:
            raise InputError(
                f"On {self.name}, a test network's weights differ from the reference by {gap:.1g}. "
                "Check the driver and the torch build, or use --device cpu."
            )


CPU = Device()


def has_torch() -> bool:
    return importlib.util.find_spec("torch") is not None


def _check_card(number: int) -> None:
    import torch

    if torch.version.cuda is None:
        raise InputError(
            f"torch {torch.__version__} was built without CUDA. Install a CUDA build of it "
            "(see pytorch.org), or use --device cpu."
        )
    if number >= (found := torch.cuda.device_count()):
        raise InputError(
            f"There is no GPU number {number}: torch finds {found}. Check `nvidia-smi` and that "
            "the container was given one, or use --device cpu."
        )
