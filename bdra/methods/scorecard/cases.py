"""The training rows, with the loss of the totals that a card gives them.

In this package a *row* is one of the card's, and the table's are *cases*. A case has a total for
each class, in logits, but only one of two classes. For a number it has one too.
"""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from functools import cached_property
from typing import ClassVar, NamedTuple, Self

import numpy as np

from bdra.arrays import Bools, Floats
from bdra.data.target import Values

_FLATTEST = 1e-12
_LEAST_GAIN = 3e-4
"""As a share of the RMSE."""
_FEW_CASES = 30.0
"""Over their number. With few cases, chance gains more than the price allows for."""
_LEAST_DISPERSION = 1e-5
"""Of the labels' own. Errors below it come from the bins, and are not worth another row."""


class Loss(NamedTuple):
    """The loss of some totals in nats, with what its derivatives are made from."""

    loss: float
    gradients: Floats
    """Shape (totals, cases): the loss's derivative by each total."""
    expected: Floats
    """The probabilities, or the numbers, that the totals stand for."""
    dispersion: float = 1.0


@dataclass(frozen=True)
class Cases(ABC):
    labels: Values
    weights: Floats

    search_penalty: ClassVar[float]
    """The share of its price that the search charges a row."""
    keeping_penalty: ClassVar[float]
    """The base alone is kept unless some card beats it at this share."""
    luck: ClassVar[float] = 0.0
    """The share of a row's length that its gain is taken to owe to its having been chosen."""
    patience: ClassVar[int]
    """The search ends after so many steps without progress."""

    def take(self, rows: slice | Bools) -> Self:
        return replace(self, labels=self.labels[rows], weights=self.weights[rows])

    @property
    @abstractmethod
    def ridge(self) -> float: ...

    @property
    def gain_factor(self) -> float:
        """The nats per unit of G²/H."""
        return 0.5

    @property
    def free_share(self) -> float:
        """The share of a row's points that can vary apart from each other."""
        return 1.0

    @property
    def least_gain(self) -> float:
        """The nats by which a card must be better for the difference to matter in practice."""
        return 0.0

    @abstractmethod
    def base(self) -> Floats:
        """Return the totals that suit all cases best."""

    @abstractmethod
    def loss(self, totals: Floats) -> Loss:
        """Return the loss of ``totals``, of shape (totals, cases), which it may overwrite."""

    @abstractmethod
    def curvatures(self, fit: Loss) -> Floats:
        """Return the loss's second derivative by each total, of shape (totals, cases)."""


@dataclass(frozen=True)
class ClassCases(Cases):
    """The loss is the log-loss."""

    n_classes: int

    search_penalty = 0.56
    keeping_penalty = 1.3
    luck = 0.2
    patience = 4

    @property
    def ridge(self) -> float:
        return 0.8 if self.n_classes == 2 else 0.35

    @property
    def gain_factor(self) -> float:
        """Many logits gain less together than each would alone."""
        return 0.5 if self.n_classes == 2 else 0.3

    @property
    def free_share(self) -> float:
        return (self.n_classes - 1) / (self.n_classes if self.n_classes > 2 else 1)

    def base(self) -> Floats:
        logs = np.log(np.bincount(self.labels, self.weights))
        return np.asarray(logs - logs.mean() if len(logs) > 2 else np.diff(logs))

    def loss(self, totals: Floats) -> Loss:
        if len(totals) == 1:
            odds = np.exp(totals.clip(-700, 700, out=totals))
            loss = self.weights @ (np.log1p(odds[0]) - self.labels * totals[0])
            probabilities = odds / (1 + odds)
            return Loss(float(loss), (probabilities - self.labels) * self.weights, probabilities)
        own = self.labels * len(self.labels) + np.arange(len(self.labels))
        totals -= totals.max(axis=0)
        own_logits = totals.take(own)
        probabilities = np.exp(totals, out=totals)
        sums = probabilities.sum(axis=0)
        probabilities *= 1 / sums
        gradients = probabilities * self.weights
        gradients.ravel()[own] -= self.weights
        return Loss(float(self.weights @ (np.log(sums) - own_logits)), gradients, probabilities)

    def curvatures(self, fit: Loss) -> Floats:
        return np.asarray((fit.expected * (1 - fit.expected) + _FLATTEST) * self.weights)


@dataclass(frozen=True)
class NumberCases(Cases):
    """The labels are on a scale of about 1, and the loss follows from the squared error.

    If the card multiplies, a total is the logarithm of a number, and the loss follows from
    Poisson's deviance, which expects larger errors of larger numbers.
    """

    multiplies: bool
    dispersion: float | None = None
    """The errors' variance. Unless it is given, it is that of the totals at hand."""

    search_penalty = 0.68
    keeping_penalty = 1.2
    patience = 7

    @property
    def ridge(self) -> float:
        return min(20.0, max(self._count / 30, 0.1))

    @property
    def least_gain(self) -> float:
        return _LEAST_GAIN * self._count + _FEW_CASES / self._count

    def base(self) -> Floats:
        mean = np.average(self.labels, weights=self.weights)
        return np.array([math.log(mean) if self.multiplies else mean])

    def loss(self, totals: Floats) -> Loss:
        expected = np.exp(totals.clip(-100, 100, out=totals)) if self.multiplies else totals
        errors = expected - self.labels
        gradients = errors * self.weights
        if self.multiplies:
            deviance = 2 * (self.weights @ (self._own_logs - self.labels * totals[0] + errors[0]))
        else:
            deviance = gradients[0] @ errors[0]
        if self.dispersion is None:
            dispersion = max(deviance / self._count, 0) + self._least_dispersion
            loss = self._count / 2 * math.log(dispersion)
        else:
            dispersion = self.dispersion
            loss = deviance / dispersion / 2
        gradients /= dispersion
        return Loss(float(loss), gradients, expected, float(dispersion))

    def curvatures(self, fit: Loss) -> Floats:
        weights = self.weights[None] / fit.dispersion
        return np.asarray(weights * (fit.expected + _FLATTEST) if self.multiplies else weights)

    @cached_property
    def _count(self) -> float:
        return float(self.weights.sum())

    @cached_property
    def _own_logs(self) -> Floats:
        return np.asarray(self.labels * np.log(np.where(self.labels > 0, self.labels, 1)))

    @cached_property
    def _least_dispersion(self) -> float:
        mean = np.average(self.labels, weights=self.weights)
        variance = np.average((self.labels - mean) ** 2, weights=self.weights)
        return float(_LEAST_DISPERSION * (variance or 1))
