"""Evidence from values beyond the controls' range, which is how a cancer that sheds one marker shows."""

from typing import Any, TypeAlias

import numpy as np

from oncosift.plugin import Floats, Training
from oncosift_models.sift.regression import fit_nonnegative

Tails: TypeAlias = dict[str, Any]
"""An `intercept`, and per tail its `columns`, `edges`, `widths` (negative for a low tail) and `slopes`."""

_TAIL = 0.05
_MOST_EXCESS = 20
_LASSO = 0.5
_RIDGE = 3
_FALL = 0.5


def fit_tails(matrix: Floats, training: Training) -> Tails:
    low, middle, high = np.quantile(matrix[training.labels == 0], [_TAIL, 0.5, 1 - _TAIL], axis=0)
    edges = np.append(high, low)
    columns = np.tile(np.arange(matrix.shape[1]), 2)
    sides = np.repeat([1.0, -1.0], matrix.shape[1])
    # Where most controls lie under a limit of detection, they have no spread, so everyone's stands in.
    outermost = np.quantile(matrix, [0.97, 0.03], axis=0).ravel()
    widths = np.maximum(2 * np.abs(edges - middle[columns]), np.abs(outermost - middle[columns]) / 4)
    widths = np.where(widths > 0, widths, np.ptp(matrix, axis=0)[columns] / _MOST_EXCESS)
    widths = sides * np.where(widths > 0, widths, 1)
    tails: Tails = {"columns": columns, "edges": edges, "widths": widths}

    reach = np.where(sides > 0, 1, _FALL)
    ridge = _RIDGE * np.eye(len(columns))
    slopes, intercept = fit_nonnegative(
        _excess(tails, matrix) * reach, training, _LASSO * len(matrix) ** 0.5, ridge
    )
    tails["slopes"] = slopes * reach
    return {name: values[slopes > 0] for name, values in tails.items()} | {"intercept": intercept}


def _excess(tails: Tails, matrix: Floats) -> Floats:
    """Rows by tails: 0 up to the edge, and past it 1 more than the distance in widths."""
    distance = (matrix[:, tails["columns"]] - tails["edges"]) / tails["widths"]
    return np.where(distance > 0, np.minimum(1 + distance, _MOST_EXCESS), 0)


def tail_logits(tails: Tails, matrix: Floats) -> Floats:
    logits: Floats = _excess(tails, matrix) @ tails["slopes"] + tails["intercept"]
    return logits


def tail_shares(tails: Tails, matrix: Floats) -> Floats:
    belongs = tails["columns"][:, None] == np.arange(matrix.shape[1])
    shares: Floats = _excess(tails, matrix) @ (tails["slopes"][:, None] * belongs)
    return shares
