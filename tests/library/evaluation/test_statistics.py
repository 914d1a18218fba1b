from itertools import combinations

import numpy as np
import pytest
from scipy import stats

from bdra.evaluation import statistics


def errors_by_split(random, signals, splits):
    """Nearest-mean learners, each on a feature of its own, on the same splits of 200 rows."""
    labels, held_out = np.arange(200) % 2, random.random((splits, 200)).argsort(axis=1) < 20
    for signal in signals:
        x = random.normal(size=200) + signal * labels
        low, high = ((part := ~held_out & (labels == k)) @ x / part.sum(1) for k in (0, 1))
        wrong = (abs(x - high[:, None]) < abs(x - low[:, None])) != labels
        yield (wrong & held_out).sum(axis=1) / 20


def false_and_true_winners(advantage, experiments):
    random, corrected, plain = np.random.default_rng(0), 0, 0
    for _ in range(experiments):
        errors = list(errors_by_split(random, (1.0 + advantage, 1.0), 180))
        differences = errors[0] - errors[1]
        corrected += statistics.paired_test(differences, 20 / 180).p < 0.05
        plain += statistics.paired_test(differences, 0).p < 0.05
    return corrected / experiments, plain / experiments


@pytest.mark.slow
def test_equal_learners_seldom_get_a_winner_though_the_usual_test_mostly_names_one():
    corrected, plain = false_and_true_winners(0, 1000)
    assert corrected <= 0.07
    assert plain > 0.5


@pytest.mark.parametrize("splits", [5, 30])
@pytest.mark.slow
def test_among_nine_equal_learners_any_winner_is_as_seldom(splits):
    random, named = np.random.default_rng(0), []
    for _ in range(400):
        pairs = combinations(errors_by_split(random, [1.0] * 9, splits), 2)
        p_values = [statistics.paired_test(a - b, 20 / 180).p for a, b in pairs]
        named.append(min(statistics.holm(p_values)) < 0.05)
    assert np.mean(named) <= 0.05


def test_a_real_difference_is_found():
    assert false_and_true_winners(1.2, 100)[0] > 0.9


@pytest.mark.libraries
def test_without_overlap_it_is_students_test():
    values = np.random.default_rng(0).normal(0.02, 0.05, 30)
    ours, theirs = statistics.paired_test(values, 0), stats.ttest_1samp(values, 0)
    assert (ours.p, *ours.ci) == pytest.approx((theirs.pvalue, *theirs.confidence_interval()))


@pytest.mark.parametrize("differences", [[0.5, 0.6, 0.5, 0.6], [0.1] * 30])
def test_few_splits_or_no_variance_give_no_test(differences):
    test = statistics.paired_test(np.array(differences), 0.1)
    assert test.p == 1
    assert test.untested


def test_holm():
    assert statistics.holm([0.01, 0.04, 0.03, 0.005]) == pytest.approx([0.03, 0.06, 0.06, 0.02])


@pytest.mark.parametrize("wrong", [0, 7, 50])
@pytest.mark.libraries
def test_wilson(wrong):
    expected = stats.binomtest(wrong, 50).proportion_ci(method="wilson")
    assert statistics.wilson(wrong / 50, 50) == pytest.approx(tuple(expected))
