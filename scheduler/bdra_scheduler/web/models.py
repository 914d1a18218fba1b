"""The classifiers that predictions can be asked of: files that were named, and comparisons'."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from bdra.errors import InputError, at
from bdra.models import file
from bdra.models.classifier import Classifier
from bdra_scheduler.web import limits
from bdra_scheduler.workflows.predict import Predictor


class Model(NamedTuple):
    content: bytes
    """Its file, as it was when it was loaded."""
    predictor: Predictor

    @classmethod
    def load(cls, path: Path) -> "Model":
        content = file.read(path)
        return cls(content, Predictor(Classifier.from_json(content)))


class Models:
    def __init__(self, files: Sequence[Path]) -> None:
        self.named: dict[str, Model] = {}
        for path in files:
            with at(str(path)):
                if path.stem in self.named:
                    raise InputError(f"another --model is called {path.stem!r} too. Rename one.")
                self.named[path.stem] = Model.load(path.expanduser())
        self._recent: dict[str, Model] = {}

    def loaded(self, name: str) -> Model | None:
        return self.named.get(name) or self._recent.get(name)

    def load(self, name: str, path: Path) -> Model:
        model = Model.load(path)
        self._recent = dict([*self._recent.items(), (name, model)][-limits.LOADED_MODELS :])
        return model

    def forget(self, name: str) -> None:
        self._recent.pop(name, None)
