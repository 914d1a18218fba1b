"""What classifying rows shows: new or moved values and, if they have labels, the error."""

from collections import Counter, defaultdict

import numpy as np
import pandas as pd

from bdra.data.target import MAX_CLASSES
from bdra.evaluation.predictions import Confusion
from bdra.methods.adrs.table import NO_SINGLE_RULE
from bdra.models.classifier import Classifier
from bdra.models.inputs import DriftMonitor
from bdra.reading.schema import Rows
from bdra.reading.schema.categories import unseen_warning
from bdra_scheduler.wording import counted, joined


class ClassifiedRows:
    """It is given the rows a shard at a time, and keeps only counts."""

    def __init__(self, classifier: Classifier) -> None:
        self.rows = 0
        self._classifier = classifier
        self._without_rule = 0
        self._drift = DriftMonitor(classifier.inputs)
        self._unseen: dict[str, set[str]] = defaultdict(set)
        self._pairs: Counter[tuple[str, str]] = Counter()

    def add(self, rows: Rows, explained: pd.DataFrame) -> None:
        self.rows += len(explained)
        self._drift.add(rows.features)
        if "rule" in explained:
            self._without_rule += int((explained["rule"] == NO_SINGLE_RULE).sum())
        for name, values in self._classifier.schema.unseen(rows.features).items():
            self._unseen[name] |= values
        if rows.labels is not None:
            pairs = explained.groupby([rows.labels, explained["prediction"]], observed=True).size()
            self._pairs.update(pairs.to_dict())

    @property
    def warnings(self) -> list[str]:
        found = [unseen_warning(name, values) for name, values in self._unseen.items()]
        found += self._drift.warnings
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
        places = {name: place for place, name in enumerate([*self._classifier.classes, *new])}
        counts = np.zeros((len(places), len(places)), np.int64)
        for (label, predicted), n in self._pairs.items():
            counts[places[label], places[predicted]] = n
        return Confusion(list(places), counts)

    def _new_labels(self) -> list[str]:
        return sorted({label for label, _ in self._pairs} - set(self._classifier.classes))
