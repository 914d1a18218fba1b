"""The scorecard, ADRS, the paper's network, and a reader for the tables that people have."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from bdra.errors import InputError
    from bdra.estimators.adrs import ADRSClassifier, ADRSTransformer
    from bdra.estimators.ann import ANNClassifier
    from bdra.estimators.scorecard import ScorecardClassifier, ScorecardRegressor
    from bdra.models.making import load_model
    from bdra.reading import read_table

__all__ = [
    "ADRSClassifier",
    "ADRSTransformer",
    "ANNClassifier",
    "InputError",
    "ScorecardClassifier",
    "ScorecardRegressor",
    "load_model",
    "read_table",
]

_HOMES = {
    "ADRSClassifier": "bdra.estimators.adrs",
    "ADRSTransformer": "bdra.estimators.adrs",
    "ANNClassifier": "bdra.estimators.ann",
    "InputError": "bdra.errors",
    "ScorecardClassifier": "bdra.estimators.scorecard",
    "ScorecardRegressor": "bdra.estimators.scorecard",
    "load_model": "bdra.models.making",
    "read_table": "bdra.reading",
}


def __getattr__(name: str) -> Any:
    # Loaded on first use: scikit-learn and numba take seconds, and `bdra status` needs neither.
    if name not in _HOMES:
        raise AttributeError(f"module 'bdra' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return __all__
