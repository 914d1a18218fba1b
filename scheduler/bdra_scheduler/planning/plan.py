"""A sweep with everything resolved. It is what a job stores, so old plans must keep loading."""

import hashlib
import json
from collections.abc import Callable, Iterator
from typing import Any

from pydantic import BaseModel, Field

from bdra.data.resampling import Resampling
from bdra.errors import InputError
from bdra.evaluation.checks.check import Check
from bdra.experiment.kind import Shape
from bdra.experiment.step import Step, spell
from bdra_scheduler.planning.sweep_file import Published
from bdra_scheduler.wording import counted

Json = dict[str, Any]

_UPGRADES: dict[int, Callable[[Json], Json]] = {
    1: lambda plan: plan | {"methods": plan["arms"]},
    2: lambda plan: plan,  # It has no weights and no costs.
}
"""From each version of a stored plan to the next. A change to the classes below adds one."""
VERSION = len(_UPGRADES) + 1
MANY_SETS = 20
"""Past so many data sets, what is said of each one gives way to what holds across them."""
WEIGHING = "weights and costs"
"""Among a plan's versions, it stands beside the kinds."""


class DatasetProfile(BaseModel):
    """What a plan knows of a data set, without its rows."""

    name: str
    digest: str
    rows: int
    features: list[str]
    width: int
    """The number of columns after one-hot encoding."""
    classes: dict[str, int]
    splits: int
    test_rows: int
    """In the first split."""
    fixed_test: bool = False
    group: str | None = None
    groups: int | None = None
    time: str | None = None
    """The column by which the fixed test rows are the latest."""
    weight: str | None = None
    class_weights: list[float] = []
    """The sum of each class's weights, in any unit."""
    effective_share: float = 1.0
    """What a tested row tells, against one where all weigh the same."""
    costs: list[float] = []
    twins: float = 0.0
    """The share of rows that can be tested while an identical row is in training."""
    warnings: list[str] = []
    checks: list[Check] = []
    published: dict[str, Published] = {}

    @property
    def shape(self) -> Shape:
        return Shape(self.rows - self.test_rows, len(self.features), self.width, len(self.classes))

    @property
    def is_weighed(self) -> bool:
        return bool(self.weight or self.costs)

    @property
    def tied_majority(self) -> bool:
        """Whether leaving one row out can change the commonest class."""
        first, second, *_ = sorted(self.classes.values(), reverse=True)
        return first - second <= 1

    @property
    def majority_error(self) -> float:
        sizes = self.class_sizes
        return 1 - max(sizes) / sum(sizes)

    @property
    def class_sizes(self) -> list[float]:
        return self.class_weights or [*self.classes.values()]


class Variant(BaseModel):
    """An entry of the sweep file at one point of its grid."""

    entry: str
    point: dict[str, Any] = {}
    steps: list[Step]
    """One for a preprocessor, and one per configuration for a model."""
    configs: list[dict[str, Any]] = [{}]
    """What sets each step apart, as the sweep file gave it."""

    @property
    def name(self) -> str:
        return f"{self.entry}[{spell(self.point)}]" if self.point else self.entry


class Method(BaseModel):
    """A preprocessor in front of a model."""

    preprocessor: Variant
    model: Variant
    title: str | None = Field(None, exclude=True)
    """What to call it instead, for readers who do not know the kinds. It is never stored."""

    @property
    def name(self) -> str:
        return self.title or f"{self.preprocessor.name}+{self.model.name}"

    @property
    def kinds(self) -> tuple[str, str]:
        return self.preprocessor.steps[0].kind, self.model.steps[0].kind


class Choice(BaseModel):
    """What a comparison needs, beyond a sweep, to end in a recommendation."""

    target: str
    rows: int
    """Of the table. The data set may be a sample of them."""
    cut: list[Method]
    """Methods on a few columns. They can be recommended, but are not tested in pairs."""
    most_columns: int | None = None


class Plan(BaseModel):
    name: str
    seed: int
    resampling: Resampling
    datasets: list[DatasetProfile]
    methods: list[Method]
    versions: dict[str, dict[str, str]]
    """By kind, the versions that its results depend on."""
    choice: Choice | None = None
    skipped: list[str] = []
    """Why each unreadable data set was left out. It is stored only if there is one."""

    @property
    def all_methods(self) -> list[Method]:
        return self.methods + (self.choice.cut if self.choice else [])

    @property
    def has_many_sets(self) -> bool:
        return len(self.datasets) > MANY_SETS

    @classmethod
    def from_json(cls, stored: Json) -> "Plan":
        if (version := stored.get("version", 1)) > VERSION:
            raise InputError(
                f"The sweep {stored.get('name')!r} was planned by a newer bdra: its plan is "
                f"version {version}, and this release reads up to {VERSION}. Upgrade bdra."
            )
        for step in range(version, VERSION):
            stored = _UPGRADES[step](stored)
        return cls.model_validate(stored)

    def to_json(self) -> Json:
        unset = set() if self.skipped else {"skipped"}
        return {"version": VERSION} | self.model_dump(mode="json", exclude=unset)

    def needs(self, data: DatasetProfile, preprocessor: Step, model: Step) -> dict[str, str]:
        kinds = [preprocessor.kind, model.kind, *preprocessor.parts, *model.parts]
        kinds += preprocessor.borrowed + [WEIGHING] * data.is_weighed
        return {name: version for kind in kinds for name, version in self.versions[kind].items()}

    def series(self, data: DatasetProfile, method: Method) -> list[str]:
        """For each configuration, the hash of all that determines a result but its iteration."""
        [preprocessor] = method.preprocessor.steps
        split = None if data.fixed_test else self.resampling.identity()
        shared = [data.digest, split, self.seed, preprocessor.identity()]
        return [
            digest([*shared, model.identity(), self.needs(data, preprocessor, model)])[:32]
            for model in method.model.steps
        ]

    def all_series(self) -> Iterator[tuple[str, int]]:
        for data in self.datasets:
            for method in self.all_methods:
                yield from ((series, data.splits) for series in self.series(data, method))

    @property
    def n_results(self) -> int:
        per_split = sum(len(method.model.steps) for method in self.all_methods)
        return per_split * sum(data.splits for data in self.datasets)

    @property
    def size(self) -> str:
        sets, methods = (
            counted(len(self.datasets), "data set"),
            counted(len(self.all_methods), "method"),
        )
        return f"{self.name}: {counted(self.n_results, 'result')} of {methods} on {sets}"

    @property
    def packages(self) -> list[str]:
        """The top-level packages that its estimators are imported from."""
        return sorted({kind.partition(".")[0] for kind in self.versions if "." in kind})


def derived_name(verb: str, table: str, spec: object) -> str:
    """For a job that the user does not name. The same request gets the same name, and resumes."""
    return f"{verb}-{table}-{digest(spec)[:6]}"


def digest(content: object) -> str:
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()
