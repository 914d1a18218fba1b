"""A search that keeps the work on unchanged cells sees what one that starts afresh sees."""

from itertools import pairwise

import numpy as np
import pandas as pd
import pytest

from bdra.methods.adrs import counting, reuse, scoring
from bdra.methods.adrs.fitting import ADRSParameters, fit_table


def diagonal(seed):
    """A boundary that takes many moves, among gaps, categories and three classes."""
    random = np.random.default_rng(seed)
    table = pd.DataFrame(random.normal(size=(6000, 6)), columns=[*"abcdef"])
    table["kind"] = pd.Categorical(random.choice([*"pqrstuvw"], len(table)))
    table["noise"] = pd.Categorical(random.choice([*"pqrstuvw"], len(table)))
    score = table["a"] + table["c"] + table["kind"].isin([*"pt"])
    for name in "ce":
        table[name] = table[name].mask(random.random(len(table)) < 0.05)
    return table, np.digitize(score, [0, 1.5]), random.uniform(0.5, 2, len(table))


def content(tally):
    spans = zip(tally.starts.ravel(), tally.ends.ravel(), strict=True)
    entries = np.concatenate([np.arange(*span) for span in spans])
    sizes = tally.ends - tally.starts
    return tally.cells, tally.totals, sizes, tally.keys[entries], tally.counts[entries]


@pytest.mark.parametrize(("seed", "weighted"), [(0, False), (1, False), (2, True)])
def test_every_count_and_score_is_as_if_worked_out_afresh(monkeypatch, seed, weighted):
    tally, score, reused, given = reuse.Recounter.tally, reuse.Rescorer.score, [], []

    def checked_tally(self, levels):
        found = tally(self, levels)
        np.testing.assert_equal(content(found), content(counting.tally(self.rows, levels)))
        given.append((found, content(found)))
        return found

    def checked_score(self, levels, counted, allowed):
        found = score(self, levels, counted, allowed)
        np.testing.assert_equal(found, scoring.score(self.terms, levels, counted, allowed))
        return found

    def watched(self, *arguments, carried=reuse.Rescorer._carried):
        gains, among = carried(self, *arguments)
        reused.append(among is not None)
        return gains, among

    monkeypatch.setattr(reuse, "WORTHWHILE", 0)
    monkeypatch.setattr(reuse.Recounter, "tally", checked_tally)
    monkeypatch.setattr(reuse.Rescorer, "score", checked_score)
    monkeypatch.setattr(reuse.Rescorer, "_carried", watched)
    table, labels, weights = diagonal(seed)
    fit_table(table, labels, ADRSParameters(), weights if weighted else None)
    assert sum(reused) >= 5
    assert sum(a.keys is b.keys for (a, _), (b, _) in pairwise(given)) >= 5
    for counted, at_first in given:  # Later tallies have written into the same arrays.
        np.testing.assert_equal(content(counted), at_first)
