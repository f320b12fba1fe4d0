"""Score and explain with a stored LightGBM model, all of its trees at once.

Walking a tree costs a mispredicted branch at every other node. Here a tree's leaves are bits instead, as in
Lucchese et al.'s QuickScorer: each input's value rules some leaves out, and the one bit left is the leaf.
"""

import re
from functools import lru_cache, partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from oncosift.plugin import Floats, Ints, in_blocks

MOST_LEAVES = 64


class _Input(NamedTuple):
    place: int
    cuts: Floats
    reachable: NDArray[Any]
    """The leaves that a value can reach, by how many cuts lie under it and by tree."""


class _Splits(NamedTuple):
    tree: Ints
    place: Ints
    sides: NDArray[Any]
    """The leaves under each split's left side, then under its right."""


class _Trees(NamedTuple):
    inputs: list[_Input]
    splits: _Splits
    leaves: Floats
    """Trees by leaves."""
    every_leaf: NDArray[Any]
    """By tree."""
    outputs: int

    def reached(self, matrix: Floats) -> Ints:
        """Rows by trees: the place in the flattened `leaves` of the leaf that each row falls in."""
        bits = np.full((len(matrix), len(self.leaves)), self.every_leaf)
        for place, cuts, reachable in self.inputs:
            bits &= reachable.take(cuts.searchsorted(matrix[:, place]), axis=0)
        bits -= 1
        return np.asarray(np.bitwise_count(bits) + np.arange(0, self.leaves.size, self.leaves.shape[1]))


def raw_scores(text: str, matrix: Floats) -> Floats:
    """Rows by outputs: `Booster(model_str=text).predict(matrix, raw_score=True)`, for finite numbers."""
    trees = _read(text)

    def work(block: Floats) -> Floats:
        values = trees.leaves.take(trees.reached(block))
        return np.column_stack(
            [values[:, first :: trees.outputs].sum(axis=1) for first in range(trees.outputs)]
        )

    return in_blocks(work, matrix, 2 * len(trees.leaves))


def path_shares(text: str, matrix: Floats) -> Floats:
    """Rows by columns, for one output. A row adds up to its score, less the training rows' mean score.

    This is Saabas's method: each split on a row's path credits its input with the change in the mean score.
    """
    from scipy.sparse import csr_array

    trees = _read(text)
    (tree, place, sides), (count, width) = trees.splits, trees.leaves.shape
    is_under = (sides[:, :, None] >> np.arange(width, dtype=sides.dtype)) & 1
    sizes = is_under * _by_leaf(text, "leaf_count")[tree]
    totals, sizes = (sizes * trees.leaves[tree]).sum(axis=2), sizes.sum(axis=2)
    changes = totals / sizes - totals.sum(axis=0) / sizes.sum(axis=0)
    side, split, leaf = np.nonzero(is_under)
    cells = tree[split] * width + leaf, place[split]
    credits = csr_array((changes[side, split], cells), shape=(count * width, matrix.shape[1]))

    def work(block: Floats) -> Floats:
        reached = trees.reached(block).ravel()
        starts = np.arange(len(block) + 1) * count
        paths = csr_array((np.ones(len(reached)), reached, starts), shape=(len(block), count * width))
        return np.asarray((paths @ credits).toarray())

    return in_blocks(work, matrix, 2 * count)


def _field(text: str, name: str, kind: type) -> NDArray[Any]:
    return np.fromstring(" ".join(re.findall(f"\n{name}=(.*)", text)).strip(), kind, sep=" ")


def _by_leaf(text: str, name: str) -> Floats:
    """Trees by leaves, padded with zeros."""
    sizes = _field(text, "num_leaves", int)
    values = np.zeros((len(sizes), sizes.max()))
    values[np.arange(sizes.max()) < sizes[:, None]] = _field(text, name, float)
    return values


@lru_cache(maxsize=16)
def _read(text: str) -> _Trees:
    field = partial(_field, text)
    sizes, cut_at, cut_on = field("num_leaves", int), field("threshold", float), field("split_feature", int)
    if (width := int(sizes.max())) > MOST_LEAVES:
        raise ValueError(f"a tree has {width} leaves, and at most {MOST_LEAVES} can be scored")
    tree, node = np.nonzero(np.arange(width) < sizes[:, None] - 1)
    left, right = field("left_child", int), field("right_child", int)

    # LightGBM numbers leaf k as -1 - k, and a node after its parent.
    bits: np.dtype[np.unsignedinteger] = np.min_scalar_type(2**width - 1)
    under = np.zeros((len(sizes), 2 * width), bits)
    under[:, : width - 1 : -1] = np.array([1 << leaf for leaf in range(width)], bits)
    for number in reversed(range(width - 1)):
        at = np.flatnonzero(node == number)
        under[tree[at], number] = under[tree[at], left[at]] | under[tree[at], right[at]]

    inputs, sides = [], np.array([under[tree, left], under[tree, right]])
    for place in np.unique(cut_on).tolist():
        at = np.flatnonzero(cut_on == place)
        cuts, steps = np.unique(cut_at[at], return_inverse=True)
        passed, ahead = np.zeros((2, len(cuts) + 1, len(sizes)), bits)
        np.bitwise_or.at(passed, (steps + 1, tree[at]), sides[0, at])
        np.bitwise_or.at(ahead, (steps, tree[at]), sides[1, at])
        ruled_out = np.bitwise_or.accumulate(passed) | np.bitwise_or.accumulate(ahead[::-1])[::-1]
        inputs.append(_Input(place, cuts, ~ruled_out))
    # A tree that never split has no root node, only its first leaf.
    every_leaf, outputs = under[:, 0] | under[:, -1], int(field("num_tree_per_iteration", int)[0])
    return _Trees(inputs, _Splits(tree, cut_on, sides), _by_leaf(text, "leaf_value"), every_leaf, outputs)
