"""The type of a cancer, from the mean logits of a bent line, a discriminant and the trees."""

from dataclasses import replace

import numpy as np

from oncosift.plugin import Floats, State, Training, in_blocks, learn_scaling
from oncosift_models.linear import task_scores
from oncosift_models.sift.evidence import relevance, shortlist
from oncosift_models.sift.lines import bounded, fit_discriminant, fit_ridge
from oncosift_models.sift.trees import fit_smooth_trees, tree_logits

_BEND = 0.5
_PENALTY_PER_INPUT = 0.05


def fit_origin(training: Training) -> State:
    # The likeliest type is wanted, so common types keep their weight.
    training = replace(training, is_balanced=False)
    scaling = learn_scaling(training)
    inputs = bounded(scaling, training.features.matrix)
    columns, bent = shortlist(inputs, training.labels), _bent(inputs)
    return {
        "scaling": scaling,
        "line": fit_ridge(bent, training, relevance(bent, training.labels), _PENALTY_PER_INPUT),
        "shortlist": columns,
        "discriminant": fit_discriminant(inputs[:, columns], training),
        "trees": fit_smooth_trees(training.features.matrix[:, columns], training),
    }


def type_probabilities(state: State, matrix: Floats) -> Floats:
    booster, columns = state["trees"], state["shortlist"]

    def work(block: Floats) -> Floats:
        inputs = bounded(state["scaling"], block)
        lines = ((state["line"], _bent(inputs)), (state["discriminant"], inputs[:, columns]))
        logits = [values @ line["slopes"] + line["intercepts"] for line, values in lines]
        trees = tree_logits(booster, block[:, columns])
        logits.append(trees if trees.ndim == 2 else np.column_stack([np.zeros_like(trees), trees]))
        return task_scores(np.mean(logits, axis=0), "origin")

    return in_blocks(work, matrix, 2 * matrix.shape[1])


def _bent(inputs: Floats) -> Floats:
    """Each input, and how far it lies above the bend: a type's own marker tells most when it is high."""
    return np.hstack([inputs, (inputs - _BEND).clip(0)])
