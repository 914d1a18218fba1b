"""How a method's held-out predictions bear up, class by class and probability by probability."""

from typing import NamedTuple

import numpy as np

from bdra.evaluation.predictions import Confusion, Predictions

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

    @classmethod
    def of(cls, tested: Predictions) -> "Reliability":
        classes = tested.target.classes
        has_two = len(classes.names) == 2
        label = np.full_like(tested.truth, classes.positive) if has_two else tested.predicted
        said = tested.scores[np.arange(len(tested)), label]
        places = np.digitize(said, _EDGES[1:-1])
        bands = []
        for place in np.unique(places).tolist():
            rows = places == place
            weights = tested.weights[rows]
            bands.append(
                Band(
                    low=_EDGES[place],
                    high=_EDGES[place + 1],
                    share=weights.sum() / tested.weights.sum(),
                    said=float(np.average(said[rows], weights=weights)),
                    seen=float(np.average((tested.truth == label)[rows], weights=weights)),
                )
            )
        return cls(tested.confusion(), classes.names[classes.positive] if has_two else None, bands)
