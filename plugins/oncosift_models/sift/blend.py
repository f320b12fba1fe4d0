"""Weigh the parts by how well they predict the rows that they were not fitted on."""

from dataclasses import replace

import numpy as np

from oncosift.plugin import Features, Floats, Training, subsample
from oncosift_models.sift.parts import NAMES, Parts
from oncosift_models.sift.regression import fit_nonnegative

MOST_ROWS = 30_000
USUAL = np.array([0.15, 0.15, 0.15, 0.2, 0.2, 0, 0.15])
"""The blend to which a small cohort's is pulled, in the order of `NAMES`."""

# Deep trees vary most from fit to fit, so they are the likeliest to win weight by chance.
_PULL = np.diag([5, 5, 5, 5, 10, 40, 40])
# A part with less weight than this is mostly fitting noise, and is not worth its time to score.
_LEAST_WEIGHT = 0.08


def held_out_logits(training: Training) -> Training:
    """The same rows, whose features are now each part's logit from a fit that held their inner fold out."""
    logits = np.empty((len(training), len(NAMES)))
    for inside, outside in training.folds:
        parts = Parts.fit(subsample(training.take(inside), MOST_ROWS)[0])
        logits[outside] = parts.logits(training.features.matrix[outside])
    return replace(training, features=Features.of(logits))


def weigh(held_out: Training) -> Floats:
    """A weight per part. They add up to 1, so the blend stays a logit."""
    sample, _ = subsample(held_out, MOST_ROWS)
    # The penalty is on the distance from any multiple of the usual blend, so it leaves the scale free.
    departure = np.eye(len(NAMES)) - USUAL[:, None]
    slopes, _ = fit_nonnegative(sample.features.matrix, sample, 0, departure.T @ _PULL @ departure)
    weights: Floats = np.where(slopes > _LEAST_WEIGHT * slopes.sum(), slopes, 0)
    return weights / weights.sum() if weights.any() else USUAL


def out_of_fold(held_out: Training) -> Floats:
    """Blended scores, each under weights that were chosen without its own fold's outcomes."""
    scores = np.empty(len(held_out))
    for inside, outside in held_out.folds:
        scores[outside] = held_out.features.matrix[outside] @ weigh(held_out.take(inside))
    return scores
