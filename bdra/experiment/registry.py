"""The preprocessors and models that a sweep file may name."""

from collections.abc import Callable, Iterable, Mapping
from importlib.metadata import version
from typing import Any

from bdra.devices import has_torch
from bdra.errors import InputError
from bdra.experiment import adrs, ann, baselines, imported, mlp, pca
from bdra.experiment.method import Method, Output, Predicted, Reduced
from bdra.parameters import suggest

PREPROCESSORS: dict[str, Method[Reduced]] = {
    "adrs": adrs.PREPROCESSOR,
    "pca": pca.PREPROCESSOR,
    "none": baselines.NONE,
}
MODELS: dict[str, Method[Predicted]] = {
    "ann": ann.MODEL,
    "mlp": mlp.MODEL,
    "adrs": adrs.MODEL,
    "majority": baselines.MAJORITY,
}
TRIAL_VERSION = {"trial": "1"}
"""The version of what all methods share: splitting, encoding and the search among parameters."""


def preprocessor(kind: str) -> Method[Reduced]:
    return _find(kind, PREPROCESSORS, imported.preprocessor)


def model(kind: str) -> Method[Predicted]:
    return _find(kind, MODELS, imported.model)


def versions(allowed: Iterable[str] = ()) -> dict[str, str]:
    """What this process can compute, with scikit-learn's estimators and those of ``allowed``."""
    methods: list[Method[Any]] = [*PREPROCESSORS.values(), *MODELS.values()]
    built_in = {method.name: method.version for method in methods}
    if not has_torch():
        del built_in[mlp.MODEL.name]
    packages = {f"{name} package": imported.package_version(name) for name in allowed}
    # Its version is asked of the installer, since importing it takes seconds.
    return TRIAL_VERSION | built_in | {"sklearn package": version("scikit-learn")} | packages


def _find(
    kind: str, built_in: Mapping[str, Method[Output]], by_path: Callable[[str], Method[Output]]
) -> Method[Output]:
    if kind in built_in:
        return built_in[kind]
    if "." in kind:
        return by_path(kind)
    raise InputError(
        f"unknown kind {kind!r}. {suggest(kind, built_in)} "
        "An import path, such as sklearn.svm.SVC, works too."
    )
