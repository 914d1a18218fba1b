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
from bdra_scheduler.analysis.classified import ClassifiedRows


class Answers(NamedTuple):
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
        self.classifier = classifier
        self._reader = RecordReader(classifier.schema)
        self._card = classifier.readable if isinstance(classifier.readable, Card) else None
        self._costs = classifier.costs or (1.0,) * len(classifier.classes)

    def at_once(self, record: Record) -> Answers | None:
        """Answer in microseconds, if the model is a card and the record is plain."""
        case = self._reader.plainly(record) if self._card else None
        if self._card is None or case is None:
            return None
        probabilities = self._card.predict_one(case)
        stakes = [each * cost for each, cost in zip(probabilities, self._costs, strict=True)]
        return Answers([self.classifier.classes[stakes.index(max(stakes))]], [probabilities], [])

    def predict(self, records: Sequence[Record]) -> Answers:
        return self._predict(self._reader.read(records))[0] if records else Answers([], [], [])

    def faults(self, record: Record) -> dict[str, str]:
        """Say by column why its value cannot be read."""
        schema = self.classifier.schema
        found = {}
        for column in schema.features:
            try:
                RecordReader(schema.knowing({column.name: column.categories})).read([record])
            except InputError as error:
                found[column.name] = str(error)
        return found

    def explain(self, record: Record) -> Explained:
        rows = self._reader.read([record])
        answers, frame = self._predict(rows)
        told = answers.labels[0], answers.probabilities[0], answers.warnings
        at = self.classifier.classes.index(answers.labels[0])
        if self._card:
            given = self._card.given(rows.features, np.array([at]))[:, 0].tolist()
            points = zip(map(str, self._card.terms), given, strict=True)
            return Explained(*told, points=[(rule, n) for rule, n in points if n])
        if "rule" in frame:
            return Explained(*told, rule=frame["rule"][0])
        names = [name for name in rows.features if rows.features[name].notna().all()]
        blanked = self._reader.read([record, *({**record, name: None} for name in names)]).features
        others = self.classifier.probabilities(blanked)[1:, at].tolist()
        return Explained(*told, without=dict(zip(names, others, strict=True)))

    def _predict(self, rows: Rows) -> tuple[Answers, pd.DataFrame]:
        classified = ClassifiedRows(self.classifier)
        frame = self.classifier.classify(rows.features)
        classified.add(rows, frame)
        probabilities = frame.iloc[:, 1 : 1 + len(self.classifier.classes)].to_numpy().tolist()
        warnings = [*rows.warnings, *classified.warnings]
        return Answers(frame["prediction"].tolist(), probabilities, warnings), frame
