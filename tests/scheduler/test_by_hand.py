"""What is printed is the model. Nothing here knows more of one than its text."""

import math
import re

import numpy as np
import pandas as pd
import pytest

from tests.tables import customers, with_gaps


def read(text, form):
    """The headings, the rows' cells, and the note."""
    lines = text.strip().splitlines()
    if form == "markdown":
        lines = [re.sub(r"\\(.)", r"\1", line) for line in lines]
        headings, _, *rows = (line[2:-2].split(" | ") for line in lines if line.startswith("|"))
        return headings, rows, "" if lines[-1].startswith("|") else lines[-1]
    note = lines.pop() if lines[-1].endswith(".") else ""
    _, headings, _, *rows = (re.split(r"\s{2,}", line.strip()) for line in lines)
    return headings, rows, note


def holds(text, case):
    if text in ("base", "any"):
        return True
    if " and " in text:
        return all(holds(part.strip("()"), case) for part in text.split(" and "))
    text = text.removesuffix(" or new")
    value = case[next(word for word in text.split() if word in case)]
    if pd.isna(value):
        return text.endswith("missing") or " not " in text
    match text.removesuffix(" or missing").split(" ", 2):
        case [_, "is", "missing" | "present" as word]:
            return word == "present"
        case [_, "is", rest]:
            return str(value) != rest.removeprefix("not ")
        case [_, "=", category]:
            return str(value) == category
        case [_, "in" | "not" as word, rest]:
            return (str(value) in rest.partition("{")[2][:-1].split(", ")) == (word == "in")
        case [_, "<", high]:
            return value < float(high)
        case [_, ">=", low]:
            return value >= float(low)
        case [low, "<=", rest]:
            return float(low) <= value < float(rest.rpartition(" ")[2])
    raise AssertionError(text)


def times(rule, case):
    if slope := re.fullmatch(r"(\w+), per (\S+) from (\S+) to (\S+) \((\S+) if missing\)", rule):
        per, low, high, fill = map(float, slope.groups()[1:])
        value = fill if pd.isna(case[slope[1]]) else case[slope[1]]
        return (min(max(value, low), high) - low) / per
    return holds(rule, case)


def work_card(headings, rows, note, case):
    doubling = int(re.search(r"total / (\d+)", note)[1])
    headings = headings[: headings.index("rows")]
    totals = sum(times(row[0], case) * np.array(row[1 : len(headings)], int) for row in rows)
    if len(headings) == 2:
        p = 1 / (1 + 2 ** (-totals[0] / doubling))
        return {re.search(r"the rest is that of (\w+)", note)[1]: 1 - p, headings[1].split()[-1]: p}
    odds = 2 ** (totals / doubling)
    return dict(zip(headings[1:], odds / odds.sum(), strict=True))


@pytest.fixture
def work(bdra, train, monkeypatch):
    monkeypatch.setattr("bdra_scheduler.report.terminal._WIDTH", 1000)  # A line for each row.

    def run(form, classes, *flags):
        train(with_gaps(customers(1500, classes=classes)), *flags)
        new = with_gaps(customers(200, seed=1).assign(fee=lambda t: t["fee"].round() * 2), 1)
        new.iloc[:, :-1].to_csv("new.csv", index=False)
        cases = zip(new.iloc, bdra("classify", "model.json", "new.csv").csv.iloc, strict=True)
        return read(bdra("show", "model.json", "--format", form).out, form), list(cases)

    return run


every_form = pytest.mark.parametrize("form", ["text", "markdown"])


@every_form
@pytest.mark.parametrize("classes", [2, 5])
@pytest.mark.parametrize("flags", [[], ["--cost", "left=3"]])
@pytest.mark.many_cases
def test_a_card_worked_by_hand_gives_what_classify_does(work, form, classes, flags):
    printed, cases = work(form, classes, "--method", "scorecard", *flags)
    costs = {label: float(cost) for cost, label in re.findall(r"costs (\d+) for (\w+)", printed[2])}
    assert (len(printed[1]) > 5, bool(costs)) == (True, bool(flags))
    for case, given in cases:
        found = work_card(*printed, case)
        assert found == pytest.approx({label: given[f"p_{label}"] for label in found})
        worth = {label: p * costs.get(label, 1) for label, p in found.items()}
        assert math.isclose(worth[given["prediction"]], max(worth.values()))


@every_form
@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize(
    "flags", [[], ["--cost", "left=3"], ["--priors", "equal"], ["--criterion", "error"]]
)
@pytest.mark.many_cases
def test_a_table_worked_by_hand_gives_what_classify_does(work, form, classes, flags):
    (headings, rows, _), cases = work(form, classes, *flags)
    width = headings.index("class")
    assert width > 1
    for case, given in cases:
        [row] = [row for row in rows if all(holds(text, case) for text in row[:width])]
        others = row[-1].split(", ") if classes > 2 and row[-1][:1].isalpha() else []
        found = {row[width]: row[width + 1], **dict(map(str.split, others))}
        assert row[width] == given["prediction"]
        for label, p in found.items():
            assert float(p.lstrip("<>")) == pytest.approx(given[f"p_{label}"], abs=1e-3)
        assert classes == 2 or sum(given[f"p_{label}"] for label in found) > 0.999
