"""Check a table before anything is learned from it, and cure what would give a false result."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from bdra.arrays import Ints
from bdra.data import wild
from bdra.data.dataset import Dataset
from bdra.data.rules import ColumnRules
from bdra.data.target import Classes, Numbers
from bdra.errors import InputError
from bdra.evaluation.checks import copies, drift, leaks, number_leaks, repeats
from bdra.evaluation.checks.probing import Finding
from bdra.evaluation.checks.view import View
from bdra.messages import Message, Option
from bdra.reading.labelled import Labelled
from bdra.reading.names import find_all, listed
from bdra.reading.schema import kind_of
from bdra.reading.schema.leave_out import is_named_as_identifier
from bdra_scheduler.options import DUPLICATES, NONE, ROW_ORDER, TableOptions
from bdra_scheduler.planning.arranging import Arranged
from bdra_scheduler.wording import capitalized, counted, joined

FEWEST_ROWS = 30
TINY_CLASS_ROWS = 5


@dataclass
class _Diagnosis:
    """What the checks found. Each looked at the table as the cures before it would leave it."""

    repeated: repeats.Repeats | None = None
    copied: tuple[Finding, Ints] | None = None
    of_columns: list[Finding] = field(default_factory=list)
    drifting: drift.Drift | None = None


def cured(table: Arranged, options: TableOptions, name: str) -> Arranged:
    """Return the table as `compare`, `evaluate` and `train` use it, with what was done to it."""
    used = _used(table.labelled, options)
    table = _tamed(table, keeps=keeps_wild(table.labelled, options))
    found = _diagnose(table)
    leaking = [f for f in found.of_columns if f.kind == "leak" and f.columns[0] not in used]
    if leaking:
        table = _without_leaks(table, leaking)
    table = table.telling(*(_uncured(f, table) for f in found.of_columns if f not in leaking))
    if found.repeated:
        table = _by_identifier(table, found.repeated, used, options.group != NONE)
    if found.copied:
        table = _with_copies_together(table, *found.copied, options.group != NONE)
    if found.drifting:
        table = _in_time(table, found.drifting, used, options.time != NONE)
    data = table.dataset
    if table.group and table.origins is None and not data.features.empty:
        target = replace(data.target, row_worth=repeats.row_worth(data))
        table = replace(table, dataset=replace(data, target=target))
    return table.telling(*of_classes(name, data.target.rows), *_of_tested_rows(data))


def warnings(table: Arranged) -> list[Message]:
    """Return what the checks find, for a sweep, which does only as its file says."""
    found = _diagnose(table)
    findings = [*found.of_columns]
    if found.repeated:
        findings.append(found.repeated.finding)
    if found.copied:
        findings.append(found.copied[0])
    if found.drifting:
        findings.append(found.drifting.finding)
    return [*_tamed(table, keeps=True).checks, *(_uncured(each, table) for each in findings)]


def keeps_wild(labelled: Labelled, options: TableOptions) -> bool:
    return labelled.labels.name in _used(labelled, options)


def _used(labelled: Labelled, options: TableOptions) -> list[str]:
    return find_all([str(each) for each in (*options.use, *options.require)], labelled.columns)


def _tamed(table: Arranged, *, keeps: bool) -> Arranged:
    """Leave out the rows whose number is wild, or only say that there are some."""
    data = table.dataset
    if not isinstance(data.target, Numbers):
        return table
    own = np.arange(len(data))
    if table.origins is not None:  # A row that is counted many times is still one value.
        own = np.unique(table.origins, return_index=True)[1]
    limits = wild.tame_limits(data.target.values[own])
    is_wild = wild.are_outside(data.target.values, limits)
    if not is_wild.any():
        return table
    rows = np.flatnonzero(~is_wild)
    is_tested = rows >= len(data) - data.fixed_test_rows
    keeps |= bool(data.fixed_test_rows) and not is_tested.any()
    name = str(table.labelled.labels.name)
    told = wild.told(
        name, Counter(data.target.values[own][is_wild[own]].tolist()), limits, kept=keeps
    )
    return (table if keeps else table.take(rows)).telling(told)


def of_classes(name: str, class_rows: Mapping[str, int]) -> list[Message]:
    """Find the classes that have too few rows."""
    few = {label: n for label, n in class_rows.items() if n < TINY_CLASS_ROWS}
    if not few:
        return []
    tiny = [f"{label!r} ({counted(n, 'row')})" for label, n in few.items()]
    text = (
        f"{name}: Too few rows to both learn and test the class {joined(tiny)}, so the error says "
        "little about it. Add rows, or join it to another class."
    )
    return [Message(text, kind="tiny-class")]


def _of_tested_rows(data: Dataset) -> list[Message]:
    """Find the classes that the latest rows lack."""
    if data.periods is None:
        return []
    tested = data.target.take(np.flatnonzero(data.periods)).rows
    absent = [label for label, rows in tested.items() if not rows]
    text = f"The latest rows have no {listed(absent)}, so the error says nothing about that."
    return [Message(text, kind="tiny-class")] if absent else []


def _diagnose(table: Arranged) -> _Diagnosis:
    found = _Diagnosis()
    whole = table.dataset
    data = whole.without_fixed_test()
    # A check is about the columns, whatever the weights, the costs and the time.
    plain = replace(data.target, weights=None, rules=ColumnRules()).tamed()
    if isinstance(plain, Classes):
        plain = replace(plain, costs=(), top=None)
    data = replace(data, target=plain, periods=None)
    if len(data) < FEWEST_ROWS or data.features.empty or not data.target.varies:
        return found
    target = str(table.labelled.labels.name)
    left_out = table.labelled.left_out
    finder = number_leaks if isinstance(plain, Numbers) else leaks
    view = View.of(data)
    suspects = finder.suspects(view.data, target) if not view.data.features.empty else []
    suspects = view.one_for_each_column(suspects)
    if not whole.fixed_test_rows:
        # A leak would hide what a model memorises. One with many values may be the identifier.
        hiding = [view.column(e.name) for e in suspects if not _may_be_identifier(data, e, view)]
        found.repeated = _repeats(table, data.without(hiding))
    if found.repeated:
        data = replace(data, groups=found.repeated.groups).without(found.repeated.identifiers)
        suspects = [each for each in suspects if view.column(each.name) in data.features]
    if not data.features.empty:
        found.copied = _copies(whole if whole.fixed_test_rows else data)
    if found.copied and not whole.fixed_test_rows:
        data = replace(data, groups=_merged(data.groups, found.copied[1]))
    judged = view.narrowed(data, suspects)
    if not judged.features.empty:
        found.of_columns = view.of_columns(finder.find(judged, suspects, target))
    if not whole.has_own_splits:
        data = data.without([each.columns[0] for each in found.of_columns if each.kind == "leak"])
        if table.origins is not None and not (table.group or found.repeated):
            data = replace(data, groups=table.origins)
        found.drifting = drift.find(data, left_out, by_rows=table.origins is None)
    return found


def _repeats(table: Arranged, data: Dataset) -> repeats.Repeats | None:
    """Find an identifier among the table's own rows, unless the splits keep it together already."""
    left_out = table.labelled.left_out
    if table.origins is None:
        found = repeats.find(data, left_out)
    else:
        firsts = np.unique(table.origins, return_index=True)[1]
        found = repeats.find(data.take(firsts), table.labelled.take(firsts).left_out)
        found = found and replace(found, groups=found.groups[table.origins])
    if found is None or not table.group:
        return found
    groups = _merged(data.groups, found.groups)
    if groups.max() == data.groups.max() and not found.identifiers:
        return None
    # Where the two groupings tie nearly all rows together, only the user's own can hold.
    is_usable = groups.max() + 1 >= min(repeats.FEWEST_NAMED, data.n_groups)
    if is_usable:
        return replace(found, groups=groups)
    return replace(found, groups=data.groups, identifiers=[])


def _may_be_identifier(data: Dataset, suspect: leaks.Suspect, view: View) -> bool:
    name = view.column(suspect.name)
    if suspect.sign is leaks.Sign.PRESENCE or kind_of(data.features[name]) in ("dates", "text"):
        return False
    return data.features[name].nunique() >= repeats.FEWEST_GROUPS or is_named_as_identifier(name)


def _copies(data: Dataset) -> tuple[Finding, Ints] | None:
    """Find copies, unless the splits keep them together as they are."""
    found = copies.find(data)
    sides = data.groups
    if data.fixed_test_rows:
        sides = (np.arange(len(data)) >= len(data) - data.fixed_test_rows).astype(np.int64)
    if found is None or len(np.unique(found[1] * len(data) + sides)) == found[1].max() + 1:
        return None
    return found


def _merged(groups: Ints, others: Ints) -> Ints:
    """Number the sets of rows that either grouping ties together."""
    from scipy.sparse import coo_array, csgraph

    n = len(groups)
    ties = coo_array(
        (np.ones(n), (groups.astype(np.int32), (n + others).astype(np.int32))), (2 * n,) * 2
    )
    parts = csgraph.connected_components(ties, directed=False)[1]
    return np.unique(parts[groups], return_inverse=True)[1]


def _without_leaks(table: Arranged, leaking: Sequence[Finding]) -> Arranged:
    names = [each.columns[0] for each in leaking]
    why = f"{joined([each.reason for each in leaking], 3)}, so they give the answer away"
    if len(names) == 1 and leaking[0].reason.startswith(repr(names[0])):
        why = f"it{leaking[0].reason.removeprefix(repr(names[0]))}, so it gives the answer away"
    elif len(names) == 1:
        why = f"{leaking[0].reason}, so it gives the answer away"
    sentence = Message(
        f"Left out {listed(names)}: {why}; to keep {'them' if names[1:] else 'it'}, give ",
        Option("use", ",".join(names)),
        ".",
        kind="leak",
        columns=names,
        action="left-out",
    )
    if len(names) == table.dataset.features.shape[1]:
        raise InputError("there is no feature left beside the target. ", sentence)
    return table.without(names).telling(sentence)


def _by_identifier(
    table: Arranged, found: repeats.Repeats, used: Collection[str], may: bool
) -> Arranged:
    changes = found.identifiers or not np.array_equal(found.groups, table.dataset.groups)
    if not (may and changes):
        return table.telling(_uncured(found.finding, table))
    identifiers = _removable(table, found.identifiers, used)
    done = "each one's rows stay on one side of every split"
    if identifiers:
        done += f", and {listed(identifiers)} {'are' if identifiers[1:] else 'is'} left out"
    table = table.without(identifiers).grouped(
        table.group or found.finding.columns[0], found.groups
    )
    return table.telling(_cure(found.finding, done, "grouped", "group"))


def _with_copies_together(table: Arranged, finding: Finding, groups: Ints, may: bool) -> Arranged:
    if not may or table.dataset.fixed_test_rows:
        return table.telling(_uncured(finding, table))
    table = table.grouped(table.group or DUPLICATES, _merged(table.dataset.groups, groups))
    return table.telling(
        _cure(finding, "copies stay on one side of every split", "grouped", "group")
    )


def _in_time(table: Arranged, found: drift.Drift, used: Collection[str], may: bool) -> Arranged:
    if not may:
        return table.telling(_uncured(found.finding, table))
    done = "models are tested on later rows than they learn from"
    # A period of which later rows have only new values is no feature. A year or a count may stay,
    # and a date gives only its calendar parts.
    times = found.times
    is_year = times is not None and kind_of(times) == "numbers" and times.max() < 10_000
    stays = is_year or (times is not None and kind_of(times) == "dates")
    dates = [] if stays else _removable(table, found.finding.columns, used)
    if dates:
        done += f", and {listed(dates)} is left out"
    table = table.without(dates).timed(found.times, found.order)
    return table.telling(_cure(found.finding, done, "timed", "time"))


def _removable(table: Arranged, names: Iterable[str], used: Collection[str]) -> list[str]:
    """Return those that are features and were not asked for, unless no other would be left."""
    features = table.dataset.features.columns
    found = [name for name in names if name in features and name not in used]
    return found if len(found) < len(features) else []


def _cure(finding: Finding, done: str, action: str, undone_by: str) -> Message:
    return Message(
        f"{capitalized(finding.reason)}, so {done}; to undo that, give ",
        Option(undone_by, NONE),
        ".",
        kind=finding.kind,
        columns=finding.columns,
        action=action,
    )


def _uncured(finding: Finding, table: Arranged) -> Message:
    """Say what was found, and what would cure it."""
    columns = ",".join(finding.columns)
    subject = "they are" if finding.columns[1:] else "it is"
    too_low = "The error may thus be too low. "
    advice: tuple[str | Option, ...] = {
        "leak": ("If that is not known in time, give ", Option("drop", columns), "."),
        "decisive": (f"If {subject} not known in time, give ", Option("drop", columns), "."),
        "repeating-id": (too_low, "To test on new ones, give ", Option("group", columns), "."),
        "duplicates": (too_low, "To keep them together, give ", Option("group", DUPLICATES), "."),
        "drift": (
            too_low,
            "To test on later rows, give ",
            Option("time", columns or ROW_ORDER),
            ".",
        ),
    }[finding.kind]
    if finding.kind == "duplicates" and table.dataset.fixed_test_rows:
        advice = too_low, "Remove those of the training rows from the test file."
    return Message(
        f"{capitalized(finding.reason)}. ", *advice, kind=finding.kind, columns=finding.columns
    )
