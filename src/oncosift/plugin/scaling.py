"""Put skewed markers on one scale, by a rule learned on the training rows."""

import numpy as np

from oncosift.arrays import Floats
from oncosift.plugin.training import Training

type Scaling = dict[str, Floats]
"""Plain data, so it can be part of a state."""


def learn_scaling(training: Training, tame_skew: bool = True) -> Scaling:
    """Tame each marker's skew, then give every input weighted mean 0 and variance 1, whatever its unit.

    A concentration is logged, with a linear stretch near zero. A marker that has negative values is linear
    around its median and logged in both tails. A constant input becomes 0.
    """
    matrix = training.features.matrix
    origin, knee = np.zeros(matrix.shape[1]), np.zeros(matrix.shape[1])
    if tame_skew:
        ordered = np.sort(matrix, axis=0)
        low, median, high = ordered[[len(matrix) // 10, len(matrix) // 2, len(matrix) * 9 // 10]]
        is_signed = ordered[0] < 0
        origin = np.where(is_signed, median, 0)
        knee = np.where(is_signed, high - low, median / 4)
        knee = np.where(knee > 0, knee, np.abs(matrix - origin).mean(axis=0))
        knee *= [column.is_marker for column in training.features.columns]
    tamed = _tame(matrix, origin, knee)
    share = training.weights / training.weights.sum()
    mean = share @ tamed
    spread = np.sqrt(share @ (tamed - mean) ** 2)
    varies = (np.ptp(tamed, axis=0) > 0) & (spread > 0)
    factor = np.divide(1, spread, out=np.zeros_like(spread), where=varies)
    return {"origin": origin, "knee": knee, "mean": mean, "factor": factor}


def scale(scaling: Scaling, matrix: Floats) -> Floats:
    return (_tame(matrix, scaling["origin"], scaling["knee"]) - scaling["mean"]) * scaling["factor"]


def _tame(matrix: Floats, origin: Floats, knee: Floats) -> Floats:
    """A knee of 0 leaves its column as it is."""
    if not knee.any():
        return matrix
    return np.where(knee > 0, np.arcsinh((matrix - origin) / np.where(knee > 0, knee, 1)), matrix)
