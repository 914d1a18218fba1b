"""A weight for each of a text's thousands of terms, beside a linear model's other columns.

A row's terms count by their rarity, and are scaled to one length together: tf-idf, with each term
counted once.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from pydantic import model_validator

from bdra.arrays import Floats, Ints
from bdra.data.dataset import Shape
from bdra.data.derived.words import Has, Text
from bdra.data.encoding import Encoding
from bdra.data.resampling import for_validation, sample
from bdra.data.target import Target
from bdra.methods.method import Inputs
from bdra.stored import Matrix, Stored, Vector, require

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_LENGTHS = 0.3, 1.0, 2.5, 6.0, 15.0
"""The longer the terms are beside the other columns, the less a ridge holds their weights."""
_USUAL = 2
_TUNING_ROWS = 10_000
_DIGITS = 5

Solve = Callable[[Any, Target], tuple[Floats, Callable[[Any], Floats]]]
"""Fits a matrix. Returns a row of weights per score with its bias last, and what gives scores."""


class WordWeights(Stored):
    """A text adds its terms' rarity times weight, over the root of their summed squared rarity."""

    column: str
    terms: tuple[str, ...]
    rarity: Vector
    weights: Matrix
    """Shape (terms, scores)."""

    def totals(self, inputs: Inputs) -> Floats:
        marks = inputs.marks(self.column, self.terms)
        lengths = np.sqrt(marks @ self.rarity**2)
        totals = marks @ (self.rarity[:, None] * self.weights)
        return np.asarray(totals / np.where(lengths, lengths, 1)[:, None])

    @model_validator(mode="after")
    def _check(self) -> Self:
        sizes = {len(set(self.terms)), len(self.terms), len(self.rarity), len(self.weights)}
        require(len(sizes) == 1, "every term needs its numbers")
        return self


@dataclass(frozen=True)
class WithWords:
    """Training rows as one sparse matrix: the encoded columns, and then each text's terms."""

    encoding: Encoding
    encoded: Floats
    texts: dict[str, Text]

    @classmethod
    def of(cls, inputs: Inputs) -> Self | None:
        """Return None if there is no text. The few chosen terms are among the thousands."""
        texts = {name: text for name, text in inputs.texts.items() if text.terms}
        if not texts:
            return None
        derived = inputs.derivation.features
        chosen = [each.name for each in derived if isinstance(each, Has) and each.column in texts]
        others = inputs.features.drop(columns=chosen, errors="ignore")
        encoding = Encoding.of(others, as_in_papers=False)
        return cls(encoding, encoding(others), texts)

    def fit(self, target: Target, solve: Solve, seed: int) -> tuple[Floats, list[WordWeights]]:
        """Return the encoded columns' weights with the bias last, and the terms' weights."""
        length = self._best_length(target, solve, seed)
        layer, _ = solve(self._matrix(slice(None), length), target)
        start = self.encoded.shape[1]
        words = []
        for name, text in self.texts.items():
            weights = length * layer[:, start : start + len(text.terms)].T.astype(float)
            start += len(text.terms)
            text.release_pieces()
            rarity = _rarity(text.marks(text.terms))
            words.append(
                WordWeights(
                    column=name, terms=text.terms, rarity=rarity, weights=weights.round(_DIGITS)
                )
            )
        return np.c_[layer[:, : self.encoded.shape[1]], layer[:, -1]].astype(float), words

    def _best_length(self, target: Target, solve: Solve, seed: int) -> float:
        """Go from the usual length in the direction in which the validation loss falls."""
        rows, sampled = sample(target, _TUNING_ROWS, seed)
        is_judged = for_validation(sampled.strata, seed)
        learned = sampled.take(np.flatnonzero(~is_judged))
        judged = sampled.take(np.flatnonzero(is_judged))
        if not is_judged.any() or learned.narrowed().n_scores < target.n_scores:
            return _LENGTHS[_USUAL]

        def loss(place: int) -> float:
            _, scores = solve(self._matrix(rows[~is_judged], _LENGTHS[place]), learned)
            predicted = scores(self._matrix(rows[is_judged], _LENGTHS[place]))
            return float(judged.all_cases @ judged.losses(predicted))

        best = _USUAL
        least = loss(best)
        for step in (1, -1):
            while 0 <= best + step < len(_LENGTHS) and (tried := loss(best + step)) < least:
                best += step
                least = tried
            if best != _USUAL:
                break
        return _LENGTHS[best]

    def _matrix(self, rows: Ints | slice, length: float) -> "csr_array":
        from scipy import sparse

        blocks = [sparse.csr_array(self.encoded[rows].astype(np.float32))]
        for text in self.texts.values():
            marks = text.marks(text.terms)
            rarity = _rarity(marks).astype(np.float32)
            marks = marks if isinstance(rows, slice) else marks[rows]
            lengths = np.sqrt(marks @ rarity**2)
            values = rarity[marks.indices]
            values *= np.repeat(length / np.where(lengths, lengths, 1), np.diff(marks.indptr))
            blocks.append(sparse.csr_array((values, marks.indices, marks.indptr), marks.shape))
        return sparse.hstack(blocks, format="csr")


def _rarity(marks: "csr_array") -> Floats:
    rows = np.ones(marks.shape[0], np.float32) @ marks
    return np.asarray(1 + np.log((1 + marks.shape[0]) / (1 + rows.astype(float)))).round(2)


def seconds(shape: Shape) -> float:
    """Estimate what the terms add to a linear model's fit."""
    rows = shape.rows + 3 * min(shape.rows, _TUNING_ROWS)
    logits = shape.classes if shape.classes > 2 else 1
    return logits * (0.1 + 2e-7 * rows * (shape.terms + 40)) if shape.terms else 0


def totals(words: Sequence[WordWeights], inputs: Inputs) -> Floats | float:
    return sum((each.totals(inputs) for each in words), 0.0)
