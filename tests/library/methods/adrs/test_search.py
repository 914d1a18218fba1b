"""The compiled search against the slow and obvious one, on seeded random tables."""

from itertools import product

import numpy as np
import pandas as pd
import pytest

from bdra.methods.adrs.bins import fit_bins
from bdra.methods.adrs.feature import Feature
from bdra.methods.adrs.fitting import ADRSParameters, fit_table
from bdra.methods.adrs.search import Search
from tests.library.methods.adrs.reference import Reference, size

NAMES = ("missing", "direction", "technique", "priors")
SETTINGS = [
    dict(zip(NAMES, values, strict=True))
    for values in product(
        ("pseudo-bin", "mean-field"),
        ("forward", "backward"),
        ("winding", "sequential"),
        ("observed", "equal"),
    )
]
every_setting = pytest.mark.parametrize("setting", SETTINGS, ids=lambda s: "-".join(s.values()))


def random_table(seed):
    """Few rows and few values, so that ties are common. At most two columns have gaps."""
    random = np.random.default_rng(seed)
    n, n_classes = random.integers(12, 50), random.integers(2, 4)
    features = pd.DataFrame(
        {
            "real": random.normal(size=n).round(1),
            "kind": random.choice(list("abcdefgh"[: random.choice([2, 3, 4, 8])]), n),
            "count": random.integers(0, 3, n).astype(float),
        }
    )
    signal = (features["real"] > 0) * 1 + features["kind"].isin(["a", "c", "g"]) * 1
    noise = random.choice(n_classes, n, p=random.dirichlet(np.ones(n_classes)))
    labels = np.where(random.random(n) < random.random() / 2, noise, signal % n_classes)
    labels[:n_classes] = range(n_classes)
    for name in random.choice(features.columns, random.integers(0, 3), replace=False):
        features.loc[random.random(n) < 0.2, name] = np.nan
    return features.iloc[:, random.permutation(3)], labels, int(random.integers(2, 5))


def reference_for(features, labels, n_bins, setting):
    bins = [fit_bins(features[name], n_bins, np.ones(len(labels), bool)) for name in features]
    slots = [each.slots(features[each.name]).tolist() for each in bins]
    return Reference(
        bins, slots, labels.tolist(), missing=setting["missing"], priors=setting["priors"]
    )


@every_setting
@pytest.mark.many_cases
def test_the_papers_search_agrees_with_exact_fractions(setting):
    n_kept = set()
    for seed in range(100 * SETTINGS.index(setting), 100 * SETTINGS.index(setting) + 12):
        features, labels, n_bins = random_table(seed)
        reference = reference_for(features, labels, n_bins, setting)
        expected = reference.search(setting["direction"], setting["technique"])

        table = fit_table(
            features, labels, ADRSParameters(bins=n_bins, criterion="error", **setting)
        )

        assert table.features == tuple(
            Feature.of(bins, np.array([-1 if level is None else level for level in levels]))
            for bins, levels in zip(reference.bins, expected, strict=True)
            if size(levels) > 1
        ), seed
        assert table.search_error == float(reference.error(expected))
        joint = np.array(list(reference.joint(expected).values()), float)
        posterior = joint / joint.sum(axis=1, keepdims=True)
        np.testing.assert_allclose(table.cell_posteriors.reshape(joint.shape), posterior)
        n_kept.add(len(table.features))
    assert max(n_kept) > 1


@every_setting
@pytest.mark.many_cases
@pytest.mark.libraries
def test_no_move_improves_the_evidence_of_the_table_found(setting, monkeypatch):
    found, run = [], Search.run
    monkeypatch.setattr(Search, "run", lambda *args: found.append(run(*args)) or found[-1])
    checked = 0
    for seed in range(12):
        features, labels, n_bins = random_table(seed)
        reference = reference_for(features, labels, n_bins, setting)

        fit_table(features, labels, ADRSParameters(bins=n_bins, **setting))

        levels, _ = found[-1]
        if not len(levels.kept):
            continue
        table = [[None if x < 0 else x for x in levels.of(f).tolist()] for f in range(3)]
        forward, winding = setting["direction"] == "forward", setting["technique"] == "winding"
        moves = reference.splits(table) * (forward or winding)
        moves += reference.merges(table) * (not forward or winding)
        value = reference.evidence(table, 0.5)
        assert all(reference.evidence(after, 0.5) <= value + 1e-5 for after in moves), seed
        assert reference.evidence(table, 0.8) > reference.evidence(reference.start("forward"), 0.8)
        checked += 1
    assert checked >= 3


def test_backward_search_tells_merges_apart_when_the_cells_are_past_counting():
    random = np.random.default_rng(0)
    features = pd.DataFrame(random.integers(0, 4, (40, 56)).astype(float)).rename(columns=str)
    labels = (features["30"] > 1).to_numpy(np.int64)

    table = fit_table(features, labels, ADRSParameters(criterion="error", direction="backward"))

    assert (table.names, table.features[0].bins.cuts) == (["30"], (2.0,))


def test_a_row_is_never_lost_when_mean_field_cannot_spread_it_further():
    random = np.random.default_rng(0)
    features = pd.DataFrame(random.integers(0, 3, (3000, 5)).astype(float)).rename(columns=str)
    labels = features.sum(axis=1).to_numpy(np.int64) // 3
    features.iloc[:20] = np.nan

    table = fit_table(features, labels, ADRSParameters(missing="mean-field"))

    assert table.counts[..., 0].size > 64
    np.testing.assert_allclose(table.counts.sum(axis=(0, 1, 2, 3, 4)), np.bincount(labels))
