"""Find each feature's best cut, and the promise of each slope, from histograms.

A histogram holds in each slot the sums of the loss's first derivatives by each logit, G, and then
those of its second derivatives, H. A new row with those sums can lower the loss by about G²/2H.
"""

import math

import numpy as np
from numpy.typing import NDArray

from bdra.arrays import Floats, Ints
from bdra.compiled import compiled, inner

FEW_VALUES = 5
"""A numeric feature with no more may be a code, of which a middle value can stand alone."""

Bools = NDArray[np.bool_]


@compiled
def histograms(slots: NDArray[np.uint16], starts: Ints, rows: Ints, derivatives: Floats) -> Floats:
    """Of these rows. ``derivatives`` has the shape (all rows, 2 * logits)."""
    width = derivatives.shape[1]
    sums = np.zeros((starts[-1], width))
    for feature in range(len(slots)):
        column, own = slots[feature], sums[starts[feature] : starts[feature + 1]]
        if width == 2:
            for signed in rows:
                row = np.uint64(signed)
                own[column[row], 0] += derivatives[row, 0]
                own[column[row], 1] += derivatives[row, 1]
        else:
            for signed in rows:
                row = np.uint64(signed)
                slot = column[row]
                for k in range(width):
                    own[slot, k] += derivatives[row, k]
    return sums


@compiled
def best_cuts(
    sums: Floats, starts: Ints, numeric: Bools, ridge: float, charge: float
) -> tuple[Floats, Floats, Bools]:
    """By feature, the best division's merit and its length; and the slots on its left.

    The merit is the sum of G²/H that it adds, less ``charge`` times its length, which is the
    logarithm of the number of divisions like it.
    """
    merits, lengths = np.full(len(numeric), -np.inf), np.zeros(len(numeric))
    left = np.zeros(len(sums), np.bool_)
    whole, part = np.zeros(sums.shape[1]), np.zeros(sums.shape[1])
    for slot in range(starts[1]):
        _add(whole, sums, slot)
    for feature in range(len(numeric)):
        own, side = (
            sums[starts[feature] : starts[feature + 1]],
            left[starts[feature] : starts[feature + 1]],
        )
        if numeric[feature]:
            merits[feature], lengths[feature] = _cut_numbers(own, side, whole, part, ridge, charge)
        else:
            merits[feature], lengths[feature] = _cut_categories(
                own, side, whole, part, ridge, charge
            )
    part[:] = 0
    return merits - _worth(part, whole, ridge), lengths, left


@inner
def _cut_numbers(
    sums: Floats, left: Bools, whole: Floats, part: Floats, ridge: float, charge: float
) -> tuple[float, float]:
    """Missing values are tried on each side, and alone. So is each of a few values."""
    missing = len(sums) - 1
    gappy, last = sums[missing, -1] > 0, missing - 1
    while last > 0 and sums[last, -1] == 0:
        last -= 1
    best, best_slot, best_side, n_cuts = -math.inf, -1, 0, 0
    for side in range(1 + gappy):
        part[:] = 0
        if side:
            _add(part, sums, missing)
        for slot in range(last + (gappy and not side)):
            if sums[slot, -1] > 0:
                _add(part, sums, slot)
                worth, n_cuts = _worth(part, whole, ridge), n_cuts + 1
                if worth > best + 1e-9:
                    best, best_slot, best_side = worth, slot, side
    after = best_slot + 1
    while after < missing and sums[after, -1] == 0:
        after += 1
    # Among cuts that divide these rows alike, the middle one is the safest for new rows.
    left[: missing if after == missing else (best_slot + after + 1) // 2] = True
    left[missing] = best_side
    length = math.log(max(n_cuts, 1))
    if missing <= FEW_VALUES:
        for middle in range(1, missing - 1):
            worth = _worth(sums[middle], whole, ridge)
            if worth > best + 1e-9:
                best = worth
                left[:] = False
                left[middle] = True
    return best - charge * length, length


@inner
def _cut_categories(
    sums: Floats, left: Bools, whole: Floats, part: Floats, ridge: float, charge: float
) -> tuple[float, float]:
    """Each category is tried alone, and so is each start of their order by G/H."""
    logits = len(whole) // 2
    present, n = np.empty(len(sums), np.int64), 0
    for slot in range(len(sums)):
        present[n] = slot
        n += sums[slot, -1] > 0
    if n < 2:
        return -math.inf, 0.0
    best, best_length, alone = -math.inf, math.log(n if n > 2 else 1), 0
    for slot in present[:n]:
        worth = _worth(sums[slot], whole, ridge) - charge * best_length
        if worth > best + 1e-9:
            best, alone = worth, slot
    left[alone] = True
    if n < 4:
        return best, best_length

    k, most = 0, 0.0
    for logit in range(logits):
        total = 0.0
        for slot in present[:n]:
            total += sums[slot, logit] ** 2 / (sums[slot, logits + logit] + ridge)
        if total > most:
            k, most = logit, total
    rates, mean = np.empty(n), whole[k] / (whole[logits + k] + ridge)
    for i in range(n):
        curvature = sums[present[i], logits + k]
        rates[i] = (sums[present[i], k] - mean * curvature) / (curvature + ridge)
    _sort_by(rates, present)
    part[:], best_size = 0, 0
    for size in range(1, n):
        _add(part, sums, present[size - 1])
        length = math.lgamma(n + 1) - math.lgamma(size + 1) - math.lgamma(n - size + 1)
        worth = _worth(part, whole, ridge) - charge * length
        if worth > best + 1e-9:
            best, best_length, best_size = worth, length, size
    if best_size:
        left[alone] = False
        for slot in present[:best_size] if 2 * best_size <= n else present[best_size:n]:
            left[slot] = True
    return best, best_length


@compiled
def best_recut(sums: Floats, inside: Bools, ridge: float) -> tuple[float, Bools]:
    """Move one end of a numeric feature's range, or its missing values, in or out of it.

    The merit is the sum of G²/H over the slots that change sides.
    """
    logits, missing = sums.shape[1] // 2, len(sums) - 1
    best, first, last, part = 0.0, 0, -1, np.zeros(sums.shape[1])
    for edge in range(1, missing + 1):
        if edge < missing and inside[edge] == inside[edge - 1]:
            continue
        for step in (1, -1):
            start = edge if step > 0 else edge - 1
            part[:], slot = 0, start
            # The last slot of a run stays, so that no range vanishes.
            while slot == start == missing or (
                edge < missing
                and 0 <= slot + step < missing
                and inside[slot + step] == inside[start]
            ):
                _add(part, sums, slot)
                merit = 0.0
                for k in range(logits):
                    merit += part[k] ** 2 / (part[logits + k] + ridge)
                if merit > best + 1e-9:
                    best, first, last = merit, min(start, slot), max(start, slot)
                slot += step
    for slot in range(first, last + 1):
        inside[slot] = not inside[slot]
    return best, inside


@compiled
def slope_merits(sums: Floats, firsts: Ints, starts: Ints, values: Floats, ridge: float) -> Floats:
    """Each slope's sum of G²/H, from its ``values`` in the slots of its feature, from the first."""
    logits, merits = sums.shape[1] // 2, np.zeros(len(firsts))
    pull, curvature = np.empty(logits), np.empty(logits)
    for slope in range(len(firsts)):
        pull[:], curvature[:] = 0, 0
        for at in range(starts[slope], starts[slope + 1]):
            slot, value = np.uint64(firsts[slope] + at - starts[slope]), values[at]
            for k in range(logits):
                pull[k] += value * sums[slot, k]
                curvature[k] += value * value * sums[slot, logits + k]
        for k in range(logits):
            merits[slope] += pull[k] ** 2 / (curvature[k] + ridge)
    return merits


@inner
def _worth(part: Floats, whole: Floats, ridge: float) -> float:
    """The sum of G²/H over a part of the rows and over the rest."""
    logits, worth = len(part) // 2, 0.0
    for k in range(logits):
        pull, curvature = part[k], part[logits + k]
        worth += pull**2 / (curvature + ridge)
        worth += (whole[k] - pull) ** 2 / (whole[logits + k] - curvature + ridge)
    return worth


@inner
def _add(total: Floats, sums: Floats, slot: int) -> None:
    for k in range(len(total)):
        total[k] += sums[slot, k]


@inner
def _sort_by(keys: Floats, items: Ints) -> None:
    """Shell's sort: numba's own takes seconds to compile."""
    gap = len(keys)
    while gap > 1:
        gap = max(gap * 5 // 11, 1)
        for i in range(gap, len(keys)):
            key, item, place = keys[i], items[i], i
            while place >= gap and keys[place - gap] > key:
                keys[place], items[place] = keys[place - gap], items[place - gap]
                place -= gap
            keys[place], items[place] = key, item
