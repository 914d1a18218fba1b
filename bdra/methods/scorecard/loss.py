"""The derivatives of a card's loss by its points, and how to lower it.

Points have the shape (totals, rows of the card). `cases` says what a total is.
"""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from bdra.arrays import Floats

FREEDOM = 8.0
"""The degrees of freedom of the points' prior."""


def hessian_blocks(design: Floats, curvatures: Floats) -> Floats:
    """Return each total's own block of the loss's Hessian, of shape (totals, terms, terms)."""
    if design.size * len(curvatures) < 2**16:
        rooted = design * np.sqrt(curvatures)[:, None]
        return np.asarray(rooted @ rooted.transpose(0, 2, 1))
    blocks = np.empty((len(curvatures), len(design), len(design)))
    for block, curvature in zip(blocks, np.sqrt(curvatures), strict=True):
        part = design * curvature
        np.matmul(part, part.T, out=block)
    return blocks


Objective = Callable[[Floats], tuple[float, Floats]]
"""From points to the loss and its gradient."""


def with_ridge(objective: Objective, ridges: Floats) -> Objective:
    """Add the points' prior to an objective.

    Adding the same to every class changes nothing, so only a row's spread is charged. The charge is
    that of Student's t: with the usual square, a row that all but decides the class would be
    cheaper as several near copies.
    """

    def ridged(points: Floats) -> tuple[float, Floats]:
        loss, gradient = objective(points)
        spread = points - points.mean(axis=0) if len(points) > 1 else points
        excess = ridges * spread**2 / FREEDOM
        ridge_gradient = ridges * spread / (1 + excess)
        if len(points) > 1:
            ridge_gradient -= ridge_gradient.mean(axis=0)
        return loss + FREEDOM / 2 * float(np.log1p(excess).sum()), gradient + ridge_gradient

    return ridged


def minimise(
    objective: Objective, points: Floats, inverses: Floats, steps: int, enough: float
) -> tuple[Floats, float]:
    """Run L-BFGS from the ``inverses`` of the Hessian's blocks. Return the points and loss.

    It stops when a step promises less than ``enough``. The last call is at the points it gives.
    """
    loss, gradient = objective(points)
    history: list[tuple[Floats, Floats, float]] = []
    for _ in range(steps):
        step = -_newton_step(gradient, inverses, history)
        decrease = -float(np.vdot(step, gradient))
        if decrease < 2 * enough:
            break
        for _ in range(20):
            new_loss, new_gradient = objective(points + step)
            if new_loss <= loss - decrease / 100:
                break
            step = step * 0.4
            decrease = decrease * 0.4
        else:
            return points, objective(points)[0]
        change = new_gradient - gradient
        curvature = float(np.vdot(step, change))
        if curvature > 0:
            history.append((step, change, curvature))
        points = points + step
        loss = new_loss
        gradient = new_gradient
    return points, loss


def inverse_blocks(blocks: Floats, ridges: Floats, free: NDArray[np.bool_] | None = None) -> Floats:
    """Invert the blocks with their ridges. Points that are not ``free`` cannot move."""
    ridged = blocks + np.diag(ridges)
    if free is None:
        return np.asarray(np.linalg.inv(ridged))
    both = free[:, :, None] & free[:, None, :]
    return np.asarray(np.linalg.inv(np.where(both, ridged, np.eye(len(ridges)))) * both)


def _newton_step(
    gradient: Floats, inverses: Floats, history: list[tuple[Floats, Floats, float]]
) -> Floats:
    """Multiply the gradient by L-BFGS's estimate of the inverse Hessian."""
    shares = []
    for step, change, curvature in reversed(history):
        shares.append(np.vdot(step, gradient) / curvature)
        gradient = gradient - shares[-1] * change
    result = (inverses @ gradient[:, :, None])[:, :, 0]
    for (step, change, curvature), share in zip(history, reversed(shares), strict=True):
        result += (share - np.vdot(change, result) / curvature) * step
    return np.asarray(result)
