"""The log-loss of a card's points, and how to lower it.

Points are in logits here, with the shape (logits, rows of the card). Two classes have one logit.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bdra.arrays import Floats, Ints

FREEDOM = 8.0
"""The degrees of freedom of the points' prior."""
_FLATTEST = 1e-12


class Fit(NamedTuple):
    """How some points fit the rows."""

    loss: float
    pulls: Floats
    """Shape (logits, rows): the loss's derivative by each logit."""
    probabilities: Floats


@dataclass(frozen=True)
class Cases:
    labels: Ints
    weights: Floats
    n_classes: int

    @property
    def n_logits(self) -> int:
        return self.n_classes if self.n_classes > 2 else 1

    def fit(self, logits: Floats) -> Fit:
        """``logits`` has the shape (logits, rows), and is used up."""
        if len(logits) == 1:
            odds = np.exp(logits.clip(-700, 700, out=logits))
            loss = self.weights @ (np.log1p(odds[0]) - self.labels * logits[0])
            probabilities = odds / (1 + odds)
            return Fit(float(loss), (probabilities - self.labels) * self.weights, probabilities)
        own = self.labels * len(self.labels) + np.arange(len(self.labels))
        logits -= logits.max(axis=0)
        own_logits, probabilities = logits.take(own), np.exp(logits, out=logits)
        totals = probabilities.sum(axis=0)
        probabilities *= 1 / totals
        pulls = probabilities * self.weights
        pulls.ravel()[own] -= self.weights
        return Fit(float(self.weights @ (np.log(totals) - own_logits)), pulls, probabilities)

    def curvatures(self, fit: Fit) -> Floats:
        """Shape (logits, rows): the loss's second derivative by each logit."""
        return np.asarray((fit.probabilities * (1 - fit.probabilities) + _FLATTEST) * self.weights)


def products(design: Floats, curvatures: Floats) -> Floats:
    """Shape (logits, terms, terms): each logit's own block of the loss's Hessian."""
    rooted = (
        design * np.sqrt(curvatures)[:, None] if design.size * len(curvatures) < 2**16 else None
    )
    if rooted is not None:
        return np.asarray(rooted @ rooted.transpose(0, 2, 1))
    blocks = np.empty((len(curvatures), len(design), len(design)))
    for block, curvature in zip(blocks, np.sqrt(curvatures), strict=True):
        part = design * curvature
        np.matmul(part, part.T, out=block)
    return blocks


Objective = Callable[[Floats], tuple[float, Floats]]
"""From points to the loss and its gradient."""


def with_ridge(objective: Objective, ridges: Floats) -> Objective:
    """Adding the same to every class changes nothing, so only a row's spread is charged.

    The charge is that of Student's t. With the usual square, a row that all but decides the class
    would be cheaper as several near copies.
    """

    def ridged(points: Floats) -> tuple[float, Floats]:
        loss, gradient = objective(points)
        spread = points - points.mean(axis=0) if len(points) > 1 else points
        excess = ridges * spread**2 / FREEDOM
        pull = ridges * spread / (1 + excess)
        pull -= pull.mean(axis=0) if len(points) > 1 else 0
        return loss + FREEDOM / 2 * float(np.log1p(excess).sum()), gradient + pull

    return ridged


def descend(
    objective: Objective, points: Floats, inverses: Floats, steps: int, enough: float
) -> tuple[Floats, float]:
    """L-BFGS, from the ``inverses`` of the Hessian's blocks. Gives the points and their loss.

    It stops when a step promises less than ``enough``. The last call is at the points it gives.
    """
    loss, gradient = objective(points)
    history: list[tuple[Floats, Floats, float]] = []
    for _ in range(steps):
        step = -_divided(gradient, inverses, history)
        promise = -float(np.vdot(step, gradient))
        if promise < 2 * enough:
            break
        for _ in range(20):
            new_loss, new_gradient = objective(points + step)
            if new_loss <= loss - promise / 100:
                break
            step, promise = step * 0.4, promise * 0.4
        else:
            return points, objective(points)[0]
        change = new_gradient - gradient
        if (bend := float(np.vdot(step, change))) > 0:
            history.append((step, change, bend))
        points, loss, gradient = points + step, new_loss, new_gradient
    return points, loss


def inverted(blocks: Floats, ridges: Floats, free: NDArray[np.bool_] | None = None) -> Floats:
    """The ridged blocks' inverses. Points that are not ``free`` cannot move."""
    ridged = blocks + np.diag(ridges)
    if free is None:
        return np.asarray(np.linalg.inv(ridged))
    both = free[:, :, None] & free[:, None, :]
    return np.asarray(np.linalg.inv(np.where(both, ridged, np.eye(len(ridges)))) * both)


def _divided(
    gradient: Floats, inverses: Floats, history: list[tuple[Floats, Floats, float]]
) -> Floats:
    shares = []
    for step, change, bend in reversed(history):
        shares.append(np.vdot(step, gradient) / bend)
        gradient = gradient - shares[-1] * change
    result = (inverses @ gradient[:, :, None])[:, :, 0]
    for (step, change, bend), share in zip(history, reversed(shares), strict=True):
        result += (share - np.vdot(change, result) / bend) * step
    return np.asarray(result)
