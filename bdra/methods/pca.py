"""Principal components of training rows."""

from dataclasses import dataclass, replace

import numpy as np

from bdra.arrays import Floats
from bdra.devices import CPU, Device

DEVICE_CELLS = 1_000_000
"""A smaller table is decomposed before a GPU has received it."""
FLOOR = 1e-6
"""What a value is raised to, so that a divergence from it is finite."""
_ROUNDING = 1e-12
_HUGE = 1e100
_CELLS_AT_ONCE = 2**21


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
    def of(cls, train: Floats, *, scale: bool, device: Device = CPU) -> "Decomposition":
        from sklearn.preprocessing import StandardScaler

        mean, spread = train.mean(axis=0), np.ones(train.shape[1])
        origin = np.minimum(train.min(axis=0), 0)
        if not np.ptp(train, axis=0).any():
            return cls(mean, spread, np.empty((0, len(mean))), np.empty(0), origin)
        sizes = np.maximum(-origin, train.max(axis=0))
        if (huge := sizes > _HUGE).any():  # Their squares would overflow.
            units = np.where(huge, sizes, 1)
            small = cls.of(train / units, scale=scale, device=device)
            return replace(small, mean=small.mean * units, scale=small.scale * units, origin=origin)
        if scale:
            spread = StandardScaler().fit(train).scale_
        # Centred first: the covariance solver would lose a small spread around a large mean.
        centred = train - mean
        centred /= spread
        large = device.is_accelerator and train.size >= DEVICE_CELLS and len(train) > len(mean)
        components, shares = _on_device(centred, device) if large else _on_host(centred)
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
            p, q = (np.maximum(each - self.origin, FLOOR) for each in (part, rebuilt))
            p, q = (each / each.sum(axis=1, keepdims=True) for each in (p, q))
            total += float((p * np.log(p / q)).sum())
        return max(total / len(rows), 0.0)


def _on_host(centred: Floats) -> tuple[Floats, Floats]:
    from sklearn import config_context
    from sklearn.decomposition import PCA

    with config_context(assume_finite=True, skip_parameter_validation=True):
        pca = PCA(copy=False).fit(centred)
    return pca.components_, pca.explained_variance_ratio_


def _on_device(centred: Floats, device: Device) -> tuple[Floats, Floats]:
    """The covariance's eigenvectors in float64, with scikit-learn's signs."""
    import torch

    parts = (torch.from_numpy(part).to(device.for_torch) for part in _parts(centred))
    values, vectors = torch.linalg.eigh(sum(part.T @ part for part in parts))
    variances, components = values.clamp(min=0).cpu().numpy()[::-1], vectors.cpu().numpy().T[::-1]
    largest = np.take_along_axis(components, np.abs(components).argmax(axis=1)[:, None], axis=1)
    return components * np.sign(largest), variances / variances.sum()


def _parts(rows: Floats) -> list[Floats]:
    return np.array_split(rows, 1 + rows.size // _CELLS_AT_ONCE)
