"""A forest's or a booster's trees as plain arrays, which predict without scikit-learn."""

from collections.abc import Sequence
from functools import cached_property
from typing import Annotated, Literal, NamedTuple, Self

import numpy as np
from pydantic import Field, model_validator

from bdra.arrays import Bools, Floats, Ints, softmax
from bdra.compiled import compiled
from bdra.data.codes import MAX_CODES, Codes
from bdra.data.encoding import Encoding
from bdra.data.target import MAX_CLASSES
from bdra.methods.method import Inputs, Model
from bdra.stored import Indices, Matrix, Stored, Vector, require

LEAF = -1
_NONE = np.empty(0, np.int64)


class Tree(NamedTuple):
    """The first four have an entry per node. A node's left child is the next one."""

    columns: Ints
    cuts: Floats
    rights: Ints
    values: Floats
    output: int = 0
    missing_left: Ints = _NONE
    sets: Sequence[Ints] = ()


class Trees(Stored, Model):
    """Each row goes left while it is not above a cut, and the leaves that it reaches are added up.

    A forest compares float32 numbers, and averages. A booster's sums are logits, or the number.
    """

    kind: Literal["forest", "boosting"]
    encoding: Annotated[Encoding | Codes, Field(discriminator="kind")]
    roots: Indices
    columns: Indices
    """By node: the encoded column that it tests, or -1 for a leaf."""
    cuts: Vector
    """Of the nodes that are no leaves."""
    links: Indices
    """By node: how many nodes further on its right child is, or a leaf's row of ``leaves``."""
    leaves: Matrix
    """Shape (distinct leaves, the classes that a tree adds to)."""
    outputs: Indices = _NONE
    """By tree: the first class that it adds to. Without these, each adds to all."""
    missing_left: Indices = _NONE
    """The nodes at which a missing value goes left."""
    sets: tuple[Indices, ...] = ()
    """For each node that tests a category's code, in place of its cut: the codes that go left."""

    @classmethod
    def of(cls, kind: str, trees: Sequence[Tree], encoding: Encoding | Codes) -> Self:
        columns = np.concatenate([tree.columns for tree in trees])
        links = np.concatenate([tree.rights - np.arange(len(tree.rights)) for tree in trees])
        roots = np.cumsum([0, *(len(tree.columns) for tree in trees[:-1])])
        places: dict[bytes, int] = {}
        links[columns == LEAF] = [
            places.setdefault(leaf.tobytes(), len(places))
            for tree in trees
            for leaf in tree.values[tree.columns == LEAF]
        ]
        return cls(
            kind=kind,
            encoding=encoding,
            roots=roots,
            columns=columns,
            cuts=np.concatenate([tree.cuts[tree.columns != LEAF] for tree in trees]),
            links=links,
            leaves=np.frombuffer(b"".join(places)).reshape(len(places), -1),
            outputs=[tree.output for tree in trees],
            missing_left=np.concatenate(
                [root + tree.missing_left for root, tree in zip(roots, trees, strict=True)]
            ),
            sets=[codes for tree in trees for codes in tree.sets],
        )

    def predict(self, inputs: Inputs) -> Floats:
        return self.scores(inputs.encoded(self.encoding))

    def scores(self, encoded: Floats) -> Floats:
        if self.kind == "forest":
            encoded = encoded.astype(np.float32)
        values = np.array(encoded, np.float64, order="C")
        require(self._last_column < values.shape[1], "a tree tests a column that is not there")
        outputs = self.outputs if len(self.outputs) else np.zeros_like(self.roots)
        sums = np.zeros((len(values), outputs.max() + self.leaves.shape[1]))
        tree = self.columns, self.links, self.leaves, *self._tests
        _add_leaves(sums, values, self.roots, outputs, *tree)
        if self.kind == "forest":
            return sums / len(self.roots)
        return softmax(sums) if sums.shape[1] > 1 else sums

    @cached_property
    def _last_column(self) -> int:
        return int(self.columns.max())

    @property
    def _n_categorical(self) -> int:
        return len(self.encoding.categories) if isinstance(self.encoding, Codes) else 0

    @property
    def _tests_a_set(self) -> Bools:
        return np.asarray((self.columns != LEAF) & (self.columns < self._n_categorical))

    @cached_property
    def _tests(self) -> tuple[Floats, Bools, Bools, int]:
        """The kernel's last arguments. The cut of a node that tests a set is that set's number."""
        cuts = np.zeros(len(self.columns))
        cuts[self.columns != LEAF] = self.cuts
        cuts[self._tests_a_set] = np.arange(len(self.sets))
        missing_left = np.zeros(len(self.columns), bool)
        missing_left[self.missing_left] = True
        members = np.zeros((len(self.sets), MAX_CODES), bool)
        for row, codes in zip(members, self.sets, strict=True):
            row[codes] = True
        return cuts, missing_left, members, self._n_categorical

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
        are_classes = ((self.outputs >= 0) & (self.outputs < MAX_CLASSES)).all()
        require(are_classes and len(self.outputs) in (0, len(self.roots)), "a tree has no class")
        require(len(self.sets) == self._tests_a_set.sum(), "the sets do not match")
        return self


@compiled
def _add_leaves(
    sums: Floats,
    values: Floats,
    roots: Ints,
    outputs: Ints,
    columns: Ints,
    links: Ints,
    leaves: Floats,
    cuts: Floats,
    missing_left: Bools,
    members: Bools,
    n_categorical: int,
) -> None:
    for tree in range(len(roots)):
        for row in range(len(values)):
            node = roots[tree]
            while columns[node] != LEAF:
                value = values[row, columns[node]]
                if np.isnan(value):
                    goes_left = missing_left[node]
                elif columns[node] < n_categorical:
                    goes_left = members[int(cuts[node]), int(value)]
                else:
                    goes_left = value <= cuts[node]
                node += 1 if goes_left else links[node]
            for k in range(leaves.shape[1]):
                sums[row, outputs[tree] + k] += leaves[links[node], k]
