"""Ridge regressions on the scaled inputs: the best that can be done where cases shift as a group."""

import numpy as np

from oncosift.plugin import Floats, Scaling, Training, batch_drift, group_means, scale
from oncosift_models.linear import Line, fit_line
from oncosift_models.sift.evidence import relevance

_MOST_SDS = 4
_DRIFT_PENALTY = 30
_LEAST_PENALTY = 0.5
_NEGLIGIBLE = 0.03
_LEAST_NOISE = 0.02
_DRIFT_AS_NOISE = 2


def bounded(scaling: Scaling, matrix: Floats) -> Floats:
    """Scaled inputs, cut off so that no single wild value can decide a line."""
    return scale(scaling, matrix).clip(-_MOST_SDS, _MOST_SDS)


def fit_free(inputs: Floats, training: Training) -> Line:
    """Hardly penalised, so it finds a small contrast between markers that otherwise move together."""
    return fit_ridge(inputs, training, np.ones(inputs.shape[1]), 0.01)


def fit_broad(inputs: Floats, training: Training) -> Line:
    """Every input counts, so many weak signals add up."""
    return fit_ridge(inputs, training, np.ones(inputs.shape[1]), 0.5)


def fit_focused(inputs: Floats, training: Training) -> Line:
    """Each input counts as far as it shows signal alone, so a few are not drowned by thousands."""
    return fit_ridge(inputs, training, relevance(inputs, training.labels), 0.5)


def fit_ridge(inputs: Floats, training: Training, trust: Floats, penalty_per_input: float) -> Line:
    """`trust` is each slope's prior variance, which is lowered for an input that drifts between batches."""
    reach = np.sqrt(trust / (1 + _DRIFT_PENALTY * batch_drift(inputs, training)))
    used = np.flatnonzero(reach >= _NEGLIGIBLE * reach.max())
    line = fit_line(inputs[:, used] * reach[used], training, _LEAST_PENALTY + penalty_per_input * trust.sum())
    slopes = np.zeros((inputs.shape[1], len(line["intercepts"])))
    slopes[used] = line["slopes"] * reach[used, None]
    return {"slopes": slopes, "intercepts": line["intercepts"]}


def fit_discriminant(inputs: Floats, training: Training) -> Line:
    """Fisher's discriminant, which counts drift between batches as extra noise."""
    means, sizes = group_means(inputs, training.labels)
    residuals = inputs - means[training.labels]
    extra = _LEAST_NOISE + inputs.shape[1] / len(inputs) + _DRIFT_AS_NOISE * batch_drift(inputs, training)
    slopes = np.linalg.solve(residuals.T @ residuals / len(inputs) + np.diag(extra), means.T)
    return {"slopes": slopes, "intercepts": np.log(sizes) - (means.T * slopes).sum(axis=0) / 2}
