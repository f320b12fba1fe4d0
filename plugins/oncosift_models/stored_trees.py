"""Score with a stored LightGBM model, all of its trees at once.

Walking a tree costs a mispredicted branch at every other node. Here a tree's leaves are bits instead, as in
Lucchese et al.'s QuickScorer: each input's value rules some leaves out, and the one bit left is the leaf.
"""

import re
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from oncosift.plugin import Floats, in_blocks

MOST_LEAVES = 64


class _Input(NamedTuple):
    place: int
    cuts: Floats
    reachable: NDArray[Any]
    """The leaves that a value can reach, by how many cuts lie under it and by tree."""


class _Trees(NamedTuple):
    inputs: list[_Input]
    leaves: Floats
    """Trees by leaves."""
    every_leaf: NDArray[Any]
    """By tree."""
    outputs: int


def raw_scores(text: str, matrix: Floats) -> Floats:
    """Rows by outputs: `Booster(model_str=text).predict(matrix, raw_score=True)`, for finite numbers."""
    inputs, leaves, every_leaf, outputs = _read(text)
    starts = np.arange(len(leaves)) * leaves.shape[1]

    def work(block: Floats) -> Floats:
        bits = np.full((len(block), len(leaves)), every_leaf)
        for place, cuts, reachable in inputs:
            bits &= reachable.take(cuts.searchsorted(block[:, place]), axis=0)
        bits -= 1
        values = leaves.take(np.bitwise_count(bits) + starts)
        return np.column_stack([values[:, output::outputs].sum(axis=1) for output in range(outputs)])

    return in_blocks(work, matrix, 2 * len(leaves))


@lru_cache(maxsize=16)
def _read(text: str) -> _Trees:
    def field(name: str, kind: type) -> NDArray[Any]:
        return np.fromstring(" ".join(re.findall(f"\n{name}=(.*)", text)).strip(), kind, sep=" ")

    sizes, cut_at, cut_on = field("num_leaves", int), field("threshold", float), field("split_feature", int)
    if (width := int(sizes.max())) > MOST_LEAVES:
        raise ValueError(f"a tree has {width} leaves, and at most {MOST_LEAVES} can be scored")
    leaves = np.zeros((len(sizes), width))
    leaves[np.arange(width) < sizes[:, None]] = field("leaf_value", float)
    tree, node = np.nonzero(np.arange(width) < sizes[:, None] - 1)
    left, right = field("left_child", int), field("right_child", int)

    # LightGBM numbers leaf k as -1 - k, and a node after its parent.
    under = np.zeros((len(sizes), 2 * width), np.min_scalar_type(2**width - 1))
    under[:, : width - 1 : -1] = np.array([1 << leaf for leaf in range(width)], under.dtype)
    for number in reversed(range(width - 1)):
        at = np.flatnonzero(node == number)
        under[tree[at], number] = under[tree[at], left[at]] | under[tree[at], right[at]]

    inputs = []
    for place in np.unique(cut_on).tolist():
        at = np.flatnonzero(cut_on == place)
        cuts, steps = np.unique(cut_at[at], return_inverse=True)
        passed, ahead = np.zeros((2, len(cuts) + 1, len(sizes)), under.dtype)
        np.bitwise_or.at(passed, (steps + 1, tree[at]), under[tree[at], left[at]])
        np.bitwise_or.at(ahead, (steps, tree[at]), under[tree[at], right[at]])
        ruled_out = np.bitwise_or.accumulate(passed) | np.bitwise_or.accumulate(ahead[::-1])[::-1]
        inputs.append(_Input(place, cuts, ~ruled_out))
    # A tree that never split has no root node, only its first leaf.
    return _Trees(inputs, leaves, under[:, 0] | under[:, -1], int(field("num_tree_per_iteration", int)[0]))
