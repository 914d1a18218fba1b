"""What an estimator makes of a column: numbers, or categories that are compared as text."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pandas.api import types

from bdra.errors import InputError
from bdra.reading.formats import float32

_NUMBERS = {"integer", "floating", "mixed-integer-float", "decimal", "empty"}


def is_numeric(column: pd.Series) -> bool:
    if column.dtype.kind in "Mmc":
        raise InputError(
            f"Column {column.name!r} holds {column.dtype} values. "
            "Turn it into numbers or categories, or drop it."
        )
    if column.dtype == object:
        return types.infer_dtype(column.dropna()) in _NUMBERS
    return column.dtype.kind in "iuf"


def as_numbers(column: pd.Series) -> NDArray[np.float64]:
    """Return the column as floats, with NaN where a value is missing."""
    if column.dtype == np.float64:
        return np.array(column.to_numpy())  # A copy has one layout, so kernels compile once.
    if column.dtype in (np.float32, "Float32"):
        return float32.as_typed(column.to_numpy(np.float32, na_value=np.nan))
    try:
        return np.array(pd.to_numeric(column).to_numpy(np.float64, na_value=np.nan))
    except (TypeError, ValueError) as error:
        raise InputError(f"Column {column.name!r} held numbers in training: {error}") from None


def categories_in(column: pd.Series) -> tuple[str, ...]:
    """Return the categories that occur in the column, sorted."""
    codes, names = _factorise(column)
    occurs = np.bincount(codes + 1, minlength=len(names) + 1)[1:]
    return tuple(sorted({name for name, rows in zip(names, occurs, strict=True) if rows}))


def as_codes(column: pd.Series, categories: Sequence[str], *, unseen: int) -> NDArray[np.int32]:
    """Return each row's place in ``categories``: past the last if missing, ``unseen`` if new."""
    codes, names = _factorise(column)
    place = {name: index for index, name in enumerate(categories)}
    places = [place.get(name, unseen) for name in names]
    return np.array([*places, len(categories)], np.int32)[codes]


def commonest(rows: NDArray[np.intp], most: int) -> NDArray[np.intp]:
    """Return in order the codes with the most rows: up to ``most`` of those that have any."""
    return np.sort(np.argsort(-rows, kind="stable")[: min(np.count_nonzero(rows), most)])


def as_texts(values: list[Any]) -> list[str]:
    return [value if type(value) is str else _text(value) for value in values]


def numbered(values: NDArray[np.float64]) -> pd.DataFrame:
    """Name the columns that a step has made, as the next step knows them."""
    names = pd.Index([str(place) for place in range(values.shape[1])], object)
    return pd.DataFrame(values, columns=names, copy=False)


def _factorise(column: pd.Series) -> tuple[NDArray[np.intp], list[str]]:
    """Return codes, which are -1 for a missing value, and the text that each stands for."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        codes = column.array.codes
        values = column.dtype.categories
    else:
        codes, values = pd.factorize(column)
    return codes.astype(np.intp), as_texts(values.tolist())


def _text(value: Any) -> str:
    # One missing value turns a column of integer codes into floats, and 1.0 is still the code 1.
    whole = isinstance(value, float) and value.is_integer()
    return str(int(value) if whole else value)
