"""How much each input moves the held-out scores, for models that explain them."""

from typing import Any

import numpy as np

from oncosift.arrays import Ints
from oncosift.plugin import Features, Model
from oncosift.study.fitting import Lock

_ROWS_PER_CLASS = 25
_MOST_INPUTS = 50


def importance(model: Model, lock: Lock, features: Features, labels: Ints) -> list[dict[str, Any]]:
    """The leading inputs, judged on evenly spaced held-out cases and controls."""
    classes = (np.flatnonzero(labels == kind) for kind in (0, 1))
    rows = np.concatenate([part[:: 1 + len(part) // (_ROWS_PER_CLASS + 1)] for part in classes])
    shares = model.explain(lock.state, features.take(rows))
    if shares is None:
        return []
    shares, is_case = shares / lock.spread, labels[rows] == 1
    sizes, names = np.abs(shares).mean(axis=0), features.names
    return [
        {
            "marker": names[place],
            "rows": len(rows),
            "importance": sizes[place],
            "cases": is_case.sum(),
            "case_total": shares[is_case, place].sum(),
        }
        for place in np.argsort(-sizes, kind="stable")[:_MOST_INPUTS]
    ]
