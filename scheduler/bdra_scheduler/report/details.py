"""The tables that look inside methods: configurations, parameters and features."""

from bdra_scheduler.analysis.aggregate import Summary
from bdra_scheduler.analysis.findings import Findings
from bdra_scheduler.report.comparisons import by_set
from bdra_scheduler.report.sheet import Sheet
from bdra_scheduler.wording import percent

_MAX_FEATURES = 25


def configurations(findings: Findings) -> Sheet:
    rows = [
        [method, config, percent(error, 2), str(n)]
        for method, config, error, n in findings.by_configuration
    ]
    headings = ["Method", "Configuration", "Error (%)", "Data sets"]
    note = "Means over the data sets. configs.csv has each."
    return Sheet("By configuration", headings, rows, note, 2, "configurations")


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
    return Sheet("By grid parameter", headings, rows, note, 2, "parameters")


def choices(findings: Findings) -> Sheet:
    rows = [[method, setting, f"{share:.0%}"] for method, setting, share in findings.chosen]
    return Sheet("What the searches chose", ["Method", "Setting", "Fits"], rows, "", 2, "choices")


def dimensions(summary: Summary) -> Sheet:
    headings, rows = by_set(summary, lambda method: f"{method.n_used:,.1f}")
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
