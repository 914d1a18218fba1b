"""Seeded tables of many shapes, each with one trap planted, and what curing it means."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pandas as pd

from bdra_scheduler.options import Options
from bdra_scheduler.planning.arranging import Arranged
from bdra_scheduler.planning.question import Question

SPELLINGS = "%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d %b %Y", "%B %d, %Y", "%Y%m%d", "%d.%m.%Y %H:%M"


class Planted(NamedTuple):
    table: pd.DataFrame
    is_cured: Callable[[Arranged], bool]
    drop: tuple[str, ...] = ()


def is_cured(kind, seed):
    """The columns from x0 on are good ones, and must all stay."""
    planted = KINDS[kind](np.random.default_rng([seed, list(KINDS).index(kind)]))
    table = Question.of(planted.table, Options(target="y", drop=list(planted.drop))).read()
    good = {name for name in planted.table if name.startswith("x")}
    return good <= set(table.dataset.features) and planted.is_cured(table)


def actions(table):
    return [check.action for check in table.checks if check.action != "none"]


def features(random, rows, normal):
    """Turn normal columns into measurements, amounts, counts and categories, some with gaps."""
    made = {}
    for place, z in enumerate(normal.T):
        column = pd.Series(
            [
                z.round(2),
                np.exp(z + 4).round(2),
                (10 * z + 40).round(),
                np.array(list("abcde"))[np.digitize(z, [-1, -0.3, 0.3, 1])],
            ][random.integers(4) if place > 1 else place]
        )
        made[f"x{place}"] = column.mask(random.random(rows) < random.choice([0, 0, 0.05]))
    return pd.DataFrame(made)


def classes(random, signal, rare=None, most=3):
    """The signal explains about half of the variance."""
    noisy = signal / signal.std() + random.normal(0, random.uniform(0.7, 1.2), len(signal))
    if rare is None and random.random() < 0.25 and most > 2:
        shares = [0.4, 0.75]
    else:
        shares = [1 - (rare or random.uniform(0.15, 0.5))]
    return np.array(["low", "high", "top"])[np.digitize(noisy, np.quantile(noisy, shares))]


def size(random, least=300, most=5000):
    return int(np.exp(random.uniform(np.log(least), np.log(most))))


def plain(random, rows=None, rare=None, most=3):
    rows = rows or size(random)
    normal = random.normal(size=(rows, random.integers(3, 16)))
    signal = normal[:, :3] @ random.uniform(0.5, 1.5, 3)
    return features(random, rows, normal).assign(y=classes(random, signal, rare, most))


def leak(random, table, form):
    rows = len(table)
    ours = (table["y"] == table["y"].value_counts().index[-1]).to_numpy()
    codes = pd.factorize(table["y"])[0]
    amounts = random.lognormal(4, 1, rows).round(2)
    covered = ours & (random.random(rows) < random.choice([1, 1, 0.8]))
    slipped = np.where(random.random(rows) < 0.05 * ours.mean(), codes[::-1], codes)
    return [
        np.where(covered, amounts, np.nan),
        np.where(covered, amounts, 0),
        np.where(ours, None, random.choice(["open", "paused"], rows)),
        np.array(["A", "B", "C"])[slipped],
        np.array([30, 10, 50, 20, 60, 40])[2 * slipped + random.integers(2, size=rows)],
        (8 * codes + random.normal(size=rows)).round(2),
    ][form]


def with_leaks(random, table, n):
    names = ["after", "later", "last"][:n]
    forms = random.choice(6, n, replace=False)
    table = table.assign(**{n: leak(random, table, f) for n, f in zip(names, forms, strict=True)})
    return Planted(
        table,
        lambda cured: actions(cured) == ["left-out"] and {*cured.checks[0].columns} == {*names},
    )


def one_leak(random):
    return with_leaks(random, plain(random), 1)


def several_leaks(random):
    return with_leaks(random, plain(random), random.integers(2, 4))


def rare_leak(random):
    rows = size(random, 5000, 50_000)
    table = plain(random, rows, rare=random.uniform(40, 200) / rows)
    return with_leaks(random, table, random.integers(1, 3))


def rule(random):
    table = plain(random)
    rows = len(table)
    marks = [random.integers(0, 101, rows), random.lognormal(3, 0.6, rows).round(1)]
    marks = marks[random.integers(2)]
    y = marks >= np.quantile(marks, random.uniform(0.2, 0.9))
    table = table.assign(marks=marks, y=y)
    table["x0"] += random.choice([0, 1]) * y
    return Planted(
        table, lambda cured: not actions(cured) and [c.kind for c in cured.checks] == ["decisive"]
    )


def repeating_id(random):
    people = size(random, 40, 600)
    who = np.repeat(np.arange(people), random.integers(2, random.integers(5, 15), people))
    if random.random() < 0.5:
        who = random.permutation(who)
    own = random.normal(size=(people, random.integers(3, 12)))
    normal = own[who] + random.normal(0, random.uniform(0.05, 0.3), (len(who), own.shape[1]))
    y = classes(random, random.normal(size=people) + random.choice([0, 0.5]) * own[:, 0])[who]
    y = np.where(random.random(len(y)) < random.choice([0, 0.1]), y[::-1], y)
    name = random.choice(["patient_id", "customer", "who", "AccountNo"])
    ids = np.char.add("P", who.astype(str)) if random.random() < 0.6 else 1000 + 37 * who
    table = features(random, len(who), normal).assign(**{name: ids}, y=y)

    def is_cured(cured):
        together = (pd.Series(cured.dataset.groups).groupby(who).nunique() == 1).all()
        return together and name not in cured.dataset.features and actions(cured) == ["grouped"]

    return Planted(table, is_cured, (name,) if random.random() < 0.25 else ())


def copied_rows(random):
    table = plain(random, size(random, 200, 2000))
    again = table.index[table["y"] != "low"] if random.random() < 0.3 else table.index
    rows = np.concatenate(
        [table.index, random.choice(again, int(len(table) * random.uniform(0.1, 2)))]
    )
    rows = random.permutation(rows) if random.random() < 0.7 else np.sort(rows)

    def is_cured(cured):
        apart = pd.Series(cured.dataset.groups).groupby(rows).nunique() > 1
        return apart.mean() < 0.02 and actions(cured) == ["grouped"]

    return Planted(table.take(rows).reset_index(drop=True), is_cured)


def drifting(random):
    """The class turns from one column toward another, at once or by degrees."""
    rows = size(random, 600)
    normal = random.normal(size=(rows, random.integers(3, 12)))
    when = np.arange(rows) / rows
    turn = [when > random.uniform(0.6, 0.8), when**3][random.integers(2)] * random.uniform(1.6, 3)
    signal = normal[:, 0] * np.cos(turn) + normal[:, 2] * np.sin(turn)
    return features(random, rows, normal).assign(y=classes(random, signal))


def drift_by_date(random):
    table = drifting(random)
    days = np.sort(random.integers(0, random.integers(100, 1500), len(table)))
    dates = pd.Timestamp("2021-03-01") + pd.to_timedelta(days, "D")
    spelled = [dates, 44256 + days, *(dates.strftime(each) for each in SPELLINGS)]
    name = random.choice(["date", "seen", "created_at", "day"])
    table = table.assign(**{name: spelled[random.integers(len(spelled))]})
    table = table.sample(frac=1, random_state=0).reset_index(drop=True)

    def is_cured(cured):
        """A date gives only its calendar parts. As anything else it would mislead."""
        return cured.time == name and name not in cured.dataset.features.select_dtypes(
            exclude="datetime"
        )

    return Planted(table, is_cured)


def drift_by_order(random):
    table = drifting(random)
    if random.random() < 0.5:  # Or all wanders, and the class has nothing to do with the columns.
        rows = len(table)
        steps = pd.DataFrame(random.normal(size=(rows, random.integers(4, 8))))
        walks = steps.ewm(span=rows / random.uniform(5, 30)).mean().to_numpy()
        walks = walks / walks.std(axis=0)
        table = features(random, rows, walks[:, 1:])
        table["y"] = walks[:, 0] > np.median(walks[:, 0])
    return Planted(table, lambda cured: cured.time == "rows")


def no_trap(random):
    """Clean, but for something that looks like a trap."""
    table = plain(random, rare=random.choice([None, None, 0.04]))
    rows = len(table)
    match random.integers(7):
        case 0:
            table = table.sort_values("y", kind="stable")
        case 1:
            table = table.sort_values("x0")
        case 2:  # Twins, since there are few values.
            coarse = {name: pd.factorize(table[name], sort=True)[0] for name in table.columns[:3]}
            table = pd.DataFrame({n: 3 * v // (v.max() + 1) for n, v in coarse.items()}).assign(
                y=table["y"]
            )
        case 3:
            days = pd.to_timedelta(np.sort(random.integers(0, 900, rows)), "D")
            table["date"] = pd.Timestamp("2022-01-01") + days
        case 4:  # A good category with many values.
            place = table["x0"].fillna(0) + random.normal(0, 0.3, rows)
            table["x_town"] = "T" + pd.qcut(place, 25, labels=False).astype(str)
        case 5:  # Filled in more often for one class.
            filled = random.random(rows) < np.where(table["y"] == "low", 0.2, 0.6)
            table["x_test"] = np.where(filled, random.normal(size=rows).round(2), np.nan)
        case 6:
            table["customer_id"] = random.integers(0, rows // 4, rows)
    return Planted(table.reset_index(drop=True), lambda cured: not actions(cured))


KINDS = {
    "A leak": one_leak,
    "Several leaks": several_leaks,
    "A leak of a rare class": rare_leak,
    "A plain rule, which must stay": rule,
    "A repeating id": repeating_id,
    "Copied rows": copied_rows,
    "Drift by a date": drift_by_date,
    "Drift by the order of the rows": drift_by_order,
    "No trap, where nothing must be done": no_trap,
}
