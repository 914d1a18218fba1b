"""A question about one table: what `compare`, `evaluate` and `train` are given."""

import math
import os
import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from bdra.data.dataset import Dataset
from bdra.data.resampling import Resampling
from bdra.data.target import Numbers, Target
from bdra.errors import InputError, at
from bdra.evaluation import metrics
from bdra.evaluation.metrics import AVERAGE_PRECISION
from bdra.large.fitting import METHODS
from bdra.messages import Option
from bdra.methods.adrs.fitting import ADRSParameters
from bdra.methods.pipeline import Pipeline
from bdra.methods.scorecard.method import Scorecard
from bdra.methods.user_code import allow_imports_from
from bdra.reading.formats import frames
from bdra.reading.source import Source
from bdra_scheduler.options import NONE, Options
from bdra_scheduler.planning import arranging, checks, datasets
from bdra_scheduler.planning.arranging import Arranged
from bdra_scheduler.planning.plan import DatasetProfile
from bdra_scheduler.planning.sweep_file import DatasetEntry, stem_of

_FOR_SHARDS = {
    "target",
    "task",
    "drop",
    "use",
    "categorical",
    "header",
    "encoding",
    "decimal",
    "cost",
}
"""The options that apply to one shard at a time. Any other needs the table whole."""
_UNDOING = ("group", NONE), ("time", NONE)
_FIRST_SPLITS = 10
"""Rows can be ranked if one of so many splits tests both classes."""


@dataclass(frozen=True)
class Question:
    entry: DatasetEntry
    options: Options
    adrs: ADRSParameters

    @classmethod
    def of(cls, table: Any, options: Options) -> "Question":
        """Put the question about a path or a DataFrame."""
        if isinstance(table, str | os.PathLike):
            source = {"name": _name_of(os.fspath(table)), "path": table}
        elif frames.is_frame(table):
            source = {"name": options.name or "table", "data": table}
        else:
            kind = type(table).__name__
            raise InputError(
                f"The table must be a path, or a DataFrame with its target, not {kind}."
            )
        adrs = ADRSParameters.check(options.method_parameters.get("adrs", {}))
        return cls(DatasetEntry.of(options.table_keys | source), options, adrs)

    @cached_property
    def pipeline(self) -> Pipeline:
        """The one method that `train` and `evaluate` are asked for."""
        parameters = self.options.method_parameters
        method = self.options.method or ("adrs" if "adrs" in parameters else "scorecard")
        if "." in method:
            allow_imports_from()
        pipeline = Pipeline.parse(method, parameters)
        for kind, given in parameters.items():
            if kind not in pipeline.kinds:
                raise InputError(
                    "The option ",
                    Option(next(iter(given)), subject=True),
                    f" is for {kind}, and the method is {pipeline.name}. Remove one.",
                )
        return pipeline

    @property
    def has_interactions(self) -> bool:
        learner = self.pipeline.learner
        return not isinstance(learner, Scorecard) or learner.interactions

    @property
    def source(self) -> str:
        """What to call the table in a message."""
        return self.entry.path or "The DataFrame"

    @cached_property
    def table(self) -> Source:
        return datasets.source(self.entry.path or self.entry.data, Path())

    @property
    def can_go_by_shards(self) -> bool:
        """Whether the method can, and no option needs the table whole."""
        keys = self.entry.table_keys
        return (
            self.pipeline.kinds in METHODS
            and self.entry.path is not None
            and all(key in _FOR_SHARDS or (key, keys[key]) in _UNDOING for key in keys)
        )

    def read(self, most_cells: int | None = None) -> Arranged:
        """Read the table or a sample of it, apply the options, and cure what the checks find."""
        labelled = datasets.read(self.entry, self.table, most_cells)
        with at(self.source):
            table = datasets.arrange(labelled, self.entry, Path(), self.options.seed)
            self.check_options(type(table.dataset.target))
            self._check_rules(table.dataset.target)
            return checks.cured(table, self.entry, self.entry.name)

    def check_options(self, kind: type[Target]) -> None:
        """Refuse what is only for the other kind of target."""
        given = self.options.method_parameters.get("adrs", {})
        if kind is Numbers and given:
            raise InputError(
                Option(next(iter(given)), subject=True),
                " is for ADRS, which predicts only classes, and the target is a number. Remove it, "
                "or take each value as a class with ",
                Option("task", "classification"),
                ".",
            )
        if kind is Numbers:
            arranging.refuse_stakes(self.entry)
        if self.options.metric:
            metrics.check_target(metrics.find(self.options.metric), kind)
        if self.options.method:
            self.pipeline.check_target(kind)

    def _check_rules(self, target: Target) -> None:
        options = self.options
        if options.method or options.method_parameters:
            self.pipeline.check_rules(target.rules)
            if isinstance(self.pipeline.learner, Scorecard):
                self.pipeline.learner.check_scale(target.n_scores)
                if len(target.rules.required) >= self.pipeline.learner.max_rows:
                    raise InputError(
                        "A card needs its base and a row for each required column. Raise ",
                        Option("max_rows"),
                        f" to {len(target.rules.required) + 1} or more.",
                    )
        if len(target.rules.required) > (options.columns or math.inf):
            raise InputError(
                Option("require", subject=True),
                f" names {len(target.rules.required)} columns, which is more than ",
                Option("columns"),
                " allows.",
            )

    def metric(self, data: Dataset, how: Resampling) -> str:
        """Return the name of the metric that was asked for, or else of the one that suits."""
        if self.options.metric:
            return self.options.metric
        if data.target.is_to_be_ranked:
            splits = range(min(how.n_splits(data), _FIRST_SPLITS))
            tested = (np.flatnonzero(how.held_out(data, self.options.seed, i)) for i in splits)
            if any(data.target.take(rows).varies for rows in tested):
                return AVERAGE_PRECISION.name
        return data.target.default_metric

    def profile(self, table: Arranged, how: Resampling) -> DatasetProfile:
        with at(self.source):
            return datasets.profile(table, self.entry, how, self.options.seed)


def _name_of(path: str) -> str:
    stem = stem_of(path)
    return re.sub(r"^\W+|[\x00-\x1f/\\*?]", "", stem)[:100] or "table"
