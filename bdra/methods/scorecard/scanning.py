"""Find each feature's best cut, and the promise of each slope, from histograms.

A histogram holds in each slot the sums of the loss's first derivatives by each logit, G, and then
those of its second derivatives, H. A new row with those sums can lower the loss by about G²/2H.
"""

import math

import numpy as np
from numpy.typing import NDArray

from bdra.arrays import Bools, Floats, Ints
from bdra.compiled import clear, compiled, empty, inner, zeros

FEW_VALUES = 5
"""A numeric feature with no more may be a code, of which a middle value can stand alone."""
_SHORT_SET = 4.0
_SET_SURCHARGE = 0.6
"""A set of categories pays that share more for its length past so many nats.

The best set of n useless categories gains n / pi nats, which the usual charge would not outweigh.
"""


@compiled
def histograms(slots: NDArray[np.uint16], starts: Ints, rows: Ints, derivatives: Floats) -> Floats:
    """Sum these cases' ``derivatives``, of shape (all cases, 2 * logits), in each slot."""
    width = derivatives.shape[1]
    sums = zeros((starts[-1], width), np.float64)
    for feature in range(len(slots)):
        column = slots[feature]
        own = sums[starts[feature] : starts[feature + 1]]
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
    sums: Floats, starts: Ints, numeric: Bools, directions: Ints, ridge: float, charge: float
) -> tuple[Floats, Floats, Bools]:
    """Return each feature's best division: its merit, its length, and the slots on its left.

    The merit is the sum of G²/H that it adds, less ``charge`` times its length, which is the
    logarithm of the number of divisions like it. A feature with a direction is cut only that way.
    """
    merits = empty(len(numeric), np.float64)
    lengths = zeros(len(numeric), np.float64)
    left = zeros(len(sums), np.bool_)
    whole = zeros(sums.shape[1], np.float64)
    part = zeros(sums.shape[1], np.float64)
    for slot in range(starts[1]):
        _add(whole, sums, slot)
    undivided = _gain(part, whole, ridge)
    for feature in range(len(numeric)):
        own = sums[starts[feature] : starts[feature + 1]]
        side = left[starts[feature] : starts[feature + 1]]
        if numeric[feature]:
            merit, length = _cut_numbers(own, side, whole, part, directions[feature], ridge)
            merit -= charge * length
        else:
            merit, length = _cut_categories(own, side, whole, part, ridge, charge)
        merits[feature] = merit - undivided
        lengths[feature] = length
    return merits, lengths, left


@inner
def _cut_numbers(
    sums: Floats, left: Bools, whole: Floats, part: Floats, direction: int, ridge: float
) -> tuple[float, float]:
    """Try each cut with missing values on each side, those alone, and each of a few values."""
    missing = len(sums) - 1
    has_missing = sums[missing, -1] > 0
    last = missing - 1
    while last > 0 and sums[last, -1] == 0:
        last -= 1
    best = -math.inf
    best_slot = -1
    best_side = 0
    n_cuts = 0
    for side in range(1 + has_missing):
        clear(part)
        if side:
            _add(part, sums, missing)
        for slot in range(last + (has_missing and not side)):
            if sums[slot, -1] > 0:
                _add(part, sums, slot)
                gain = _gain(part, whole, ridge)
                n_cuts = n_cuts + 1
                rise = part[0] * whole[1] - whole[0] * part[1]
                if gain > best + 1e-9 and (direction * rise >= 0 or slot == last):
                    best = gain
                    best_slot = slot
                    best_side = side
    after = best_slot + 1
    while after < missing and sums[after, -1] == 0:
        after += 1
    # Among cuts that divide these rows alike, the middle one is the safest for new rows.
    for slot in range(missing if after == missing else (best_slot + after + 1) // 2):
        left[slot] = True
    left[missing] = best_side
    length = math.log(max(n_cuts, 1))
    if missing <= FEW_VALUES and not direction:
        for middle in range(1, missing - 1):
            gain = _gain(sums[middle], whole, ridge)
            if gain > best + 1e-9:
                best = gain
                clear(left)
                left[middle] = True
    return best, length


@inner
def _cut_categories(
    sums: Floats, left: Bools, whole: Floats, part: Floats, ridge: float, charge: float
) -> tuple[float, float]:
    """Try each category alone, and each cut of their order by G/H."""
    logits = len(whole) // 2
    present = empty(len(sums), np.int64)
    n = 0
    for slot in range(len(sums)):
        present[n] = slot
        n += sums[slot, -1] > 0
    if n < 2:
        return -math.inf, 0.0
    best = -math.inf
    best_length = math.log(n if n > 2 else 1)
    alone = 0
    for slot in present[:n]:
        gain = _gain(sums[slot], whole, ridge) - charge * best_length
        if gain > best + 1e-9:
            best = gain
            alone = slot
    left[alone] = True
    if n < 4:
        return best, best_length

    k = 0
    most = 0.0
    for logit in range(logits):
        total = 0.0
        for slot in present[:n]:
            total += sums[slot, logit] ** 2 / (sums[slot, logits + logit] + ridge)
        if total > most:
            k = logit
            most = total
    rates = empty(n, np.float64)
    mean = whole[k] / (whole[logits + k] + ridge)
    for i in range(n):
        curvature = sums[present[i], logits + k]
        rates[i] = (sums[present[i], k] - mean * curvature) / (curvature + ridge)
    _sort_by(rates, present)
    clear(part)
    best_size = 0
    for size in range(1, n):
        _add(part, sums, present[size - 1])
        length = math.lgamma(n + 1) - math.lgamma(size + 1) - math.lgamma(n - size + 1)
        length += _SET_SURCHARGE * max(length - _SHORT_SET, 0)
        gain = _gain(part, whole, ridge) - charge * length
        if gain > best + 1e-9:
            best = gain
            best_length = length
            best_size = size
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
    logits = sums.shape[1] // 2
    missing = len(sums) - 1
    best = 0.0
    first = 0
    last = -1
    part = zeros(sums.shape[1], np.float64)
    for edge in range(1, missing + 1):
        if edge < missing and inside[edge] == inside[edge - 1]:
            continue
        for step in (1, -1):
            start = edge if step > 0 else edge - 1
            clear(part)
            slot = start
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
                    best = merit
                    first = min(start, slot)
                    last = max(start, slot)
                slot += step
    for slot in range(first, last + 1):
        inside[slot] = not inside[slot]
    return best, inside


@compiled
def slope_merits(
    sums: Floats, firsts: Ints, starts: Ints, values: Floats, directions: Ints, ridge: float
) -> Floats:
    """Return each slope's sum of G²/H, given its ``values`` in its feature's slots."""
    logits = sums.shape[1] // 2
    merits = zeros(len(firsts), np.float64)
    gradient = empty(logits, np.float64)
    curvature = empty(logits, np.float64)
    for slope in range(len(firsts)):
        clear(gradient)
        clear(curvature)
        for at in range(starts[slope], starts[slope + 1]):
            slot = np.uint64(firsts[slope] + at - starts[slope])
            value = values[at]
            for k in range(logits):
                gradient[k] += value * sums[slot, k]
                curvature[k] += value * value * sums[slot, logits + k]
        if directions[slope] * gradient[0] > 0:
            continue
        for k in range(logits):
            merits[slope] += gradient[k] ** 2 / (curvature[k] + ridge)
    return merits


@compiled
def slope_merits_within(
    sums: Floats, firsts: Ints, starts: Ints, values: Floats, ridge: float
) -> Floats:
    """Return the same for some of the cases, of a slope that is centred on those. One total."""
    merits = zeros(len(firsts), np.float64)
    for slope in range(len(firsts)):
        gradient = curvature = weighted = tilt = square = 0.0
        for at in range(starts[slope], starts[slope + 1]):
            slot = np.uint64(firsts[slope] + at - starts[slope])
            value = values[at]
            gradient += sums[slot, 0]
            curvature += sums[slot, 1]
            tilt += value * sums[slot, 0]
            weighted += value * sums[slot, 1]
            square += value * value * sums[slot, 1]
        mean = weighted / (curvature + ridge)
        merits[slope] = (tilt - mean * gradient) ** 2 / (square - mean * weighted + ridge)
    return merits


@inner
def _gain(part: Floats, whole: Floats, ridge: float) -> float:
    """Return the sum of G²/H over a part of the cases and over the rest."""
    logits = len(part) // 2
    gain = 0.0
    for k in range(logits):
        gradient = part[k]
        curvature = part[logits + k]
        gain += gradient**2 / (curvature + ridge)
        gain += (whole[k] - gradient) ** 2 / (whole[logits + k] - curvature + ridge)
    return gain


@inner
def _add(total: Floats, sums: Floats, slot: int) -> None:
    for k in range(len(total)):
        total[k] += sums[slot, k]


@inner
def _sort_by(keys: Floats, items: Ints) -> None:
    """Sort both by Shell's method, since numba's own sort takes seconds to compile."""
    gap = len(keys)
    while gap > 1:
        gap = max(gap * 5 // 11, 1)
        for i in range(gap, len(keys)):
            key = keys[i]
            item = items[i]
            place = i
            while place >= gap and keys[place - gap] > key:
                keys[place] = keys[place - gap]
                items[place] = items[place - gap]
                place -= gap
            keys[place] = key
            items[place] = item
