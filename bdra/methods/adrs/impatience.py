"""A single fit on a small table is done in Python before its kernels could be compiled."""

import contextlib

import pandas as pd

from bdra import compiled
from bdra.methods.adrs import scoring
from bdra.methods.adrs.criteria import TABULATED_ROWS
from bdra.methods.adrs.fitting import ADRSParameters

_LOADING, _COMPILING = 0.8, 15.0
"""About how many seconds each takes, on the machine that `_seconds` describes."""


def impatiently(
    features: pd.DataFrame, n_classes: int, parameters: ADRSParameters
) -> contextlib.AbstractContextManager[None]:
    """Around one fit on rows without weights. The table is the same either way.

    That holds since its counts are whole and its logarithms tabulated: Python's lgamma rounds
    differently from compiled code's.
    """
    if parameters == ADRSParameters() and len(features) < TABULATED_ROWS:
        seconds = _seconds(len(features), len(features.columns), n_classes)
        if (seconds < _LOADING and not compiled.is_loaded()) or (
            seconds < _COMPILING / 2 and not scoring.is_compiled()
        ):
            return compiled.interpreted(_COMPILING)
    return contextlib.nullcontext()


def _seconds(n_rows: int, n_columns: int, n_classes: int) -> float:
    """Of counting the rows, and of the search among pairs. It can be out by a factor of three."""
    return 5e-5 * n_rows * n_columns + 5e-4 * n_columns**2 * n_classes
