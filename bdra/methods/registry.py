"""The methods that a sweep file or ``--method`` may name, and the versions that results have."""

from collections.abc import Iterable, Mapping
from typing import TypeVar

from bdra.devices import INSTALL_TORCH, has_torch
from bdra.errors import InputError
from bdra.methods.adrs.method import ADRS, EQUAL_PRIORS, ADRSReduction
from bdra.methods.baselines import Majority, Mean, Unreduced
from bdra.methods.boosting import Boosting
from bdra.methods.cheapest import Cheapest
from bdra.methods.forest import Forest
from bdra.methods.imported import PACKAGE, ImportedLearner, ImportedPreprocessor
from bdra.methods.linear import Linear, Logistic
from bdra.methods.method import Learner, Method, Params, Preprocessor
from bdra.methods.networks.method import ANN, MLP
from bdra.methods.networks.minibatch import Minibatch
from bdra.methods.pca import PCA
from bdra.methods.scorecard.method import Scorecard
from bdra.methods.selectors import Elimination, Importance, Lasso, Only, Univariate
from bdra.methods.stepwise import Backward, Forward
from bdra.parameters import suggest

Role = TypeVar("Role", bound=Method)

_SELECTORS = Univariate, Lasso, Importance, Elimination, Backward, Forward, Cheapest, Only
PREPROCESSORS: dict[str, type[Preprocessor]] = {
    each.kind: each for each in (ADRSReduction, PCA, *_SELECTORS, Unreduced)
}
_READABLE = Majority, Mean, Scorecard, ADRS, Logistic, Linear
MODELS: dict[str, type[Learner]] = {
    each.kind: each for each in (*_READABLE, Forest, Boosting, ANN, Minibatch, MLP)
}
"""From the easiest to read, which decides a recommendation among equals."""
TRIAL = {"trial": "2"}
"""The version of what all methods share: splits, encoding, searches and the form of a task."""


def preprocessor(kind: str, params: Params, raw: bool = False) -> Preprocessor:
    if "." in kind:
        return ImportedPreprocessor(path=kind, arguments=params, raw=raw)
    return _built_in(kind, PREPROCESSORS).check(params)


def learner(kind: str, params: Params, raw: bool = False) -> Learner:
    if "." in kind:
        return ImportedLearner(path=kind, arguments=params, raw=raw)
    return _built_in(kind, MODELS).check(params)


def built_in() -> dict[str, type[Method]]:
    return {**PREPROCESSORS, **MODELS}


def versions(names: Iterable[str]) -> dict[str, str]:
    """Return the versions of these methods and packages, with the user's code as it is now."""
    from bdra.methods import user_code

    def version(name: str) -> str:
        if name.endswith(PACKAGE):
            return user_code.version(name.removesuffix(PACKAGE))
        return (TRIAL | EQUAL_PRIORS).get(name) or built_in()[name].version

    return {name: version(name) for name in names}


def offers(allowed: Iterable[str] = ()) -> dict[str, str]:
    """Return what this process can compute, with scikit-learn and the ``allowed`` packages."""
    from importlib.metadata import version

    from bdra.methods import user_code

    usable = (each for each in built_in().values() if has_torch() or not each.needs_torch)
    return (
        TRIAL
        | EQUAL_PRIORS
        | {each.kind: each.version for each in usable}
        | {"sklearn" + PACKAGE: version("scikit-learn")}  # Importing it would take seconds.
        | {name + PACKAGE: user_code.pin(name) for name in allowed}
    )


def check_installed(names: Iterable[str]) -> None:
    """Refuse methods that this machine cannot run."""
    for name in names:
        if name in MODELS and MODELS[name].needs_torch and not has_torch():
            raise InputError(f"The model {name} needs torch. {INSTALL_TORCH}")


def _built_in(kind: str, known: Mapping[str, type[Role]]) -> type[Role]:
    if kind not in known:
        raise InputError(
            f"unknown kind {kind!r}. {suggest(kind, known)} "
            "An import path, such as sklearn.svm.SVC, can be measured too."
        )
    return known[kind]
