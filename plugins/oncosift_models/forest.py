"""A random forest, and its trees as plain numbers."""

from typing import Any

import numpy as np

from oncosift.plugin import Floats, State, Training


def grow_forest(training: Training, trees: int) -> Any:
    from sklearn.ensemble import RandomForestClassifier

    forest = RandomForestClassifier(trees, random_state=training.seed)
    return forest.fit(_single(training.features.matrix), training.labels, sample_weight=training.weights)


def store_forest(forest: Any) -> State:
    """All the trees' nodes in one set of arrays. A leaf is its own child."""
    trees = [estimator.tree_ for estimator in forest.estimators_]
    sizes = [tree.node_count for tree in trees]
    roots = np.cumsum([0, *sizes[:-1]])
    children = np.hstack([[tree.children_left, tree.children_right] for tree in trees])
    children = np.where(children < 0, np.arange(sum(sizes)), children + np.repeat(roots, sizes))
    return {
        "roots": roots,
        "children": children.astype(np.int32),
        "inputs": np.concatenate([np.maximum(tree.feature, 0) for tree in trees]).astype(np.int32),
        "thresholds": np.concatenate([tree.threshold for tree in trees]),
        "votes": np.concatenate([tree.value[:, 0].argmax(axis=1) for tree in trees]).astype(np.int16),
        "depth": max(tree.max_depth for tree in trees),
        "classes": len(forest.classes_),
    }


def forest_votes(forest: State, matrix: Floats) -> Floats:
    """Rows by classes: the share of the trees that vote for each."""
    values, nodes = _single(matrix), np.tile(forest["roots"], (len(matrix), 1))
    for _ in range(forest["depth"]):
        is_right = np.take_along_axis(values, forest["inputs"][nodes], axis=1) > forest["thresholds"][nodes]
        nodes = forest["children"][is_right.astype(int), nodes]
    votes = forest["votes"][nodes]
    return np.column_stack([(votes == label).mean(axis=1) for label in range(forest["classes"])])


def _single(matrix: Floats) -> Any:
    """scikit-learn's trees compare in single precision."""
    return matrix.astype(np.float32)
