"""The protocol that every method follows: it has parameters, and `fit` gives what it learned."""

import json
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar, NamedTuple, Self, TypeVar

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pydantic import Field

from bdra.arrays import Floats, Ints, softmax
from bdra.data import derived
from bdra.data.dataset import Shape
from bdra.data.derived import Derivation
from bdra.data.derived.words import Text
from bdra.data.encoding import Encoding
from bdra.data.rules import ColumnRules
from bdra.data.target import Classes, Target, Values
from bdra.devices import CPU, Device, OnProgress, Trainer
from bdra.errors import InputError
from bdra.messages import Message, Option
from bdra.parameters import Parameters
from bdra.stored import Stored, Vector

Params = dict[str, Any]
Value = TypeVar("Value")
Shared = dict[Hashable, tuple[Any, float]]
"""Values, each with the seconds that it took."""
_LEAST_CHANCE = 1e-6
"""So that a chance of 0 can be adjusted too."""
_INSTEAD = {
    "classification": Message(
        "Use scorecard, logistic, forest, boosting or majority, or predict a number with ",
        Option("task", "regression"),
        ".",
    ),
    "regression": Message(
        "Use scorecard, linear, forest, boosting or mean, or take each value as a class with ",
        Option("task", "classification"),
        ".",
    ),
}


@dataclass(eq=False)
class Inputs:
    """Some rows without their target, and whatever is computed from them once for all methods."""

    features: pd.DataFrame
    remembered: Shared = field(default_factory=dict)
    """The shared values that are small enough for a process to keep for its later tasks."""
    derivation: Derivation = field(default_factory=Derivation)
    """Says which of the features are derived, and from what."""
    own_columns: list[str] | None = None
    """The table's columns, if they are not just the features."""
    texts: Mapping[str, Text] = field(default_factory=dict)
    """The columns that have words, for a method that can take them all."""
    _shared: Shared = field(default_factory=dict)
    _seconds_saved: float = 0.0

    @classmethod
    def to_learn(cls, table: pd.DataFrame, target: Target, words: int | None = None) -> Self:
        """Take training rows, with features in place of their dates and text."""
        sources = derived.Sources.of(table)
        if not sources.names:
            return cls(table)
        texts = {name: Text(table[name]) for name in sources.worded}
        words = words or derived.most_words(len(table))
        derivation, held_out = derived.learn(table, sources, texts, target.tamed(), words)
        values = derivation.values(table, texts, held_out)
        features = pd.concat([table.drop(columns=sources.names), values], axis=1)
        return cls(features, {}, derivation, table.columns.tolist(), texts)

    def alike(self, table: pd.DataFrame) -> "Inputs":
        """Take other rows of the table, with the features that these have."""
        if self.own_columns is None:
            return Inputs(table)
        texts = {name: Text(table[name]) for name in self.texts}
        plain = table[[name for name in self.features if name not in self.derivation.by_name]]
        features = pd.concat([plain, self.derivation.values(table, texts)], axis=1)
        return Inputs(features, {}, self.derivation, self.own_columns, texts)

    @property
    def columns(self) -> list[str]:
        return self.features.columns.tolist() if self.own_columns is None else self.own_columns

    def columns_of(self, features: Iterable[str]) -> list[str]:
        """Return the table's columns that these features need, each where it is first needed."""
        return self.derivation.columns_of(features)

    def only(self, names: Sequence[str]) -> "Inputs":
        """Keep these features, and all that is derived from any that are the table's columns."""
        features = self.features
        if self.own_columns is None:
            return Inputs(features.take(features.columns.get_indexer(names), axis=1))
        given = set(names)
        kept = [n for n in features if n in given or given.issuperset(self.columns_of([n]))]
        texts = {name: text for name, text in self.texts.items() if name in given}
        return Inputs(features[kept], {}, self.derivation.only(kept), self.columns_of(names), texts)

    def marks(self, column: str, terms: tuple[str, ...]) -> Any:
        """Return a matrix with 1 where a row's text has a term, in the shape (rows, terms)."""
        return (self.texts.get(column) or Text(self.features[column])).marks(terms)

    def shared(self, key: Hashable, compute: Callable[[], Value], *, small: bool = False) -> Value:
        known = self.remembered if small else self._shared
        if key in known:
            self._seconds_saved += known[key][1]
        else:
            known[key] = self.timed(compute)
        value: Value = known[key][0]
        return value

    def timed(self, compute: Callable[[], Value]) -> tuple[Value, float]:
        """Return a value and its seconds as if nothing were shared, so order does not matter."""
        saved_before = self._seconds_saved
        start = time.perf_counter()
        value = compute()
        return value, time.perf_counter() - start + self._seconds_saved - saved_before

    def encoding(self, *, as_in_papers: bool = False) -> Encoding:
        """Learn from these rows how to turn any rows into finite numbers."""
        key = "encoding", as_in_papers
        return self.shared(key, lambda: Encoding.of(self.features, as_in_papers=as_in_papers))

    def encoded(self, encoding: Callable[[pd.DataFrame], NDArray[Any]]) -> NDArray[Any]:
        # The encoding is kept with its numbers, so that no other can come to have its id.
        return self.shared(id(encoding), lambda: (encoding, encoding(self.features)))[1]


class Adjustment(Stored):
    """A new level and slope: for the logarithms of the probabilities, or for the number."""

    intercepts: Vector
    """One for each score."""
    slope: float = Field(1.0, gt=0)

    def __call__(self, scores: Floats) -> Floats:
        if len(self.intercepts) == 1:
            return self.slope * scores + self.intercepts
        return softmax(self.slope * np.log(scores.clip(_LEAST_CHANCE)) + self.intercepts)

    def after(self, first: "Adjustment | None") -> "Adjustment":
        if first is None:
            return self
        intercepts = self.slope * first.intercepts + self.intercepts
        return Adjustment(intercepts=intercepts, slope=self.slope * first.slope)


class Model(ABC):
    """What a learner's `fit` gives."""

    @abstractmethod
    def predict(self, inputs: Inputs) -> Floats:
        """Return each row's scores. For classes, higher is likelier. A number has one."""

    def weighed(self, inputs: Inputs, scores: Floats) -> Floats:
        """Return `predict`'s scores as a decision weighs them, before any costs."""
        return scores

    def decide(self, inputs: Inputs, scores: Floats, target: Target) -> Values:
        """Return each row's prediction, given the scores that `predict` gave."""
        return target.decide(self.weighed(inputs, scores))

    @property
    def weighs_classes_equally(self) -> bool:
        """Whether it decides as if the classes were equally common."""
        return False

    @property
    def kept(self) -> list[str] | None:
        """The columns that it chose, if it chooses among them."""
        return None

    @property
    def is_constant(self) -> bool:
        """Whether it never looks at a row."""
        return False

    @property
    def readable(self) -> "Readable | None":
        """The model, if it can print, explain and write SQL."""
        return None

    def portable(self) -> "Model":
        """Return it in the form that a classifier file holds."""
        return self

    def adjusted(self, change: Adjustment, sample: Inputs) -> "Model | None":
        """Return it with the change taken into its own numbers, if its form allows that.

        What rounding those numbers does to the ``sample`` is made up for.
        """
        return None

    def cautions(self) -> list[str]:
        """Return what its user should be warned of."""
        return []


class Readable(Model):
    """A model whose printed form is all there is to it."""

    noun: ClassVar[str]
    """``card``, ``table`` or ``equation``: the key under which JSON gives the printed form."""

    @property
    def readable(self) -> Self:
        return self

    @abstractmethod
    def printed(self, labels: NDArray[Any], costs: Sequence[float] = ()) -> pd.DataFrame: ...

    @abstractmethod
    def reasons(self, features: pd.DataFrame, predicted: Values) -> pd.Categorical:
        """Return for each row the part of the printed form that decided it."""

    @abstractmethod
    def conditions(self) -> dict[str, list[str]]:
        """Return for each feature that it uses what it asks of that feature, in words."""


@dataclass(frozen=True)
class Native(Model):
    """A model as a library or a kernel fitted it. Few are saved, so it is converted on demand."""

    encoding: Encoding
    scores: Callable[[Floats], Floats]
    """From encoded rows."""
    convert: Callable[[], Model]

    def predict(self, inputs: Inputs) -> Floats:
        return self.scores(inputs.encoded(self.encoding))

    def portable(self) -> Model:
        return self.convert()


class Transform:
    """What a preprocessor's `fit` gives. This one changes nothing."""

    def apply(self, inputs: Inputs) -> Inputs:
        return inputs

    @property
    def kept(self) -> list[str] | None:
        """The columns that it chose, if it chooses among them."""
        return None

    def measures(self, test: Inputs) -> dict[str, Any]:
        """Return named figures for the report. They cost the method no time."""
        return {}

    def portable(self) -> "Transform | None":
        """Return the step that a classifier file holds. One that only selects needs none."""
        return None


@dataclass(frozen=True)
class Selection(Transform):
    names: list[str]

    def apply(self, inputs: Inputs) -> Inputs:
        return inputs.only(self.names)

    @property
    def kept(self) -> list[str]:
        return self.names


@dataclass
class Details:
    """How a fit went, as the method tells it. A result stores this."""

    backend: str = "numpy"
    device: str = "cpu"
    epochs: int | None = None
    diverged: bool = False
    measures: dict[str, Any] = field(default_factory=dict)


class Monitor(NamedTuple):
    """The test rows, for a learning curve. They must not steer training."""

    inputs: Inputs
    labels: Ints
    """Numbered as in training. A class that training lacks is -1."""


@dataclass(frozen=True)
class Context:
    """Where and for whom one fit runs."""

    seed: int
    """For a method whose ``random_state`` is not set."""
    device: Device = CPU
    progress: OnProgress = lambda _: None
    """A long fit tells it now and then what share is done."""
    monitor: Monitor | None = None
    details: Details = field(default_factory=Details)


class Method(Parameters):
    """A way to learn. Its fields are its parameters, so an instance is one configuration of it."""

    kind: ClassVar[str]
    """Its name in a sweep file and in ``--method``."""
    title: ClassVar[str]
    """Its name for people, as it stands in a sentence: ``a random forest``."""
    version: ClassVar[str] = "1"
    """Part of every result's key. Raise it with any change to the numbers, or to a default."""
    targets: ClassVar[tuple[type[Target], ...]] = (Classes,)
    needs_torch: ClassVar[bool] = False
    one_hot: ClassVar[bool] = True
    """Whether it holds a column for each category, which decides how many rows fit in memory."""
    warms_up: ClassVar[bool] = True
    """Whether its first fit in a process is slow, since it imports or compiles."""
    keeps_directions: ClassVar[bool] = False
    """Whether it can promise that a prediction goes only one way as a column rises."""
    keeps_required: ClassVar[bool] = True
    """Whether it can promise to use a column."""

    @abstractmethod
    def seconds(self, shape: Shape) -> float:
        """Estimate a fit's time on one core, for sizing tasks and telling the time left."""

    @abstractmethod
    def fit(self, inputs: Inputs, target: Target, context: Context) -> Model | Transform:
        """Learn from the training rows. Every class of ``target`` occurs among them."""

    @property
    def dependencies(self) -> list[str]:
        """The names of all whose versions its results depend on."""
        return [self.kind]

    @property
    def params(self) -> Params:
        """Every parameter."""
        return self.model_dump()

    def spec(self) -> Params:
        """Return it as plans and keys hold it: without defaults, so a new one changes no key."""
        return {"kind": self.kind, "params": self.model_dump(exclude_defaults=True)}

    def with_params(self, params: Params) -> Self:
        return self.check(self.model_dump(exclude_defaults=True) | params)

    def check_target(self, kind: type[Target]) -> None:
        """Refuse a target that it cannot learn."""
        if not issubclass(kind, self.targets):
            raise InputError(
                f"{self.kind} is only for predicting {self.targets[0].noun}, and the target is "
                f"{kind.noun}. ",
                _INSTEAD[kind.task],
                kind="wrong-target",
            )

    def can_follow(self, rules: ColumnRules) -> bool:
        keeps_directions = self.keeps_directions or not rules.monotone
        return keeps_directions and (self.keeps_required or not rules.required)

    def check_rules(self, rules: ColumnRules) -> None:
        """Refuse what it cannot promise."""
        if not self.can_follow(rules):
            is_direction = rules.monotone and not self.keeps_directions
            raise InputError(
                f"{self.kind} cannot promise what ",
                Option("monotone" if is_direction else "require"),
                " asks. Use scorecard or boosting, on the table's own columns.",
            )

    def verify(self) -> None:
        """Refuse now what would fail in every task. It may import the user's code."""


class Fit(NamedTuple):
    """A learner, and the arguments of its `fit`."""

    learner: "Learner"
    inputs: Inputs
    target: Target
    context: Context

    def run(self) -> Model:
        return self.learner.fit(self.inputs, self.target, self.context)

    def start(self) -> "Started":
        return self.learner.start(self.inputs, self.target, self.context)


class Started(NamedTuple):
    """A fit that is ready for a device. It no longer holds the table's training rows."""

    training: Any
    """What the learner's `Trainer` takes."""
    finish: Callable[[Any], Model]
    """Makes the model from what the trainer gave."""


class Learner(Method):
    """A method that predicts. A sweep file lists these under ``[[models]]``."""

    trainer: ClassVar[Trainer | None] = None
    """What trains many of its `start`ed fits at once on an accelerator."""
    is_guess: ClassVar[bool] = False
    """Whether it never looks at a row."""
    memorises: ClassVar[bool] = False
    """Whether it is far surer of its training rows than of new ones."""

    @abstractmethod
    def fit(self, inputs: Inputs, target: Target, context: Context) -> Model: ...

    def start(self, inputs: Inputs, target: Target, context: Context) -> Started:
        """Do the part of `fit` that comes before its ``trainer``, if it has one."""
        raise NotImplementedError


class Preprocessor(Method):
    """A method that gives a learner other or fewer columns."""

    @abstractmethod
    def fit(self, inputs: Inputs, target: Target, context: Context) -> Transform: ...

    @property
    def most_columns(self) -> int | None:
        """About how many columns it passes on, for the time of the learner behind it."""
        return None


def spell(params: Mapping[str, Any]) -> str:
    """Write parameters as they appear in a method's name: ``energy=0.8,scale=true``."""

    def text(value: Any) -> str:
        if isinstance(value, str):
            return value
        return json.dumps(value, separators=(",", ":"), ensure_ascii=False)

    return ",".join(f"{key}={text(value)}" for key, value in params.items())
