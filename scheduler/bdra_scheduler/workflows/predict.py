"""Apply a model that stays loaded to rows that come as mappings, a few at a time."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from bdra.data.target import least_costly
from bdra.errors import InputError
from bdra.methods.adrs.table import Table
from bdra.methods.scorecard.card import Card
from bdra.methods.scorecard.number_card import NumberCard
from bdra.methods.scorecard.terms import Case
from bdra.models.classifier import SCORE_DIGITS, Classifier
from bdra.models.making import AnyTrained
from bdra.models.regressor import Regressor
from bdra.reading.schema import Rows
from bdra.reading.schema.records import Record, RecordReader
from bdra_scheduler.analysis.predicted import PredictedRows

Answer = dict[str, Any]
"""A ``prediction``, with ``probabilities`` by class or else with ``low`` and ``high``."""


class Answers(NamedTuple):
    rows: list[Answer]
    warnings: list[str]


@dataclass(frozen=True)
class Explained:
    """One case's prediction, with one of three kinds of reason."""

    answer: Answer
    warnings: list[str]
    points: dict[int, float] = field(default_factory=dict)
    """Of a card: by their places, the rows that gave any."""
    rule: str = ""
    """Of a table."""
    pushes: dict[str, float] = field(default_factory=dict)
    """Of other models: by column, how far it moves the number or the positive class's score."""


class Predictor:
    def __init__(self, trained: AnyTrained) -> None:
        self.trained = trained
        self._reader = RecordReader(trained.schema)

    def at_once(self, record: Record) -> Answers | None:
        """Answer without pandas, if the record is plain and needs no warning."""
        trained = self.trained
        case = self._reader.plainly(record)
        if case is None or not self._is_usual(case):
            return None
        case = trained.derivation.of_one(case)
        if isinstance(trained.readable, Table) and None in case.values():
            return None  # No single rule may hold.
        has_card = isinstance(trained.readable, Card | NumberCard)
        answer = self._by_card(case) if has_card else self._by_any_model(case)
        return Answers([answer | {"unusual": []}], [])

    def predict(self, records: Sequence[Record], reasons: int = 0) -> Answers:
        return self._predict(self._reader.read(records), reasons)[0] if records else Answers([], [])

    def faults(self, record: Record) -> dict[str, str]:
        """Say by column why its value cannot be read."""
        schema = self.trained.schema
        found = {}
        for column in schema.features:
            try:
                RecordReader(schema.knowing({column.name: column.categories})).read([record])
            except InputError as error:
                found[column.name] = str(error)
        return found

    def explain(self, record: Record) -> Explained:
        rows = self._reader.read([record])
        ([answer], warnings), frame = self._predict(rows)
        found = Explained(answer, warnings)
        classes = self.trained.classes
        at = classes.index(answer["prediction"]) if classes else 0
        card = self.trained.readable
        if isinstance(card, Card | NumberCard):
            given = card.given(self.trained.with_derived(rows.features), np.array([at]))[
                :, 0
            ].tolist()
            return replace(found, points={place: n for place, n in enumerate(given) if n})
        if "rule" in frame:
            return replace(found, rule=frame["rule"][0])
        _, added, sign = self.trained.against_typical(rows.features)
        return replace(found, pushes=(sign * added.iloc[0]).to_dict())

    def _is_usual(self, case: Case) -> bool:
        has_a_value = False
        for each in self.trained.inputs:
            value = case[each.name]
            if value is None:
                is_usual = each.expects_gaps
            else:
                has_a_value = True
                is_usual = not each.numeric or each.usual[0] <= value <= each.usual[1]
            if not is_usual:
                return False
        return has_a_value

    def _by_card(self, case: Case) -> Answer:
        trained = self.trained
        if isinstance(trained, Classifier):
            assert isinstance(trained.model, Card)
            probabilities = trained.model.predict_one(case)
            costs = trained.costs or (1.0,) * len(probabilities)
            stakes = [each * cost for each, cost in zip(probabilities, costs, strict=True)]
            answer = self._of_classes(trained.classes[stakes.index(max(stakes))], probabilities)
            if trained.model.scale:
                total = trained.model.totals_of_one(case)[trained.model.scored]
                answer["score"] = round(total, SCORE_DIGITS)
            return answer
        assert trained.card
        return self._of_a_number(trained.card.predict_one(case), case)

    def _by_any_model(self, case: Case) -> Answer:
        trained = self.trained
        scores, weighed = trained.scores_of_one(case)
        if isinstance(trained, Classifier):
            label = trained.classes[int(least_costly(weighed, trained.costs))]
            return self._of_classes(label, scores.tolist())
        return self._of_a_number(float(scores[0]), case)

    def _of_a_number(self, number: float, case: Case) -> Answer:
        assert isinstance(self.trained, Regressor)
        assert self.trained.ranges
        low, high = self.trained.ranges.around_one(number, case)
        return {"prediction": number, "low": low, "high": high}

    def _predict(self, rows: Rows, reasons: int = 0) -> tuple[Answers, pd.DataFrame]:
        predicted = PredictedRows(self.trained)
        frame = self.trained.apply(rows.features, reasons)
        predicted.add(rows, frame)
        if classes := self.trained.classes:
            probabilities = frame.iloc[:, 1 : 1 + len(classes)].to_numpy().tolist()
            answers = list(map(self._of_classes, frame["prediction"].tolist(), probabilities))
        else:
            answers = frame[["prediction", "low", "high"]].to_dict("records")
        places, lists = self.trained.unusual(rows.features)
        for answer, place in zip(answers, places, strict=True):
            answer["unusual"] = lists[place]
        if "score" in frame:
            for answer, score in zip(answers, frame["score"].tolist(), strict=True):
                answer["score"] = score
        for rank in range(1, reasons + 1):
            ranked = frame[f"reason_{rank}"].tolist(), frame[f"effect_{rank}"].tolist()
            for answer, column, effect in zip(answers, *ranked, strict=True):
                found = answer.setdefault("reasons", [])
                if isinstance(column, str):
                    found.append({"column": column, "effect": effect})
        return Answers(answers, [*rows.warnings, *predicted.warnings]), frame

    def _of_classes(self, label: str, probabilities: list[float]) -> Answer:
        by_class = dict(zip(self.trained.classes, probabilities, strict=True))
        return {"prediction": label, "probabilities": by_class}
