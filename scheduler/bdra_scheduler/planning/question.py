"""A question about one table: what `compare`, `evaluate` and `train` are given."""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from numbers import Integral
from pathlib import Path
from typing import Any

from pydantic import Field

from bdra.data.dataset import Dataset
from bdra.data.resampling import Resampling
from bdra.errors import InputError, at
from bdra.experiment.kind import Params
from bdra.experiment.recipe import Recipe
from bdra.large.fitting import METHODS
from bdra.methods.adrs.fitting import ADRSParameters
from bdra.methods.scorecard.fitting import ScorecardParameters
from bdra.parameters import Parameters
from bdra.reading.formats import frames
from bdra.reading.labelled import Labelled
from bdra.reading.source import Source
from bdra_scheduler.planning import datasets
from bdra_scheduler.planning.imports import allow_imports_from
from bdra_scheduler.planning.plan import DatasetProfile
from bdra_scheduler.planning.sweep_file import DatasetEntry, SweepName, stem_of

_TABLE_KEYS = DatasetEntry.model_fields.keys() - {"name", "path", "data", "published"}
_FLAGS: dict[str, type[Parameters]] = {"adrs": ADRSParameters, "scorecard": ScorecardParameters}


class Options(Parameters):
    seed: int = Field(0, ge=0)
    jobs: int | None = Field(None, ge=1)
    repeats: int | None = Field(None, ge=1)
    holdout: int | None = Field(None, ge=1)
    columns: int | None = Field(None, ge=1)
    budget: float | None = Field(None, gt=0, le=1e7)
    name: SweepName | None = Field(
        None, description="a name that starts with a letter or digit and has no slash"
    )
    replace: bool = False


@dataclass(frozen=True)
class Question:
    entry: DatasetEntry
    adrs: ADRSParameters
    options: Options
    method: str
    settings: dict[str, Params]
    """By kind, the parameters that were given as flags."""

    @classmethod
    def of(cls, table: Any, flags: Mapping[str, Any]) -> "Question":
        """``table`` is a path or a DataFrame. Flags that are None, or not for it, are ignored."""

        def among(keys: Any) -> dict[str, Any]:
            return {key: v for key, v in flags.items() if key in keys and v is not None}

        options = Options.check(among(Options.model_fields))
        if isinstance(table, str | os.PathLike):
            source = {"name": _name_of(os.fspath(table)), "path": table}
        elif frames.is_frame(table):
            source = {"name": options.name or "table", "data": table}
        else:
            kind = type(table).__name__
            raise InputError(
                f"The table must be a path, or a DataFrame with its target, not {kind}."
            )
        if not isinstance(flags.get("target"), str | Integral):
            raise InputError("The target is a column of the table. Give its name, not its values.")
        entry = DatasetEntry.of(among(_TABLE_KEYS) | source)
        if not isinstance(method := flags.get("method") or "adrs", str):
            raise InputError(
                f"The method must be a name such as 'scorecard', not a {type(method).__name__}. "
                "An estimator of your own can be evaluated by its import path, but cannot be "
                "stored in a classifier file."
            )
        settings = {kind: among(each.model_fields) for kind, each in _FLAGS.items()}
        return cls(entry, ADRSParameters.check(settings["adrs"]), options, method, settings)

    @cached_property
    def recipe(self) -> Recipe:
        """The one method that `train` and `evaluate` are asked for."""
        if "." in self.method:
            allow_imports_from()
        recipe = Recipe.parse(self.method, self.settings)
        for kind, given in self.settings.items():
            if given and kind not in recipe.kinds:
                flag = "--" + next(iter(given)).replace("_", "-")
                raise InputError(
                    f"The flag {flag} is for {kind}, and the method is {recipe.name}. Remove one."
                )
        return recipe

    @property
    def source(self) -> str:
        """What to call the table in a message."""
        return self.entry.path or "The DataFrame"

    @cached_property
    def table(self) -> Source:
        return datasets.source(self.entry.path or self.entry.data, Path())

    @property
    def can_go_by_shards(self) -> bool:
        """Whether the method can, and no flag needs the table whole."""
        entry = self.entry
        needs = (
            entry.sheet,
            entry.sample,
            entry.group,
            entry.weight,
            entry.time,
            entry.has_test_rows,
            entry.transpose,
        )
        return self.recipe.kinds in METHODS and entry.path is not None and not any(needs)

    def read(self) -> tuple[Labelled, Dataset]:
        labelled = datasets.read(self.entry, self.table)
        with at(self.source):
            return datasets.arrange(labelled, self.entry, Path(), self.options.seed)

    def profile(self, labelled: Labelled, dataset: Dataset, how: Resampling) -> DatasetProfile:
        with at(self.source):
            warnings = [*labelled.warnings]
            return datasets.profile(dataset, self.entry, warnings, how, self.options.seed)


def _name_of(path: str) -> str:
    stem = stem_of(path)
    return re.sub(r"^\W+|[\x00-\x1f/\\*?]", "", stem)[:100] or "table"
