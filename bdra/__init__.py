"""ADRS, the paper's network, and a reader for the tables that people have."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from bdra.adrs.estimators import ADRSClassifier, ADRSTransformer
    from bdra.ann.estimator import ANNClassifier
    from bdra.errors import InputError
    from bdra.reading import read_table

__all__ = ["ADRSClassifier", "ADRSTransformer", "ANNClassifier", "InputError", "read_table"]

_HOMES = {
    "ADRSClassifier": "bdra.adrs.estimators",
    "ADRSTransformer": "bdra.adrs.estimators",
    "ANNClassifier": "bdra.ann.estimator",
    "InputError": "bdra.errors",
    "read_table": "bdra.reading",
}


def __getattr__(name: str) -> Any:
    # Loaded on first use: scikit-learn and numba take seconds, and `bdra status` needs neither.
    if name not in _HOMES:
        raise AttributeError(f"module 'bdra' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return __all__
