"""Ridge regressions on the scaled inputs: the best that can be done where cases shift as a group."""

import numpy as np

from oncosift.plugin import Floats, Scaling, Training, scale
from oncosift_models.linear import Line, fit_line
from oncosift_models.sift.evidence import drift, relevance

_MOST_SDS = 4
_DRIFT_PENALTY = 10
_NEGLIGIBLE = 0.03


def bounded(scaling: Scaling, matrix: Floats) -> Floats:
    """Scaled inputs, cut off so that no single wild value can decide a line."""
    return scale(scaling, matrix).clip(-_MOST_SDS, _MOST_SDS)


def fit_broad(inputs: Floats, training: Training) -> Line:
    """Every input counts, so many weak signals add up and a shared nuisance cancels out."""
    return _fit(inputs, training, np.ones(inputs.shape[1]), 0.3)


def fit_focused(inputs: Floats, training: Training) -> Line:
    """Each input counts as far as it shows signal alone, so a few are not drowned by thousands."""
    return _fit(inputs, training, relevance(inputs, training.labels), 0.5)


def _fit(inputs: Floats, training: Training, trust: Floats, penalty_per_input: float) -> Line:
    """`trust` is each slope's prior variance, which is lowered for an input that drifts between batches."""
    reach = np.sqrt(trust / (1 + _DRIFT_PENALTY * drift(inputs, training)))
    used = np.flatnonzero(reach >= _NEGLIGIBLE * reach.max())
    line = fit_line(inputs[:, used] * reach[used], training, 1 + penalty_per_input * trust.sum())
    slopes = np.zeros((inputs.shape[1], len(line["intercepts"])))
    slopes[used] = line["slopes"] * reach[used, None]
    return {"slopes": slopes, "intercepts": line["intercepts"]}
