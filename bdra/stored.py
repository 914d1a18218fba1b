"""Fitted things that a classifier file holds as they are, and that are checked when it is read."""

from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, ConfigDict, PlainSerializer, PlainValidator


class Stored(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)


def require(holds: object, what: str) -> None:
    if not holds:
        raise ValueError(what)


def _array(dtype: type, dimensions: int) -> PlainValidator:
    def check(value: Any) -> NDArray[Any]:
        array = np.asarray(value)
        kinds = "iuf" if dtype is np.float64 else "iub"
        require(not array.size or array.dtype.kind in kinds, "these are not the right numbers")
        require(array.ndim == dimensions, f"it must have {dimensions} dimensions")
        require(np.isfinite(array).all(), "numbers must be finite")
        return np.array(array, dtype, order="C")

    return PlainValidator(check)


_AS_LIST = PlainSerializer(lambda array: array.tolist())

Vector = Annotated[NDArray[np.float64], _array(np.float64, 1), _AS_LIST]
Matrix = Annotated[NDArray[np.float64], _array(np.float64, 2), _AS_LIST]
Indices = Annotated[NDArray[np.int64], _array(np.int64, 1), _AS_LIST]
