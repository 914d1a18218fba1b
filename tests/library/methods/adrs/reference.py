"""ADRS as docs/methods.md states it: every cell of every candidate table, in exact fractions.

A table is a list with, for each feature, the level of each slot. The last slot is for missing
values, and its level is None where there is no pseudo-bin.
"""

import math
from collections import Counter
from fractions import Fraction
from functools import cache
from itertools import combinations, product


class Reference:
    def __init__(self, bins, slots, labels, *, missing, priors):
        self.bins, self.rows = bins, list(zip(zip(*slots, strict=True), labels, strict=True))
        self.class_rows = [list(labels).count(k) for k in range(max(labels) + 1)]
        weights = self.class_rows if priors == "observed" else [1] * len(self.class_rows)
        self.priors = [Fraction(weight, sum(weights)) for weight in weights]
        self.pseudo_bins = [
            missing == "pseudo-bin" and feature.missing_slot in column
            for feature, column in zip(bins, slots, strict=True)
        ]

    def search(self, direction, technique):
        table = self.start(direction)
        while True:
            merges = self.merges(table) if (direction, technique) != FORWARD_ONLY else []
            splits = self.splits(table) if (direction, technique) != BACKWARD_ONLY else []
            best = min([*merges, *splits], key=self.error, default=None)
            if best is None or self.error(best) > self.error(table):
                return table
            if best not in merges and self.error(best) == self.error(table):
                return table
            table = best

    def start(self, direction):
        return [
            [
                None
                if slot == bins.missing_slot and not pseudo
                else slot * (direction != "forward")
                for slot in range(bins.missing_slot + 1)
            ]
            for bins, pseudo in zip(self.bins, self.pseudo_bins, strict=True)
        ]

    def counts(self, table):
        """x(k, i), by cell and class."""
        counts = Counter()
        for slots, label in self.rows:
            for pieces in product(*map(shares, table, slots)):
                cell = tuple(level for level, _ in pieces)
                counts[cell, label] += math.prod(share for _, share in pieces)
        return counts

    def joint(self, table):
        """P(k) p(i|k), by cell."""
        counts, cells = self.counts(table), list(product(*(range(size(f)) for f in table)))
        return {
            cell: [
                prior * (counts[cell, k] + 1) / (rows + len(cells))
                for k, (prior, rows) in enumerate(zip(self.priors, self.class_rows, strict=True))
            ]
            for cell in cells
        }

    def error(self, table):
        return 1 - sum(map(max, self.joint(table).values()))

    def evidence(self, table, penalty):
        counts, n_classes, a = self.counts(table), len(self.class_rows), 0.25
        fit = 0.0
        for cell in {cell for cell, _ in counts}:
            rows = [counts[cell, k] for k in range(n_classes)]
            fit += math.lgamma(n_classes * a) - math.lgamma(sum(rows) + n_classes * a)
            fit += sum(math.lgamma(x + a) - math.lgamma(a) for x in rows)
        n_bins = [sum(level is not None for level in levels) for levels in table]
        varying, kept = sum(n > 1 for n in n_bins), sum(size(levels) > 1 for levels in table)
        length = math.log(math.comb(max(varying, 1) + kept - 1, kept))
        for bins, n, levels in zip(self.bins, n_bins, table, strict=True):
            ways = (
                math.comb(n - 1, each - 1) if bins.numeric else stirling(n, each)
                for each in range(1, size(levels) + 1)
            )
            length += math.log(max(ways))
        return fit - penalty * length

    def merges(self, table):
        return [
            regrouped(table, f, [first if level == second else level for level in levels])
            for f, levels in enumerate(table)
            for first, second in combinations(range(size(levels)), 2)
            if not self.bins[f].numeric or second == first + 1 or second not in levels[:-1]
        ]

    def splits(self, table):
        return [
            regrouped(table, f, [-1 if slot in side else old for slot, old in enumerate(levels)])
            for f, levels in enumerate(table)
            for level in range(size(levels))
            for side in self.sides(f, [slot for slot, its in enumerate(levels) if its == level])
        ]

    def sides(self, f, slots):
        """The ways to take some of a level's slots from the others, in the order of ties."""
        bins = self.bins[f]
        if bins.numeric and bins.missing_slot in slots and len(slots) > 1:
            *present, gap = slots
            cuts = [present[:cut] for cut in range(1, len(present))]
            return [side for left in cuts for side in (left, [*left, gap])] + [[gap]]
        if not bins.numeric and len(slots) <= 6:
            codes = (n ^ n >> 1 for n in range(1, 2 ** (len(slots) - 1)))
            return [[slot for i, slot in enumerate(slots) if code >> i & 1] for code in codes]
        if not bins.numeric:
            labels = {slot: [k for row, k in self.rows if row[f] == slot] for slot in slots}
            everyone = [k for slot in slots for k in labels[slot]]
            commonest = max(sorted(set(everyone)), key=everyone.count)
            slots = sorted(
                slots, key=lambda s: Fraction(labels[s].count(commonest), len(labels[s]))
            )
        return [slots[:cut] for cut in range(1, len(slots))]


FORWARD_ONLY, BACKWARD_ONLY = ("forward", "sequential"), ("backward", "sequential")


def size(levels):
    return len(set(levels) - {None})


def shares(levels, slot):
    """The levels that a row in this slot counts towards, and how much."""
    if levels[slot] is not None:
        return [(levels[slot], 1)]
    return [(level, Fraction(n, len(levels) - 1)) for level, n in Counter(levels[:-1]).items()]


def regrouped(table, f, groups):
    order = list(dict.fromkeys(group for group in groups if group is not None))
    levels = [None if group is None else order.index(group) for group in groups]
    return [*table[:f], levels, *table[f + 1 :]]


@cache
def stirling(n, k):
    return int(n == k) if k in (0, n) else k * stirling(n - 1, k) + stirling(n - 1, k - 1)
