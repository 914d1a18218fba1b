"""A sweep with everything resolved, as its job stores it. A change to it needs a migration."""

import hashlib
import json
from collections.abc import Iterator
from itertools import product
from typing import Any, Self

from pydantic import BaseModel, Field

from bdra.data.dataset import Shape
from bdra.data.resampling import Resampling
from bdra.data.rules import ColumnRules
from bdra.data.target import Classes, Numbers, Target
from bdra.evaluation import metrics
from bdra.evaluation.predictions import Metric
from bdra.messages import Message
from bdra.methods import registry
from bdra.methods.imported import PACKAGE
from bdra.methods.method import Params, spell
from bdra.methods.pipeline import Pipeline
from bdra_scheduler.planning.sweep_file import Published
from bdra_scheduler.wording import counted, joined

MANY_SETS = 20
"""Past so many data sets, what is said of each one gives way to what holds across them."""


class DatasetProfile(BaseModel):
    """What a plan knows of a data set, without its rows."""

    name: str
    digest: str
    rows: int
    features: list[str]
    width: int
    """The number of columns after one-hot encoding."""
    extra: int = 0
    terms: int = 0
    """See `Shape`."""
    classes: dict[str, int]
    """A number has none."""
    unit: str = ""
    """Of a number."""
    splits: int
    test_rows: int
    """In the first split."""
    fixed_test: bool = False
    group: str | None = None
    groups: int | None = None
    time: str | None = None
    """The column by which the tested rows are the later ones."""
    cuts: list[str] = []
    """When the period that each split tests starts."""
    weight: str | None = None
    class_weights: list[float] = []
    """The sum of each class's weights, in any unit."""
    effective_share: float = 1.0
    """What a tested row tells, against one where all weigh the same."""
    costs: list[float] = []
    top: float | None = None
    rules: ColumnRules = ColumnRules()
    guess_error: float | None = None
    """Where a file or the time says which rows are tested: a guess's error on those.

    For a number it is always known.
    """
    warnings: list[Message] = []
    checks: list[Message] = []
    published: dict[str, Published] = {}

    @property
    def shape(self) -> Shape:
        rows = self.rows - self.test_rows
        return Shape(
            rows,
            len(self.features) + self.extra,
            self.width,
            len(self.classes) or 1,
            self.extra,
            self.terms,
        )

    @property
    def kind(self) -> type[Target]:
        return Classes if self.classes else Numbers

    @property
    def error_metric(self) -> Metric:
        return metrics.error_of(self.kind)

    @property
    def default_metric(self) -> str:
        return self.target.default_metric if self.classes else self.error_metric.name

    @property
    def target(self) -> Classes:
        """The classes with their sizes and costs, but without their rows."""
        sizes = dict(zip(self.classes, self.class_weights or self.classes.values(), strict=True))
        return Classes.of_sizes(sizes, self.costs)

    @property
    def tied_majority(self) -> bool:
        """Whether leaving one row out can change the commonest class."""
        if not self.classes:
            return False
        first, second, *_ = sorted(self.classes.values(), reverse=True)
        return first - second <= 1

    @property
    def guessed_error(self) -> float:
        return self.target.majority_error if self.guess_error is None else self.guess_error

    @property
    def has_own_splits(self) -> bool:
        return self.fixed_test or bool(self.cuts)


class GridPoint(BaseModel):
    """An entry of the sweep file, at one point of its grid."""

    entry: str
    point: Params = {}

    @property
    def name(self) -> str:
        return f"{self.entry}[{spell(self.point)}]" if self.point else self.entry


class Rung(BaseModel, frozen=True):
    """A stage of a race: the methods that are still in it are tried on the first splits."""

    rows: int | None = None
    """The size of the sample that they learn from, or None for all of a split's training part."""
    splits: int

    def shape(self, data: DatasetProfile) -> Shape:
        return data.shape._replace(rows=self.rows or data.shape.rows)


class Candidate(BaseModel):
    """What a report has a row for: a preprocessor and a model, averaged over its configurations."""

    preprocessor: GridPoint
    model: GridPoint
    pipelines: list[Pipeline]
    """One per configuration."""
    configs: list[Params]
    """What sets each apart, as the sweep file gave it."""
    rung: Rung | None = None
    """In a race: the last that it entered. Its results are those of that rung."""
    joined: int = 0
    """The number of the first, from 0."""
    title: str | None = Field(None, exclude=True)
    """What to call it instead, for readers who do not know the kinds. It is never stored."""

    @property
    def name(self) -> str:
        return self.title or f"{self.preprocessor.name}+{self.model.name}"

    @property
    def pipeline(self) -> Pipeline:
        """The first configuration, under the name that ``--method`` knows it by."""
        name = f"{self.preprocessor.name}+{self.model.name}"
        return self.pipelines[0].model_copy(update={"name": name})

    @property
    def kinds(self) -> tuple[str, str]:
        return self.pipelines[0].kinds

    @property
    def is_guess(self) -> bool:
        return self.pipelines[0].learner.is_guess

    def on(self, rung: Rung) -> Self:
        return self.model_copy(update={"rung": rung})


class Race(BaseModel):
    """Rungs of growing size. Who enters each follows from the results of those before it."""

    rungs: list[Rung]
    allowances: list[float]
    """By rung: the seconds on one core that its fits may be estimated at."""
    reached: int = 0
    spent: float
    """The estimate for the rungs so far. What one rung leaves of its allowance goes to the next."""
    eliminating: int | None = None
    """The rung on which backward elimination ranks the columns, on a large table."""
    tolerance: float | None = None

    @property
    def rung(self) -> Rung:
        return self.rungs[self.reached]

    @property
    def is_on_last_rung(self) -> bool:
        return self.reached == len(self.rungs) - 1

    @property
    def seconds_ahead(self) -> float:
        return sum(self.allowances[self.reached + 1 :])


class Asked(BaseModel):
    """A comparison's question, so that its report can say it and its models can be made later."""

    file: str
    options: dict[str, Any]
    """Those that were given, and that shape the answer."""
    notes: list[Message]
    """What was understood of the file, such as the sheet."""
    reading: dict[str, Any]
    """The table's `Schema`."""
    text_labels: bool


class Choice(BaseModel):
    """What a comparison needs, beyond a sweep, to end in a recommendation."""

    target: str
    rows: int
    """Of the table. The data set may be a sample of them."""
    cut: list[Candidate]
    """Methods on a few columns. They can be recommended, but are not tested in pairs."""
    most_columns: int | None = None
    source: str = ""
    """A hash of the file's place, where the comparison is named after the file."""
    race: Race | None = None
    """Without one, every method has every split."""
    reserves: bool = False
    """Whether half of the tested rows are kept out of every choice, to give the promise."""
    asked: Asked | None = None
    """Comparisons that were stored without it have none."""


class Plan(BaseModel):
    name: str
    seed: int
    resampling: Resampling
    datasets: list[DatasetProfile]
    methods: list[Candidate]
    versions: dict[str, str]
    """Of the methods and packages that its results depend on."""
    metric: str | None = None
    """What its report goes by, unless another is asked for."""
    choice: Choice | None = None
    skipped: list[str] = []
    """Why each unreadable data set was left out."""

    @property
    def all_methods(self) -> list[Candidate]:
        return self.methods + (self.choice.cut if self.choice else [])

    @property
    def kind(self) -> type[Target]:
        """Of its data sets' targets, which are all of one kind."""
        return self.datasets[0].kind

    @property
    def error_metric(self) -> Metric:
        return metrics.error_of(self.kind)

    @property
    def race(self) -> Race | None:
        return self.choice.race if self.choice else None

    @property
    def entrants(self) -> list[Candidate]:
        """The methods that have not left a race."""
        rung = self.race.rung if self.race else None
        return [each for each in self.all_methods if each.rung == rung]

    @property
    def paired(self) -> list[Candidate]:
        """Those that are tested in pairs. If some left a race on a sample, so are finalists."""
        if any(each.rung and each.rung.rows for each in self.methods):
            return self.methods + [each for each in self.entrants if each not in self.methods]
        return self.methods

    @property
    def has_one_large_split(self) -> bool:
        """Whether it compares on a single split, which has the rows for tests and intervals."""
        data = self.datasets[0]
        return bool(self.choice and self.choice.reserves and data.splits == 1 and not data.cuts)

    def splits(self, data: DatasetProfile, method: Candidate) -> int:
        return method.rung.splits if method.rung else data.splits

    @property
    def has_many_sets(self) -> bool:
        return len(self.datasets) > MANY_SETS

    def with_current_versions(self, *, of_packages: bool = True) -> Self:
        """Return it as it would be planned now. A package's version takes importing it."""
        pipelines = (each for method in self.all_methods for each in method.pipelines)
        names = dict.fromkeys(name for each in pipelines for name in each.dependencies)
        asked = [name for name in names if of_packages or not name.endswith(PACKAGE)]
        return self.model_copy(update={"versions": self.versions | registry.versions(asked)})

    def needs(self, pipeline: Pipeline) -> dict[str, str]:
        return {name: self.versions[name] for name in pipeline.dependencies}

    def series(self, data: DatasetProfile, method: Candidate) -> list[str]:
        """Return for each configuration a hash of all that decides a result, but its iteration."""
        splits = None if data.has_own_splits else self.resampling.identity()
        if method.rung and method.rung.rows:
            splits = {"of": splits, "rows": method.rung.rows}
        return [
            digest([data.digest, splits, self.seed, each.identity(), self.needs(each)])[:32]
            for each in method.pipelines
        ]

    def all_series(self) -> Iterator[tuple[str, int]]:
        for data in self.datasets:
            for method in self.all_methods:
                splits = self.splits(data, method)
                yield from ((series, splits) for series in self.series(data, method))

    @property
    def n_results(self) -> int:
        pairs = product(self.datasets, self.all_methods)
        return sum(len(method.pipelines) * self.splits(data, method) for data, method in pairs)

    @property
    def size(self) -> str:
        sets = counted(len(self.datasets), "data set")
        methods = counted(len(self.all_methods), "method")
        return f"{self.name}: {counted(self.n_results, 'result')} of {methods} on {sets}"

    @property
    def packages(self) -> list[str]:
        """The top-level packages that its estimators are imported from."""
        return sorted(name.removesuffix(PACKAGE) for name in self.versions if PACKAGE in name)

    def why_recomputed(self, old: "Plan") -> list[str]:
        """Say why results that both this plan and the one before it ask for cannot be reused."""
        digests = {data.name: data.digest for data in old.datasets}
        changed = [d.name for d in self.datasets if digests.get(d.name, d.digest) != d.digest]
        reasons = []
        if changed:
            reasons.append(
                f"The data of {joined(changed)} has changed or now reads differently, so its "
                "results are computed again."
            )
        for name, version in self.versions.items():
            if old.versions.get(name, version) != version:
                reasons.append(
                    f"The version of {name.removesuffix(PACKAGE)} has changed from "
                    f"{old.versions[name]} to {version}, so the results that depend on it are "
                    "computed again."
                )
        return reasons


def derived_name(verb: str, table: str, spec: object) -> str:
    """Name a job that the user does not. The same request gets the same name, and so resumes."""
    return f"{verb}-{table}-{digest(spec)[:6]}"


def digest(content: object) -> str:
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()
