"""How a method's held-out predictions bear up, class by class and probability by probability."""

from typing import NamedTuple

import numpy as np

from bdra_scheduler.analysis.confusion import Confusion
from bdra_scheduler.analysis.metrics import Scored

_EDGES = [0, 0.02, 0.1, 0.25, 0.5, 0.75, 0.9, 0.98, 1]


class Band(NamedTuple):
    low: float
    high: float
    share: float
    """Of the tested rows."""
    said: float
    seen: float


class Reliability(NamedTuple):
    confusion: Confusion
    label: str | None
    """The class whose probability the bands are of, or None for each row's predicted one."""
    bands: list[Band]


def of(tested: Scored, classes: list[str], rarest: int) -> Reliability:
    truth, predicted, scores, weights = tested
    counts = np.zeros((len(classes),) * 2)
    np.add.at(counts, (truth, predicted), weights)
    label = np.full_like(truth, rarest) if len(classes) == 2 else predicted
    said, bands = scores[np.arange(len(truth)), label], []
    places = np.digitize(said, _EDGES[1:-1])
    for place in np.unique(places).tolist():
        rows = places == place
        means = (
            float(np.average(each[rows], weights=weights[rows])) for each in (said, truth == label)
        )
        bands.append(
            Band(_EDGES[place], _EDGES[place + 1], weights[rows].sum() / weights.sum(), *means)
        )
    return Reliability(
        Confusion(classes, counts), classes[rarest] if len(classes) == 2 else None, bands
    )
