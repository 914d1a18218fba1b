"""A preprocessor, or one configuration of a model, with its parameters resolved."""

import json
from itertools import chain, product
from typing import Any

from pydantic import BaseModel, ConfigDict

from bdra.experiment import sizes
from bdra.experiment.kind import Params
from bdra.methods import imported


class Step(BaseModel):
    model_config = ConfigDict(frozen=True)

    kind: str
    params: Params = {}
    search: dict[str, list[Any]] = {}
    """Parameters to choose by cross-validation, and their candidates."""
    raw: bool = False

    def identity(self) -> list[Any]:
        """What goes into a result's key. The order of a search breaks its ties, so it counts."""
        return [self.kind, self.params, list(self.search.items()), self.raw]

    @property
    def parts(self) -> list[str]:
        """The import paths of the estimators among its parameters."""
        return imported.inside([*self.params.values(), *self.search.values()])

    @property
    def borrowed(self) -> list[str]:
        """The built-in preprocessors that it runs too, and whose versions it so depends on."""
        values = [*self.params.values(), *chain(*self.search.values())]
        return [sizes.AS_ADRS] * ("." not in self.kind and sizes.AS_ADRS in values)

    def choices(self) -> list["Step"]:
        return [
            Step(kind=self.kind, params=self.params | point, raw=self.raw)
            for point in combinations(self.search)
        ]


def combinations(candidates: dict[str, list[Any]]) -> list[Params]:
    return [dict(zip(candidates, values, strict=True)) for values in product(*candidates.values())]


def spell(values: dict[str, Any]) -> str:
    """Parameters as they appear in a method's name: ``energy=0.8,scale=true``."""
    texts = (
        v if isinstance(v, str) else json.dumps(v, separators=(",", ":")) for v in values.values()
    )
    return ",".join(f"{key}={text}" for key, text in zip(values, texts, strict=True))
