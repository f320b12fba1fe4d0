"""Lock a cut-off on controls' scores. A sample is positive when its score is strictly above it."""

import math

import numpy as np

from oncosift.arrays import Floats

_ROUNDING = 1e-9


def controls_needed(specificity: float) -> int:
    """The fewest controls among which some order statistic is expected to reach this specificity."""
    return math.ceil(specificity / (1 - specificity) - _ROUNDING)


def lock_threshold(control_scores: Floats, specificity: float) -> float:
    """The k-th lowest of n scores, where k / (n + 1), its expected specificity, first meets the target."""
    count = len(control_scores)
    rank = min(count, max(1, math.ceil(specificity * (count + 1) - _ROUNDING)))
    return float(np.partition(control_scores, rank - 1)[rank - 1])
