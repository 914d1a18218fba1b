"""Wilcoxon's test across data sets counts a tie for both sides, as Demšar (2006) does."""

from types import SimpleNamespace

import numpy as np
import pytest
from scipy import stats

from bdra.evaluation.metrics import ERROR
from bdra_scheduler.analysis import across

pytestmark = pytest.mark.libraries


def pair(gaps):
    """Compare two methods whose errors differ by so many points on each data set."""
    errors = {str(number): (0.5 + gap / 100, 0.5) for number, gap in enumerate(gaps)}
    plan = SimpleNamespace(
        methods=[SimpleNamespace(name=name) for name in "ab"],
        datasets=[SimpleNamespace(name=name) for name in errors],
    )

    def on(name):
        return [SimpleNamespace(value=error, n_used=1) for error in errors[name]]

    [found] = across.compare(SimpleNamespace(plan=plan, on=on, metric=ERROR, pairs=[])).pairs
    return found


def test_a_few_wins_among_many_ties_decide_nothing():
    wins = [-1, -2, -3, -4, -5, -6]
    assert pair(wins).winner == "a"
    found = pair(wins + [0] * 24)
    smaller_sum = sum(range(1, 25)) / 2
    variance = 30 * 31 * 61 / 24 - (24**3 - 24) / 48
    z = (smaller_sum - 30 * 31 / 4) / np.sqrt(variance)
    assert found.p == pytest.approx(2 * stats.norm.cdf(z))
    assert found.winner is None


def test_one_of_an_odd_number_of_ties_is_ignored():
    gaps = [*range(1, 13), -3.5, -7.5]
    assert pair([*gaps, 0]).p == pair(gaps).p
    assert pair([*gaps, 0, 0, 0]).p == pair([*gaps, 0, 0]).p != pair(gaps).p


def test_on_few_data_sets_every_pattern_of_signs_is_counted():
    """The ranks are 3 to 6. Of their 16 patterns, 2 have a sum of 3 or less on one given side."""
    assert pair([0, 0, -1, 2, 3, 4]).p == pytest.approx(2 * 2 / 16)


def test_methods_that_always_tie_have_no_winner():
    assert pair([0] * 7).p == 1
