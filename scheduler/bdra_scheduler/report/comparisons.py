"""The tables of a sweep: methods compared, and their configurations, parameters and features."""

import math
from collections.abc import Callable
from functools import partial

from bdra.evaluation.metrics import ERROR
from bdra.evaluation.predictions import Metric
from bdra_scheduler.analysis.across import Across
from bdra_scheduler.analysis.aggregate import MethodResult, Summary
from bdra_scheduler.analysis.findings import Findings
from bdra_scheduler.report.sheet import Sheet, Strong
from bdra_scheduler.wording import capitalized, p_value

_CORRECTED = "Intervals are 95%, corrected for splits that share rows."
_PLAIN = (
    "Plain 95% intervals take the splits for independent, as the paper does, and are too narrow."
)
_BRIEF_PAIRS = 30
_MAX_FEATURES = 25


def brief(summary: Summary, across: Across | None) -> list[Sheet]:
    """Return the terminal's tables. Long lists of pairs or of data sets are left to the report."""
    if summary.plan.has_many_sets:
        return [ranks(summary, across)] if across else []
    if not summary.methods:
        return []
    tests = [pairs(summary)]
    if across and across.can_decide:
        tests.append(pairs_across(summary, across))
    return means(summary) + [sheet for sheet in tests if 0 < len(sheet.rows) <= _BRIEF_PAIRS]


def means(summary: Summary) -> list[Sheet]:
    """Tabulate the means as the paper's Tables 2 and 3 do or, for one data set, by method."""
    if len(summary.plan.datasets) == 1:
        return [_of_one_set(summary)]
    metric = summary.metric
    title = capitalized(metric.heading)
    bold = "In bold: the best mean, and those with no evidence of a difference from it."

    def value(method: MethodResult) -> str:
        cell = metric.number(method.value)
        if method.value_ci:
            cell += f" ({metric.span(method.value_ci)})"
        return Strong(cell) if summary.holds_its_own(method) else cell

    error = summary.plan.error_metric
    values = _by_set(summary, value, mean=lambda method: method.value, metric=metric)
    plain = _by_set(
        summary, _plain_error, mean=lambda method: method.error, metric=error, published="error"
    )
    seconds = _by_set(summary, _seconds, published="seconds")
    timed = "Preprocessing and one configuration's training, with plain 95% intervals."
    return [
        Sheet(title, *values, f"{_CORRECTED} {bold}", name="errors"),
        Sheet(
            f"{capitalized(error.heading)}, with plain intervals",
            *plain,
            _PLAIN,
            name="errors-plain",
        ),
        Sheet("Seconds per split", *seconds, timed, name="seconds"),
    ]


def _by_set(
    summary: Summary,
    cell: Callable[[MethodResult], str],
    *,
    mean: Callable[[MethodResult], float] | None = None,
    metric: Metric = ERROR,
    published: str = "",
) -> tuple[list[str], list[list[str]]]:
    """Return headings and rows, with a row per data set and a column per method."""
    if metric.is_in_units:  # Each data set has its own.
        mean = None
    datasets = summary.plan.datasets
    results = {(method.data.name, method.name): method for method in summary.methods}
    columns = [["Data set", *(data.name for data in datasets), "Mean"]]
    for method in summary.plan.methods:
        found = [results.get((data.name, method.name)) for data in datasets]
        overall = summary.mean(method.name, mean) if mean else None
        whole = "" if overall is None else metric.number(overall, 2)
        columns.append([method.name, *(cell(m) if m else "" for m in found), whole])
        theirs = [getattr(data.published.get(method.name), published, "") for data in datasets]
        if any(theirs):
            columns.append([f"{method.name}, published", *theirs, ""])
    headings, *rows = map(list, zip(*columns, strict=True))
    return headings, rows if mean else rows[:-1]


def pairs(summary: Summary) -> Sheet:
    """Tabulate the paired test of each two methods on each data set."""
    rows = []
    for pair in summary.pairs:
        test = pair.test
        undecided = "not tested" if test.untested else "no evidence"
        better = Strong(pair.winner) if pair.winner else undecided
        interval = "" if test.untested else summary.metric.span(test.ci)
        numbers = (
            summary.metric.number(test.difference),
            interval,
            "" if test.untested else p_value(test.p),
            "" if test.untested else p_value(pair.p_holm),
        )
        rows.append([pair.dataset, pair.a, pair.b, better, *numbers])
    headings = ["Data set", "A", "B", "Better"]
    headings += [_difference(summary), "95% interval", "p", "Holm's p"]
    first = 1 if len(summary.plan.datasets) == 1 else 0
    note = f"{_CORRECTED} Holm's p allows for the number of pairs on a data set, and decides."
    title = f"Paired differences in {summary.metric.title}"
    rows = [row[first:] for row in rows]
    return Sheet(title, headings[first:], rows, note, words=4 - first, name="pairs")


def ranks(summary: Summary, across: Across) -> Sheet:
    """Tabulate each method's mean rank, and its record against the one with the best."""
    best = next(iter(across.ranks))
    rows = []
    for name, rank in across.ranks.items():
        pair = None if name == best else across.pair(best, name)
        record = [*map(str, pair.record(name)), p_value(pair.p_holm)] if pair else [""] * 4
        rows.append(
            [
                name if pair and pair.winner == best else Strong(name),
                f"{rank:.2f}",
                across.metric.number(across.means[name], 2),
                f"{across.dimensions[name]:,.1f}",
                *record,
            ]
        )
    headings = ["Method", "Mean rank", f"Mean {across.metric.heading}", "Features"]
    headings += ["Wins", "Ties", "Losses", "Holm's p"]
    note = (
        f"The last four columns are against {best}. A win or a loss is a data set on which the "
        "paired test decides, and p is of Wilcoxon's signed ranks. In bold: not shown to be worse."
    )
    if not across.can_decide:
        note += " With so few data sets, that test can show nothing."
    return Sheet(f"Ranks over {len(across.datasets)} data sets", headings, rows, note, name="ranks")


def pairs_across(summary: Summary, across: Across) -> Sheet:
    rows = [
        [
            *(pair.a, pair.b),
            Strong(pair.winner) if pair.winner else "no evidence",
            *map(str, (pair.wins, pair.ties, pair.losses, pair.ahead)),
            across.metric.number(pair.difference),
            p_value(pair.p),
            p_value(pair.p_holm),
        ]
        for pair in across.pairs
    ]
    headings = ["A", "B", "Better", "Wins", "Ties", "Losses", "A ahead"]
    headings += [_difference(summary), "p", "Holm's p"]
    note = (
        "A win is a data set on which the paired test finds A better. A is ahead where its mean "
        f"{summary.metric.title} is better. p is of Wilcoxon's signed ranks on those means."
    )
    title = f"Across {len(across.datasets)} data sets"
    return Sheet(title, headings, rows, note, words=3, name="across")


def configurations(findings: Findings) -> Sheet:
    metric = findings.summary.plan.error_metric
    rows = [
        [method, config, metric.number(error, 2), str(n)]
        for method, config, error, n in findings.by_configuration
    ]
    headings = ["Method", "Configuration", capitalized(metric.heading), "Data sets"]
    note = "Means over the data sets. configs.csv has each."
    return Sheet("By configuration", headings, rows, note, words=2, name="configurations")


def parameters(findings: Findings) -> Sheet:
    metric = findings.summary.metric
    rows = [
        [entry, setting, metric.number(mean, 2)] for entry, setting, mean in findings.by_grid_point
    ]
    note = (
        "Means over the data sets and the other settings. The best row was chosen with the test "
        "rows in view, so it is too good. For a tuned error, use search."
    )
    headings = ["Grid", "Setting", f"Mean {metric.heading}"]
    return Sheet("By grid parameter", headings, rows, note, words=2, name="parameters")


def choices(findings: Findings) -> Sheet:
    rows = [[method, setting, f"{share:.0%}"] for method, setting, share in findings.chosen]
    headings = ["Method", "Setting", "Fits"]
    return Sheet("What the searches chose", headings, rows, words=2, name="choices")


def dimensions(summary: Summary) -> Sheet:
    headings, rows = _by_set(summary, lambda method: f"{method.n_used:,.1f}")
    for row, data in zip(rows, summary.plan.datasets, strict=True):
        row.insert(1, f"{len(data.features):,} ({data.width:,})")
    headings.insert(1, "All (one-hot)")
    note = "The mean number of columns that a preprocessor passes on, or that a model keeps."
    return Sheet("Dimensions kept", headings, rows, note, name="dimensions")


def kept_features(summary: Summary, dataset: str) -> Sheet:
    kept = {m.name: m.kept for m in summary.on(dataset) if m.kept is not None}
    names = {name: 0.0 for shares in kept.values() for name in shares}
    order = sorted(names, key=lambda name: -sum(shares.get(name, 0) for shares in kept.values()))
    rows = [
        [name, *(f"{shares.get(name, 0):.0%}" for shares in kept.values())]
        for name in order[:_MAX_FEATURES]
    ]
    rest = "features.csv has the rest." if len(order) > _MAX_FEATURES else "No other was ever kept."
    return Sheet("How often each feature was kept", ["Feature", *kept], rows, rest)


def _of_one_set(summary: Summary) -> Sheet:
    [data] = summary.plan.datasets
    methods = summary.ranked(data.name)
    columns: dict[str, Callable[[MethodResult], str]] = {
        "Method": lambda m: Strong(m.name) if summary.holds_its_own(m) else m.name
    }
    metric = summary.metric
    error = data.error_metric
    if metric is not error:
        columns[metric.heading] = lambda m: metric.number(m.value)
        columns[f"{metric.title} interval"] = lambda m: metric.span(m.value_ci)
    columns |= {
        capitalized(error.heading): lambda m: error.number(m.error),
        "95% interval": lambda m: error.span(m.ci),
        "Plain interval": lambda m: error.span(m.plain_ci),
        "Features": lambda m: f"{m.n_used:,.1f}",
        "Splits": lambda m: f"{m.splits:,}",
        "Seconds": _seconds,
    }
    if any(method.is_on_a_sample for method in methods):
        columns["Training rows"] = lambda m: f"{m.train_rows:,}"
    if summary.plan.has_one_large_split:
        del columns["Plain interval"], columns["Splits"]
    if data.published:
        columns["Published error"] = lambda m: getattr(data.published.get(m.name), "error", "")
    kind = _CORRECTED
    if data.fixed_test:
        whose = "Wilson's" if data.classes else "95%"
        kind = f"Intervals are {whose}, over the test rows."
    if data.cuts:
        kind = "Intervals are 95%, over the periods or else over their rows, whichever is wider."
    rows = [[cell(method) for cell in columns.values()] for method in methods]
    note = f"{kind} The plain one takes the splits for independent, and is too narrow."
    if summary.plan.has_one_large_split:
        note = "Intervals are 95%, over the tested rows."
    if data.width > len(data.features) and any(m.candidate.kinds[0] == "pca" for m in methods):
        note += f" PCA starts from the {data.width:,} columns that one-hot encoding gives."
    return Sheet(f"Methods on {data.name}", list(columns), rows, note, name="errors")


def _difference(summary: Summary) -> str:
    return "A - B (%)" if summary.metric.is_share else "A - B"


def _plain_error(method: MethodResult) -> str:
    margin = max(abs(end - method.error) for end in method.plain_ci)
    number = partial(method.data.error_metric.number, digits=2)
    error = number(method.error)
    return f"{error} ± {number(margin)}" if method.splits > 1 else error


def _seconds(method: MethodResult) -> str:
    if len(method.seconds_by_device) > 1:
        return ", ".join(f"{name} {s:.3g}" for name, s in sorted(method.seconds_by_device.items()))
    digits = min(max(2 - math.floor(math.log10(method.seconds or 1)), 0), 4)
    margin = method.seconds_ci[1] - method.seconds
    seconds = f"{method.seconds:.{digits}f}"
    return f"{seconds} ± {margin:.{digits}f}" if method.splits > 1 else seconds
