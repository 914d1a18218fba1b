"""A report's numbers at full precision: as JSON, and as DataFrames."""

import math
from typing import Any

import pandas as pd

from bdra.methods.method import spell
from bdra_scheduler.analysis.aggregate import MethodResult, Pair
from bdra_scheduler.analysis.findings import Findings
from bdra_scheduler.report import advice, decision
from bdra_scheduler.report.decision import Decision

_METHOD = ["dataset", "preprocessor", "model"]
_COLUMNS = {
    "methods": [
        *(*_METHOD, "splits", "error", "ci", "plain_ci", "seconds", "seconds_ci"),
        *("value", "value_ci", "n_features", "diverged", "train_rows"),
    ],
    "pairs": [
        *("dataset", "a", "b", "splits", "difference", "ci"),
        *("p", "p_holm", "winner", "untested"),
    ],
    "across": ["a", "b", "wins", "ties", "losses", "ahead", "difference", "p", "p_holm", "winner"],
    "configs": [*_METHOD, "config", "parameters", "error"],
    "features": [*_METHOD, "feature", "kept"],
}


def as_json(findings: Findings) -> dict[str, Any]:
    summary = findings.summary
    across = findings.across
    friedman = across and across.friedman
    return {
        "name": summary.plan.name,
        "task": summary.plan.kind.task,
        "metric": summary.metric.name,
        "results": summary.results,
        "expected": summary.expected,
        "verdict": findings.verdict,
        "warnings": [*filter(None, [findings.missing]), *findings.warnings],
        "recommended": findings.recommended and advice.as_json(findings.recommended),
        "alternatives": decision.as_json(Decision.of(findings)),
        "curve": advice.curve(findings.recommended) if findings.recommended else [],
        "checks": [check.to_dict() for check in findings.checks],
        "methods": [
            _method(each) | {"seconds_by_device": each.seconds_by_device}
            for each in summary.methods
        ],
        "pairs": [_pair(each) for each in summary.pairs],
        "across": across
        and {
            "datasets": across.datasets,
            "means": across.means,
            "ranks": across.ranks,
            "pairs": [vars(pair) for pair in across.pairs],
            "friedman": friedman and {key: _finite(v) for key, v in vars(friedman).items()},
        },
        "energy": [
            {
                "method": curve.enough.method.name,
                "dataset": curve.enough.method.data.name,
                "dimensions": curve.enough.method.n_features,
                "loss": curve.enough.loss,
                "fit": curve.fit,
            }
            for curve in findings.curves
        ],
    }


def as_frames(findings: Findings) -> dict[str, pd.DataFrame]:
    """Return the tables by name. An interval is two columns, ending in ``_low`` and ``_high``."""
    methods = findings.summary.methods
    rows = {
        "methods": [_method(each) for each in methods],
        "pairs": [_pair(each) for each in findings.summary.pairs],
        "across": [vars(pair) for pair in findings.across.pairs] if findings.across else [],
        "configs": [
            _names(each)
            | {"config": at, "parameters": spell(each.candidate.configs[at]), "error": error}
            for each in methods
            for at, error in enumerate(each.config_errors)
        ],
        "features": [
            _names(each) | {"feature": name, "kept": share}
            for each in methods + findings.summary.cut
            for name, share in (each.kept or {}).items()
        ],
    }
    found = {name: _frame(rows[name], columns) for name, columns in _COLUMNS.items()}
    if findings.plain:
        points = advice.curve(findings.recommended) if findings.recommended else []
        found["curve"] = _frame(
            points, ["method", "n_columns", "error", "ci", "value", "train_rows", "splits"]
        )
    return found


def _frame(rows: list[dict[str, Any]], columns: list[str]) -> pd.DataFrame:
    data = {}
    for name in columns:
        if not name.endswith("ci"):
            data[name] = [row[name] for row in rows]
            continue
        for at, end in enumerate(("low", "high")):
            data[f"{name}_{end}"] = pd.Series(
                [row[name] and row[name][at] for row in rows], dtype=float
            )
    return pd.DataFrame(data)


def _names(method: MethodResult) -> dict[str, Any]:
    names = method.data.name, method.candidate.preprocessor.name, method.candidate.model.name
    return dict(zip(_METHOD, names, strict=True))


def _method(method: MethodResult) -> dict[str, Any]:
    numbers = {name: getattr(method, name) for name in _COLUMNS["methods"][len(_METHOD) :]}
    for name in ("seconds_ci", "value_ci"):
        if numbers[name]:
            numbers[name] = [*map(_finite, numbers[name])]
    return _names(method) | numbers


def _pair(pair: Pair) -> dict[str, Any]:
    fields = vars(pair) | vars(pair.test) | {"ci": [*map(_finite, pair.test.ci)]}
    return {name: fields[name] for name in _COLUMNS["pairs"]}


def _finite(number: float) -> float | None:
    return number if math.isfinite(number) else None
