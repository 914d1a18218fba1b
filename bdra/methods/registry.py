"""The preprocessors and models that a sweep file may name."""

from collections.abc import Callable, Iterable, Mapping
from importlib.metadata import version
from typing import Any

from bdra.devices import has_torch
from bdra.errors import InputError
from bdra.experiment import adrs, ann, baselines, mlp, pca, rivals, scorecard, selectors
from bdra.experiment.kind import Kind, Output, Predicted, Reduced
from bdra.methods import imported, user_code
from bdra.parameters import suggest

PREPROCESSORS: dict[str, Kind[Reduced]] = {
    "adrs": adrs.PREPROCESSOR,
    "pca": pca.PREPROCESSOR,
    "univariate": selectors.UNIVARIATE,
    "lasso": selectors.LASSO,
    "importance": selectors.IMPORTANCE,
    "elimination": selectors.ELIMINATION,
    "none": baselines.NONE,
}
MODELS: dict[str, Kind[Predicted]] = {
    "ann": ann.MODEL,
    "mlp": mlp.MODEL,
    "adrs": adrs.MODEL,
    "scorecard": scorecard.MODEL,
    "logistic": rivals.LOGISTIC,
    "forest": rivals.FOREST,
    "boosting": rivals.BOOSTING,
    "majority": baselines.MAJORITY,
}
TRIAL_VERSION = {"trial": "1"}
"""The version of what all methods share: splitting, encoding and the search among parameters."""
WEIGHING_VERSION = {"weights and costs": "1"}
"""Needed for a data set that has either, so that no worker takes it that would ignore them."""


def preprocessor(kind: str) -> Kind[Reduced]:
    return _find(kind, PREPROCESSORS, imported.preprocessor)


def model(kind: str) -> Kind[Predicted]:
    return _find(kind, MODELS, imported.model)


def needs(name: str, kind: Kind[Any]) -> dict[str, str]:
    """The versions that a kind's results depend on, with the user's code as it is now."""
    return TRIAL_VERSION | {kind.name: kind.version or user_code.version(name.partition(".")[0])}


def offers(allowed: Iterable[str] = ()) -> dict[str, str]:
    """What this process can compute, with scikit-learn's estimators and those of ``allowed``."""
    kinds: list[Kind[Any]] = [*PREPROCESSORS.values(), *MODELS.values()]
    built_in = {kind.name: str(kind.version) for kind in kinds}
    if not has_torch():
        del built_in[mlp.MODEL.name]
    packages = {f"{name} package": user_code.pin(name) for name in allowed}
    # Its version is asked of the installer, since importing it takes seconds.
    return (
        TRIAL_VERSION
        | WEIGHING_VERSION
        | built_in
        | {"sklearn package": version("scikit-learn")}
        | packages
    )


def _find(
    kind: str, built_in: Mapping[str, Kind[Output]], by_path: Callable[[str], Kind[Output]]
) -> Kind[Output]:
    if kind in built_in:
        return built_in[kind]
    if "." in kind:
        return by_path(kind)
    raise InputError(
        f"unknown kind {kind!r}. {suggest(kind, built_in)} "
        "An import path, such as sklearn.svm.SVC, can be measured too."
    )
