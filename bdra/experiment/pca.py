"""Principal components, up to a share of the variance."""

from dataclasses import dataclass

import numpy as np
from pydantic import Field
from sklearn.decomposition import PCA
from sklearn.preprocessing import StandardScaler

from bdra.experiment.encoding import Floats
from bdra.experiment.inputs import Inputs
from bdra.experiment.method import Context, Method, Params, Reduced, Shape
from bdra.parameters import Parameters

_ROUNDING = 1e-12


class PCAParameters(Parameters):
    energy: float = Field(0.9, gt=0, le=1, description="a share above 0 and at most 1")
    scale: bool = True


@dataclass(frozen=True)
class Decomposition:
    """Every component of the training rows, so that it serves any energy level."""

    mean: Floats
    scale: Floats
    components: Floats
    """Shape (components, columns)."""
    shares: Floats
    """Each component's share of the variance."""

    @classmethod
    def of(cls, train: Floats, *, scale: bool) -> "Decomposition":
        mean, spread = train.mean(axis=0), np.ones(train.shape[1])
        if not np.ptp(train, axis=0).any():
            return cls(mean, spread, np.empty((0, len(mean))), np.empty(0))
        if scale:
            spread = StandardScaler().fit(train).scale_
        # Centred first: the covariance solver would lose a small spread around a large mean.
        centred = train - mean
        centred /= spread
        pca = PCA(copy=False).fit(centred)
        # A component without variance is rounding noise, which a model would scale up.
        real = pca.explained_variance_ratio_ > np.finfo(float).eps * len(mean)
        return cls(mean, spread, pca.components_ * real[:, None], pca.explained_variance_ratio_)

    def size_for(self, energy: float) -> int:
        """The fewest components whose share of the variance is at least ``energy``."""
        if energy == 1:
            return len(self.shares)
        short = int(np.searchsorted(np.cumsum(self.shares), energy - _ROUNDING))
        return min(short + 1, len(self.shares))

    def project(self, rows: Floats, size: int) -> Floats:
        axes = (self.components[:size] / self.scale).T
        projected = rows @ axes
        projected -= self.mean @ axes
        return projected


def _run(params: Params, inputs: Inputs, _: Context) -> Reduced:
    scale, parts = params["scale"], inputs.encoded()
    decomposition = inputs.shared(("pca", scale), lambda: Decomposition.of(parts[0], scale=scale))
    size = decomposition.size_for(params["energy"])
    train, test = (decomposition.project(part, size) for part in parts)
    variance = float(decomposition.shares[:size].sum())
    return Reduced(inputs.with_features(train, test), measures={"variance": variance})


def _seconds(_: Params, shape: Shape) -> float:
    return 0.003 + 1e-10 * shape.rows * shape.width * min(shape.rows, shape.width)


PREPROCESSOR = Method("pca", "1", PCAParameters.resolve, _run, _seconds)
