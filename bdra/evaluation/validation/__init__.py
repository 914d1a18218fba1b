"""Judge a saved model on new rows, which may come a shard at a time."""

from collections import Counter
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np
import pandas as pd

from bdra.arrays import Bools, Floats
from bdra.data.target import Numbers
from bdra.errors import InputError
from bdra.evaluation.curves import Curves, costs_of
from bdra.evaluation.metrics import METRICS
from bdra.evaluation.validation import drift, groups
from bdra.evaluation.validation.drift import Drift
from bdra.evaluation.validation.groups import Gap, Group, Grouping
from bdra.evaluation.validation.tally import UNKNOWN, Basis, Judged, Tally
from bdra.models.classifier import Classifier
from bdra.models.inputs import DriftMonitor
from bdra.models.making import AnyTrained
from bdra.models.promise import as_stored
from bdra.reading.names import listed
from bdra.reading.schema import stacked

MOST_SCORES = 200_000
"""Past so many distinct ones, neighbouring scores are tied."""
SAMPLE_CELLS = 1_000_000
_MOST_UNKNOWN = 0.1
"""The share of the labels. With more, they are likelier spelled otherwise than new."""
_FEWEST_ROWS = 20
_ROWS_AT_ONCE = 250_000

Verdict = Literal["kept", "better", "worse", "no-promise", "no-labels", "cannot-tell"]


@dataclass(frozen=True)
class Validation:
    trained: AnyTrained
    rows: int
    tally: Tally | None
    """Of the rows that have a label."""
    by: str | None
    groups: list[Group]
    gaps: list[Gap]
    drift: list[Drift]
    score_drift: Drift | None
    unusual: dict[str, int]
    """By column, the rows that are far outside what training saw."""
    unknown: dict[str, int]
    """The labels that the model does not have, with their rows."""
    sample: pd.DataFrame
    sample_truth: Floats
    """NaN where a row has no label."""
    class_shares: Floats
    """Among the rows that have one of the model's classes."""

    @property
    def verdict(self) -> Verdict:
        """A difference must pass both intervals together, as Zou and Donner join them."""
        promise = self.trained.promise
        if self.tally is None:
            return "no-labels"
        if promise is None:
            return "no-promise"
        found = self.tally.metrics.get(promise.metric)
        if found is None or self.tally.has_one_class or self.tally.rows < _FEWEST_ROWS:
            return "cannot-tell"
        rise = found.value - promise.value
        side = int(rise < 0)
        reach = np.hypot(found.value - found.ci[side], promise.ci[1 - side] - promise.value)
        if abs(rise) <= reach + 1e-9 * abs(promise.value):
            return "kept"
        return "worse" if METRICS[promise.metric].sign * rise > 0 else "better"

    @property
    def curves(self) -> Curves | None:
        tally = self.tally
        if not (tally and tally.basis.n_classes and tally.ranking.has_both):
            return None
        costs = costs_of(tally.basis.costs, tally.basis.positive)
        return Curves(tally.ranking, tally.ranking, costs)


class Validator:
    """It keeps sums, a bounded list of scores and a small sample, however many rows it is given."""

    def __init__(self, trained: AnyTrained, *, weights_are_counts: bool = True) -> None:
        self._trained = trained
        self._are_counts = weights_are_counts
        self._basis: Basis | None = None
        self._rows = 0
        self._tally: Tally | None = None
        self._grouping = Grouping()
        self._by: str | None = None
        self._monitor = DriftMonitor(trained.inputs)
        self._scores = trained.promise and trained.promise.scores
        self._score_counts = np.zeros(len(self._scores.rows) if self._scores else 0, np.int64)
        self._unusual: Counter[str] = Counter()
        self._unknown: Counter[str] = Counter()
        self._class_rows = np.zeros(len(trained.classes))
        self._sample: list[tuple[pd.DataFrame, Floats]] = []
        self._sample_step = 1

    def add(
        self,
        features: pd.DataFrame,
        labels: pd.Series | None,
        by: pd.Series | None = None,
        weights: Floats | None = None,
    ) -> None:
        for start in range(0, len(features), _ROWS_AT_ONCE):
            rows = slice(start, start + _ROWS_AT_ONCE)
            beside = (None if each is None else each[rows] for each in (labels, by, weights))
            self._add(features[rows], *beside)

    def result(self) -> Validation:
        trained = self._trained
        tally = self._tally
        if tally and self._unknown.total() > _MOST_UNKNOWN * tally.rows:
            raise InputError(
                f"{self._unknown.total():,} of the {tally.rows:,} labels are none of the model's "
                f"classes: it has {listed(trained.classes)}, and not {listed([*self._unknown])}. "
                f"Spell them as in training, or leave out {trained.target!r} to see only drift."
            )
        found = self._grouping.groups()
        if not self._are_counts:
            tally = tally and tally.as_evidence()
            found = [replace(each, tally=each.tally and each.tally.as_evidence()) for each in found]
        sample = stacked([features for features, _ in self._sample])
        score_drift = None
        if self._scores:
            n_tests = len(self._monitor.counts) + 1
            score_drift = drift.stability("score", self._scores, self._score_counts, n_tests)
        return Validation(
            trained=trained,
            rows=self._rows,
            tally=tally,
            by=self._by,
            groups=found,
            gaps=groups.gaps(found),
            drift=drift.of_columns(trained, self._monitor.counts, sample),
            score_drift=score_drift,
            unusual=dict((+self._unusual).most_common()),
            unknown=dict(self._unknown),
            sample=sample,
            sample_truth=np.concatenate([truth for _, truth in self._sample]),
            class_shares=self._class_rows / (self._class_rows.sum() or 1),
        )

    def _add(self, features: pd.DataFrame, labels: Any, by: Any, weights: Any) -> None:
        trained = self._trained
        if isinstance(trained, Classifier):
            predicted, scores = trained.predictions(features)
            outputs = scores[:, trained.positive]
        else:
            said = trained.with_ranges(features)
            predicted = outputs = said["prediction"].to_numpy()
            scores = said[["low", "high"]].to_numpy()
        self._watch(features, outputs)

        weights = np.ones(len(features)) if weights is None else weights
        has_label = np.zeros(len(features), bool)
        truth = np.zeros(len(features))
        if labels is not None:
            has_label = labels.notna().to_numpy() & (weights > 0)
            truth = self._truth(labels, weights)
        self._keep_some(features, np.where(has_label, truth, np.nan))
        judged = Judged(truth, predicted, scores, weights)
        if has_label.any():
            tally = self._tally_of(judged.take(has_label))
            self._tally = (self._tally + tally if self._tally else tally).coarsened(MOST_SCORES)
        if by is not None:
            self._add_to_groups(by, judged, has_label)

    def _watch(self, features: pd.DataFrame, outputs: Floats) -> None:
        self._monitor.add(features)
        if self._scores:
            self._score_counts += self._scores.count(as_stored(outputs))
        self._unusual.update(
            {name: int(are.sum()) for name, are in self._trained.unusual_values(features).items()}
        )

    def _keep_some(self, features: pd.DataFrame, truth: Floats) -> None:
        """Keep every nth row, and halve those whenever they are too many."""
        room = max(SAMPLE_CELLS // max(features.shape[1], 25), 1000)
        self._rows += len(features)
        while self._rows > room * self._sample_step:
            self._sample_step *= 2
            self._sample = [(rows[::2], own[::2]) for rows, own in self._sample]
        step = self._sample_step
        self._sample.append((features[::step].copy(), truth[::step].copy()))

    def _truth(self, labels: pd.Series, weights: Floats) -> Floats:
        classes = self._trained.classes
        if not classes:
            return np.asarray(labels.to_numpy(float))
        places = pd.Index(classes).get_indexer(labels.cat.categories)
        truth = np.append(places, UNKNOWN)[labels.cat.codes]
        is_known = truth != UNKNOWN
        self._class_rows += np.bincount(truth[is_known], weights[is_known], len(classes))
        new = labels[~is_known & (weights > 0)].value_counts()
        self._unknown.update(new[new > 0].to_dict())
        return np.asarray(truth)

    def _tally_of(self, judged: Judged) -> Tally:
        trained = self._trained
        if self._basis is None and isinstance(trained, Classifier):
            costs = () if trained.top else trained.costs
            self._basis = Basis(len(trained.classes), trained.positive, costs)
        elif self._basis is None:
            first = Numbers(judged.truth)
            self._basis = Basis(0, centre=first.mean, unit=first.spread or abs(first.mean) or 1)
        return Tally.of(self._basis, judged)

    def _add_to_groups(self, by: pd.Series, judged: Judged, has_label: Bools) -> None:
        self._by = str(by.name)
        places, keys = self._grouping.keys(by)
        order = np.argsort(places, kind="stable")
        ends = np.bincount(places, minlength=len(keys)).cumsum()
        for key, rows in zip(keys, np.split(order, ends[:-1]), strict=True):
            if not len(rows):
                continue
            labelled = rows[has_label[rows]]
            tally = self._tally_of(judged.take(labelled)) if len(labelled) else None
            flagged = 0
            if isinstance(self._trained, Classifier):
                flagged = int((judged.predicted[rows] == self._trained.positive).sum())
            self._grouping.add(key, Group("", len(rows), flagged, tally), MOST_SCORES)
