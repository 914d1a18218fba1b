"""A comparison's methods side by side, on the same tested rows."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from bdra.arrays import Floats, Ints
from bdra_scheduler.analysis.aggregate import MethodResult, Summary
from bdra_scheduler.analysis.metrics import Metric, Scored, Stakes
from bdra_scheduler.analysis.stored import StoredResults
from bdra_scheduler.planning import field
from bdra_scheduler.planning.plan import Method

_MOST_TESTED = 5000
"""For a metric that is no mean over rows, the resamples are of about so many rows."""


@dataclass(frozen=True)
class Candidate:
    method: Method
    result: MethodResult
    tested: Scored
    """Every split's test rows, one after the other."""

    @property
    def columns(self) -> float:
        """The mean number of the table's columns that it needs. PCA needs them all."""
        return (
            len(self.result.data.features) if self.method.kinds[0] == "pca" else self.result.n_used
        )

    @property
    def complexity(self) -> tuple[int, int]:
        """The fewest columns first, and then the most readable."""
        return round(self.columns), list(field.MODELS).index(self.method.kinds[1])


@dataclass(frozen=True)
class Candidates:
    all: list[Candidate]
    units: Ints
    """Each tested row's group, which by default is the row."""
    stakes: Stakes

    @classmethod
    def of(cls, stored: StoredResults, summary: Summary) -> "Candidates":
        """Those that have every result, and did not fail to learn."""
        results, found = {each.name: each for each in summary.methods + summary.cut}, []
        rows: Sequence[Ints] = ()
        for method in stored.plan.all_methods:
            result = results.get(method.name)
            if result and result.splits == stored.about.splits and not result.failed:
                _, rows, parts = zip(
                    *stored.tested(stored.plan.series(stored.about, method)[0]), strict=True
                )
                found.append(Candidate(method, result, Scored.joined(parts)))
        units = stored.data.groups[np.concatenate(rows)] if found else np.empty(0, np.int64)
        return cls(found, units, stored.stakes)

    def losses(self, metric: Metric, draws: Floats) -> Floats:
        """Each one's metric where the tested rows count so often, with lower always better."""
        if metric.by_row:
            weights = draws * self.all[0].tested.weights
            return np.asarray(self._by_row(metric) @ weights / weights.sum())
        draws = draws * self._thinned
        rows = np.flatnonzero(draws)
        parts = (Scored._make(each[rows] for each in one.tested) for one in self.all)
        values = [
            metric.score(part._replace(weights=part.weights * draws[rows]), self.stakes)
            for part in parts
        ]
        return np.array(values) if metric.lower_is_better else -np.array(values)

    def can_score(self, metric: Metric, draws: Floats) -> bool:
        """A ranking needs two classes, and average precision the rarest."""
        if metric.by_row:
            return True
        present = np.unique(self.all[0].tested.truth[draws * self._thinned > 0])
        return len(present) > 1 and (
            metric.name != "average-precision" or self.stakes.rarest in present
        )

    @cached_property
    def _thinned(self) -> Floats:
        """Of a large class only every n-th row is scored, and counts n times."""
        truth = self.all[0].tested.truth
        classes, counts = np.unique(truth), np.zeros(len(truth))
        for rows in (np.flatnonzero(truth == k) for k in classes):
            step = math.ceil(len(rows) * len(classes) / _MOST_TESTED)
            counts[rows[::step]] = step
        return counts

    def _by_row(self, metric: Metric) -> Floats:
        assert metric.by_row
        if metric.name not in self._known:
            self._known[metric.name] = np.array(
                [metric.by_row(each.tested, self.stakes) for each in self.all], float
            )
        return self._known[metric.name]

    @cached_property
    def _known(self) -> dict[str, Floats]:
        return {}
