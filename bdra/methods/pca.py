"""PCA: the fewest components that hold a share of the variance, or a number of them."""

from dataclasses import dataclass, replace
from typing import Any, Literal, Self

import numpy as np
from pydantic import Field

from bdra.arrays import Floats
from bdra.data import columns
from bdra.data.dataset import Shape
from bdra.data.encoding import Encoding
from bdra.data.target import Target
from bdra.errors import InputError
from bdra.methods.method import Context, Inputs, Params, Transform
from bdra.methods.selectors import SIZES, Size, Sized
from bdra.stored import Matrix, Stored, Vector

FLOOR = 1e-6
"""What a value is raised to, so that a divergence from it is finite."""
_ROUNDING = 1e-12
_HUGE = 1e100
_CELLS_AT_ONCE = 2**21


class PCA(Sized):
    kind = "pca"
    title = "PCA"

    energy: float = Field(0.9, gt=0, le=1, description="a share above 0 and at most 1")
    scale: bool = True
    components: Size | None = Field(None, description=SIZES)

    @property
    def size(self) -> Size | None:
        return self.components

    @property
    def params(self) -> Params:
        return self.model_dump(exclude=None if self.components is None else {"energy"})

    def verify(self) -> None:
        if self.components is not None and "energy" in self.model_fields_set:
            raise InputError("energy and components each say how many to keep. Remove one.")

    def own_seconds(self, shape: Shape) -> float:
        return 0.003 + 1e-10 * shape.rows * shape.width * min(shape.rows, shape.width)

    def fit(self, inputs: Inputs, target: Target, context: Context) -> Transform:
        encoding = inputs.encoding(as_in_papers=True)
        encoded = inputs.encoded(encoding)
        decomposition = inputs.shared(
            ("pca", self.scale),
            lambda: Decomposition.of(encoded, scale=self.scale),
        )
        if self.components is None:
            size = decomposition.size_for(self.energy)
        else:
            size = min(self.size_on(inputs, target, context), len(decomposition.shares))
        return _Leading(encoding, decomposition, size)


@dataclass(frozen=True)
class _Leading(Transform):
    """The first components of a decomposition."""

    encoding: Encoding
    decomposition: "Decomposition"
    size: int

    def apply(self, inputs: Inputs) -> Inputs:
        projected = self.decomposition.project(inputs.encoded(self.encoding), self.size)
        return Inputs(columns.numbered(projected))

    def measures(self, test: Inputs) -> dict[str, Any]:
        return {
            "variance": float(self.decomposition.shares[: self.size].sum()),
            "divergence": self.decomposition.divergence(test.encoded(self.encoding), self.size),
        }

    def portable(self) -> Transform:
        axes = self.decomposition.axes(self.size)
        return Projection(encoding=self.encoding, axes=axes, mean=self.decomposition.mean)


class Projection(Stored, Transform):
    """Principal components."""

    kind: Literal["projection"] = "projection"
    encoding: Encoding
    axes: Matrix
    """Shape (encoded columns, components)."""
    mean: Vector

    def apply(self, inputs: Inputs) -> Inputs:
        projected = inputs.encoded(self.encoding) @ self.axes - self.mean @ self.axes
        return Inputs(columns.numbered(projected))


@dataclass(frozen=True)
class Decomposition:
    """Every component, so that it serves any energy level."""

    mean: Floats
    scale: Floats
    components: Floats
    """Shape (components, columns)."""
    shares: Floats
    """Each component's share of the variance."""
    origin: Floats
    """Each column's lowest value, if that is under 0."""

    @classmethod
    def of(cls, train: Floats, *, scale: bool) -> Self:
        from sklearn.preprocessing import StandardScaler

        mean = train.mean(axis=0)
        spread = np.ones(train.shape[1])
        origin = np.minimum(train.min(axis=0), 0)
        if not np.ptp(train, axis=0).any():
            return cls(mean, spread, np.empty((0, len(mean))), np.empty(0), origin)
        sizes = np.maximum(-origin, train.max(axis=0))
        huge = sizes > _HUGE
        if huge.any():  # Their squares would overflow.
            units = np.where(huge, sizes, 1)
            small = cls.of(train / units, scale=scale)
            return replace(small, mean=small.mean * units, scale=small.scale * units, origin=origin)
        if scale:
            spread = StandardScaler().fit(train).scale_
        # Centred first: the covariance solver would lose a small spread around a large mean.
        centred = train - mean
        centred /= spread
        components, shares = _components(centred)
        # A component without variance is rounding noise, which a model would scale up.
        real = shares > np.finfo(float).eps * len(mean)
        return cls(mean, spread, components * real[:, None], shares, origin)

    def size_for(self, energy: float) -> int:
        """The fewest components whose share of the variance is at least ``energy``."""
        if energy == 1:
            return len(self.shares)
        short = int(np.searchsorted(np.cumsum(self.shares), energy - _ROUNDING))
        return min(short + 1, len(self.shares))

    def axes(self, size: int) -> Floats:
        """Shape (columns, components)."""
        return (self.components[:size] / self.scale).T

    def project(self, rows: Floats, size: int) -> Floats:
        axes = self.axes(size)
        projected = rows @ axes
        projected -= self.mean @ axes
        return projected

    def divergence(self, rows: Floats, size: int) -> float:
        """The mean of KL(row || its reconstruction), in nats, with each taken as a distribution."""
        total = 0.0
        for part in _parts(rows):
            rebuilt = self.project(part, size) @ (self.components[:size] * self.scale) + self.mean
            p = self._as_distributions(part)
            q = self._as_distributions(rebuilt)
            total += float((p * np.log(p / q)).sum())
        return max(total / len(rows), 0.0)

    def _as_distributions(self, rows: Floats) -> Floats:
        positive = np.maximum(rows - self.origin, FLOOR)
        return np.asarray(positive / positive.sum(axis=1, keepdims=True))


def _components(centred: Floats) -> tuple[Floats, Floats]:
    from sklearn import config_context
    from sklearn.decomposition import PCA

    with config_context(assume_finite=True, skip_parameter_validation=True):
        pca = PCA(copy=False).fit(centred)
    return pca.components_, pca.explained_variance_ratio_


def _parts(rows: Floats) -> list[Floats]:
    return np.array_split(rows, 1 + rows.size // _CELLS_AT_ONCE)
