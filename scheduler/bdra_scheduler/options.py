"""Every option, declared once.

A field here is a flag of the commands that its `Flag` names, a keyword of the functions that stand
for them, a field over HTTP and a row in the reference. One in `TableOptions` is also a key of a
sweep file's data sets, and one with `OnForm` is on the web service's form.
"""

import inspect
import json
import os
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any, Literal, Self, Union, get_args, get_origin

from pydantic import AfterValidator, BeforeValidator, ConfigDict, Field
from pydantic.fields import FieldInfo

from bdra.data.rules import parse_directions, parse_prices
from bdra.data.target import parse_costs
from bdra.errors import InputError
from bdra.messages import Option, as_key
from bdra.parameters import Parameters
from bdra.reading.cells import Hints
from bdra.reading.formats import frames
from bdra.reading.schema.target import Task
from bdra.reading.source import hints_of

DUPLICATES = "duplicates"
ROW_ORDER = "rows"
NONE = "none"
"""Words that ``group`` and ``time`` take in the place of a column."""

LEARNING = ("compare", "evaluate", "train")
TESTING = ("compare", "evaluate")
FITTING = ("evaluate", "train")
APPLYING = ("predict", "classify", "transform")
READING = (*LEARNING, *APPLYING, "validate")
REPORTING = ("compare", "run", "report")
_TARGET = "the column to predict: its name, or its number from 1"


@dataclass(frozen=True)
class Flag:
    """Which commands take an option, and what it means there. A field may have several."""

    commands: tuple[str, ...]
    help: str | Callable[[], str]
    """A function, if it takes a slow import to write."""
    metavar: str | None = None
    required: bool = False
    method: str | None = None
    """The method that has a parameter of this name, and checks the value."""
    local: bool = False
    """Whether it reaches this machine's files, cores or other users. HTTP refuses such a one."""


@dataclass(frozen=True, eq=False)
class OnForm:
    """How the web service's form asks for an option."""

    label: str
    note: str = ""
    choices: Mapping[str, str] | Callable[[], Mapping[str, str]] = field(default_factory=dict)
    """The words for each value. The empty value leaves the option unset."""


def _as_list(given: Any) -> list[Any]:
    is_many = isinstance(given, Iterable) and not isinstance(given, str | dict)
    return list(given) if is_many else [given]


def _as_path(given: Any) -> Any:
    return Path(given).expanduser() if isinstance(given, str | os.PathLike) else given


def _path_or_frame(given: Any) -> Any:
    if isinstance(given, str | os.PathLike):
        return os.fspath(given)
    if given is not None and not frames.is_frame(given):
        raise ValueError
    return given


def _lower(given: Any) -> Any:
    return given.lower() if isinstance(given, str) else given


def _label(given: Any) -> Any:
    return None if given is None else str(given)


def _number_or_word(given: Any) -> Any:
    return int(given) if isinstance(given, str) and given.isdecimal() else _lower(given)


def _method_name(given: Any) -> str:
    if not isinstance(given, str):
        raise InputError(
            f"The method must be a name such as 'scorecard', not a {type(given).__name__}. "
            "An estimator of your own can be evaluated by its import path, but cannot be "
            "stored in a model file."
        )
    return given


def _metric_name(given: str | None) -> str | None:
    from bdra.evaluation import metrics

    return metrics.find(given).name if given else None


def _methods() -> str:
    from bdra.methods.registry import MODELS

    return (
        f"one of {', '.join(MODELS)} (default: scorecard, or adrs with one of its options); a "
        "preprocessor may go in front, and settings behind: pca+ann[hidden=5]; evaluate also takes "
        "an estimator's import path"
    )


def _metrics() -> str:
    names = ", ".join(filter(None, _metric_titles()))
    return (
        f"one of {names} (default: error; cost with costs; average-precision for a rare class; "
        "rmse for a number)"
    )


def _metric_titles() -> dict[str, str]:
    from bdra.evaluation.metrics import METRICS

    titles = {name: each.title[0].upper() + each.title[1:] for name, each in METRICS.items()}
    return {"": "Work it out"} | titles


# A field's description says what is allowed, for the message about a bad value.
Column = Annotated[str | int | None, Field(description="a column's name, or its number from 1")]
Columns = Annotated[
    list[str | int],
    BeforeValidator(_as_list),
    Field(description='a list of columns, such as ["id", 3]'),
]
Count = Annotated[int | None, Field(ge=1, description="a whole number from 1")]
Switch = Annotated[bool, Field(description="true or false")]
MetricName = Annotated[str | None, AfterValidator(_metric_name)]
Word = Annotated[str | None, BeforeValidator(_lower)]
Destination = Annotated[Path | None, BeforeValidator(_as_path), Field(description="a path")]
SWEEP_NAME = Field(
    pattern=r"^\w[^\x00-\x1f/\\]{0,199}$",
    description="a name that starts with a letter or digit and has no slash",
)


class TableOptions(Parameters):
    """The options that describe a data set."""

    model_config = ConfigDict(defer_build=True)

    target: Annotated[
        Column,
        Flag(TESTING, _TARGET, "COL", required=True),
        Flag(("train",), _TARGET, "COL"),
        OnForm("Column to predict", "A few outcomes, such as yes and no, or a number."),
    ] = None
    task: Annotated[
        Task | None,
        BeforeValidator(_lower),
        Field(description='"classification" or "regression"'),
        Flag(LEARNING, "predict classes, or a number (default: a number if it has many values)"),
        OnForm(
            "Predict it as",
            "Numbers with over 20 values are taken as a number, and others as outcomes.",
            {"": "Work it out", "classification": "Outcomes", "regression": "A number"},
        ),
    ] = None
    drop: Annotated[Columns, Flag(LEARNING, "columns to leave out", "COL"), OnForm("Leave out")] = (
        Field(default_factory=list)
    )
    use: Annotated[
        Columns,
        Flag(
            LEARNING,
            "columns to keep, though they look like leaks or ids; "
            "or the target, to keep its wild values",
            "COL",
        ),
        OnForm("Keep"),
    ] = Field(default_factory=list)
    categorical: Annotated[
        Columns, Flag(LEARNING, "columns to read as categories", "COL"), OnForm("Categories")
    ] = Field(default_factory=list)
    sheet: Annotated[
        str | int | None,
        Flag(READING, "a workbook's sheet, by name or number"),
        OnForm("Sheet", "Of a workbook. Empty takes the largest."),
    ] = None
    header: Annotated[
        bool | None,
        Field(description="true or false"),
        Flag(READING, "whether the first row names the columns (default: judged)"),
        OnForm(
            "First row", "", {"": "Work it out", "true": "Names the columns", "false": "Is data"}
        ),
    ] = None
    decimal: Annotated[
        str | None,
        Flag(READING, "point or comma, if no number in the file shows which", "MARK"),
        OnForm(
            "Decimal mark",
            choices={"": "Work it out", "point": "A point: 1.5", "comma": "A comma: 1,5"},
        ),
    ] = None
    transpose: Annotated[
        Switch,
        Flag(READING, "each column is a sample, and each row a feature"),
        OnForm("Each case is", choices={"": "A row", "true": "A column"}),
    ] = False
    encoding: Annotated[
        str | None,
        Flag(READING, "if not UTF-8, UTF-16 or cp1252"),
        OnForm("Text encoding", "Only if letters look wrong. For example: shift_jis"),
    ] = None
    sample: Annotated[
        int | None,
        Field(ge=2, description="a whole number from 2"),
        Flag(
            LEARNING,
            "use only this many random rows, with the classes or ranges in proportion",
            "N",
        ),
    ] = None
    test_path: Annotated[
        Any,
        AfterValidator(_path_or_frame),
        Field(description="a path or a DataFrame"),
        Flag(TESTING, "a table to test on, in place of random splits", "FILE", local=True),
    ] = None
    time: Annotated[
        Column,
        Flag(
            LEARNING,
            f'test on later rows, by this column or by the order of the "{ROW_ORDER}"; or "{NONE}" '
            "(default: where the data drifts)",
            "COL",
        ),
        OnForm(
            "Time",
            "To predict the future: models learn from earlier rows, and are tested on later ones.",
            {ROW_ORDER: "The order of the rows", NONE: "None: test on random rows"},
        ),
    ] = None
    group: Annotated[
        Column,
        Flag(
            LEARNING,
            f'never split rows that share this column; or "{DUPLICATES}", or "{NONE}" '
            "(default: where an id or whole rows repeat)",
            "COL",
        ),
        OnForm(
            "Group",
            "If several rows are about one customer or patient: the column that says which.",
            {DUPLICATES: "Identical rows", NONE: "None: every row stands alone"},
        ),
    ] = None
    weight: Annotated[
        Column,
        Flag(
            (*LEARNING, "validate"),
            "the column that says how much each row counts, against the others",
            "COL",
        ),
        OnForm("Weight", "If some rows count for more than others: the column that says how much."),
    ] = None
    count: Annotated[
        Column,
        Flag(
            (*LEARNING, "validate"),
            "the column that says how many cases each row stands for",
            "COL",
        ),
        OnForm("Count", "If a row stands for several cases: the column that says how many."),
    ] = None
    cost: Annotated[
        dict[str, float],
        BeforeValidator(parse_costs),
        Flag(LEARNING, "by label, what missing a row costs if other mistakes cost 1", "LABEL=R"),
        OnForm("Costs", "For a rare outcome that matters, such as fraud."),
    ] = Field(default_factory=dict)
    positive: Annotated[
        str | None,
        BeforeValidator(_label),
        Flag(LEARNING, "the class that rankings are about (default: the rarest)", "LABEL"),
        OnForm("Outcome to find", "The one that a ranking is about. Empty takes the rarest."),
    ] = None
    top: Annotated[
        float | None,
        Field(gt=0, lt=1, description="a share between 0 and 1, such as 0.1"),
        Flag(LEARNING, "predict the positive class for about this share of rows", "SHARE"),
        OnForm("Share to flag", "If you can act on only some rows: their share, such as 0.1."),
    ] = None
    monotone: Annotated[
        dict[str, str],
        BeforeValidator(parse_directions),
        Flag(
            LEARNING,
            "up if the number, or the positive class's chance, may never fall as this column "
            "rises; down if it may never rise",
            "COL=up",
        ),
        OnForm("Direction"),
    ] = Field(default_factory=dict)
    price: Annotated[
        dict[str, float],
        BeforeValidator(parse_prices),
        Flag(LEARNING, "what a column costs, to find the cheapest; others are free", "COL=AMOUNT"),
        OnForm("Price"),
    ] = Field(default_factory=dict)
    require: Annotated[
        Columns, Flag(LEARNING, "columns that every model must have", "COL"), OnForm("Always use")
    ] = Field(default_factory=list)

    @property
    def hints(self) -> Hints:
        return hints_of(self.sheet, self.header, self.encoding, self.decimal, self.transpose)

    @property
    def table_keys(self) -> dict[str, Any]:
        """The options of this class that are not at their defaults."""
        return {
            name: getattr(self, name)
            for name, declared in TableOptions.model_fields.items()
            if frames.is_frame(getattr(self, name))
            or getattr(self, name) != declared.get_default(call_default_factory=True)
        }


class Options(TableOptions):
    """All that a command may be told, beside the table, sweep or model that it works on."""

    method: Annotated[str | None, BeforeValidator(_method_name), Flag(FITTING, _methods, "M")] = (
        None
    )
    comparison: Annotated[
        str | None,
        Flag(("train",), "in place of a table: take a model of this stored comparison", "NAME"),
    ] = None
    columns: Annotated[
        Count,
        Flag(("compare",), "the most columns that the recommended method may need", "K"),
        Flag(
            ("train",),
            "of a comparison's models, the one with so many columns, or else the best with fewer "
            "(default: the recommended one)",
            "K",
        ),
        OnForm("Most columns", "Recommend only a model that needs this many or fewer."),
    ] = None
    metric: Annotated[
        MetricName,
        Flag((*REPORTING, "evaluate"), _metrics),
        OnForm("Judge by", choices=_metric_titles),
    ] = None
    tolerance: Annotated[
        float | None,
        Field(ge=0, le=100, description="a number from 0 to 100"),
        Flag(
            REPORTING,
            "the percentage points of accuracy that a simpler method or fewer PCA dimensions may "
            "cost (default: 1, and for a recommendation at most a quarter of the best error); for "
            "a number, the percent that the error may grow by (default: 2)",
            "PERCENT",
        ),
        OnForm(
            "Error to give up",
            "The percentage points that a simpler model may lose. If you leave it empty, that is "
            "about 1, and up to 2 where the best model may have been lucky. For a number, it is "
            "the percent by which the error may be larger, and about 2 if empty.",
        ),
    ] = None
    budget: Annotated[
        float | None,
        Field(gt=0, le=1e7, description="a number of seconds above 0, up to ten million"),
        Flag(
            ("compare",),
            "about how many seconds to take on two cores, with the save "
            "(default: 60, or what all rows need)",
            "SECONDS",
        ),
        OnForm("Seconds to spend", "If you leave it empty, 60, or as many as all rows need."),
    ] = None
    holdout: Annotated[
        Count,
        Flag(
            ("evaluate",),
            "the rows to test on in a split; 1 is leave-one-out "
            "(default: a tenth; 1 for ADRS's error on up to 2,000 rows)",
            "N",
        ),
    ] = None
    repeats: Annotated[
        Count,
        Flag(("compare",), "try every method on so many random splits, in place of a race", "N"),
        Flag(("evaluate",), "random splits (default: 30)", "N"),
        Flag(("check", "run", "submit"), "random splits (default: the sweep's)", "N"),
        OnForm(
            "Number of tests",
            "Each tests on other random rows. It is quicker to leave this empty.",
        ),
    ] = None
    seed: Annotated[
        int,
        Field(ge=0, description="a whole number from 0"),
        Flag(LEARNING, "for all that is random (default: 0)", "N"),
    ] = 0
    name: Annotated[
        str | None,
        SWEEP_NAME,
        Flag(("compare",), "of the sweep that holds the results (default: the file's)"),
    ] = None
    replace: Annotated[
        Switch,
        Flag(("compare", "run", "submit"), "replace someone else's sweep of this name", local=True),
    ] = False
    jobs: Annotated[
        Count,
        Flag(
            (*LEARNING, "check", "run", "retry"),
            "processes (default: one per core)",
            "N",
            local=True,
        ),
    ] = None
    save: Annotated[
        Destination,
        Flag(("compare",), "a file to write the recommended model in", "MODEL", local=True),
        Flag(("validate",), "a file to write the recalibrated model in", "MODEL", local=True),
    ] = None
    out: Annotated[
        Destination,
        Flag(REPORTING, "the report's folder (in a terminal, NAME-report)", "DIR", local=True),
        Flag(("validate",), "a folder to write a report in", "DIR", local=True),
        Flag(("train",), "the file to write the model in", "MODEL", local=True),
    ] = None
    keep: Annotated[Columns, Flag(APPLYING, "columns to copy to the output", "COL")] = Field(
        default_factory=list
    )
    by: Annotated[
        Column,
        Flag(("validate",), "give the figures for each value, range or period of a column", "COL"),
    ] = None
    reasons: Annotated[
        Count,
        Flag(
            ("predict", "classify"),
            "name the columns that did most to raise each row's chance or number",
            "N",
        ),
    ] = None
    output: Annotated[
        Literal["select", "ordinal", "onehot"],
        BeforeValidator(_lower),
        Flag(("transform",), "the kept features' values, level numbers, or an indicator per level"),
    ] = "select"

    max_rows: Annotated[
        Count, Flag(FITTING, "bound a scorecard (default: 40)", "N", method="scorecard")
    ] = None
    base_score: Annotated[
        float | None,
        Flag(
            FITTING,
            "scale a scorecard: its points at the base odds (default: 600)",
            "S",
            method="scorecard",
        ),
    ] = None
    base_odds: Annotated[
        float | None,
        Flag(
            FITTING,
            "those odds, to 1 against the positive class (default: 50)",
            "O",
            method="scorecard",
        ),
    ] = None
    pdo: Annotated[
        float | None,
        Flag(FITTING, "the points that double them (default: 20)", "P", method="scorecard"),
    ] = None
    bins: Annotated[
        int | str | None,
        BeforeValidator(_number_or_word),
        Flag(LEARNING, "the most ranges that ADRS cuts a feature into", "{auto,N}", method="adrs"),
    ] = None
    missing: Annotated[Word, Flag(LEARNING, "how ADRS bins missing values", method="adrs")] = None
    direction: Annotated[
        Word, Flag(LEARNING, "start ADRS from no feature, or from all", method="adrs")
    ] = None
    technique: Annotated[
        Word, Flag(LEARNING, "winding lets ADRS take a step back", method="adrs")
    ] = None
    criterion: Annotated[
        Word, Flag(LEARNING, "ADRS's goal; error is the paper's", method="adrs")
    ] = None
    priors: Annotated[Word, Flag(LEARNING, "how ADRS weighs the classes", method="adrs")] = None
    max_cells: Annotated[Count, Flag(LEARNING, "bound ADRS's table", "N", method="adrs")] = None

    @classmethod
    def of(cls, values: Mapping[str, Any], *, from_text: bool = False) -> Self:
        """Check what a front was given. None leaves an option unset."""
        given = {name: value for name, value in values.items() if value is not None}
        return cls.check(given, strict=not from_text)

    @property
    def is_race(self) -> bool:
        """Whether `compare` races the methods. Only splits with no budget turn that off."""
        return bool(self.budget or not self.repeats)

    @property
    def tolerated_share(self) -> float | None:
        """The tolerance as a share, where it is given in points."""
        return None if self.tolerance is None else self.tolerance / 100

    @property
    def method_parameters(self) -> dict[str, dict[str, Any]]:
        """By method, the parameters that were given as options."""
        found: dict[str, dict[str, Any]] = {}
        for option in declared(*LEARNING):
            value = getattr(self, option.name)
            if option.flag.method and value is not None:
                found.setdefault(option.flag.method, {})[option.name] = value
        return found

    @classmethod
    def _subject(cls, key: str) -> Option:
        return Option(key, subject=True)


@dataclass(frozen=True)
class Declaration:
    """One option as a command takes it, for a front to make its flag, keyword or field from."""

    name: str
    field: FieldInfo
    flag: Flag

    @property
    def help(self) -> str:
        return self.flag.help if isinstance(self.flag.help, str) else self.flag.help()

    @property
    def form(self) -> OnForm | None:
        return next((each for each in self.field.metadata if isinstance(each, OnForm)), None)

    @property
    def default(self) -> Any:
        return None if self.field.default_factory else self.field.default

    @property
    def type_name(self) -> str:
        """Its type, as a docstring gives it."""
        if self.choices:
            return " or ".join(map(repr, self.choices))
        written = inspect.formatannotation(self.field.annotation)
        return re.sub(r"\w+\.", "", written).replace(" | ", " or ")

    @property
    def is_repeated(self) -> bool:
        """Whether a terminal or a form gives it once for each of several values."""
        return get_origin(self.field.annotation) in (list, dict)

    @property
    def is_switch(self) -> bool:
        return self.field.annotation in (bool, bool | None)

    @property
    def is_number(self) -> bool:
        return self.field.annotation in (int, float, int | None, float | None)

    @property
    def choices(self) -> tuple[str, ...]:
        """The words that it may be, if they are a fixed few."""
        annotation = self.field.annotation
        if self.flag.method:
            from bdra.methods.registry import built_in

            annotation = built_in()[self.flag.method].model_fields[self.name].annotation
        elif get_origin(annotation) is Union:  # It may be left unset.
            annotation = get_args(annotation)[0]
        return get_args(annotation) if get_origin(annotation) is Literal else ()

    def form_choices(self, columns: Iterable[str]) -> list[tuple[str, str]]:
        """List the values that the form offers, each with its words. With none, one is typed."""
        assert self.form
        choices = self.form.choices
        worded = list((choices() if callable(choices) else choices).items())
        if self.flag.metavar == "COL":
            unset = "Work it out" if NONE in dict(worded) else "None"
            return [("", unset), *((name, name) for name in columns), *worded]
        if self.is_switch:
            return worded or [("", "No"), ("true", "Yes")]
        return worded or [(word, word) for word in self.choices]


def declared(*commands: str) -> list[Declaration]:
    """List the options of these commands, in the order of their fields."""
    return [
        Declaration(name, info, flag)
        for name, info in Options.model_fields.items()
        for flag in info.metadata
        if isinstance(flag, Flag) and set(commands) & set(flag.commands)
    ]


def in_sweep_file(option: Option) -> str | Option:
    """Spell a data set's options as its keys, and leave the others to the front."""
    declared = TableOptions.model_fields.get(option.name)
    if declared is None:
        return option
    if option.value is not None and get_origin(declared.annotation) is list:
        return f"{option.name} = {json.dumps([option.value], ensure_ascii=False)}"
    return as_key(option)
