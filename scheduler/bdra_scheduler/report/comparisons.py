"""The tables that compare methods."""

import math
from collections.abc import Callable

from bdra.evaluation.metrics import ERROR
from bdra.evaluation.predictions import Metric
from bdra_scheduler.analysis.across import Across
from bdra_scheduler.analysis.aggregate import MethodResult, Summary
from bdra_scheduler.report.sheet import Sheet, Strong
from bdra_scheduler.wording import p_value, percent, span

CORRECTED = "Intervals are 95%, corrected for splits that share rows."
PLAIN = (
    "Plain 95% intervals take the splits for independent, as the paper does, and are too narrow."
)
_BRIEF_PAIRS = 30


def brief(summary: Summary, across: Across | None) -> list[Sheet]:
    """For the terminal. Long lists of pairs, or of data sets, are left to the report."""
    if summary.plan.has_many_sets:
        return [ranks(summary, across)] if across else []
    tests = [
        pairs(summary),
        *([pairs_across(summary, across)] if across and across.can_decide else []),
    ]
    short = [sheet for sheet in tests if 0 < len(sheet.rows) <= _BRIEF_PAIRS]
    return means(summary) + short if summary.methods else []


def means(summary: Summary) -> list[Sheet]:
    """In the shape of the paper's Tables 2 and 3 or, for one data set, a row per method."""
    if len(summary.plan.datasets) == 1:
        return [_of_one_set(summary)]
    metric = summary.metric
    title = f"{metric.heading[0].upper()}{metric.heading[1:]}"
    bold = "In bold: the best mean, and those with no evidence of a difference from it."

    def value(method: MethodResult) -> str:
        cell = metric.number(method.value) + f" ({metric.span(method.value_ci)})" * bool(
            method.value_ci
        )
        return Strong(cell) if summary.holds_its_own(method) else cell

    values = by_set(summary, value, mean=lambda method: method.value, metric=metric)
    plain = by_set(summary, _plain_error, mean=lambda method: method.error, published="error")
    seconds = by_set(summary, _seconds, published="seconds")
    timed = "Preprocessing and one configuration's training, with plain 95% intervals."
    return [
        Sheet(title, *values, f"{CORRECTED} {bold}", name="errors"),
        Sheet("Error (%), with plain intervals", *plain, PLAIN, name="errors-plain"),
        Sheet("Seconds per split", *seconds, timed, name="seconds"),
    ]


def by_set(
    summary: Summary,
    cell: Callable[[MethodResult], str],
    *,
    mean: Callable[[MethodResult], float] | None = None,
    metric: Metric = ERROR,
    published: str = "",
) -> tuple[list[str], list[list[str]]]:
    """Headings and rows: a row per data set, and a column per method."""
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
    rows = [
        [
            *(pair.dataset, pair.a, pair.b),
            Strong(pair.winner)
            if pair.winner
            else "not tested"
            if pair.test.untested
            else "no evidence",
            summary.metric.number(pair.test.difference),
            "" if pair.test.untested else summary.metric.span(pair.test.ci),
            p_value(pair.test.p),
            p_value(pair.p_holm),
        ]
        for pair in summary.pairs
    ]
    headings = [
        "Data set",
        "A",
        "B",
        "Better",
        _difference(summary),
        "95% interval",
        "p",
        "Holm's p",
    ]
    skip = len(summary.plan.datasets) == 1
    note = f"{CORRECTED} Holm's p allows for the number of pairs on a data set, and decides."
    title = f"Paired differences in {summary.metric.title}"
    return Sheet(title, headings[skip:], [row[skip:] for row in rows], note, 4 - skip, "pairs")


def ranks(summary: Summary, across: Across) -> Sheet:
    """A row per method, each beside the one with the best mean rank."""
    best, rows = next(iter(across.ranks)), []
    for name, rank in across.ranks.items():
        pair = None if name == best else across.pair(best, name)
        rows.append(
            [
                name if pair and pair.winner == best else Strong(name),
                f"{rank:.2f}",
                summary.metric.number(across.means[name], 2),
                f"{across.dimensions[name]:,.1f}",
                *([*map(str, pair.record(name)), p_value(pair.p_holm)] if pair else [""] * 4),
            ]
        )
    headings = ["Method", "Mean rank", f"Mean {summary.metric.heading}", "Features"]
    headings += ["Wins", "Ties", "Losses", "Holm's p"]
    note = (
        f"The last four columns are against {best}. A win or a loss is a data set on which the "
        "paired test decides, and p is of Wilcoxon's signed ranks. In bold: not shown to be worse."
    )
    note += " With so few data sets, that test can show nothing." * (not across.can_decide)
    return Sheet(f"Ranks over {len(across.datasets)} data sets", headings, rows, note, name="ranks")


def pairs_across(summary: Summary, across: Across) -> Sheet:
    rows = [
        [
            *(pair.a, pair.b),
            Strong(pair.winner) if pair.winner else "no evidence",
            *map(str, (pair.wins, pair.ties, pair.losses, pair.ahead)),
            summary.metric.number(pair.difference),
            p_value(pair.p),
            p_value(pair.p_holm),
        ]
        for pair in across.pairs
    ]
    return Sheet(
        f"Across {len(across.datasets)} data sets",
        [
            "A",
            "B",
            "Better",
            "Wins",
            "Ties",
            "Losses",
            "A ahead",
            _difference(summary),
            "p",
            "Holm's p",
        ],
        rows,
        "A win is a data set on which the paired test finds A better. A is ahead where its mean "
        f"{summary.metric.title} is better. p is of Wilcoxon's signed ranks on those means.",
        words=3,
        name="across",
    )


def _of_one_set(summary: Summary) -> Sheet:
    [data] = summary.plan.datasets
    methods = summary.ranked(data.name)
    columns: dict[str, Callable[[MethodResult], str]] = {
        "Method": lambda m: Strong(m.name) if summary.holds_its_own(m) else m.name
    }
    if (metric := summary.metric) is not ERROR:
        columns[metric.heading] = lambda m: metric.number(m.value)
        columns[f"{metric.title} interval"] = lambda m: metric.span(m.value_ci)
    columns |= {
        "Error (%)": lambda m: percent(m.error),
        "95% interval": lambda m: span(m.ci),
        "Plain interval": lambda m: span(m.plain_ci),
        "Features": lambda m: f"{m.n_used:,.1f}",
        "Splits": lambda m: f"{m.splits:,}",
        "Seconds": _seconds,
    }
    if data.published:
        columns["Published error"] = lambda m: getattr(data.published.get(m.name), "error", "")
    kind = "Intervals are Wilson's, over the test rows." if data.fixed_test else CORRECTED
    rows = [[cell(method) for cell in columns.values()] for method in methods]
    note = f"{kind} The plain one takes the splits for independent, and is too narrow."
    if data.width > len(data.features):
        note += f" PCA starts from the {data.width:,} columns that one-hot encoding gives."
    return Sheet(f"Methods on {data.name}", list(columns), rows, note, name="errors")


def _difference(summary: Summary) -> str:
    return "A - B" + " (points)" * summary.metric.is_share


def _plain_error(method: MethodResult) -> str:
    reach = max(abs(end - method.error) for end in method.plain_ci)
    return percent(method.error, 2) + f" ± {percent(reach, 2)}" * (method.splits > 1)


def _seconds(method: MethodResult) -> str:
    if len(method.seconds_by_device) > 1:
        return ", ".join(f"{name} {s:.3g}" for name, s in sorted(method.seconds_by_device.items()))
    digits = min(max(2 - math.floor(math.log10(method.seconds or 1)), 0), 4)
    reach = method.seconds_ci[1] - method.seconds
    return f"{method.seconds:.{digits}f}" + f" ± {reach:.{digits}f}" * (method.splits > 1)
