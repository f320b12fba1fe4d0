"""Logistic regression whose slopes cannot be negative."""

import numpy as np

from oncosift.plugin import Floats, Training


def fit_nonnegative(inputs: Floats, training: Training, lasso: float, ridge: Floats) -> tuple[Floats, float]:
    """The slopes and intercept, under the penalty `lasso * sum(slopes) + slopes @ ridge @ slopes / 2`."""
    from scipy.optimize import Bounds, minimize
    from scipy.special import expit

    labels, weights = training.labels, training.weights
    # The search runs on standardised inputs, where it needs far fewer steps. The optimum is the same.
    mean = inputs.mean(axis=0)
    spread = np.sqrt(inputs.var(axis=0) + np.diag(ridge) / len(inputs))
    design = np.column_stack([np.ones(len(inputs)), (inputs - mean) / spread])

    def loss(point: Floats) -> tuple[float, Floats]:
        slopes, logits = point[1:] / spread, design @ point
        pull = ridge @ slopes
        gradient = (weights * (expit(logits) - labels)) @ design
        gradient[1:] += (lasso + pull) / spread
        misfit = weights @ (np.logaddexp(0, logits) - labels * logits)
        return float(misfit + lasso * slopes.sum() + slopes @ pull / 2), gradient

    floors = np.append(-np.inf, np.zeros(inputs.shape[1]))
    start = np.zeros(design.shape[1])
    best = minimize(loss, start, jac=True, method="L-BFGS-B", bounds=Bounds(floors), options={"ftol": 1e-7}).x
    slopes = best[1:] / spread
    return slopes, float(best[0] - mean @ slopes)
