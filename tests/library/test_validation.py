"""A validation's figures against scikit-learn or a direct sum, and its intervals' coverage."""

import functools

import numpy as np
import pandas as pd
import pytest
from scipy import optimize, stats
from scipy.special import expit, logit
from sklearn import metrics as sk

from bdra.evaluation import validation
from bdra.evaluation.curves import Curves
from bdra.evaluation.validation import Validator, drift, groups
from bdra.evaluation.validation.groups import Group
from bdra.evaluation.validation.tally import Basis, Judged, Tally
from bdra.models.inputs import Spread
from bdra_scheduler import train
from tests.tables import customers, houses

TWO = Basis(2, positive=1, costs=(1.0, 4.0))


def of_classes(random, n, weights=None):
    chances = expit(random.normal(-1, 1.3, n)).round(3).clip(0.001, 0.999)
    truth = 1 * (random.random(n) < expit(0.3 + 0.8 * logit(chances)))
    scores = np.c_[1 - chances, chances]
    return Judged(truth, 1 * (chances > 0.2), scores, np.ones(n) if weights is None else weights)


def of_numbers(random, n):
    predicted = 1e6 + random.normal(0, 30, n)
    truth = 1e5 + 0.9 * predicted + 3 + random.normal(0, 20, n)
    return Judged(truth, predicted, np.c_[predicted - 30, predicted + 30], np.ones(n))


NUMBERS = Basis(0, centre=1e6, unit=25.0)


def values(tally):
    return {name: figure.value for name, figure in tally.metrics.items()}


@pytest.mark.parametrize("is_weighted", [False, True])
def test_the_metrics_of_two_classes_are_scikit_learns(is_weighted):
    random = np.random.default_rng(0)
    judged = of_classes(random, 3000, random.integers(1, 5, 3000) * 1.0 if is_weighted else None)
    truth, predicted, scores, weights = judged
    tally = Tally.of(TWO, judged.take(np.arange(1000))) + Tally.of(
        TWO, judged.take(np.arange(1000, 3000))
    )
    given = {"sample_weight": weights}
    alarms, hits, _ = sk.roc_curve(truth, scores[:, 1], **given)
    assert values(tally) == pytest.approx(
        {
            "error": 1 - sk.accuracy_score(truth, predicted, **given),
            "auc": sk.roc_auc_score(truth, scores[:, 1], **given),
            "average-precision": sk.average_precision_score(truth, scores[:, 1], **given),
            "ks": (hits - alarms).max(),
            "log-loss": sk.log_loss(truth, scores, **given),
            "brier": sk.brier_score_loss(truth, scores[:, 1], **given),
            "cost": np.average((truth != predicted) * np.where(truth, 4, 1), weights=weights),
        }
    )

    def loss(line):
        return sk.log_loss(truth, expit(line[0] + line[1] * logit(scores[:, 1])), **given)

    calibration = tally.calibration
    line = optimize.minimize(loss, [0, 1]).x
    assert [calibration.line_intercept, calibration.slope.value] == pytest.approx(line, abs=1e-3)
    level = optimize.minimize_scalar(lambda a: loss([a, 1])).x
    assert calibration.intercept.value == pytest.approx(level, abs=1e-5)
    shares, said, seen = np.array(calibration.bins).T
    assert shares == pytest.approx(np.full(10, 0.1), abs=0.01)
    assert [shares @ said, shares @ seen] == pytest.approx(
        [np.average(each, weights=weights) for each in (scores[:, 1], truth)]
    )


def test_the_metrics_of_many_classes_are_scikit_learns():
    random = np.random.default_rng(0)
    scores = random.dirichlet(np.ones(4), 800)
    truth = (scores.cumsum(axis=1) < random.random((800, 1))).sum(axis=1)
    found = values(
        Tally.of(Basis(4, positive=2), Judged(truth, scores.argmax(axis=1), scores, np.ones(800)))
    )
    assert found["auc"] == pytest.approx(sk.roc_auc_score(truth, scores, multi_class="ovr"))
    assert found["brier"] == pytest.approx(((scores - np.eye(4)[truth]) ** 2).sum(axis=1).mean())
    assert found["ks"] == pytest.approx(
        stats.ks_2samp(scores[truth == 2, 2], scores[truth != 2, 2]).statistic
    )


def test_the_metrics_of_a_number_are_scikit_learns():
    judged = truth, predicted, _, _ = of_numbers(np.random.default_rng(0), 2000)
    tally = Tally.of(NUMBERS, judged)
    assert values(tally) == pytest.approx(
        {
            "rmse": sk.root_mean_squared_error(truth, predicted),
            "mae": sk.mean_absolute_error(truth, predicted),
            "r2": sk.r2_score(truth, predicted),
            "bias": (predicted - truth).mean(),
            "coverage": (np.abs(predicted - truth) <= 30).mean(),
        }
    )
    line = stats.linregress(predicted, truth)
    assert [tally.calibration.slope.value, tally.calibration.line_intercept] == pytest.approx(
        line[:2]
    )
    assert tally.calibration.bins[-1].observed == pytest.approx(
        truth[np.argsort(predicted)[-200:]].mean(), abs=1e-6
    )


def test_gains_and_cut_offs_are_direct_counts():
    random = np.random.default_rng(0)
    chances = random.random(1000)
    truth = random.random(1000) < chances**2
    ranking = Tally.of(
        TWO, Judged(1 * truth, 1 * truth, np.c_[1 - chances, chances], np.ones(1000))
    ).ranking
    curves = Curves(ranking, ranking, (4, 1))
    order = np.argsort(-chances)
    for tenth, gain in enumerate(curves.gains(), 1):
        top = order[: 100 * tenth]
        lift = truth[top].mean() / truth.mean()
        assert gain == pytest.approx(
            (tenth / 10, truth[top].sum() / truth.sum(), lift, chances[top[-1]])
        )
    for each in curves.cut_offs():
        flagged = chances >= each.threshold
        (_, alarms), (misses, hits) = sk.confusion_matrix(truth, flagged) / 1000
        benefit = hits - alarms * each.threshold / (1 - each.threshold)
        rates = sk.precision_score(truth, flagged), sk.recall_score(truth, flagged)
        assert each[1:] == pytest.approx((flagged.mean(), *rates, 4 * misses + alarms, benefit))


def test_tying_neighbouring_scores_changes_no_printed_figure():
    random = np.random.default_rng(0)
    chances = random.random(60_000)
    judged = Judged(
        1 * (random.random(60_000) < chances),
        1 * (chances > 0.5),
        np.c_[1 - chances, chances],
        np.ones(60_000),
    )
    tally = Tally.of(TWO, judged.take(np.arange(1)))
    for rows in np.array_split(np.arange(1, 60_000), 20):
        tally = (tally + Tally.of(TWO, judged.take(rows))).coarsened(4000)
    assert len(tally.ranking.scores) <= 4000
    assert values(tally) == pytest.approx(values(Tally.of(TWO, judged)), abs=4e-4)


@pytest.mark.slow
@pytest.mark.parametrize(("make", "basis"), [(of_classes, TWO), (of_numbers, NUMBERS)])
def test_the_intervals_cover_93_to_97_percent(make, basis, monkeypatch):
    monkeypatch.setattr(validation.tally.figures, "_RESAMPLED_SCORES", 60)

    def figures(judged):
        tally = Tally.of(basis, judged)
        return tally.metrics | {
            "slope": tally.calibration.slope,
            "level": tally.calibration.intercept,
        }

    random = np.random.default_rng(0)
    truths = {name: each.value for name, each in figures(make(random, 2_000_000)).items()}
    drawn = [figures(make(random, 800)) for _ in range(1000)]
    covered = {
        name: np.mean([not each[name].excludes(truths[name]) for each in drawn]) for name in truths
    }
    assert covered == pytest.approx(dict.fromkeys(truths, 0.95), abs=0.02)


def test_the_stability_index_is_the_textbooks():
    spread = Spread.of(pd.Series(["a"] * 500 + ["b"] * 300 + ["c"] * 200, dtype="category"))
    new = pd.Series(["a"] * 200 + ["b"] * 300 + ["c"] * 500, dtype="category")
    found = drift.stability("x", spread, spread.count(new), 1)
    assert (found.psi, found.has_moved) == (pytest.approx(2 * 0.3 * np.log(2.5)), True)
    assert not drift.stability("x", spread, spread.count(new[::200]), 1).has_moved


def test_a_group_is_named_only_beyond_noise():
    def named(seed, noise):
        random = np.random.default_rng(seed)
        parts = [of_classes(random, n) for n in [40, 80, 150, 300, 600] * 4]
        flipped = random.random(600) < noise
        parts[-1] = parts[-1]._replace(truth=parts[-1].truth ^ flipped)
        found = [
            Group(str(k), len(each.truth), 0, Tally.of(TWO, each)) for k, each in enumerate(parts)
        ]
        return {gap.group for gap in groups.gaps(found)}

    assert sum(bool(named(seed, 0)) for seed in range(30)) <= 1
    assert named(0, 0.4) == {"19"}


@functools.cache
def model_and_rows(make):
    table = make(3000)
    model = train(table[:2000], table.columns[-1], time="none")
    rows = table[2000:].reset_index(drop=True)
    labels = rows.iloc[:, -1]
    return model, model._read(rows), labels if make is houses else labels.astype("category")


@pytest.mark.parametrize("make", [customers, houses])
def test_shards_give_what_the_whole_gives(make):
    model, features, labels = model_and_rows(make)
    days = pd.Series(
        pd.Timestamp("2024-01-01") + pd.to_timedelta(np.arange(1000) // 3, "D"), name="day"
    )
    found = []
    for size in (1000, 300):
        validator = Validator(model)
        for start in range(0, 1000, size):
            validator.add(*(each[start : start + size] for each in (features, labels, days)))
        found.append(validator.result())
    whole, parts = found
    assert values(parts.tally) == pytest.approx(values(whole.tally))
    assert (
        [g.value for g in parts.groups]
        == [g.value for g in whole.groups]
        == [f"2024-{n:02}" for n in range(1, 12)]
    )
    assert values(parts.groups[3].tally) == pytest.approx(values(whole.groups[3].tally))
    assert parts.drift == whole.drift
