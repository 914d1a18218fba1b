"""Means by setting: of configurations, of grids, and of what searches chose."""

from collections import defaultdict
from statistics import fmean

from bdra.methods.method import spell
from bdra_scheduler.analysis.aggregate import Summary


def by_configuration(summary: Summary) -> list[tuple[str, str, float, int]]:
    """Return rows of a method, its configuration, the mean error, and how many data sets."""
    errors: dict[tuple[str, str], list[float]] = defaultdict(list)
    for method in summary.methods:
        if len(method.config_errors) > 1:
            for config, error in zip(method.candidate.configs, method.config_errors, strict=True):
                errors[method.name, spell(config)].append(error)
    return [(*key, fmean(each), len(each)) for key, each in errors.items()]


def by_grid_point(summary: Summary) -> list[tuple[str, str, float]]:
    """Return rows of an entry, one setting of its grid, and the metric's mean over all else."""
    values: dict[tuple[str, str], dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    for method in [] if summary.plan.choice else summary.methods:  # A comparison has no grid.
        candidate = method.candidate
        for role, variant in (("preprocessor", candidate.preprocessor), ("model", candidate.model)):
            for key, value in variant.point.items():
                values[f"{variant.entry} ({role})", key][spell({key: value})].append(method.value)
    return [
        (entry, setting, fmean(each))
        for (entry, _), settings in values.items()
        for setting, each in settings.items()
    ]


def chosen(summary: Summary) -> list[tuple[str, str, float]]:
    """Return rows of a method, a setting, and the share of its fits whose search chose that."""
    shares: dict[tuple[str, str], float] = defaultdict(float)
    for method in summary.methods:
        fits = method.splits * len(method.config_errors) * len(summary.plan.datasets)
        for choice, n in method.measures.get("chosen", {}).items():
            shares[method.name, choice] += n / fits
    return [(*key, min(share, 1)) for key, share in sorted(shares.items())]
