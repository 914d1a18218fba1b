"""What directions, or a card without interactions, cost: for people and as JSON."""

from collections.abc import Sequence
from itertools import groupby
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from bdra.evaluation.constraints import GivenUp

_SUBJECTS = {"monotone": "Keeping to the directions", "interactions": "Having no interactions"}


def as_json(given_up: Sequence["GivenUp"]) -> dict[str, Any]:
    entries = [
        {
            "constraint": each.constraint,
            "metric": each.metric.name,
            "value": each.value,
            "free_value": each.free_value,
            "given_up": each.loss,
            "given_up_ci": list(each.ci),
        }
        for each in given_up
    ]
    return {"constraints": entries} if entries else {}


def sentences(given_up: Sequence["GivenUp"]) -> list[str]:
    said = []
    for constraint, group in groupby(given_up, lambda each: each.constraint):
        some = list(group)
        changes = " and ".join(map(_change, some))
        said.append(f"{_SUBJECTS[constraint]} {changes}, on {some[0].tested:,} held-out rows.")
    return said


def _change(each: "GivenUp") -> str:
    metric = each.metric
    low, high = each.ci
    gains = each.loss < 0 and metric.number(-each.loss) != metric.number(0)
    verb, ends = ("gains", (-high, -low)) if gains else ("costs", (low, high))
    return (
        f"{verb} {metric.gap(abs(each.loss))} of {metric.title} ({metric.level(each.value)} "
        f"against {metric.level(each.free_value)}; 95% interval {metric.span(ends)})"
    )
