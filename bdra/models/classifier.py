"""A trained model of classes."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from bdra.arrays import Floats, Ints
from bdra.data.dataset import Dataset
from bdra.data.resampling import Resampling
from bdra.data.target import Classes, find_class, least_costly
from bdra.messages import Message
from bdra.methods.adrs.table import Table
from bdra.methods.equation import Equation
from bdra.methods.method import Context, Readable
from bdra.methods.pipeline import Pipeline
from bdra.methods.scorecard.card import Card
from bdra.models import sql
from bdra.models.sql import cards
from bdra.models.trained import Trained, fitted_parts
from bdra.reading.schema import Schema
from bdra.stored import require

POINTS = "points"
SCORE_DIGITS = 9
_FOR_CUT_OFF = 0.2
_SMALLEST = 1e-300


@dataclass(frozen=True, repr=False, kw_only=True)
class Classifier(Trained):
    """What `train` and `load_model` give for classes.

    New rows are a path or any DataFrame. Its columns are matched by name, in any order, and only
    `selected_features_` are needed. An array is matched by position, as a file with no header is.
    """

    class_rows: dict[str, int]
    """The classes as the training table spells them, in the model's order, with their rows."""
    costs: tuple[float, ...] = ()
    """Of missing a row of each class, if they differ."""
    top: float | None = None
    """If the costs only stand for a cut-off: the share of rows that it is to mark."""
    named_positive: str | None = None
    """The class that scores and reasons are about, if it is not the rarest."""
    text_labels: bool = False
    """Whether the labels were given as text, so that ``"1"`` must not come back as a number."""

    predicts = Classes

    @classmethod
    def fit(cls, pipeline: Pipeline, data: Dataset, name: str, seed: int, context: Context) -> Self:
        parts = fitted_parts(pipeline, data, name, context)
        fitted = cls(**parts, class_rows=data.classes.rows, costs=data.classes.costs)
        if fitted.positive != data.classes.positive:
            fitted = replace(fitted, named_positive=fitted.classes[data.classes.positive])
        if data.classes.top is None:
            return fitted
        return fitted._with_cut_off(pipeline, data, seed, context)

    def _with_cut_off(self, pipeline: Pipeline, data: Dataset, seed: int, context: Context) -> Self:
        """Mark the top share of new rows. For a model that memorises, a second fit shows those."""
        target = data.classes
        scorer: Classifier = self
        if pipeline.learner.memorises and data.n_groups > 1:
            data = replace(data, periods=None, target=replace(target, top=None))
            held_out = Resampling(test_fraction=_FOR_CUT_OFF).held_out(data, seed, 0)
            learned = data.take(np.flatnonzero(~held_out))
            if learned.target.varies:
                again = Context(context.seed, context.device)
                scorer = self.fit(pipeline, learned, self.target, seed, again)
                data = data.take(np.flatnonzero(held_out))
        model = scorer.model
        scores = [
            model.weighed(rows, model.predict(rows)) for rows in scorer._batches(data.features)
        ]
        costs = target.with_cut_off(np.concatenate(scores), data.target.weights).costs
        return replace(self, costs=costs, top=target.top if costs else None)

    def reading(
        self, schema: Schema | None, checks: Iterable[Message] = (), *, text_labels: bool
    ) -> Self:
        read = super().reading(schema, checks, text_labels=text_labels)
        return replace(read, text_labels=text_labels)

    @property
    def classes(self) -> tuple[str, ...]:
        return tuple(self.class_rows)

    @property
    def rows(self) -> int:
        return sum(self.class_rows.values())

    @cached_property
    def positive(self) -> int:
        return replace(
            Classes.of_sizes(self.class_rows), named_positive=self.named_positive
        ).positive

    def _in_own_terms(self) -> Readable | None:
        model = self.model.readable
        if isinstance(model, Equation) and len(self.classes) == 2:
            return model.about(self.positive)
        return model

    @property
    def cut_off(self) -> tuple[str, float] | None:
        """If it marks a top share of rows: their class, and the probability from which it does."""
        if self.top is None:
            return None
        positive = 0 if self.costs[0] != 1 else 1
        return self.classes[positive], 1 / (1 + self.costs[positive])

    @property
    def classes_(self) -> NDArray[Any]:
        """The labels, sorted. They are numbers or Booleans if all are spelled as such."""
        return np.sort(self._labels)

    @property
    def table_(self) -> pd.DataFrame:
        """Of ADRS, the printed table: a row per rule."""
        return self._printed_if("table")

    def predict(self, rows: Any) -> NDArray[Any]:
        """Each row's class: the likeliest, unless costs or equal priors favour another."""
        predicted, _ = self.predictions(self._read(rows))
        return np.asarray(self._labels[predicted])

    def predict_proba(self, rows: Any) -> Floats:
        """Shape (rows, classes), in the order of `classes_`. Costs do not change them."""
        return self.scores(self._read(rows))[:, np.argsort(self._labels)]

    def to_sql(self, dialect: str | None = None, score: object = None) -> str:
        """One expression that gives the class or, with ``score``, that label's probability.

        ``score="points"`` gives the total of a card for two classes. ``dialect`` is postgresql,
        sqlite, duckdb, mysql, sqlserver, bigquery or snowflake. None is standard SQL.
        """
        model = self._must_be_readable("be written as SQL")
        writer = self._writer(dialect)
        if score is None:
            return sql.decision(model, writer, self.classes, self.costs)
        is_one_total = isinstance(model, Card) and model.has_one_total
        if score == POINTS and POINTS not in self.classes and is_one_total:
            assert isinstance(model, Card)
            return cards.score(model, writer)
        return sql.probability(model, writer, self.classes.index(find_class(score, self.classes)))

    def outputs(self, features: pd.DataFrame) -> Floats:
        return self.scores(features)[:, self.positive]

    def predictions(self, features: pd.DataFrame) -> tuple[Ints, Floats]:
        """Return the number of the class of each row that was read, and its probabilities."""
        predicted = []
        probabilities = []
        for inputs in self._batches(features):
            scores = self._predict(inputs)
            predicted.append(least_costly(self.model.weighed(inputs, scores), self.costs))
            probabilities.append(scores)
        return np.concatenate(predicted), np.concatenate(probabilities)

    def printed(self, labels: NDArray[Any] | None = None) -> pd.DataFrame:
        labels = np.array(self.classes, object) if labels is None else labels
        return self._must_be_readable("be printed").printed(labels, self.costs)

    def _predicted(
        self, features: pd.DataFrame, labels: NDArray[Any] | None
    ) -> tuple[pd.DataFrame, Ints]:
        """Return ``prediction``, a ``p_`` column per class and, of a scaled card, ``score``."""
        labels = np.array(self.classes, object) if labels is None else labels
        predicted, probabilities = self.predictions(features)
        frame = pd.DataFrame(probabilities, columns=[f"p_{name}" for name in labels])
        frame.insert(0, "prediction", pd.Categorical.from_codes(predicted, labels))
        if isinstance(self.model, Card) and self.model.scale:
            frame["score"] = self._score(features).round(SCORE_DIGITS)
        return frame, predicted

    def _score(self, features: pd.DataFrame) -> Floats:
        """Return the printed total, or else the positive class's log-odds.

        A forest's or a table's probability can be 0, so it is taken as it is.
        """
        if (scored := self._scored) is not None:
            assert isinstance(self.readable, Card | Equation)
            return self.readable.totals(self.with_derived(features))[:, scored]
        scores = self.scores(features)
        chances = scores[:, self.positive]
        if isinstance(self.model, Table) or getattr(self.model, "kind", "") == "forest":
            return chances
        others = np.delete(scores, self.positive, axis=1).sum(axis=1)
        return np.asarray(np.log(chances.clip(_SMALLEST)) - np.log(others.clip(_SMALLEST)))

    @property
    def _score_sign(self) -> int:
        return 1 if self._scored in (None, self.positive) else -1

    @property
    def _scored(self) -> int | None:
        """The class that a printed total is for, if the model has just one."""
        if len(self.classes) != 2 or not isinstance(self.readable, Card | Equation):
            return None
        return self.readable.scored

    def _own_keys(self) -> dict[str, Any]:
        keys: dict[str, Any] = {
            "classes": self.classes,
            "class_rows": list(self.class_rows.values()),
            "costs": self.costs,
        }
        if self.named_positive is not None:
            keys["positive"] = self.named_positive
        if self.top:
            keys["top"] = self.top
        if self.text_labels and _typed(self.classes).dtype != object:
            keys["text_labels"] = True
        return keys

    def _check_row(self, features: pd.DataFrame) -> None:
        [found] = self.scores(features)
        require(len(found) == len(self.classes), "the model has other classes")
        require(found.min() >= 0 and abs(found.sum() - 1) < 1e-6, "it gives no probabilities")

    @cached_property
    def _labels(self) -> NDArray[Any]:
        return np.array(self.classes, object) if self.text_labels else _typed(self.classes)


def _typed(classes: tuple[str, ...]) -> NDArray[Any]:
    """Return the labels as Booleans, integers or floats, if that changes no spelling."""
    for parse in ("True".__eq__, np.int64, float):
        try:
            values = [parse(name) for name in classes]
        except (ValueError, OverflowError):
            continue
        if tuple(map(str, values)) == classes and np.isfinite(np.array(values)).all():
            return np.array(values)
    return np.array(classes, object)
