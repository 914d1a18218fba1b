"""The scorecard, ADRS, the paper's network, and a reader for the tables that people have."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from bdra.adrs.estimators import ADRSClassifier, ADRSTransformer
    from bdra.errors import InputError
    from bdra.models.classifier import load_model
    from bdra.networks.estimator import ANNClassifier
    from bdra.reading import read_table
    from bdra.scorecard.estimators import ScorecardClassifier

__all__ = [
    "ADRSClassifier",
    "ADRSTransformer",
    "ANNClassifier",
    "InputError",
    "ScorecardClassifier",
    "load_model",
    "read_table",
]

_HOMES = {
    "ADRSClassifier": "bdra.adrs.estimators",
    "ADRSTransformer": "bdra.adrs.estimators",
    "ANNClassifier": "bdra.networks.estimator",
    "InputError": "bdra.errors",
    "ScorecardClassifier": "bdra.scorecard.estimators",
    "load_model": "bdra.models.classifier",
    "read_table": "bdra.reading",
}


def __getattr__(name: str) -> Any:
    # Loaded on first use: scikit-learn and numba take seconds, and `bdra status` needs neither.
    if name not in _HOMES:
        raise AttributeError(f"module 'bdra' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return __all__
