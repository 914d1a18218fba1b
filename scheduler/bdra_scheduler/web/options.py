"""The flags that a request may give. None of them names a path, a server or code."""

from collections.abc import Mapping
from typing import Annotated, Any, Self

from pydantic import AfterValidator, ConfigDict, Field

from bdra.errors import InputError
from bdra.parameters import Parameters
from bdra_scheduler.web import limits

Fields = dict[str, list[str]]
"""A form as it was filled in, without what was left empty."""

NAME = r"^[A-Za-z0-9][A-Za-z0-9_.-]{0,99}$"
LISTS = "drop", "use", "categorical", "cost"
_OF_THE_SERVER = {"test_path", "path", "save", "out", "db", "broker", "data", "device", "jobs"}

_Word = Annotated[str, AfterValidator(str.lower)]


class Reading(Parameters):
    model_config = ConfigDict(strict=False)

    sheet: str | None = None
    header: bool | None = Field(None, description="true or false")
    encoding: str | None = None
    decimal: str | None = None
    transpose: bool = Field(False, description="true or false")

    @classmethod
    def of(cls, fields: Mapping[str, list[str]]) -> Self:
        given = {name.replace("-", "_"): values for name, values in fields.items()}
        for name in sorted(given.keys() & _OF_THE_SERVER):
            raise InputError(f"{name} is the server's to choose. Leave it out.")
        return cls.check({name: v if name in LISTS else v[-1] for name, v in given.items()})


class Options(Reading):
    """Those of `bdra compare`."""

    target: str
    drop: list[str] = Field(default_factory=list)
    use: list[str] = Field(default_factory=list)
    categorical: list[str] = Field(default_factory=list)
    time: str | None = None
    group: str | None = None
    weight: str | None = None
    cost: list[str] = Field(default_factory=list)
    metric: str | None = None
    tolerance: float | None = Field(None, ge=0, le=100, description="a number from 0 to 100")
    columns: int | None = Field(None, ge=1, description="a whole number from 1")
    budget: float | None = Field(
        None,
        gt=0,
        le=limits.BUDGET_SECONDS,
        description=f"a number of seconds up to {limits.BUDGET_SECONDS:,}",
    )
    repeats: int | None = Field(
        None, ge=1, le=limits.REPEATS, description=f"a whole number from 1 to {limits.REPEATS:,}"
    )
    sample: int | None = None
    seed: int | None = None
    name: str | None = Field(
        None, pattern=NAME, description="up to 100 letters, digits, dots, dashes and underscores"
    )
    bins: Annotated[int | _Word | None, Field(union_mode="left_to_right")] = None
    missing: _Word | None = None
    direction: _Word | None = None
    technique: _Word | None = None
    criterion: _Word | None = None
    priors: _Word | None = None
    max_cells: int | None = None


def flags_of(fields: Fields) -> dict[str, Any]:
    if "target" not in fields:
        raise InputError("Choose the target: the column to predict.")
    return Options.of(fields).model_dump()
