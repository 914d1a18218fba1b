"""What it takes to be a preprocessor or a model in a sweep."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, Generic, NamedTuple, TypeVar

from bdra.arrays import Floats, Ints
from bdra.devices import CPU, Device
from bdra.methods.adrs.table import Table
from bdra.methods.inputs import Inputs
from bdra.models.file import Model
from bdra.models.steps import Preprocessing

Params = dict[str, Any]
Output = TypeVar("Output")


class Shape(NamedTuple):
    """What a time estimate may go by."""

    rows: int
    columns: int
    width: int
    """The columns after one-hot encoding."""
    classes: int

    def cut_to(self, columns: int | None) -> "Shape":
        kept = min(columns or self.columns, self.columns)
        return self._replace(columns=kept, width=-(-self.width * kept // self.columns))


@dataclass(frozen=True)
class Context:
    seed: int
    """For an estimator whose ``random_state`` is not set."""
    raw: bool = False
    """Whether an imported estimator takes the table as it is."""
    device: Device = CPU
    needs_probabilities: bool = False
    accuracy: Callable[[Ints], float] = lambda _: 0.0
    """Scores predictions for the test rows, for a learning curve. It must not steer training."""
    progress: Callable[[float], None] = lambda _: None


class Call(NamedTuple):
    params: Params
    inputs: Inputs
    context: Context

    @property
    def can_learn(self) -> bool:
        """Whether there is a feature, and more than one class."""
        return not self.inputs.train.empty and bool(self.inputs.labels.any())


@dataclass(frozen=True)
class Reduced:
    inputs: Inputs
    kept: list[str] | None = None
    """The original features that it kept, if it selects among them."""
    measure: Callable[[], dict[str, Any]] = dict
    """Gives named measures. It is called apart, so that they cost the method no time."""
    steps: Callable[[], list[Preprocessing]] = list
    """Gives what a classifier file holds of it."""


@dataclass(frozen=True)
class Predicted:
    scores: Floats
    """Shape (test rows, training classes): the higher, the likelier."""
    model: Callable[[], Table | Model] | None = None
    """Gives what a classifier file holds of it, if one can."""
    labels: Ints | None = None
    """The predictions, if they may not be the classes with the highest scores."""
    epochs: int | None = None
    diverged: bool = False
    kept: list[str] | None = None
    measures: dict[str, Any] = field(default_factory=dict)
    backend: str = "numpy"
    device: str = "cpu"


@dataclass(frozen=True)
class Kind(Generic[Output]):
    name: str
    """What its version is the version of."""
    version: str | None
    """Part of every result's key. Raise it with any change to the numbers, or to a default.

    None for an imported class, whose version is that of the user's code.
    """
    resolve: Callable[[Params], Params]
    """Check the parameters, and give them as a key holds them."""
    run: Callable[[Params, Inputs, Context], Output]
    seconds: Callable[[Params, Shape], float]
    """A rough time on one core, for sizing tasks and telling the time left."""
    compiles: bool = False
    """Whether its first run is slow."""
    run_block: Callable[[Sequence[Call], Device], list[Output]] | None = None
    """Makes many runs at once, on an accelerator."""
    most_columns: Callable[[Params], int | None] = lambda _: None
    """Of a preprocessor: about how many it passes on, for the time of the model behind it."""
