"""Find the few values of a target that lie so far from the rest that they would decide a model."""

import math
from collections.abc import Mapping

import numpy as np

from bdra.amounts import in_full, span
from bdra.arrays import Bools, Floats
from bdra.messages import Message, Option

Limits = tuple[float, float]
NO_LIMITS = -math.inf, math.inf
MOST = 100
"""No more values than this are wild, and no more than a hundredth of all, or else one."""
_CODES = {10.0**digits - less for digits in range(2, 16) for less in (1, 0.1, 0.01)}
"""Such as 999 and 999.9."""
_MOST_CODED = 0.3
_TAIL = 20
_FEWEST_BEHIND = 10
_LEAST_JUMP = 4.0
_BEYOND_THE_TAIL = 6.0
"""A tail like Pareto's makes such a jump once in 400 tables, and any lighter one less often."""
_MATTERS = 0.05
"""A wild value's square, as a share of the sum of the others'."""


def tame_limits(values: Floats) -> Limits:
    """Return the range of the values that are not wild, or `NO_LIMITS` if none is.

    They are wild if their distance from the median jumps far more than the tail behind them does.
    """
    values = _with_each_code_once(values)
    distances = np.abs(values - np.median(values))
    ordered = -np.sort(-distances[distances > 0])
    most = min(max(len(values) // 100, 1), MOST, len(ordered) - _FEWEST_BEHIND)
    for count in range(most, 0, -1):
        rest = ordered[count:] / ordered[count]
        jump = ordered[count - 1] / ordered[count]
        if jump > _LEAST_JUMP and _are_few(ordered[:count], len(values)) and _is_beyond(jump, rest):
            tame = values[distances <= ordered[count]]
            return float(tame.min()), float(tame.max())
    return NO_LIMITS


def are_outside(values: Floats, limits: Limits) -> Bools:
    return np.asarray((values < limits[0]) | (values > limits[1]))


def told(target: str, found: Mapping[float, int], limits: Limits, *, kept: bool) -> Message:
    """Say what becomes of the wild values, each given with its rows."""
    distinct = [in_full(each) for each in sorted(found)]
    count = sum(found.values())
    least, most = span(*limits)
    shown = ", ".join(distinct[:3]) + (" and others" if distinct[3:] else "")
    rows, them = ("1 row", "it") if count == 1 else (f"{count:,} rows", "them")
    seen = f"{target!r} is {shown} in {rows}, far outside the others' {least} to {most}"
    if kept:
        text = f"{seen}. A model learns that as the nearer end, but its error counts in full."
        return Message(text, kind="wild", columns=[target])
    return Message(
        f"{seen}. That would decide the result, so nothing is learned from {them} or tested on "
        f"{them}; to keep {them}, give ",
        Option("use", target),
        ".",
        kind="wild",
        columns=[target],
        action="left-out",
    )


def _with_each_code_once(values: Floats) -> Floats:
    """A code for "unknown" may fill many rows, and is no less wild for that."""
    for end in (values.min(), values.max()):
        has_it = values == end
        if abs(end) in _CODES and has_it.mean() <= _MOST_CODED:
            values = np.append(values[~has_it], end)
    return values


def _are_few(far: Floats, n_rows: int) -> bool:
    """Many different far values are a rare kind of row, such as claims, and no mistakes."""
    return len(np.unique(far)) <= 3 + n_rows // 1000


def _is_beyond(jump: float, rest: Floats) -> bool:
    tail = np.log(rest[: min(_TAIL, len(rest) // 2) + 1])
    heaviness = np.mean(tail[:-1] - tail[-1])  # Hill's estimate.
    is_far = math.log(jump) > _BEYOND_THE_TAIL * heaviness
    return bool(is_far and jump > math.sqrt(_MATTERS * rest @ rest))
