"""The type of a cancer: the mean of the logits of a bent line and of the trees."""

from dataclasses import replace

import numpy as np

from oncosift.plugin import Floats, State, Training, in_blocks, learn_scaling
from oncosift_models.linear import task_scores
from oncosift_models.sift.evidence import shortlist
from oncosift_models.sift.lines import bounded, fit_broad, fit_focused
from oncosift_models.sift.trees import fit_trees, load_trees, tree_logits

_BEND = 0.5
_TREES_WEIGHT = 0.3


def fit_origin(training: Training) -> State:
    # The likeliest type is wanted, so common types keep their weight.
    training = replace(training, is_balanced=False)
    scaling = learn_scaling(training)
    inputs = bounded(scaling, training.features.matrix)
    columns = shortlist(inputs, training.labels)
    broad, focused = (fit(_bent(inputs), training) for fit in (fit_broad, fit_focused))
    return {
        "scaling": scaling,
        "line": {name: (broad[name] + focused[name]) / 2 for name in broad},
        "shortlist": columns,
        "trees": fit_trees(training.features.matrix[:, columns], training).model_to_string(),
    }


def type_probabilities(state: State, matrix: Floats) -> Floats:
    booster, line = load_trees(state["trees"]), state["line"]

    def work(block: Floats) -> Floats:
        linear = _bent(bounded(state["scaling"], block)) @ line["slopes"] + line["intercepts"]
        trees = tree_logits(booster, block[:, state["shortlist"]])
        if trees.ndim == 1:
            trees = np.column_stack([np.zeros_like(trees), trees])
        return task_scores((1 - _TREES_WEIGHT) * linear + _TREES_WEIGHT * trees, "origin")

    return in_blocks(work, matrix, 2 * matrix.shape[1])


def _bent(inputs: Floats) -> Floats:
    """Each input, and how far it lies above the bend: a type's own marker tells most when it is high."""
    return np.hstack([inputs, (inputs - _BEND).clip(0)])
