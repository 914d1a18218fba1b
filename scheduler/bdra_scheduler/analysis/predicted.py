"""What predicting rows shows: new or moved values and, if they have labels, the error."""

import math
from collections import Counter, defaultdict
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from bdra.arrays import Bools
from bdra.data.target import MAX_CLASSES
from bdra.evaluation.predictions import Confusion
from bdra.methods.adrs.table import NO_SINGLE_RULE
from bdra.models.inputs import DriftMonitor
from bdra.models.making import AnyTrained
from bdra.reading.schema import Rows
from bdra.reading.schema.categories import unseen_warning
from bdra_scheduler.wording import counted, joined


@dataclass
class Misses:
    """How far the predicted numbers are from the true ones, where rows have those."""

    rows: int = 0
    squares: float = 0.0
    in_range: int = 0

    def add(self, truth: pd.Series, predictions: pd.DataFrame) -> None:
        self.rows += int(truth.count())
        self.squares += float(((truth - predictions["prediction"]) ** 2).sum())
        self.in_range += int(truth.between(predictions["low"], predictions["high"]).sum())

    @property
    def rmse(self) -> float:
        return math.sqrt(self.squares / self.rows)


@dataclass
class _Marked:
    """The rows that have some mark, and the columns in which they have it."""

    rows: int = 0
    columns: dict[str, None] = field(default_factory=dict)

    def add(self, marks: dict[str, Bools]) -> None:
        self.rows += int(np.any([*marks.values()], axis=0).sum())
        self.columns |= dict.fromkeys(name for name in marks if marks[name].any())


class PredictedRows:
    """It is given the rows a shard at a time, and keeps only counts."""

    def __init__(self, trained: AnyTrained) -> None:
        self.rows = 0
        self.trained = trained
        self._without_rule = 0
        self._without_value = 0
        self._far = _Marked()
        self._gaps = _Marked()
        self._drift = DriftMonitor(trained.inputs)
        self._unseen: dict[str, set[str]] = defaultdict(set)
        self._pairs: Counter[tuple[str, str]] = Counter()
        self.misses = Misses()

    def add(self, rows: Rows, explained: pd.DataFrame) -> None:
        self.rows += len(explained)
        self._drift.add(rows.features)
        self._count_unusual(rows.features)
        if "rule" in explained:
            self._without_rule += int((explained["rule"] == NO_SINGLE_RULE).sum())
        for name, values in self.trained.unseen(rows.features).items():
            self._unseen[name] |= values
        if rows.labels is not None and not self.trained.classes:
            self.misses.add(rows.labels, explained)
        elif rows.labels is not None:
            pairs = explained.groupby([rows.labels, explained["prediction"]], observed=True).size()
            self._pairs.update(pairs.to_dict())

    @property
    def warnings(self) -> list[str]:
        found = [unseen_warning(name, values) for name, values in self._unseen.items()]
        found += self._drift.warnings
        if self._without_value:
            found.append(
                f"No usable value is in {counted(self._without_value, 'row')}: every column that "
                "the model needs is empty or a new category. Such a prediction is only a guess."
            )
        for marked, what in (
            (self._far, "far outside what training saw"),
            (self._gaps, "missing where training saw no gaps"),
        ):
            if marked.rows:
                found.append(
                    f"A value is {what} in {counted(marked.rows, 'row')}, so do not rely on the "
                    f"prediction there. Look at {joined([*marked.columns])}."
                )
        if self._without_rule:
            found.append(
                f"No single rule fired for {counted(self._without_rule, 'row')}, with a missing "
                "value or a category that training did not have. The cells that match their other "
                "values were added up."
            )
        if new := self._new_labels():
            found.append(
                f"Training did not have the labels {joined(new)}, so they count as errors."
            )
        return found

    @property
    def confusion(self) -> Confusion | None:
        """None if no row has a label, or if the labels are too many to be classes."""
        new = self._new_labels()
        if not self._pairs or len(new) > MAX_CLASSES:
            return None
        places = {name: place for place, name in enumerate([*self.trained.classes, *new])}
        counts = np.zeros((len(places), len(places)), np.int64)
        for (label, predicted), n in self._pairs.items():
            counts[places[label], places[predicted]] = n
        return Confusion(list(places), counts)

    def _count_unusual(self, features: pd.DataFrame) -> None:
        has_none = self.trained.have_no_value(features)
        self._without_value += int(has_none.sum())
        far = {}
        gaps = {}
        for name, marks in self.trained.unusual_values(features).items():
            is_missing = features[name].isna().to_numpy()
            far[name] = marks & ~has_none & ~is_missing
            gaps[name] = marks & ~has_none & is_missing
        self._far.add(far)
        self._gaps.add(gaps)

    def _new_labels(self) -> list[str]:
        return sorted({label for label, _ in self._pairs} - set(self.trained.classes))
