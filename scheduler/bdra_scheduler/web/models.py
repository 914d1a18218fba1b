"""The models that the service has loaded."""

import math
import time
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple, Self

from bdra.errors import InputError, at
from bdra.models import file, making
from bdra_scheduler.web import limits
from bdra_scheduler.web.folder import comparison_of
from bdra_scheduler.workflows.predict import Predictor


class ServedModel(NamedTuple):
    content: bytes
    """Its file, as it was when it was loaded."""
    predictor: Predictor

    @classmethod
    def load(cls, path: Path) -> Self:
        content = file.read(path)
        return cls(content, Predictor(making.from_json(content)))


class _Recent(NamedTuple):
    model: ServedModel
    path: Path
    until: float


class ModelCache:
    """The models of files that were named at the start, and those that were used last."""

    def __init__(self, files: Sequence[Path]) -> None:
        self.named: dict[str, ServedModel] = {}
        for path in files:
            with at(str(path)):
                if path.stem in self.named:
                    raise InputError(f"another --model is called {path.stem!r} too. Rename one.")
                self.named[path.stem] = ServedModel.load(path.expanduser())
        self._recent: dict[str, _Recent] = {}

    def loaded(self, name: str) -> ServedModel | None:
        recent = self._recent.get(name)
        is_fresh = recent and time.monotonic() < recent.until
        return self.named.get(name) or (recent.model if recent and is_fresh else None)

    def load(self, name: str, path: Path, seconds: float = math.inf) -> ServedModel:
        """After so many ``seconds``, its caller must find out again which file the name means."""
        recent = self._recent.get(name)
        model = recent.model if recent and recent.path == path else ServedModel.load(path)
        entry = name, _Recent(model, path, time.monotonic() + seconds)
        self._recent = dict([*self._recent.items(), entry][-limits.LOADED_MODELS :])
        return model

    def forget(self, name: str) -> None:
        """Forget a model or, of a comparison, all its models."""
        others = self._recent.items()
        self._recent = {key: each for key, each in others if name not in (key, comparison_of(key))}
