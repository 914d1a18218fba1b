"""A column that names the customer, patient or machine that several rows are about."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from bdra.arrays import Floats, Ints
from bdra.data.dataset import Dataset
from bdra.data.target import Numbers
from bdra.evaluation.checks import probing
from bdra.evaluation.checks.probing import Agreement, Finding
from bdra.reading.schema.inference import LeftOut
from bdra.reading.schema.leave_out import DATES, IDENTIFIERS, is_named_as_identifier

FEWEST_GROUPS = 20
FEWEST_NAMED = 6
"""So few groups will do under an identifier's name, if they are `ALIKE`."""
ALIKE = 0.6
"""How far the rows of one value agree in class. `SOMEWHAT` will do for a known identifier."""
SOMEWHAT = 0.1
SMALL_GROUP = 20
"""A value with more rows, on average, is more likely a category than a customer."""
MUCH_WORSE = 1.25
_PLACEHOLDER = 0.1
"""A value that has more than this share of the rows, such as "unknown", names nobody."""
_ENTITY_NAME = re.compile(
    r"(?i)(patient|subject|participant|person|customer|client|user|member|account|mrn)s?"
)
_SCREENED_ROWS = 30_000
_MOST_TESTED = 2
_NEGLIGIBLE = 0.8


@dataclass(frozen=True)
class Repeats:
    finding: Finding
    groups: Ints
    identifiers: list[str]
    """The features that say only whose a row is."""


@dataclass(frozen=True)
class _Suspect:
    name: str
    groups: Ints
    kappa: float
    is_known: bool
    """Whether its name or its many values show it to be an identifier."""
    is_measured: bool
    """Whether it is a number that may predict for new customers too, as their income would."""


def find(data: Dataset, left_out: Mapping[str, LeftOut]) -> Repeats | None:
    """Look among the features and the columns that were left out."""
    suspects = _suspects(replace(data, target=probing.classes_of(data)), left_out)
    for suspect in suspects[:_MOST_TESTED]:
        # To group by what is no feature anyway can only make a test stricter.
        is_harmless = suspect.is_known and suspect.name not in data.features
        is_plain = is_named_as_identifier(suspect.name) and suspect.kappa >= ALIKE
        if is_harmless or is_plain or _is_memorised(data, suspect):
            same = [each for each in suspects if _is_within(each.groups, suspect.groups)]
            names = [each.name for each in same if not each.is_measured]
            alike = "have like values" if isinstance(data.target, Numbers) else "share a class"
            reason = f"rows with the same {suspect.name!r} tend to {alike}"
            finding = Finding("repeating-id", [suspect.name], reason)
            return Repeats(finding, suspect.groups, [n for n in names if n in data.features])
    return None


def _suspects(data: Dataset, left_out: Mapping[str, LeftOut]) -> list[_Suspect]:
    """List the columns whose rows share a class by value, the likeliest identifier first."""
    plain = probing.without_kinds(data, "dates", "text")
    columns = {name: (data.features[name], False) for name in _screened(plain)}
    for name, each in left_out.items():
        if each.values is not None and each.reason != DATES and each.values.dtype.kind != "M":
            columns[name] = each.values, each.reason == IDENTIFIERS
    found = []
    for name, (column, has_many_values) in columns.items():
        is_known = has_many_values or _is_named(name)
        if suspect := _suspect(name, column, data, is_known):
            found.append(suspect)
    return sorted(found, key=lambda s: (not s.is_known, s.is_measured, -s.kappa, s.groups.max()))


def _is_named(name: str) -> bool:
    return is_named_as_identifier(name) or bool(_ENTITY_NAME.fullmatch(name))


def _screened(data: Dataset) -> list[str]:
    """Return the features that are worth a closer look, by a sample's pairs of equal values."""
    if data.features.empty:
        return []
    sample = probing.sample(data, _SCREENED_ROWS)
    values = probing.as_numbers(sample.features)
    rows = probing.rows_by_value(values)
    values = np.take_along_axis(values, rows, axis=0)
    labels = sample.target.values[rows]
    paired = values[1:] == values[:-1]
    groups = np.diff(paired, axis=0, prepend=False, append=False).sum(axis=0) // 2
    differing = (paired & (labels[1:] != labels[:-1])).sum(axis=0)
    by_chance = paired.sum(axis=0) * probing.chance_to_differ(np.bincount(sample.target.values))
    names = data.features.columns
    is_named = np.array([_is_named(name) for name in names], np.bool_)
    is_alike = (groups >= FEWEST_GROUPS / 2) & (differing < (1 - 0.8 * ALIKE) * by_chance)
    return [*names[is_alike | is_named]]


def _suspect(name: str, column: pd.Series, data: Dataset, is_known: bool) -> _Suspect | None:
    groups = groups_of(column, _PLACEHOLDER)
    labels = data.target.values
    rows = probing.rows_by_value(groups[:, None].astype(float))[:, 0]
    paired = groups[rows[1:]] == groups[rows[:-1]]
    if not is_known:  # Copied rows would make every column look like an identifier.
        hashes = probing.row_hashes(probing.without_kinds(data, "dates").features)
        paired &= hashes[rows[1:]] != hashes[rows[:-1]]
    first = rows[:-1][paired]
    agreement = Agreement.of(labels[first], labels[rows[1:][paired]])
    enough = max(FEWEST_GROUPS, 4 * len(data.classes.names))
    if is_named_as_identifier(name) and agreement.kappa >= ALIKE:
        enough = max(FEWEST_NAMED, 2 * len(data.classes.names))
    if len(np.unique(groups[first])) < enough or agreement.pairs < 0.02 * len(data):
        return None
    if not agreement.is_sure or agreement.kappa < (SOMEWHAT if is_known else ALIKE):
        return None
    is_measured = False
    if column.dtype == np.float64 and not is_known:
        numbers, firsts = np.unique(column.dropna(), return_index=True)
        classes = labels[column.notna()][firsts]
        if Agreement.of(classes[1:], classes[:-1]).kappa > ALIKE * agreement.kappa:
            return None  # Near values share a class too, as a good feature's do.
        is_measured = _is_measured(numbers, classes)
    return _Suspect(name, groups, agreement.kappa, is_known, is_measured)


def groups_of(column: pd.Series, largest_share: float = 1.0) -> Ints:
    """Number a column's values. A row with none, or with too common a one, is alone."""
    codes = pd.factorize(column)[0]
    sizes = np.bincount(codes + 1)
    usual = np.median(sizes[1:]) if len(sizes) > 1 else 0
    is_common = sizes[codes + 1] > max(largest_share * len(codes), 5 * usual)
    alone = -1 - np.arange(len(codes))
    return np.asarray(pd.factorize(np.where((codes < 0) | is_common, alone, codes))[0])


def row_worth(data: Dataset) -> float:
    """Return what a row tells beside one of a group of its own: the inverse of the design effect.

    It is less where a group's rows share both their class and a column's values.
    """
    rows = probing.rows_by_value(data.groups[:, None].astype(float))[:, 0]
    paired = np.flatnonzero(data.groups[rows[1:]] == data.groups[rows[:-1]])
    most = probing.CELLS // (2 * data.features.shape[1]) + 1
    paired = paired[:: len(paired) // most + 1]
    both = np.concatenate([rows[paired], rows[paired + 1]])
    labels = probing.classes_of(data).values[both]
    kappa = Agreement.of(*np.split(labels, 2)).kappa
    if kappa < ALIKE / 2:
        return 1.0
    places = pd.DataFrame(probing.as_numbers(data.features.take(both))).rank(pct=True)
    within = np.nan_to_num((places - places.groupby(labels).transform("mean")).to_numpy())
    first, second = np.split(within, 2)
    alike = 2 * (first * second).sum(axis=0) / np.maximum((within**2).sum(axis=0), 1e-12)
    size = np.bincount(data.groups)[data.groups].mean()
    worth = 1 / (1 + (size - 1) * kappa * max(alike.max(), 0))
    return float(f"{worth:.2g}") if worth < _NEGLIGIBLE else 1.0


def _is_measured(numbers: Floats, classes: Ints) -> bool:
    """Tell whether some distinct numbers, in order, have fractions or a class at one end."""
    if (numbers != numbers.round()).any():
        return True
    places = np.arange(len(numbers))
    trends = (np.corrcoef(places, classes == k)[0, 1] for k in np.unique(classes)[1:])
    return any(abs(trend) * np.sqrt(len(numbers)) > 3 for trend in trends)


def _is_within(inner: Ints, outer: Ints) -> bool:
    """Tell whether nearly every group of the one lies inside a group of the other."""
    pairs = len(pd.unique(inner * (outer.max() + 1) + outer))
    return bool(pairs <= 1.02 * (inner.max() + 1))


def _is_memorised(data: Dataset, suspect: _Suspect) -> bool:
    """Tell whether a forest does much worse on new groups than on new rows of known ones."""
    groups = suspect.groups
    is_large = len(data) > SMALL_GROUP * (groups.max() + 1)
    if is_large and not (suspect.is_known and suspect.kappa >= ALIKE):
        data = data.without([suspect.name])  # The other columns must recognise the group.
    if data.features.empty:
        return False
    shares = np.maximum(probing.rates(data), 3 * FEWEST_GROUPS / (groups.max() + 1))
    whole_groups = np.flatnonzero(probing.lots(groups) <= shares[probing.classes_of(data).values])
    grouped = probing.sample(replace(data, groups=groups).take(whole_groups))
    mixed = replace(grouped, groups=np.arange(len(grouped)))
    new, known = (
        probing.losses(probing.cross_validate(d, probing.FOREST)) for d in (grouped, mixed)
    )
    return bool(new.mean() > MUCH_WORSE * known.mean()) and probing.is_more(new, known)
