"""Apply a classifier that stays loaded to rows that come as mappings, a few at a time."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import pandas as pd

from bdra.errors import InputError
from bdra.methods.scorecard.card import Card
from bdra.models.classifier import Classifier
from bdra.reading.schema import Rows
from bdra.reading.schema.records import Record, RecordReader
from bdra_scheduler.analysis.classified import Classified


class Predictions(NamedTuple):
    labels: list[str]
    probabilities: list[list[float]]
    """In the order of the classifier's classes."""
    warnings: list[str]


@dataclass(frozen=True)
class Explained:
    """One case's prediction, with one of three kinds of reason."""

    label: str
    probabilities: list[float]
    warnings: list[str]
    points: list[tuple[str, float]] = field(default_factory=list)
    """Of a card: the rows that gave any."""
    rule: str = ""
    """Of a table."""
    without: dict[str, float] = field(default_factory=dict)
    """Of other models: by column, the label's probability if that value were missing."""


class Predictor:
    def __init__(self, classifier: Classifier) -> None:
        self.classifier, self._reader = classifier, RecordReader(classifier.schema)
        self._card = card if isinstance(card := classifier.fitted.readable, Card) else None
        self._costs = classifier.costs or (1.0,) * len(classifier.classes)

    def at_once(self, record: Record) -> Predictions | None:
        """In microseconds, if the model is a card and the record is plain."""
        if self._card is None or (case := self._reader.plainly(record)) is None:
            return None
        probabilities = self._card.probabilities_for(case)
        stakes = [each * cost for each, cost in zip(probabilities, self._costs, strict=True)]
        return Predictions(
            [self.classifier.classes[stakes.index(max(stakes))]], [probabilities], []
        )

    def predict(self, records: Sequence[Record]) -> Predictions:
        return self._predict(self._reader.read(records))[0] if records else Predictions([], [], [])

    def faults(self, record: Record) -> dict[str, str]:
        """By column, why its value cannot be read."""
        schema, found = self.classifier.schema, {}
        for column in schema.features:
            try:
                RecordReader(schema.knowing({column.name: column.categories})).read([record])
            except InputError as error:
                found[column.name] = str(error)
        return found

    def explain(self, record: Record) -> Explained:
        ([label], [probabilities], warnings), frame = self._predict(
            rows := self._reader.read([record])
        )
        at, told = self.classifier.classes.index(label), (label, probabilities, warnings)
        if self._card:
            given = self._card.given(rows.features, np.array([at]))[:, 0].tolist()
            points = zip(map(str, self._card.terms), given, strict=True)
            return Explained(*told, points=[(rule, n) for rule, n in points if n])
        if "rule" in frame:
            return Explained(*told, rule=frame["rule"][0])
        names = [name for name in rows.features if rows.features[name].notna().all()]
        blanked = self._reader.read([record, *({**record, name: None} for name in names)]).features
        others = self.classifier.fitted.probabilities(blanked)[1:, at].tolist()
        return Explained(*told, without=dict(zip(names, others, strict=True)))

    def _predict(self, rows: Rows) -> tuple[Predictions, pd.DataFrame]:
        classes, classified = np.array(self.classifier.classes, object), Classified(self.classifier)
        frame = self.classifier.fitted.predictions(rows.features, classes, self.classifier.costs)
        classified.add(rows, frame)
        probabilities = frame.iloc[:, 1 : 1 + len(classes)].to_numpy().tolist()
        warnings = [*rows.warnings, *classified.warnings]
        return Predictions(frame["prediction"].tolist(), probabilities, warnings), frame
