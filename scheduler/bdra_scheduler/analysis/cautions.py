"""What would mislead a reader who was not told."""

from collections import defaultdict
from collections.abc import Iterator

from bdra.evaluation.metrics import ERROR
from bdra.messages import Message
from bdra_scheduler.analysis.aggregate import FAILED, OTHER_RUNGS, MethodResult, Summary
from bdra_scheduler.planning.checks import of_classes
from bdra_scheduler.wording import counted, joined

TINY_TEST_ROWS = 10
_MOST_CASES = 3


def missing(summary: Summary) -> str | None:
    race = summary.plan.race
    if race and not race.is_on_last_rung:
        return (
            f"Incomplete: the race is on rung {race.reached + 1} of {len(race.rungs)}, so there "
            "is no recommendation yet. The same command goes on with it."
        )
    if not summary.missing:
        return None
    absent = summary.expected - summary.results
    where = [f"{n:,} of {method} on {data}" for (data, method), n in summary.missing.items()]
    return (
        f"Incomplete: {absent:,} of {summary.expected:,} results are missing ({joined(where, 3)}). "
        "A mean covers the splits that the method has in full, so means may not be comparable. "
        "A pair is tested on the splits that both have."
    )


def warnings(summary: Summary) -> list[str]:
    """Return every warning, with those of the checks first."""
    datasets = summary.plan.datasets
    told: list[str] = [*checks(summary)]
    told += (f"Skipped {reason}" for reason in summary.plan.skipped)
    others = (_tiny_tests, _near_majority, _diverged, _untested, _devices)
    told += [text for each in others for text in each(summary)]
    told += [Message(f"{data.name}: ", text) for data in datasets for text in data.warnings]
    told += [check for data in datasets for check in of_classes(data.name, data.classes)]
    return list(dict.fromkeys(told))


def checks(summary: Summary) -> list[Message]:
    found = [check for data in summary.plan.datasets for check in data.checks]
    failed = [
        f"{m.name} on {m.data.name} ({m.error:.0%} error)" for m in summary.methods if m.failed
    ]
    if failed:
        text = (
            "Failed to learn, and did worse than always predicting the commonest class: "
            f"{joined(failed)}. "
            "That says nothing of its columns or its preprocessor, so no method is said to beat it."
        )
        found.append(Message(text, kind="failed-method"))
    return found


def _tiny_tests(summary: Summary) -> Iterator[str]:
    plan = summary.plan
    tiny = [
        f"{data.name} ({counted(data.test_rows, 'row')})"
        for data in plan.datasets
        if data.test_rows < TINY_TEST_ROWS
        and (data.has_own_splits or plan.resampling.kind != "loo")
    ]
    if tiny:
        yield f"The test part is tiny for {joined(tiny)}, so one row moves a split's error far."


def _near_majority(summary: Summary) -> Iterator[str]:
    if summary.plan.choice:  # Its recommendation says so, on better evidence.
        return
    datasets = defaultdict(list)
    for data in summary.plan.datasets:
        methods = summary.on(data.name)
        floor = next((method for method in methods if method.is_guess), None)
        weak = [m.name for m in methods if not (m.is_guess or _beats(summary, m, floor))]
        if weak:
            everyone = len(weak) == len(methods) - bool(floor) > 1
            datasets["every method" if everyone else joined(weak, 3)].append(data.name)
    if datasets:
        found = [f"{who} on {joined(names)}" for who, names in datasets.items()]
        if summary.plan.has_many_sets and len(found) > _MOST_CASES:
            found[_MOST_CASES:] = [f"and {counted(len(found) - _MOST_CASES, 'more case')}"]
        cases = "; ".join(found)
        guess = "the commonest class" if summary.plan.datasets[0].classes else "the mean"
        yield f"Not shown to be better than always predicting {guess}: {cases}."


def _beats(summary: Summary, method: MethodResult, floor: MethodResult | None) -> bool:
    pair = floor and summary.pair(method.data.name, method.name, floor.name)
    fair = summary.plan.resampling.kind != "loo"  # There the majority can be wrong on every row.
    if fair and pair and (summary.metric is ERROR or not pair.test.untested):
        return pair.winner == method.name
    return method.ci[1] < method.data.guessed_error


def _diverged(summary: Summary) -> Iterator[str]:
    cases = [f"{m.diverged:,} of {m.name} on {m.data.name}" for m in summary.methods if m.diverged]
    if cases:
        yield f"Networks diverged, and predict the majority: {joined(cases)}. Lower learning_rate."


def _untested(summary: Summary) -> Iterator[str]:
    if summary.plan.choice:  # Its recommendation rests on no test, and its table of pairs says so.
        return
    by_reason: dict[str, list[str]] = defaultdict(list)
    entrants = {each.name for each in summary.plan.entrants}
    for pair in summary.pairs:
        if pair.test.untested not in (None, FAILED, OTHER_RUNGS) and {pair.a, pair.b} <= entrants:
            by_reason[str(pair.test.untested)].append(pair.dataset)
    for reason, datasets in by_reason.items():
        where = joined(list(dict.fromkeys(datasets)))
        pairs = counted(len(datasets), "pair")
        yield f"Neither method can be called better in {pairs} on {where}: {reason}."


def _devices(summary: Summary) -> Iterator[str]:
    if len({device for method in summary.methods for device in method.seconds_by_device}) > 1:
        yield "The results come from more than one kind of device, so times are given for each."
