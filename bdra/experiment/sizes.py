"""How many features a preprocessor passes on: a number, or as many as ADRS keeps on those rows."""

from typing import Annotated, Final, Literal

from pydantic import Field

from bdra.experiment import adrs
from bdra.experiment.kind import Shape
from bdra.methods.adrs.fitting import ADRSParameters, fit_table
from bdra.methods.inputs import Inputs

AS_ADRS: Final = "adrs"
ALLOWED = f'a whole number from 1, or "{AS_ADRS}" for as many as ADRS keeps'

Size = Annotated[int, Field(ge=1)] | Literal["adrs"]


def on(inputs: Inputs, size: Size) -> int:
    def kept_by_adrs() -> int:
        return len(fit_table(inputs.train, inputs.labels, ADRSParameters(), inputs.weights).names)

    return size if isinstance(size, int) else inputs.shared(AS_ADRS, kept_by_adrs, small=True)


def expected(size: Size | None) -> int | None:
    return adrs.PREPROCESSOR.most_columns({}) if isinstance(size, str) else size


def seconds(size: Size | None, shape: Shape) -> float:
    return adrs.PREPROCESSOR.seconds({}, shape) if size == AS_ADRS else 0
