"""Get a trained model of either kind: by fitting a pipeline, or from a file."""

import os
from collections.abc import Callable
from pathlib import Path

from bdra.data.dataset import Dataset
from bdra.data.resampling import random_state
from bdra.data.target import Numbers
from bdra.devices import CPU, Device
from bdra.errors import at
from bdra.methods.method import Context
from bdra.methods.pipeline import Pipeline
from bdra.models import file, held_out
from bdra.models.classifier import Classifier
from bdra.models.held_out import HeldOut
from bdra.models.regressor import Regressor

AnyTrained = Classifier | Regressor


def fit(
    pipeline: Pipeline,
    data: Dataset,
    target: str = "class",
    *,
    seed: int = 0,
    device: Device = CPU,
    progress: Callable[[float], None] = lambda _: None,
    tested: HeldOut | None = None,
) -> AnyTrained:
    """Fit on all rows. It knows only its columns' names and kinds, until `reading` tells more."""
    context = Context(random_state(seed, 0), device, progress)
    if isinstance(data.target, Numbers):
        regressor = Regressor.fit(pipeline, data, target, context)
        return regressor.calibrated(tested or held_out.numbers(pipeline, data, seed), data)
    return Classifier.fit(pipeline, data, target, seed, context)


def load_model(path: str | os.PathLike[str]) -> AnyTrained:
    """Read a model file of this or any earlier release. Nothing in it is run."""
    with at(os.fspath(path)):
        return from_json(file.read(Path(path).expanduser()))


def from_json(text: str | bytes) -> AnyTrained:
    saved = file.parse(text)
    if isinstance(saved, file.RegressorFile):
        return Regressor(**saved.parts(), n_rows=saved.rows, ranges=saved.ranges).check_parts()
    return Classifier(
        **saved.parts(),
        class_rows=dict(zip(saved.classes, saved.class_rows, strict=True)),
        costs=tuple(saved.costs),
        top=saved.top,
        named_positive=saved.positive,
        text_labels=saved.text_labels,
    ).check_parts()
