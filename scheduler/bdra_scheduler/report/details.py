"""The tables that look inside methods: configurations, parameters and features."""

from collections import defaultdict
from statistics import fmean

from bdra_scheduler.aggregate import MethodResult, Summary
from bdra_scheduler.plan import Variant, spell
from bdra_scheduler.report.sheets import by_set
from bdra_scheduler.sheet import Sheet, percent

_MAX_FEATURES = 25


def configurations(summary: Summary) -> Sheet:
    errors: dict[tuple[str, str], list[float]] = defaultdict(list)
    for method in summary.methods:
        if len(method.config_errors) > 1:
            for config, error in zip(method.arm.model.configs, method.config_errors, strict=True):
                errors[method.name, spell(config)].append(error)
    rows = [[*key, percent(fmean(each), 2), str(len(each))] for key, each in errors.items()]
    headings = ["Method", "Configuration", "Error (%)", "Data sets"]
    note = "Means over the data sets. configs.csv has each."
    return Sheet("By configuration", headings, rows, note, 2, "configurations")


def parameters(summary: Summary) -> Sheet:
    values: dict[tuple[str, str], dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    for method in summary.methods:
        for variant in (method.arm.preprocessor, method.arm.model):
            for key, value in variant.point.items():
                values[_role(method, variant), key][spell({key: value})].append(method.value)
    rows = [
        [entry, setting, percent(fmean(each), 2)]
        for (entry, _), settings in values.items()
        for setting, each in settings.items()
    ]
    note = (
        "Means over the data sets and the other settings. The best row was chosen with the test "
        "rows in view, so it is too good. For a tuned error, use search."
    )
    headings = ["Grid", "Setting", f"Mean {summary.metric.title} (%)"]
    return Sheet("By grid parameter", headings, rows, note, 2, "parameters")


def choices(summary: Summary) -> Sheet:
    shares: dict[tuple[str, str], float] = defaultdict(float)
    for method in summary.methods:
        fits = method.splits * len(method.config_errors) * len(summary.plan.datasets)
        for choice, n in method.measures.get("chosen", {}).items():
            shares[method.name, choice] += n / fits
    rows = [[*key, f"{min(share, 1):.0%}"] for key, share in sorted(shares.items())]
    return Sheet("What the searches chose", ["Method", "Setting", "Fits"], rows, "", 2, "choices")


def dimensions(summary: Summary) -> Sheet:
    headings, rows = by_set(summary, lambda method: f"{method.n_used:,.1f}")
    for row, data in zip(rows, summary.plan.datasets, strict=True):
        row.insert(1, f"{len(data.features):,} ({data.width:,})")
    headings.insert(1, "All (one-hot)")
    note = (
        "The mean number of columns that a preprocessor passes on, or that ADRS as a model keeps."
    )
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
    return Sheet("How often ADRS kept each feature", ["Feature", *kept], rows, rest)


def _role(method: MethodResult, variant: Variant) -> str:
    return f"{variant.entry} ({'model' if variant is method.arm.model else 'preprocessor'})"
