"""From stored results to means, intervals and paired tests. The unit is the split."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import combinations
from typing import Any

import numpy as np

from bdra.arrays import Bools, Floats
from bdra.evaluation import statistics
from bdra.evaluation.metrics import ERROR
from bdra.evaluation.predictions import Metric
from bdra.evaluation.statistics import Interval, PairedTest
from bdra_db.database import Database
from bdra_scheduler.analysis import estimates
from bdra_scheduler.analysis.stored import ResultArrays, StoredResults
from bdra_scheduler.planning.plan import Candidate, DatasetProfile, Plan

FAILED = "one of the two failed to learn"
OTHER_RUNGS = "they learned from different numbers of rows"
_PLAINLY_WORSE = 1.05


@dataclass(frozen=True)
class MethodResult:
    """A method on a data set, over the splits that all its configurations have."""

    data: DatasetProfile
    candidate: Candidate
    splits: int
    train_rows: int
    error: float
    ci: Interval
    plain_ci: Interval
    value: float
    """Of the report's metric."""
    value_ci: Interval | None
    seconds: float
    seconds_ci: Interval
    seconds_by_device: dict[str, float]
    n_features: float
    diverged: int
    config_errors: list[float]
    kept: dict[str, float] | None
    """The share of splits in which each feature was kept, if the method selects features."""
    measures: dict[str, Any]
    origins: set[tuple[str, str, str, str]]
    """Release, back end, device and libraries."""
    by_cut: list[float]
    """Where later rows are tested: the report's metric in each period."""

    failed: bool = False
    """Whether it is a network that did plainly worse than a guess, where another method learned."""

    @property
    def name(self) -> str:
        return self.candidate.name

    @property
    def is_guess(self) -> bool:
        return self.candidate.is_guess

    @property
    def is_on_a_sample(self) -> bool:
        """Whether it left a race before it had all rows."""
        return bool(self.candidate.rung and self.candidate.rung.rows)

    @property
    def n_used(self) -> float:
        """The mean number of columns that the model went by."""
        if self.candidate.kinds[0] == "none" and self.kept is not None:
            return sum(self.kept.values())
        return 0.0 if self.is_guess else self.n_features

    @property
    def columns(self) -> float:
        """The mean number of the table's own columns that it needs. PCA needs them all."""
        return len(self.data.features) if self.candidate.kinds[0] == "pca" else self.n_used

    @property
    def price(self) -> float:
        """Of the columns that it needs in at least half of the splits."""
        if self.is_guess:
            return 0.0
        if self.kept is None:
            return self.data.rules.price_of(self.data.features)
        return self.data.rules.price_of(name for name, share in self.kept.items() if share >= 0.5)


@dataclass(frozen=True)
class Pair:
    dataset: str
    a: str
    b: str
    splits: int
    test: PairedTest
    """Of a minus b."""
    p_holm: float
    winner: str | None

    def lead(self, name: str, metric: Metric) -> tuple[float, Interval]:
        """Return how much better this one of the two is, with the interval."""
        difference = self.test.difference
        low, high = self.test.ci
        if (name == self.a) == metric.lower_is_better:
            return -difference, (-high, -low)
        return difference, (low, high)


@dataclass(frozen=True)
class Summary:
    plan: Plan
    metric: Metric
    methods: list[MethodResult]
    pairs: list[Pair]
    results: int
    expected: int
    missing: dict[tuple[str, str], int]
    """By data set and method, the number of results that are not stored."""
    cut: list[MethodResult]
    """Of a comparison: the methods on a few columns."""

    def on(self, dataset: str) -> list[MethodResult]:
        return [method for method in self.methods if method.data.name == dataset]

    def ranked(self, dataset: str) -> list[MethodResult]:
        """Return its methods with the best mean first."""
        sign = self.metric.sign
        return sorted(self.on(dataset), key=lambda method: sign * float(f"{method.value:.12g}"))

    def pair(self, dataset: str, one: str, other: str) -> Pair | None:
        return self._pairs.get((dataset, frozenset((one, other))))

    def holds_its_own(self, method: MethodResult) -> bool:
        """Whether it has the best mean on its data set, or is not shown to be worse than that."""
        if method.failed or method.is_on_a_sample:
            return False
        pair = self.pair(method.data.name, self.ranked(method.data.name)[0].name, method.name)
        return pair is None or pair.winner in (None, method.name)

    def mean(self, name: str, of: Callable[[MethodResult], float]) -> float | None:
        """Average a figure over the data sets, if this method has results on all."""
        values = [of(method) for method in self.methods if method.name == name]
        return sum(values) / len(values) if len(values) == len(self.plan.datasets) else None

    @cached_property
    def _pairs(self) -> dict[tuple[str, frozenset[str]], Pair]:
        return {(pair.dataset, frozenset((pair.a, pair.b))): pair for pair in self.pairs}


@dataclass(frozen=True)
class _Measured:
    """What is left of a method for comparing it with others."""

    result: MethodResult
    values: Floats
    """By split, or by row of a fixed test set. NaN where missing."""
    sizes: Floats
    """Shape (2, splits): test rows and training rows."""
    untested: str | None

    @cached_property
    def has_split(self) -> Bools:
        return np.asarray(~np.isnan(self.sizes[0]))

    @cached_property
    def mean_sizes(self) -> Floats:
        """Shape (2, 1). Many methods make thousands of pairs, which would each compute it."""
        return np.asarray(self.sizes.mean(axis=1, keepdims=True))


def aggregate(
    db: Database, plan: Plan, metric: Metric | None = None, given: StoredResults | None = None
) -> Summary:
    """``given`` are the results of a plan with one data set, if its rows have been read already."""
    metric = metric or plan.error_metric
    methods = []
    cut = []
    pairs = []
    missing = {}
    expected = 0
    for data in plan.datasets:
        stored = given or StoredResults(db, plan, data)
        scored = []
        read = zip(plan.all_methods, db.map(stored.numbers, plan.all_methods), strict=True)
        paired = {each.name for each in plan.paired}
        for method, numbers in read:
            wanted = numbers.columns["error"][:, : plan.splits(data, method)]
            expected += wanted.size
            if absent := int(np.isnan(wanted).sum()):
                missing[data.name, method.name] = absent
            if numbers.complete.any() and method.name in paired:
                scored.append(_score(stored, method, numbers, metric))
            elif numbers.complete.any():
                cut.append(_score(stored, method, numbers, metric).result)
        scored = _with_failures(data, scored)
        methods += [each.result for each in scored]
        pairs += _pairs(plan, data, scored, metric)
    return Summary(
        plan, metric, methods, pairs, expected - sum(missing.values()), expected, missing, cut
    )


def _with_failures(data: DatasetProfile, scored: list[_Measured]) -> list[_Measured]:
    errs_on_purpose = data.costs or data.top
    if errs_on_purpose or not any(each.result.ci[1] < data.guessed_error for each in scored):
        return scored

    def failed(result: MethodResult) -> bool:
        is_network = result.candidate.kinds[1] in ("ann", "mlp")
        return is_network and result.error > data.guessed_error * _PLAINLY_WORSE

    return [
        replace(each, result=replace(each.result, failed=failed(each.result))) for each in scored
    ]


def _score(
    stored: StoredResults, method: Candidate, numbers: ResultArrays, metric: Metric
) -> _Measured:
    data = stored.about
    complete = numbers.complete
    by_split = {name: column.mean(axis=0) for name, column in numbers.columns.items()}
    sizes = numbers.sizes
    seconds = (by_split["preprocess_seconds"] + by_split["train_seconds"])[complete]
    devices = numbers.devices[complete]
    estimate = estimates.of_classes if data.classes else estimates.of_a_number
    found = estimate(stored, method, numbers, metric)
    n_results = int(np.count_nonzero(~np.isnan(numbers.columns["error"])))
    kept = {name: n / n_results for name, n in numbers.kept.most_common()}
    result = MethodResult(
        data=data,
        candidate=method,
        splits=int(complete.sum()),
        train_rows=round(sizes[1, complete].mean()),
        error=found.error,
        ci=found.ci,
        plain_ci=found.plain_ci,
        value=found.value,
        value_ci=found.value_ci,
        seconds=float(seconds.mean()),
        seconds_ci=statistics.interval(seconds, bounds=(0.0, math.inf)),
        seconds_by_device={name: float(seconds[devices == name].mean()) for name in set(devices)},
        n_features=float(by_split["n_features"][complete].mean()),
        diverged=int(np.nansum(numbers.columns["diverged"])),
        config_errors=numbers.columns["error"][:, complete].mean(axis=1).tolist(),
        kept=kept if numbers.selects else None,
        measures=numbers.measures,
        origins=numbers.origins,
        by_cut=found.by_cut.tolist() if data.cuts and complete.all() else [],
    )
    return _Measured(result, found.values, sizes, found.untested)


def _pairs(plan: Plan, data: DatasetProfile, scored: list[_Measured], metric: Metric) -> list[Pair]:
    tested = []
    for first, second in combinations(scored, 2):
        if outcome := _test(plan, data, first, second, metric):
            tested.append((first.result.name, second.result.name, *outcome))
    pairs = []
    adjusted = statistics.holm([test.p for *_, test in tested])
    for (a, b, splits, test), p_holm in zip(tested, adjusted, strict=True):
        better = a if (test.difference < 0) == metric.lower_is_better else b
        winner = better if p_holm < statistics.LEVEL else None
        pairs.append(Pair(data.name, a, b, splits, test, p_holm, winner))
    return pairs


def _test(
    plan: Plan, data: DatasetProfile, a: _Measured, b: _Measured, metric: Metric
) -> tuple[int, PairedTest] | None:
    both = a.has_split & b.has_split
    differences = a.values - b.values
    by_blocks = plan.has_one_large_split
    if metric.ranks and not by_blocks:
        both &= ~np.isnan(differences)
    if not both.any():
        return None
    paired_test = partial(statistics.paired_test, largest=1.0 if metric.is_share else math.inf)
    if metric.is_in_units:
        paired_test = partial(paired_test, size=a.result.value + b.result.value)
    if why := _misleading(plan, data, a.result, b.result) or a.untested or b.untested:
        widest = 1.0 if metric.is_share else abs(a.result.value) + abs(b.result.value)
        test = PairedTest(float(np.nanmean(differences)), (-widest, widest), 1.0, why)
    elif by_blocks:
        test = paired_test(differences, 0.0, units="rows")
    elif data.fixed_test:
        test = paired_test(differences, 0.0, units="test rows")
    else:
        sizes = a.mean_sizes
        if not both.all():
            differences = differences[both]
            sizes = a.sizes.compress(both, axis=1)
        # A row's difference is -1, 0 or 1, and is not 0 only where one of the two is wrong.
        per_row = a.result.error + b.result.error - differences.mean() ** 2
        tested = sizes[0].mean() * data.effective_share
        test = paired_test(
            differences,
            estimates.overlap(data, sizes),
            if_constant=per_row / tested if metric is ERROR else 0.0,
        )
    return int(np.count_nonzero(both)), test


def _misleading(plan: Plan, data: DatasetProfile, *methods: MethodResult) -> str | None:
    """Say why the splits would show a difference that is not there."""
    if any(method.failed for method in methods):
        return FAILED
    if len({method.candidate.rung and method.candidate.rung.rows for method in methods}) > 1:
        return OTHER_RUNGS
    if data.groups is not None and data.groups < statistics.MIN_SPLITS:
        return f"fewer than {statistics.MIN_SPLITS} groups, so the splits repeat"
    guessing = all(method.ci[1] >= data.guessed_error for method in methods)
    if (
        plan.resampling.kind == "loo"
        and data.tied_majority
        and guessing
        and not data.has_own_splits
    ):
        return "leave-one-out on classes of equal size is biased against guessing, so use kfold"
    return None
