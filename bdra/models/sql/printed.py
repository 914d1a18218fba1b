"""A table's rules as they are printed, in standard SQL. The first release wrote this form."""

from collections.abc import Iterable, Sequence

from bdra.methods.adrs.feature import Condition, Feature, short
from bdra.methods.adrs.rules import find_rules
from bdra.methods.adrs.table import Table


def rules_as_printed(table: Table, classes: Sequence[str], costs: Sequence[float]) -> str:
    """It gives the predicted class, and NULL for a row that no single rule decides."""
    undecided = [_has_no_level(each) for each in table.features if not each.has_pseudo_bin]
    branches = [(" OR ".join(undecided), "NULL")] if undecided else []
    for rule in find_rules(table):
        pairs = zip(table.features, rule.conditions, strict=True)
        tests = [_test(feature, condition) for feature, condition in pairs if condition]
        branches.append(
            (" AND ".join(tests) or "1 = 1", _text(classes[rule.deciding(costs).label]))
        )
    return "\n".join(["CASE", *(f"  WHEN {test} THEN {value}" for test, value in branches), "END"])


def _has_no_level(feature: Feature) -> str:
    column, known = _name(feature.name), feature.bins.categories
    return f"{column} IS NULL" + (f" OR {column} NOT IN {_list(known)}" if known else "")


def _test(feature: Feature, condition: Condition) -> str:
    column, parts = _name(feature.name), []
    if condition.span:
        bounds = zip((">=", "<"), condition.span, strict=True)
        tests = [f"{column} {sign} {short(cut)}" for sign, cut in bounds if cut is not None]
        parts.append(" AND ".join(tests) or f"{column} IS NOT NULL")
    elif not feature.bins.numeric and condition.missing:  # A new category counts as missing.
        others = [each for each in feature.bins.categories if each not in condition.categories]
        parts.append(f"{column} NOT IN {_list(others)}")
    elif condition.categories:
        parts.append(f"{column} IN {_list(condition.categories)}")
    parts += [f"{column} IS NULL"] * condition.missing
    return f"({' OR '.join(parts)})" if len(parts) > 1 else parts[0]


def _name(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def _text(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def _list(texts: Iterable[str]) -> str:
    return f"({', '.join(map(_text, texts))})"
