"""A data set's stored results, read a series at a time so that memory stays bounded."""

import json
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from bdra.arrays import Floats, Ints
from bdra.data.dataset import Dataset
from bdra.data.resampling import random_state, training_part
from bdra.evaluation.predictions import Predictions
from bdra.models import making
from bdra.models.making import AnyTrained
from bdra_db import jobs, results
from bdra_db.database import Database
from bdra_scheduler.planning.plan import Candidate, DatasetProfile, Plan

_KEPT_ROWS = 2_000_000
_ORIGIN = ("version", "backend", "device", "libraries")
NUMBERS = (
    "error",
    "n_train",
    "n_test",
    "n_features",
    "diverged",
    "preprocess_seconds",
    "train_seconds",
)


class TestPart(NamedTuple):
    """One result's test rows."""

    iteration: int
    rows: Ints
    predictions: Predictions


@dataclass(frozen=True)
class ResultArrays:
    """A method's results. Arrays have the shape (configurations, splits), NaN where missing."""

    columns: dict[str, Floats]
    devices: NDArray[np.object_]
    """By split."""
    kept: Counter[str]
    """In how many results each feature was kept."""
    selects: bool
    measures: dict[str, Any]
    """The mean of each named measure, and for ``chosen`` how often each value was."""
    origins: set[tuple[str, str, str, str]]
    """Release, back end, device and libraries."""

    @property
    def complete(self) -> NDArray[np.bool_]:
        """The splits that every configuration has."""
        return np.asarray(~np.isnan(self.columns["error"]).any(axis=0))

    @property
    def sizes(self) -> Floats:
        """Shape (2, splits): test rows and training rows."""
        return np.array([self.columns[name].mean(axis=0) for name in ("n_test", "n_train")])


@dataclass(frozen=True)
class StoredResults:
    db: Database
    plan: Plan
    about: DatasetProfile
    _test_rows: dict[int, Ints] = field(default_factory=dict)

    @cached_property
    def data(self) -> Dataset:
        return Dataset.from_parquet(jobs.data(self.db, self.about.digest))

    def test_rows(self, iteration: int) -> Ints:
        """Return a split's test rows. The first splits' are kept, as every method asks for them."""
        rows = self._test_rows.get(iteration)
        if rows is None:
            rows = np.flatnonzero(self._held_out(iteration))
            if iteration * len(rows) < _KEPT_ROWS:
                self._test_rows[iteration] = rows
        return rows

    def training_rows(self, iteration: int) -> Ints:
        return self.data.training_rows(self._held_out(iteration))

    def training_part(self, method: Candidate, iteration: int) -> Dataset:
        """Return the rows that a method learned from in a split."""
        rows = method.rung.rows if method.rung else None
        seed = random_state(self.plan.seed, iteration)
        return training_part(self.data, self._held_out(iteration), rows, seed)

    def _held_out(self, iteration: int) -> NDArray[np.bool_]:
        return self.plan.resampling.held_out(self.data, self.plan.seed, iteration)

    def under(self, plan: Plan) -> "StoredResults":
        """Return the results of another plan with the same splits. The rows are read once."""
        other = StoredResults(self.db, plan, self.about, self._test_rows)
        vars(other)["data"] = self.data
        return other

    @cached_property
    def _splits(self) -> dict[str, int]:
        """By series, how many of its results count. Another race may have stored more."""
        return dict(self.plan.all_series()) if self.plan.race else {}

    def guessed(self) -> list[Predictions]:
        """Return what a guess says of each split's test rows.

        It knows only the training part where that differs from the test part by more than chance.
        """
        parts = []
        for split in range(self.about.splits):
            training = self.training_rows(split) if self.about.has_own_splits else None
            parts.append(Predictions.guessed(self.data.target, training, self.test_rows(split)))
        return parts

    def weight_shares(self, splits: NDArray[np.bool_]) -> Floats:
        """Return how much each of these splits' test rows weigh together."""
        weights = self.data.target.weights
        relative = np.ones(len(self.data)) if weights is None else weights / weights.max()
        return np.array(
            [relative[self.test_rows(i)].sum() for i in np.flatnonzero(splits).tolist()]
        )

    def read(self, series: str, columns: Sequence[str]) -> Iterator[Any]:
        return results.read(self.db, series, self._splits.get(series, self.about.splits), columns)

    def read_by_column(
        self, series: str, columns: Sequence[str]
    ) -> Iterator[dict[str, Sequence[Any]]]:
        splits = self._splits.get(series, self.about.splits)
        return results.read_by_column(self.db, series, splits, columns)

    def tested(self, series: str) -> Iterator[TestPart]:
        splits = self._splits.get(series, self.about.splits)
        for iteration, *stored in results.predictions(self.db, series, splits):
            rows = self.test_rows(iteration)
            yield TestPart(iteration, rows, Predictions.from_bytes(self.data.target, rows, *stored))

    def predictions(self, method: Candidate) -> Predictions:
        """Return what a method of one configuration said of the held-out rows, over all splits."""
        [series] = self.plan.series(self.about, method)
        return Predictions.joined([part.predictions for part in self.tested(series)])

    def trained(self, series: str, name: str, fit: Callable[[], AnyTrained]) -> AnyTrained:
        """Return a model that a report shows. It is fitted only the first time it is asked for."""
        if file := results.model(self.db, series, name):
            return making.from_json(file)
        fitted = fit()
        results.keep_model(self.db, series, name, fitted.to_json().encode())
        return fitted

    def numbers(self, method: Candidate) -> ResultArrays:
        keys = self.plan.series(self.about, method)
        columns = {name: np.full((len(keys), self.about.splits), np.nan) for name in NUMBERS}
        devices = np.full(self.about.splits, "", object)
        kept: Counter[str] = Counter()
        origins: set[tuple[str, str, str, str]] = set()
        measures = _Means()
        selects = False
        for config, series in enumerate(keys):
            for group in results.read_grouped(
                self.db,
                series,
                self._splits.get(series, self.about.splits),
                by=_ORIGIN,
                numbers=("iteration", *NUMBERS),
                documents=("kept", "measures"),
            ):
                release, backend, device, libraries = group.key
                origins.add((release, backend, device, libraries or ""))
                splits = group.numbers[0].astype(np.intp)
                devices[splits] = device
                for column, values in zip(columns.values(), group.numbers[1:], strict=True):
                    column[config, splits] = values
                for features, times in _parsed(group.documents[0]):
                    selects = True
                    kept.update(dict.fromkeys(features, times))
                for measured, times in _parsed(group.documents[1]):
                    measures.add(measured, times)
        return ResultArrays(columns, devices, kept, selects, measures.means(), origins)


def _parsed(documents: Counter[str]) -> Iterator[tuple[Any, int]]:
    """Yield each value of a JSON column but null, and how often it occurs."""
    for text, times in documents.items():
        value = json.loads(text)
        if value is not None:
            yield value, times


class _Means:
    def __init__(self) -> None:
        self._sums: dict[str, Any] = {}
        self._counts: Counter[str] = Counter()
        self._chosen: Counter[str] = Counter()

    def add(self, measures: dict[str, Any], times: int) -> None:
        for name, value in measures.items():
            if name == "chosen":
                self._chosen.update({f"{key}={choice}": times for key, choice in value.items()})
            # A search may choose curves of different lengths, which have no mean.
            elif np.shape(value) == np.shape(self._sums.get(name, value)):
                self._sums[name] = self._sums.get(name, 0) + times * np.asarray(value, float)
                self._counts[name] += times

    def means(self) -> dict[str, Any]:
        means = {name: (total / self._counts[name]).tolist() for name, total in self._sums.items()}
        return means | ({"chosen": dict(sorted(self._chosen.items()))} if self._chosen else {})
