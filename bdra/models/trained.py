"""A fitted pipeline with its schema: it reads new rows, predicts, explains, and is saved."""

import json
import os
import warnings
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from numbers import Integral
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from bdra.arrays import Bools, Floats, Ints
from bdra.data.dataset import Dataset
from bdra.data.derived import Derivation
from bdra.data.target import Target, Values
from bdra.errors import InputError
from bdra.messages import Message, Option
from bdra.methods import registry
from bdra.methods.method import Adjustment, Context, Inputs, Model, Readable, Transform
from bdra.methods.pipeline import Pipeline
from bdra.methods.scorecard.card import CardOfTerms
from bdra.methods.scorecard.number_card import NumberCard
from bdra.methods.scorecard.terms import Case
from bdra.models import file
from bdra.models.inputs import DriftMonitor, InputColumn, inputs_of
from bdra.models.one_row import OneRow
from bdra.models.promise import Promise
from bdra.models.reasons import Contributions, by_orders, of_terms, typical_row, typical_values
from bdra.models.sql.writer import Writer
from bdra.reading.cells import Hints
from bdra.reading.names import listed
from bdra.reading.schema import DTYPES, Schema, kind_of
from bdra.reading.schema.categories import unseen_warning
from bdra.reading.source import Source
from bdra.stored import require

MOST_REASONS = 100
_FEW_COLUMNS = 2
_CELLS_AT_ONCE = 5_000_000
_MOST_WEIGHED_COLUMNS = 200
_WEIGHED_ROWS = 300
_NO_FORMULAS = "tex2jax_ignore mathjax_ignore"
"""Or a notebook would take a column called $x$ for one."""


@dataclass(frozen=True, repr=False, kw_only=True)
class Trained(ABC):
    """What a classifier and a regressor share."""

    method: str
    """As a comparison names it, such as ``none+scorecard``."""
    parameters: dict[str, Any]
    """The learner's."""
    model: Model
    inputs: tuple[InputColumn, ...]
    schema: Schema
    """How new rows are read."""
    derivation: Derivation = field(default_factory=Derivation)
    """The features of dates and text that it uses."""
    typical: Mapping[str, float | str | None] = field(default_factory=dict)
    """Their values in a typical row."""
    steps: tuple[Transform, ...] = ()
    cures: tuple[Message, ...] = ()
    """What the checks did to the training table."""
    promise: Promise | None = None
    adjustment: Adjustment | None = None
    """A recalibration that the model's own form cannot hold."""

    predicts: ClassVar[type[Target]]

    def __post_init__(self) -> None:
        known = {each.name: each.categories for each in self.inputs}
        typical = {each.name: each.spread.typical for each in self.inputs if each.spread}
        object.__setattr__(self, "schema", self.schema.knowing(known, self.classes).sized(typical))

    def reading(
        self, schema: Schema | None, checks: Iterable[Message] = (), *, text_labels: bool
    ) -> Self:
        """Return it with how its training table was read, and what the checks did to that."""
        cures = tuple(each for each in checks if each.action != "none")
        return replace(self, schema=schema or self.schema, cures=cures)

    @property
    def target(self) -> str:
        return self.schema.target.name

    @property
    def classes(self) -> tuple[str, ...]:
        """A number has none."""
        return ()

    @property
    @abstractmethod
    def rows(self) -> int:
        """The number of training rows."""

    @cached_property
    def readable(self) -> Readable | None:
        """The model, if it can be printed in the table's own terms."""
        return None if self.steps or self.adjustment else self._in_own_terms()

    def _in_own_terms(self) -> Readable | None:
        return self.model.readable

    @property
    def selected_features_(self) -> list[str]:
        """The columns that it needs."""
        return [each.name for each in self.inputs]

    @property
    def card_(self) -> pd.DataFrame:
        """Of a scorecard, the printed rows."""
        return self._printed_if("card")

    @property
    def equation_(self) -> pd.DataFrame:
        """Of logistic or linear regression, the coefficients in the columns' own units."""
        return self._printed_if("equation")

    def explain(self, rows: Any, reasons: int = 0) -> pd.DataFrame:
        """Each row's ``prediction``, how sure that is, and the ``rule`` behind it.

        With ``reasons``, any model names so many columns that did most to raise each row.
        """
        if not reasons:
            self._must_be_readable("explain a prediction")
        return with_index_of(rows, self.explained(self._read(rows), self._labels, reasons))

    def contributions(self, rows: Any) -> pd.DataFrame:
        """What each column adds to each row's score. With ``(typical)``, they sum to the score."""
        found = self.against_typical(self._read(rows))
        found.added.insert(0, "(typical)", found.typical, allow_duplicates=True)
        return with_index_of(rows, found.added)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the file that `load_model` and `bdra predict` read."""
        file.write(Path(path).expanduser(), self.to_json())

    @abstractmethod
    def to_sql(self, dialect: str | None = None, score: object = None) -> str: ...

    def apply(self, features: pd.DataFrame, reasons: int = 0) -> pd.DataFrame:
        """Return what `bdra predict` writes of rows that the schema has read."""
        return self.explained(features, None, reasons, with_rule=self.applies_with_rule)

    @property
    def applies_with_rule(self) -> bool:
        """An equation's rule would be new for every row, and as long as the row, so it has none."""
        return self.readable is self.model

    def explained(
        self,
        features: pd.DataFrame,
        labels: NDArray[Any] | None,
        reasons: int = 0,
        *,
        with_rule: bool = True,
    ) -> pd.DataFrame:
        """The same for Python. ``labels`` stand in for the classes' names."""
        if not (isinstance(reasons, Integral) and 0 <= reasons <= MOST_REASONS):
            raise InputError(
                Option("reasons", subject=True),
                f" must be a whole number from 1 to {MOST_REASONS}, not {reasons!r}.",
            )
        derived = self.with_derived(features) if self.readable else features
        frame, predicted = self._predicted(derived, labels)
        if self.readable and with_rule:
            frame["rule"] = self.readable.reasons(derived, predicted)
        places, lists = self.unusual(features)
        frame["unusual"] = pd.Categorical([*map("; ".join, lists)]).take(places)
        if reasons:
            frame = pd.concat([frame, self.against_typical(features).reasons(reasons)], axis=1)
        return frame

    def scores(self, features: pd.DataFrame) -> Floats:
        """Return such rows' probabilities, or their numbers in one column."""
        return np.concatenate([self._predict(each) for each in self._batches(features)])

    def scores_of_one(self, case: Case) -> tuple[Floats, Floats]:
        """Return one row's scores, and those as a decision weighs them. It has what is derived."""
        inputs = self._through_steps(OneRow(case, self.schema, self.derivation))
        scores = self._predict(inputs)
        return scores[0], self.model.weighed(inputs, scores)[0]

    @abstractmethod
    def outputs(self, features: pd.DataFrame) -> Floats:
        """Return the positive class's probabilities, or the numbers."""

    def weights(self, sample: pd.DataFrame) -> dict[str, float]:
        """Return each column's share of the sizes of the contributions, the largest first.

        Of very many columns that would take minutes, so all get 0.
        """
        if not 0 < len(self.inputs) <= _MOST_WEIGHED_COLUMNS:
            return dict.fromkeys(self.selected_features_, 0.0)
        rows = sample[self.selected_features_].iloc[:: len(sample) // _WEIGHED_ROWS + 1]
        sizes = self.against_typical(rows.reset_index(drop=True)).added.abs().mean()
        shares = sizes / (sizes.sum() or 1)
        return dict(shares.sort_values(ascending=False, kind="stable").items())

    def adjusted(self, change: Adjustment, sample: pd.DataFrame) -> Self:
        """Return it with a new level and slope. A card stays a card, and an equation one."""
        model = None
        if not (self.adjustment or self.steps):
            model = self.model.adjusted(change, self._inputs(sample))
        if model is None:
            return replace(self, adjustment=change.after(self.adjustment))
        return replace(self, model=model)

    def unusual_values(self, features: pd.DataFrame) -> dict[str, Bools]:
        """Mark by column the values far outside what training saw, and gaps where it saw none."""
        derived = self.derivation.sources
        plain = (each for each in self.inputs if each.name not in derived)
        return {each.name: each.is_unusual(features[each.name]) for each in plain}

    def have_no_value(self, features: pd.DataFrame) -> Bools:
        """Mark the rows in which every column is empty, or a category that is new.

        If it has very few columns, and training had gaps in each, such rows may be usual.
        """
        gapless = (not (each.spread and each.spread.rows[-1]) for each in self.inputs)
        found = np.full(len(features), len(self.inputs) > _FEW_COLUMNS or any(gapless))
        for each in self.inputs:
            column = features[each.name]
            lacks = column.isna().to_numpy()
            if each.categories and each.name not in self.derivation.sources:
                lacks = lacks | each.is_new(column)
            found &= lacks
        return found

    def unusual(self, features: pd.DataFrame) -> tuple[Ints, list[list[str]]]:
        """Return each row's place among some lists of columns. One with no value has all."""
        marks = self.unusual_values(features)
        has_none = self.have_no_value(features)
        places = np.zeros(len(features), np.int64)
        lists: list[list[str]] = [[]]
        for name in self.selected_features_:
            is_marked = has_none | marks.get(name, False)
            if is_marked.any():
                places, pairs = pd.factorize(2 * places + is_marked)
                lists = [lists[pair // 2] + ([name] if pair % 2 else []) for pair in pairs]
        return places, lists

    def with_derived(self, features: pd.DataFrame) -> pd.DataFrame:
        """Return such rows with the derived features beside their columns."""
        return self._inputs(features).features

    def unseen(self, features: pd.DataFrame) -> dict[str, set[str]]:
        """Return by column some new categories. Among very many, a new one is no surprise."""
        found = self.schema.unseen(features)
        return {name: found[name] for name in found if name not in self.derivation.sources}

    def printed(self, labels: NDArray[Any] | None = None) -> pd.DataFrame:
        return self._must_be_readable("be printed").printed(np.empty(0))

    def conditions(self) -> dict[str, list[str]]:
        """Return by column what a readable model asks of it, in words."""
        return self.derivation.by_column(self.readable.conditions()) if self.readable else {}

    def cautions(self) -> list[str]:
        """Return what its user should be warned of."""
        found = self.model.cautions()
        if isinstance(self.model, CardOfTerms) and not self.steps:
            used = self.derivation.columns_of(self.model.names)
            if idle := [name for name in self.selected_features_ if name not in used]:
                found.append(
                    f"The card has no row for {listed(idle)}, though required: no row on that "
                    "would change a prediction, or keep to its direction."
                )
        return found

    def to_json(self) -> str:
        content = {
            "format": file.FORMAT,
            "version": file.VERSION,
            "method": self.method,
            "target": self.target,
            **self._own_keys(),
            "columns": self.schema.names,
            "schema": file.schema_keys(self.schema),
            "parameters": self.parameters,
            "inputs": [each.model_dump() for each in self.inputs],
            "steps": [file.part_keys(each) for each in self.steps],
            "model": file.part_keys(self.model),
        }
        if self.derivation:
            content["derived"] = self.derivation.model_dump()["features"]
            content["typical"] = self.typical
        if self.promise:
            content["promise"] = self.promise.model_dump()
        if self.adjustment:
            content["adjustment"] = self.adjustment.model_dump()
        if self.cures:
            content["checks"] = [each.dump() for each in self.cures]
        return json.dumps(content, ensure_ascii=False, allow_nan=False) + "\n"

    def check_parts(self) -> Self:
        """Pass a row through the parts from a file, to see that they fit each other."""
        row = {
            each.name: pd.Series(
                ["?" if each.kind == "categories" else None], dtype=DTYPES[each.kind]
            )
            for each in self.schema.features
        }
        try:
            are_columns = len(row.keys() & self.schema.names) == len(self.inputs)
            require(are_columns, "a feature is not a column")
            self._check_row(pd.DataFrame(row, [0]))
        except (ValueError, LookupError, AttributeError, TypeError, NotImplementedError) as error:
            raise file.damaged(error) from None
        return self

    def __repr__(self) -> str:
        title = f"{type(self).__name__} for {self.target!r}"
        if self.readable:
            return f"{title}\n{self.printed(self._labels).to_string(na_rep='')}"
        return f"{title}: {self.method} on {listed(self.selected_features_)}"

    def _repr_html_(self) -> str | None:
        if not self.readable:
            return None
        digits = "{:.3g}" if self.classes else "{:,.12g}"
        frame = self.printed(self._labels)
        return str(frame.to_html(float_format=digits.format, na_rep="", classes=_NO_FORMULAS))

    @abstractmethod
    def _predicted(
        self, features: pd.DataFrame, labels: NDArray[Any] | None
    ) -> tuple[pd.DataFrame, Values]:
        """Return the columns that every model of this kind writes, and the predictions."""

    @abstractmethod
    def _score(self, features: pd.DataFrame) -> Floats:
        """Return what the columns' contributions sum to."""

    @property
    def _score_sign(self) -> int:
        return 1

    def against_typical(self, features: pd.DataFrame) -> Contributions:
        """Return the `contributions` of rows that the schema has read."""
        typical = self.with_derived(typical_row(self.inputs, self.schema, self.typical))
        features = self.with_derived(features)
        [start] = self._score(typical)
        card = self.readable
        if isinstance(card, CardOfTerms) and card.effects is not None:
            added = of_terms(card.terms[1:], card.effects, features, typical, self.derivation)
            if not self.classes:  # A card may multiply, and a result be held to its limits.
                total = sum(added.values(), np.zeros(len(features)))
                cancels = np.abs(total) <= 1e-12 * np.abs(card.effects).max(initial=0)
                ratio = (self._score(features) - start) / np.where(cancels, 1, total)
                ratio[cancels] = start if isinstance(card, NumberCard) and card.multiplies else 1
                added = {name: each * ratio for name, each in added.items()}
        else:
            added = by_orders(self._score, features, typical, self.derivation)
        frame = pd.DataFrame(added, pd.RangeIndex(len(features)))
        frame = frame.reindex(columns=self.selected_features_, fill_value=0.0)
        return Contributions(float(start), frame, self._score_sign)

    @abstractmethod
    def _own_keys(self) -> dict[str, Any]:
        """Return the keys of its file that only this kind of model has."""

    @abstractmethod
    def _check_row(self, features: pd.DataFrame) -> None: ...

    @property
    def _labels(self) -> NDArray[Any] | None:
        return None

    def _predict(self, inputs: Inputs) -> Floats:
        scores = self.model.predict(inputs)
        return self.adjustment(scores) if self.adjustment else scores

    def _batches(self, features: pd.DataFrame) -> Iterator[Inputs]:
        """Yield the rows as the model takes them, a few at a time so that memory stays bounded."""
        width = (
            1
            if self.readable is self.model
            else sum(len(each.categories) + 1 for each in self.inputs)
        )
        width += len(self.derivation.features)
        size = _CELLS_AT_ONCE // max(width, 100) + 1
        for start in range(0, max(len(features), 1), size):
            yield self._through_steps(self._inputs(features.iloc[start : start + size]))

    def _through_steps(self, inputs: Inputs) -> Inputs:
        for step in self.steps:
            inputs = step.apply(inputs)
        return inputs

    def _inputs(self, table: pd.DataFrame) -> Inputs:
        """A derived feature that the rows have already is taken as it is."""
        lacking = self.derivation.only(
            [name for name in self.derivation.by_name if name not in table]
        )
        if not lacking:
            return Inputs(table)
        return Inputs(pd.concat([table, lacking.values(table, {})], axis=1))

    def _writer(self, dialect: str | None) -> Writer:
        return Writer(dialect, self.schema, self.inputs, self.derivation)

    def _must_be_readable(self, to: str) -> Readable:
        if self.readable is None:
            detail = " with thousands of words" if getattr(self.model, "words", ()) else ""
            if self.adjustment:
                detail += ", recalibrated"
            raise InputError(
                f"Only a card, a table or an equation of the data's own columns can {to}, and this "
                f"model is {self.method}{detail}. Train one with ",
                Option("method", "scorecard"),
                ".",
            )
        return self.readable

    def _printed_if(self, noun: str) -> pd.DataFrame:
        if self.readable is None or self.readable.noun != noun:
            raise AttributeError(f"A model of {self.method} has no {noun}_.")
        return self.printed(self._labels)

    def _read(self, rows: Any) -> pd.DataFrame:
        if isinstance(rows, dict | pd.Series):
            raise InputError("Give the rows as a DataFrame. For one row: pd.DataFrame([row]).")
        read = Source(rows).all_rows(self.schema, Hints(every_row=True))
        unseen = (unseen_warning(*each) for each in self.unseen(read.features).items())
        moved = DriftMonitor(self.inputs).add(read.features).warnings
        for warning in (*read.warnings, *unseen, *moved):
            warnings.warn(warning, stacklevel=3)
        return read.features


def fitted_parts(
    pipeline: Pipeline, data: Dataset, target: str, context: Context
) -> dict[str, Any]:
    """Fit on all rows, and return the fields of `Trained`."""
    registry.check_installed(pipeline.kinds)
    inputs = Inputs.to_learn(data.features, data.target)
    transform, model = pipeline.fit(inputs, data.target, context)
    model = model.portable()
    if context.details.diverged:
        raise InputError("The network diverged, so there is no model. Lower its learning_rate.")
    step = transform.portable()
    needed = inputs.columns if transform.kept is None else transform.kept
    if model.is_constant:
        needed = []
        step = None
    elif model.kept is not None and step is None:
        needed = [*model.kept, *data.target.rules.required]
    columns = inputs_of(data.features, inputs.columns_of(needed))
    kinds = {each.name: kind_of(data.features[each.name]) for each in columns}
    is_number = data.target.task == "regression"
    derivation = inputs.only(needed).derivation
    return {
        "method": pipeline.name,
        "parameters": pipeline.learner.params,
        "model": model,
        "inputs": columns,
        "schema": Schema.plain([*data.features, target], target, kinds, of_numbers=is_number),
        "derivation": derivation,
        "typical": typical_values(inputs.features, derivation),
        "steps": () if step is None else (step,),
    }


def with_index_of(rows: Any, frame: pd.DataFrame) -> pd.DataFrame:
    return frame.set_axis(rows.index) if isinstance(rows, pd.DataFrame) else frame
