"""A forest's or a booster's trees as plain arrays, which predict without scikit-learn."""

from collections.abc import Sequence
from typing import Literal, NamedTuple, Self

import numpy as np
from pydantic import model_validator

from bdra.arrays import Floats, Ints, softmax
from bdra.compiled import compiled
from bdra.data.encoding import Encoding
from bdra.methods.method import Inputs, Model
from bdra.stored import Indices, Matrix, Stored, Vector, require

LEAF = -1


class Tree(NamedTuple):
    """Every array has an entry per node. A node's left child is the next one."""

    columns: Ints
    cuts: Floats
    rights: Ints
    values: Floats


class Trees(Stored, Model):
    """Each row goes left while it is not above a cut, and the leaves that it reaches are added up.

    A forest compares float32 numbers, and its sums are votes. A booster's are logits.
    """

    kind: Literal["forest", "boosting"]
    encoding: Encoding
    roots: Indices
    columns: Indices
    """By node: the encoded column that it tests, or -1 for a leaf."""
    cuts: Vector
    """Of the nodes that are no leaves."""
    links: Indices
    """By node: how many nodes further on its right child is, or a leaf's row of ``leaves``."""
    leaves: Matrix
    """Shape (distinct leaves, classes)."""

    @classmethod
    def of(cls, kind: str, trees: Sequence[Tree], encoding: Encoding) -> Self:
        columns = np.concatenate([tree.columns for tree in trees])
        links = np.concatenate([tree.rights - np.arange(len(tree.rights)) for tree in trees])
        places: dict[bytes, int] = {}
        links[columns == LEAF] = [
            places.setdefault(leaf.tobytes(), len(places))
            for tree in trees
            for leaf in tree.values[tree.columns == LEAF]
        ]
        return cls(
            kind=kind,
            encoding=encoding,
            roots=np.cumsum([0, *(len(tree.columns) for tree in trees[:-1])]),
            columns=columns,
            cuts=np.concatenate([tree.cuts[tree.columns != LEAF] for tree in trees]),
            links=links,
            leaves=[np.frombuffer(leaf) for leaf in places],
        )

    def predict(self, inputs: Inputs) -> Floats:
        precision = np.float32 if self.kind == "forest" else np.float64
        values = np.array(inputs.encoded(self.encoding).astype(precision), np.float64, order="C")
        require(self.columns.max() < values.shape[1], "a tree tests a column that is not there")
        cuts = np.zeros(len(self.columns))
        cuts[self.columns != LEAF] = self.cuts
        sums = _sums(values, self.roots, self.columns, cuts, self.links, self.leaves)
        return sums / len(self.roots) if self.kind == "forest" else softmax(sums)

    @model_validator(mode="after")
    def _check(self) -> Self:
        """Every walk must end at a leaf, since compiled code checks no index."""
        n_nodes = len(self.columns)
        is_leaf = self.columns == LEAF
        fits = len(self.links) == n_nodes and len(self.cuts) == n_nodes - is_leaf.sum()
        require(fits and len(self.roots) and (self.columns >= LEAF).all(), "the nodes do not match")
        ends = np.where(is_leaf, len(self.leaves), n_nodes - np.arange(n_nodes))
        require(((self.links >= ~is_leaf) & (self.links < ends)).all(), "a link leads nowhere")
        require(((self.roots >= 0) & (self.roots < n_nodes)).all(), "a root is no node")
        return self


@compiled
def _sums(
    values: Floats, roots: Ints, columns: Ints, cuts: Floats, links: Ints, leaves: Floats
) -> Floats:
    sums = np.zeros((len(values), leaves.shape[1]))
    for root in roots:
        for row in range(len(values)):
            node = root
            while columns[node] != LEAF:
                node += 1 if values[row, columns[node]] <= cuts[node] else links[node]
            for k in range(leaves.shape[1]):
                sums[row, k] += leaves[links[node], k]
    return sums
