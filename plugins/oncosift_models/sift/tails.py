"""Evidence from values beyond the controls' range, which is how a cancer that sheds one marker shows."""

from typing import Any

import numpy as np

from oncosift.plugin import Bools, Floats, Training
from oncosift_models.sift.regression import fit_nonnegative

type Tails = dict[str, Any]
"""An `intercept`, and per tail its `columns`, `edges`, `widths` (negative for a low tail) and `slopes`."""

_TAIL = 0.025
_MOST_EXCESS = 20
_LASSO = 0.3
_RIDGE = 3
# Cancers shed markers more often than they deplete them, so a low tail needs more evidence to count.
_REACH_OF_A_FALL = 0.5


def fit_tails(matrix: Floats, training: Training) -> Tails:
    tails = _place_tails(matrix, training.labels == 0)
    reach = np.where(tails["widths"] > 0, 1, _REACH_OF_A_FALL)
    lasso, ridge = _LASSO * len(matrix) ** 0.5, _RIDGE * np.eye(len(reach))
    slopes, intercept = fit_nonnegative(_excess(tails, matrix) * reach, training, lasso, ridge)
    tails["slopes"] = slopes * reach
    return {name: values[slopes > 0] for name, values in tails.items()} | {"intercept": intercept}


def _place_tails(matrix: Floats, is_control: Bools) -> Tails:
    """Every column's high tail, then every column's low one."""
    low, middle, high = np.quantile(matrix[is_control], [_TAIL, 0.5, 1 - _TAIL], axis=0)
    # A concentration's width is its edge, so the excess is a fold change, which drift rarely makes large.
    rises = np.where(matrix.min(axis=0) >= 0, high, 2 * (high - middle))
    falls = 2 * (middle - low)
    # Where nearly all controls share one value, the whole range stands in for their spread.
    spans = np.ptp(matrix, axis=0)
    fallback = np.where(spans > 0, spans / _MOST_EXCESS, 1)
    return {
        "columns": np.tile(np.arange(matrix.shape[1]), 2),
        "edges": np.append(high, low),
        "widths": np.append(np.where(rises > 0, rises, fallback), -np.where(falls > 0, falls, fallback)),
    }


def _excess(tails: Tails, matrix: Floats) -> Floats:
    """Rows by tails: 0 up to the edge, and past it 1 more than the distance in widths."""
    distance = (matrix[:, tails["columns"]] - tails["edges"]) / tails["widths"]
    excess: Floats = np.where(distance > 0, np.minimum(1 + distance, _MOST_EXCESS), 0)
    return excess


def tail_logits(tails: Tails, matrix: Floats) -> Floats:
    logits: Floats = _excess(tails, matrix) @ tails["slopes"] + tails["intercept"]
    return logits


def tail_shares(tails: Tails, matrix: Floats) -> Floats:
    belongs = tails["columns"][:, None] == np.arange(matrix.shape[1])
    shares: Floats = _excess(tails, matrix) @ (tails["slopes"][:, None] * belongs)
    return shares
