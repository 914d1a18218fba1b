"""The kernels against slow and obvious versions."""

from itertools import product

import numpy as np
import pytest

from bdra.methods.scorecard import scanning
from bdra.methods.scorecard.cases import ClassCases
from bdra.methods.scorecard.points import Sums

RIDGE = 1.5


def derivatives(random, n, logits):
    return np.c_[random.normal(size=(n, logits)), random.uniform(0.1, 1, (n, logits))]


def worth(sums):
    pulls, curvatures = np.split(sums.sum(axis=0), 2)
    return (pulls**2 / (curvatures + RIDGE)).sum()


@pytest.mark.parametrize("logits", [1, 3])
def test_a_histogram_adds_up_the_chosen_rows(logits):
    random = np.random.default_rng(0)
    slots, each = random.integers(4, size=(2, 50), dtype=np.uint16), derivatives(random, 50, logits)
    rows = np.flatnonzero(random.random(50) < 0.5)
    expected = [
        each[rows][column[rows] == slot].sum(axis=0) for column in slots for slot in range(4)
    ]
    np.testing.assert_allclose(
        scanning.histograms(slots, np.array([0, 4, 8]), rows, each), expected
    )


@pytest.mark.parametrize(("seed", "logits"), list(product(range(10), [1, 3])))
def test_the_best_cut_is_the_best_of_all(seed, logits):
    sums = derivatives(np.random.default_rng(seed), 9, logits)
    sides = [np.r_[np.arange(8) <= cut, missing] for cut in range(8) for missing in (False, True)]
    gains = [worth(sums[side]) + worth(sums[~side]) - worth(sums) for side in sides[:-1]]
    [merit], _, left = scanning.best_cuts(
        sums, np.array([0, 9]), np.array([True]), np.array([0]), RIDGE, 0.0
    )
    assert merit == pytest.approx(max(gains))
    assert left.tolist() == sides[np.argmax(gains)].tolist()


@pytest.mark.parametrize(("seed", "direction"), list(product(range(5), [1, -1])))
def test_a_feature_with_a_direction_is_cut_only_that_way(seed, direction):
    sums = derivatives(np.random.default_rng(seed), 9, 1)
    sums[-1] = 0

    def step(some):
        return -some[:, 0].sum() / some[:, 1].sum()

    cuts = [at for at in range(1, 8) if direction * (step(sums[at:]) - step(sums[:at])) > 0]
    gains = [worth(sums[:at]) + worth(sums[at:]) - worth(sums) for at in cuts]
    [merit], *_ = scanning.best_cuts(
        sums, np.array([0, 9]), np.array([True]), np.array([direction]), RIDGE, 0.0
    )
    assert merit == pytest.approx(max(gains, default=-np.inf))


@pytest.mark.parametrize("seed", range(10))
def test_the_best_recut_is_the_best_move_of_one_end(seed):
    sums, slots = derivatives(np.random.default_rng(seed), 11, 2), np.arange(11)
    inside = (slots >= 3) & (slots < 7)
    spans = [*product(range(1, 7), [7]), *product([3], range(4, 10))]
    moves = [(slots >= low) & (slots < high) for low, high in spans] + [inside | (slots == 10)]
    best = max(moves, key=lambda move: worth(sums[move != inside]))
    assert scanning.best_recut(sums, inside.copy(), RIDGE)[1].tolist() == best.tolist()


@pytest.mark.parametrize("classes", [2, 4])
def test_the_sums_are_the_derivatives_of_the_loss(classes):
    random = np.random.default_rng(0)
    cases = ClassCases(random.integers(classes, size=40), random.random(40), classes)
    design, points = random.normal(size=(3, 40)), random.normal(size=(len(cases.base()), 3))
    step = np.zeros_like(points)
    step[-1, 1] = 1e-5
    here, up, down = (Sums.of(design, cases, points + way * step, True) for way in (0, 1, -1))
    assert here.gradient[-1, 1] == pytest.approx((up.loss - down.loss) / 2e-5)
    np.testing.assert_allclose(here.blocks[-1, 1], (up.gradient - down.gradient)[-1] / 2e-5, 1e-5)
